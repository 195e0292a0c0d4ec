//! One module for each tool's way of writing results.

mod harbor;
mod inspect;
mod lm_eval;
mod promptfoo;
pub(crate) mod table;

use crate::base::Format;

/// Every format. The first to claim a path reads it, so tables, which claim the most, come last.
pub(crate) const FORMATS: &[Format] =
    &[inspect::FORMAT, harbor::FORMAT, promptfoo::FORMAT, lm_eval::FORMAT, table::FORMAT];
