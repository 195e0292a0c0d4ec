//! Headings, tables and notes, written once for both a terminal and Markdown.

use anstyle::Style;

use crate::output::table::Table;
use crate::output::{Format, Screen, style, text};

/// Users' text in a heading or a note must go through [`name`](Self::name).
pub(crate) struct Page {
    /// `None` for Markdown.
    screen: Option<Screen>,
    text: String,
}

impl Page {
    pub(crate) fn stdout(format: Format) -> Self {
        Self { screen: (format == Format::Text).then(Screen::stdout), text: String::new() }
    }

    pub(super) fn plain(width: usize) -> Self {
        Self { screen: Some(Screen::plain(width)), text: String::new() }
    }

    pub(super) fn name(&self, name: &str) -> String {
        let name = text::elide(name, 80);
        if self.screen.is_some() { format!("\"{name}\"") } else { text::markdown_code(&name) }
    }

    /// The first few of `names`.
    pub(super) fn names(&self, names: &[impl AsRef<str>]) -> String {
        let shown: Vec<String> = names.iter().take(5).map(|name| self.name(name.as_ref())).collect();
        match names.len() - shown.len() {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }

    pub(super) fn heading(&mut self, heading: &str) {
        if self.screen.is_none() {
            return self.note(&format!("**{heading}**"));
        }
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self.paragraph(style::STRONG, heading);
        self.text.push('\n');
    }

    pub(super) fn table(&mut self, table: &Table) {
        self.text += &self.screen.map_or_else(|| table.markdown(), |screen| table.text(screen));
        self.text.push('\n');
    }

    pub(super) fn note(&mut self, note: &str) {
        self.paragraph(style::PLAIN, note);
    }

    /// Ends the page with a line of small print.
    pub(super) fn finish(mut self, footer: &str) -> String {
        self.paragraph(style::FAINT, footer);
        self.text.trim_end().to_owned() + "\n"
    }

    fn paragraph(&mut self, style: Style, words: &str) {
        self.text +=
            &self.screen.map_or_else(|| format!("{words}\n\n"), |screen| screen.paragraph(style, words));
    }
}
