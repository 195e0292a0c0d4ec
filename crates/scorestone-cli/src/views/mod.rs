//! How records look to people. Several commands, and the Python binding, share these.

pub(crate) mod attempt;
pub(crate) mod import;
pub(crate) mod summary;
