//! Results on stdout. A closed pipe ends them quietly and leaves the exit code as it would have been.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use scorestone::summary::Summary;
use scorestone_render::{Medium, Screen, style};
use serde::Serialize;

use crate::failure::{Exit, Failure, Result};
use crate::output::{json_fits, json_line, json_pretty};

/// The width of output that goes to no terminal, unless `COLUMNS` is set.
const UNATTENDED_WIDTH: usize = 160;

/// The most bytes in one JSON document.
const JSON_BUDGET: u64 = 32 << 20;

/// How a view for people is written.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Markdown,
}

impl Format {
    pub(crate) fn medium(self) -> Medium {
        match self {
            Self::Text => Medium::Terminal(screen()),
            Self::Markdown => Medium::Markdown,
        }
    }
}

pub(crate) fn screen() -> Screen {
    let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let terminal = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    let width = columns.filter(|&width| width > 0).or_else(terminal).unwrap_or(UNATTENDED_WIDTH);
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => Screen::plain(width),
        _ => Screen::coloured(width),
    }
}

/// Lends stdout, buffered, for output of any length.
pub(crate) fn stream(write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> Result) -> Result {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(failure) if failure.is_closed_pipe => Ok(()),
        result => result,
    }
}

/// Prints `text` as it is.
pub(crate) fn text(text: &str) -> Result {
    stream(|out| Ok(out.write_all(text.as_bytes())?))
}

/// Prints sentences, one a line. They may hold any text.
pub(crate) fn sentences(lines: &[String]) -> Result {
    text(&paragraphs(lines))
}

/// The text that [`sentences`] prints.
pub(crate) fn paragraphs(lines: &[String]) -> String {
    let screen = screen();
    lines.iter().map(|line| screen.paragraph(style::PLAIN, line)).collect()
}

/// Prints one document, or refuses it whole if it is over the output budget.
pub(crate) fn json(value: &impl Serialize) -> Result {
    if !json_fits(value, JSON_BUDGET) {
        let message = format!("the JSON would be over the output budget of {} MiB", JSON_BUDGET >> 20);
        return Err(Failure::new(Exit::Refused, message).hint("leave out --json, or ask for less"));
    }
    json_unbounded(value)
}

pub(crate) fn json_unbounded(value: &impl Serialize) -> Result {
    stream(|out| {
        Ok(if io::stdout().is_terminal() { json_pretty(out, value) } else { json_line(out, value) }?)
    })
}

/// Prints what a writing command produced: an array of summaries, or a leaderboard for each.
pub(crate) fn summaries<'a>(summaries: impl IntoIterator<Item = &'a Summary>, as_json: bool) -> Result {
    let summaries: Vec<&Summary> = summaries.into_iter().collect();
    if as_json {
        return json(&summaries);
    }
    let boards = summaries.iter().map(|one| scorestone_render::summary(one, Format::Text.medium(), None));
    text(&boards.collect::<Vec<_>>().join("\n"))
}
