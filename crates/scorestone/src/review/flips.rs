//! The Attempts that cross the pass mark from one board to the next.

use foldhash::HashMap;
use serde::Serialize;

use crate::record::Outcome;
use crate::{AttemptId, Result, Scorebook};

/// How many Attempts pass on only one of two boards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Flips {
    /// Failures that become passes.
    pub failed_to_passed: u64,
    /// Faults that become passes.
    pub fault_to_passed: u64,
    /// Passes that become failures.
    pub passed_to_failed: u64,
}

/// The outcome of each Attempt on a board.
pub(super) type Outcomes = HashMap<AttemptId, Outcome>;

pub(super) fn outcomes(book: &Scorebook) -> Result<Outcomes> {
    let mut outcomes = Outcomes::default();
    book.for_each_cell(|cell| -> Result<()> {
        outcomes.extend(cell.attempt.map(|scored| (scored.id, scored.outcome)));
        Ok(())
    })?;
    Ok(outcomes)
}

impl Flips {
    pub(super) fn between(before: &Outcomes, after: &Outcomes) -> Self {
        let mut flips = Self::default();
        for (old, new) in before.iter().filter_map(|(id, old)| Some((old, after.get(id)?))) {
            match (old.has_passed(), new.has_passed()) {
                (_, Some(true)) if old.reward().is_none() => flips.fault_to_passed += 1,
                (Some(false), Some(true)) => flips.failed_to_passed += 1,
                (Some(true), Some(false)) => flips.passed_to_failed += 1,
                _ => {}
            }
        }
        flips
    }
}
