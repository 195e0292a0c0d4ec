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
mod cookies;
mod cues;
mod fields;
mod files;
mod gzip;
mod labels;
mod names;
mod pattern;
mod records;
mod redactor;
mod search;
mod shapes;
mod stream;
mod syntax;
mod tar;
#[cfg(test)]
mod tests;
mod text;
mod values;

pub use labels::is_credential_name;
pub use names::key_digest;
pub use redactor::Redactor;
pub use stream::Redacting;
pub use text::REDACTED;
