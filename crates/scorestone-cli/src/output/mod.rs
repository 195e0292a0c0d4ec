//! Results go to stdout and notes to stderr. A closed pipe ends the output quietly and leaves the exit code as
//! it would have been.

mod json;
pub(crate) mod table;
pub(crate) mod text;

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use anstyle::Style;
pub(crate) use json::{JsonArray, json, json_line, json_within};

use crate::failure::Result;

/// The few styles in use. None of them carries meaning that the text does not.
pub(crate) mod style {
    use anstyle::{AnsiColor, Style};

    pub(crate) const PLAIN: Style = Style::new();
    pub(crate) const STRONG: Style = Style::new().bold();
    pub(crate) const FAINT: Style = Style::new().dimmed();
    pub(crate) const ACCENT: Style = AnsiColor::Cyan.on_default();
    pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
    pub(crate) const CAUTION: Style = AnsiColor::Yellow.on_default();
    pub(crate) const BAD: Style = AnsiColor::Red.on_default();
}

/// How a view for people is written.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Markdown,
}

/// What text is laid out for.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub(crate) width: usize,
    colour: bool,
}

impl Screen {
    /// The width of output that goes to no terminal, unless `COLUMNS` is set.
    const UNATTENDED_WIDTH: usize = 160;

    pub(crate) fn stdout() -> Self {
        let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let terminal = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
        let width = columns.filter(|&width| width > 0).or_else(terminal).unwrap_or(Self::UNATTENDED_WIDTH);
        let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        Self { colour, ..Self::plain(width) }
    }

    pub(crate) fn plain(width: usize) -> Self {
        Self { width: width.clamp(20, 1000), colour: false }
    }

    /// `text`, which must already be [`text::visible`], in `style`.
    pub(crate) fn paint(self, style: Style, text: impl Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// Any text as whole lines, wrapped to the width.
    pub(crate) fn paragraph(self, style: Style, text: &str) -> String {
        let visible = text::visible(text);
        text::wrap(&visible, self.width).iter().map(|line| self.paint(style, line) + "\n").collect()
    }
}

/// Writes `text` to stdout as it is.
pub(crate) fn print(text: &str) -> Result {
    stream(|out| Ok(out.write_all(text.as_bytes())?))
}

/// Writes sentences to stdout, one a line. They may hold any text.
pub(crate) fn say(lines: &[String]) -> Result {
    let screen = Screen::stdout();
    print(&lines.iter().map(|line| screen.paragraph(style::PLAIN, line)).collect::<String>())
}

/// Lends stdout, buffered, for output of any length.
pub(crate) fn stream(write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> Result) -> Result {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| Ok(out.flush()?)) {
        Err(failure) if failure.is_closed_pipe() => Ok(()),
        result => result,
    }
}

/// Tells the user something on stderr.
pub(crate) fn note(message: impl Display) {
    labelled("note", style::ACCENT, message);
}

/// Warns the user on stderr.
pub(crate) fn warn(message: impl Display) {
    labelled("warning", style::CAUTION.bold(), message);
}

/// Later lines are indented, so that users' text cannot pass for a message of its own.
pub(crate) fn labelled(label: &str, style: Style, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(text::visible).collect();
    let text = format!("{style}{label}:{style:#} {}\n", lines.join("\n  "));
    let _ = anstream::stderr().write_all(text.as_bytes());
}
