//! The few styles in use. None of them carries meaning that the text does not.
#![allow(missing_docs, reason = "a style's name says all there is")]

use anstyle::AnsiColor;
pub use anstyle::Style;

use crate::text;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Any text, made [`text::visible`], and its style.
pub struct Styled {
    pub(crate) text: String,
    pub(crate) style: Style,
}

impl Styled {
    pub fn new(style: Style, text: impl AsRef<str>) -> Self {
        Self { text: text::visible(text.as_ref()).into(), style }
    }
}

impl<T: AsRef<str>> From<T> for Styled {
    fn from(text: T) -> Self {
        Self::new(PLAIN, text)
    }
}
