//! Choosing entries of a board. Whatever lists, assesses or judges Attempts chooses them in this one way.

mod absence;
mod entries;
mod error;
mod filter;
mod ids;
mod names;

pub(crate) use self::absence::{absent_attempt, nearest};
pub use self::entries::Selection;
pub use self::error::{Absence, SelectError, Sought};
pub use self::filter::Filter;
pub(crate) use self::ids::find_id;
pub(crate) use self::names::{Named, Names};
