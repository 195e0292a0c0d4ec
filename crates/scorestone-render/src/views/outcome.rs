//! An outcome, as an Attempt and an Assessment both show it.

use scorestone::record::Outcome;

use crate::numbers::figure;
use crate::style::{BAD, CAUTION, GOOD, Styled};

/// An outcome in a few words, and in its colour.
pub fn outcome(outcome: Outcome) -> Styled {
    if let Some(fault) = outcome.fault() {
        return Styled::new(CAUTION, format!("fault: {fault}"));
    }
    let direction = if outcome.is_lower_better() { " (lower is better)" } else { "" };
    let reward = format!("reward {}{direction}", outcome.reward().map_or_else(String::new, figure));
    match outcome.has_passed() {
        Some(true) => Styled::new(GOOD, format!("passed, {reward}")),
        Some(false) => Styled::new(BAD, format!("failed, {reward}")),
        None => reward.into(),
    }
}
