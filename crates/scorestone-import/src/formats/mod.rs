//! One module for each tool's way of writing results.

mod deepeval;
mod described;
mod harbor;
mod inspect;
mod lm_eval;
mod promptfoo;
mod swe_bench;
pub(crate) mod table;
mod tau;
mod tau2;
mod terminal_bench;
mod verifiers;

use crate::base::Format;

/// Every format. The first to claim a path reads it, so tables, which claim the most, come last.
pub(crate) const FORMATS: &[Format] = &[
    inspect::FORMAT,
    harbor::FORMAT,
    promptfoo::FORMAT,
    lm_eval::FORMAT,
    swe_bench::FORMAT,
    terminal_bench::FORMAT,
    tau::FORMAT,
    tau2::FORMAT,
    verifiers::FORMAT,
    deepeval::FORMAT,
    table::FORMAT,
];
