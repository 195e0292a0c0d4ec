//! `export`

use std::fs;
use std::path::{Path, PathBuf};

use scorestone::{Reference, Selection};
use scorestone_frame::{Columns, Frame, MessageCounts, MessageTable};
use scorestone_render::numbers::count;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::filter::FilterFlags;
use crate::limits::BookFlags;
use crate::progress::Progress;
use crate::raw::RawFlag;
use crate::rows::{self, COLUMNS_HELP};
use crate::staged::Staged;
use crate::{output, print};

#[derive(Clone, Copy, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Format {
    Parquet,
    Jsonl,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// The folder for the two files, cells and messages
    #[arg(short, long, value_name = "DIR", default_value = "export")]
    output: PathBuf,
    /// How to write them
    #[arg(long, value_enum, default_value_t = Format::Parquet)]
    format: Format,
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "all")]
    #[arg(help = format!("The cells' further columns: {COLUMNS_HELP}"))]
    columns: Vec<String>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.raw.apply(context.existing_room()?);
    let progress = Progress::start("exporting");
    let [room] = progress.watch_until_signalled([&room])?;
    let book = args.limits.read(&room, &args.reference)?;
    let selection = Selection::new(&book, &args.filter.into())?;
    // Only this column tells an Attempt without Messages from one whose Messages are withheld.
    let columns = Columns::named(args.columns.iter().map(String::as_str).chain(["evidence"]));
    let frame = Frame::new(selection, &columns)?;
    let paths = ["cells", "messages"].map(|name| args.output.join(format!("{name}.{}", args.format)));
    let (cells, counts) = in_folder(&args.output, || write(&frame, args.format, &paths))?;
    drop(progress);

    book.summary().review.iter().flat_map(scorestone_render::review_notes).for_each(output::note);
    frame.warning().into_iter().for_each(output::warn);
    if counts.withheld > 0 {
        let transcripts = count(counts.withheld, "transcript");
        output::warn(format!(
            "{transcripts} withheld, and not among the Messages; see the cells' column \"evidence\""
        ));
    }
    let [cells_path, messages_path] = paths.map(|path| path.display().to_string());
    if context.json {
        return print::json(&serde_json::json!({
            "id": book.id(),
            "cells": { "path": cells_path, "rows": cells, "withheld": frame.withheld() },
            "messages": { "path": messages_path, "rows": counts.messages, "withheld": counts.withheld },
        }));
    }
    let messages = count(counts.messages, "Message");
    print::sentences(&[
        format!("Wrote {} to {cells_path}", count(cells, "cell")),
        format!("Wrote {messages} of {} to {messages_path}", count(counts.transcripts, "Attempt")),
    ])
}

/// Makes the folder for `work`, and removes what it made if that fails.
fn in_folder<T>(folder: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let new: Vec<&Path> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
    let made = fs::create_dir_all(folder).map_err(|error| Failure::from(error).about(folder.display()));
    made.and_then(|()| work()).inspect_err(|_| new.iter().for_each(|folder| drop(fs::remove_dir(folder))))
}

/// Replaces both files or neither, and returns how many cells and Messages they have.
fn write(
    frame: &Frame,
    format: Format,
    [cells_path, messages_path]: &[PathBuf; 2],
) -> Result<(u64, MessageCounts)> {
    let mut cells = Staged::new(cells_path)?;
    let mut messages = Staged::new(messages_path)?;
    let table = MessageTable(frame.selection());
    let written = match format {
        Format::Parquet => (frame.write_parquet(cells.out())?, table.write_parquet(messages.out())?),
        Format::Jsonl => (
            rows::json_lines(frame, cells.out())?,
            table.for_each_row(|row| output::json_line(messages.out(), &row).map_err(Failure::from))?,
        ),
    };
    Staged::commit([cells, messages])?;
    Ok(written)
}
