//! Portable EDN: values, a strict bounded reader and a canonical writer.
//!
//! The portable subset is nil, booleans, 64-bit integers, finite floats, strings, keywords, `#uuid`, vectors,
//! sets and maps, at most [`MAX_DEPTH`] deep. Each value has exactly one canonical text.
//!
//! ```
//! use scorestone_edn::Value;
//!
//! let value = Value::read(b"{:b [1, 2.50] :a nil} ; a comment")?;
//! assert_eq!(value.canonical()?.as_str(), "{:a nil :b [1 2.5]}");
//! # Ok::<(), scorestone_edn::Error>(())
//! ```

mod atom;
mod depth;
mod error;
mod reader;
mod string;
mod text;
mod value;
mod writer;

pub use atom::{Float, Keyword};
pub use error::{Error, MAX_DEPTH};
pub use text::Canonical;
pub use value::Value;
// What the ledger's codecs are built from.
#[doc(hidden)]
pub use {reader::Reader, reader::Spelling, text::Collection, writer::Writer};
