//! What is refused.

/// How deep collections may nest.
pub const MAX_DEPTH: usize = 64;

/// Why text was refused. It never holds any of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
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
