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
mod reader;
mod string;
mod value;
mod writer;

pub use reader::{Collection, Reader, Spelling};
pub use value::{Canonical, Float, Keyword, Value};
pub use writer::Writer;

/// How deep collections may nest.
pub const MAX_DEPTH: usize = 64;

/// Why text was refused. It never holds any of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes are not UTF-8.
    #[error("not UTF-8")]
    Utf8,
    /// Collections nest deeper than [`MAX_DEPTH`].
    #[error("nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// The input holds no value.
    #[error("no value")]
    NoValue,
    /// Something follows the first value.
    #[error("more than one value")]
    Trailing,
    /// The text is not portable EDN.
    #[error("not portable EDN")]
    Syntax,
    /// A set or a map holds a key twice.
    #[error("a duplicate key")]
    Duplicate,
    /// The value is not of the type that the caller asked for.
    #[error("a value of another shape")]
    Shape,
}
