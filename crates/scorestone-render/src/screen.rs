//! The width and colours of a terminal.

use std::fmt::Display;

use crate::style::Style;
use crate::text;

/// What text is laid out for.
#[derive(Clone, Copy, Debug)]
pub struct Screen {
    pub(crate) width: usize,
    colour: bool,
}

impl Screen {
    /// A screen without colours. Its `width` is brought within 20 to 1,000 columns.
    pub fn plain(width: usize) -> Self {
        Self { width: width.clamp(20, 1000), colour: false }
    }

    /// As [`plain`](Self::plain), with ANSI styles.
    pub fn coloured(width: usize) -> Self {
        Self { colour: true, ..Self::plain(width) }
    }

    /// `text`, which must already be [`text::visible`], in `style`.
    pub(crate) fn paint(self, style: Style, text: impl Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// Any text as whole lines that are indented.
    pub(crate) fn item(self, text: &str) -> String {
        text::wrap(&text::visible(text), self.width - 2).iter().map(|line| format!("  {line}\n")).collect()
    }

    /// Any text as whole lines, wrapped to the width.
    pub fn paragraph(self, style: Style, text: &str) -> String {
        let visible = text::visible(text);
        text::wrap(&visible, self.width).iter().map(|line| self.paint(style, line) + "\n").collect()
    }
}
