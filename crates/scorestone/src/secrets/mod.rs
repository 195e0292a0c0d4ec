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

mod fields;
mod records;
mod redactor;
mod shapes;
mod stream;
#[cfg(test)]
mod tests;

pub use fields::is_credential_name;
pub use records::key_digest;
pub use redactor::Redactor;
pub use shapes::REDACTED;
pub use stream::Redacting;
