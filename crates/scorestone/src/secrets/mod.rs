//! Removing secrets from evidence before it is hashed.
//!
//! ```
//! use scorestone::secrets::Redactor;
//!
//! let redactor = Redactor::with_literals(["correct horse"]);
//! assert_eq!(redactor.text("it is correct horse"), "it is [redacted]");
//! let settings = redactor.configuration(br#"{"api_key": "abc", "max_tokens": 9}"#);
//! assert_eq!(&*settings, br#"{"api_key": "[redacted]", "max_tokens": 9}"#);
//! assert_eq!(redactor.removed(), 2);
//! ```

mod assignments;
mod code;
mod commands;
mod cookies;
mod cues;
mod fields;
mod files;
mod gzip;
mod highlights;
mod labels;
mod lists;
mod maps;
mod names;
mod packing;
mod pattern;
mod records;
mod redactor;
mod search;
mod shape;
mod shapes;
mod stream;
mod syntax;
mod tar;
#[cfg(test)]
mod tests;
mod text;
mod urls;
mod utf16;
mod values;
mod zip;

pub use labels::is_credential_name;
pub use names::key_digest;
pub use redactor::Redactor;
pub use stream::Redacting;
pub use text::REDACTED;

/// Which import rules a search follows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Rules {
    First,
    #[default]
    Current,
}
