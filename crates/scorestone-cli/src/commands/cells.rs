//! `cells`

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use scorestone::record::Outcome;
use scorestone::{Reference, Room, Selection};
use scorestone_frame::{Columns, Frame, Kind, Row, Value};
use scorestone_render::Table;
use scorestone_render::style::{FAINT, Styled};
use scorestone_render::text::short_id;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::filter::FilterFlags;
use crate::limits::BookFlags;
use crate::progress::Progress;
use crate::raw::RawFlag;
use crate::rows::{self, COLUMNS_HELP};
use crate::staged::Staged;
use crate::{output, print};

const TABLE_ROWS: usize = 500;

/// The columns that a terminal shows in words of its own.
const WORDED: [&str; 9] = [
    "candidate",
    "environment",
    "repetition",
    "attempt",
    "passed",
    "reward",
    "fault",
    "decided_by",
    "assessment",
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
    Jsonl,
    Parquet,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help = format!("More columns: {COLUMNS_HELP}"))]
    columns: Vec<String>,
    /// How to write the rows [default: as the file's extension says, table on a terminal, csv elsewhere]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file, which is replaced only by a whole table
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(mut args: Args, context: &Context) -> Result {
    let path = args.output.take().filter(|path| path != Path::new("-"));
    let is_terminal = path.is_none() && io::stdout().is_terminal();
    let named = path.as_ref().and_then(|path| Format::from_str(path.extension()?.to_str()?, true).ok());
    let format = match args.format.or(named) {
        Some(Format::Parquet) if is_terminal => {
            return Err(
                Failure::new(Exit::Usage, "Parquet is not for a terminal").hint("name a file with -o")
            );
        }
        Some(format @ (Format::Jsonl | Format::Parquet)) => format,
        Some(format) if path.is_some() => format,
        _ if context.json => Format::Json,
        Some(format) => format,
        None if is_terminal => Format::Table,
        None => Format::Csv,
    };
    let room = context.existing_room()?;
    let Some(path) = path else {
        let frame = read(args, room)?;
        // Parquet's writer takes no locked stdout.
        return print::stream(|_| {
            write(&frame, format, &mut BufWriter::with_capacity(64 << 10, io::stdout()))
        });
    };
    let [room] = Progress::start("writing").watch_until_signalled([&room])?;
    let frame = read(args, room)?;
    let mut file = Staged::new(&path)?;
    write(&frame, format, file.out())?;
    Staged::commit([file])?;
    if context.json {
        let id = frame.selection().book().id();
        print::json(&serde_json::json!({ "id": id, "path": path.display().to_string() }))?;
    }
    Ok(())
}

fn read(args: Args, room: Room) -> Result<Frame> {
    let book = args.limits.read(&args.raw.apply(room), &args.reference)?;
    let frame = Frame::new(Selection::new(&book, &args.filter.into())?, &Columns::named(&args.columns))?;
    book.summary().review.iter().flat_map(scorestone_render::review_notes).for_each(output::note);
    frame.warning().into_iter().for_each(output::warn);
    Ok(frame)
}

fn write(frame: &Frame, format: Format, out: &mut (impl Write + Send)) -> Result {
    match format {
        Format::Table => out.write_all(table(frame)?.as_bytes())?,
        Format::Csv => rows::csv(frame, &mut *out)?,
        Format::Json => rows::json_array(frame, &mut *out)?,
        Format::Jsonl => drop(rows::json_lines(frame, &mut *out)?),
        Format::Parquet => drop(frame.write_parquet(&mut *out)?),
    }
    Ok(out.flush()?)
}

/// A row as a terminal shows it.
struct Line {
    candidate: String,
    environment: String,
    repetition: u32,
    outcome: Option<Outcome>,
    attempt: String,
    decision: String,
    values: Vec<String>,
}

impl Line {
    fn of(row: &Row<'_>) -> Self {
        let cell = row.cell();
        let decision = row.decision().map(|one| format!("{} {}", one.action, short_id(one.assessment)));
        let shown = |value| match value {
            Value::Id(id) => short_id(id),
            other => format!("{other:.200}"),
        };
        Self {
            candidate: cell.candidate.into(),
            environment: cell.environment.into(),
            repetition: cell.repetition,
            outcome: cell.attempt.map(|scored| scored.outcome),
            attempt: cell.attempt.map(|scored| short_id(scored.id)).unwrap_or_default(),
            decision: decision.unwrap_or_default(),
            values: row.values().map(shown).collect(),
        }
    }
}

fn table(frame: &Frame) -> Result<String> {
    let mut lines = Vec::new();
    let mut total = 0;
    frame.for_each_row(|row| -> Result {
        total += 1;
        if lines.len() < TABLE_ROWS {
            lines.push(Line::of(&row));
        }
        Ok(())
    })?;
    let mut table = Table::part(&lines, total);
    table.name("candidate", |line| &line.candidate);
    table.name("environment", |line| &line.environment);
    table.right("rep", |line| line.repetition.to_string());
    table.left("outcome", |line| {
        line.outcome.map_or_else(|| Styled::new(FAINT, "missing"), scorestone_render::outcome)
    });
    table.left("attempt", |line| &line.attempt);
    if lines.iter().any(|line| !line.decision.is_empty()) {
        table.left("decided by", |line| &line.decision);
    }
    for (index, column) in frame.columns().iter().enumerate() {
        let is_empty = lines.iter().all(|line| line.values[index].is_empty());
        if WORDED.contains(&column.name()) || (is_empty && !column.is_asked_for()) {
            continue;
        }
        match column.kind() {
            Kind::Integer | Kind::Float => table.right(column.name(), |line| &line.values[index]),
            Kind::Text | Kind::Json => table.name(column.name(), |line| &line.values[index]),
            Kind::Flag | Kind::Id | Kind::Time => table.left(column.name(), |line| &line.values[index]),
        };
        table.optional(u8::from(column.is_asked_for()));
    }
    Ok(table.text(print::screen()))
}
