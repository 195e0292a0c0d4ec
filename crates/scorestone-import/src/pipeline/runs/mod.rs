//! Which run each table reports. Its rows carry no id, so that follows from the flags, from the file's name and
//! content, and from the tables that the experiment has taken before.

mod choice;
mod column;
mod correction;
mod known;
mod outline;

pub(super) use known::Runs;
pub(super) use outline::{foresee, version_label};
