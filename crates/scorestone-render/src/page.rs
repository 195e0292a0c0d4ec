//! Headings, tables and notes, written once for both a terminal and Markdown.

use crate::screen::Screen;
use crate::style::{self, Style};
use crate::table::Table;
use crate::text;

/// How many candidates or pairs a view lists unless it is asked for more.
pub const DEFAULT_ROWS: usize = 200;

/// What a view is written for.
#[derive(Clone, Copy, Debug)]
pub enum Medium {
    /// Text that fits this screen.
    Terminal(Screen),
    /// Markdown that fits a comment on a pull request.
    Markdown,
}

/// Users' text in a heading or a note must go through [`name`](Self::name).
pub(crate) struct Page {
    medium: Medium,
    text: String,
}

impl Page {
    pub(crate) fn new(medium: Medium) -> Self {
        Self { medium, text: String::new() }
    }

    pub(crate) fn name(&self, name: &str) -> String {
        let name = text::elide(name, 80);
        match self.medium {
            Medium::Terminal(_) => text::quoted(&name),
            Medium::Markdown => text::markdown_code(&name),
        }
    }

    /// Words that hold users' text, set off already.
    pub(crate) fn literal(&self, words: &str) -> String {
        match self.medium {
            Medium::Terminal(_) => words.into(),
            Medium::Markdown => text::markdown_code(words),
        }
    }

    /// Lines that belong to the note before them.
    pub(crate) fn list(&mut self, items: &[String]) {
        for item in items {
            self.text += &match self.medium {
                Medium::Terminal(screen) => screen.item(item),
                Medium::Markdown => format!("- {item}\n"),
            };
        }
        self.text.push('\n');
    }

    pub(crate) fn heading(&mut self, heading: &str) {
        if let Medium::Markdown = self.medium {
            return self.note(&format!("**{heading}**"));
        }
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self.paragraph(style::STRONG, heading);
        self.text.push('\n');
    }

    pub(crate) fn table<R>(&mut self, table: &Table<'_, R>) {
        self.text += &match self.medium {
            Medium::Terminal(screen) => table.text(screen),
            Medium::Markdown => table.markdown(),
        };
        self.text.push('\n');
    }

    pub(crate) fn note(&mut self, note: &str) {
        self.paragraph(style::PLAIN, note);
    }

    /// Ends the page with a line of small print.
    pub(crate) fn finish(mut self, footer: &str) -> String {
        self.paragraph(style::FAINT, footer);
        self.text.trim_end().to_owned() + "\n"
    }

    fn paragraph(&mut self, style: Style, words: &str) {
        self.text += &match self.medium {
            Medium::Terminal(screen) => screen.paragraph(style, words),
            Medium::Markdown => format!("{words}\n\n"),
        };
    }
}
