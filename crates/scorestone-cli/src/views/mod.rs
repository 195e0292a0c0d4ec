//! How records look to people. Several commands, and the Python binding, share these.

pub(crate) mod attempt;
pub(crate) mod change;
pub(crate) mod comparison;
pub(crate) mod details;
pub(crate) mod import;
pub(crate) mod page;
pub(crate) mod summary;
