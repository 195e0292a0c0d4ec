//! Which files a candidate has added, changed or removed. Files whose times are untouched are never read.

mod compare;
mod record;

pub(crate) use self::compare::{Change, Kind, Snapshot};
pub(crate) use self::record::record;
