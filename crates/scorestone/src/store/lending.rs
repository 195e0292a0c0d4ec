//! How a store hands over a payload's bytes.

use std::io::Read;

use crate::Result;
use crate::limits::Prefix;

/// A request for a payload as a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamRequest {
    /// No more bytes than this will be taken, so a remote store need send no more.
    pub at_most: Prefix,
}

/// What a store lends for the length of one call.
pub enum Handle<'a> {
    /// The bytes as a stream.
    Stream(&'a mut dyn Read),
    /// Bytes that were already in memory.
    Blob(&'a [u8]),
    /// Anything else, such as a path. It is refused.
    Other,
}

/// The callback that borrows a [`Handle`].
pub type Borrower<'a> = &'a mut dyn FnMut(Handle<'_>) -> Result<()>;
