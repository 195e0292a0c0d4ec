//! That a view is of a part of its board, and which.

use scorestone::summary::Sliced;

use crate::numbers::{count, grouped};
use crate::text;

/// What a reader must know of a slice that has this many environments. `quote` sets off users' text.
pub(crate) fn notes(slice: &Sliced, environments: u64, quote: impl Fn(&str) -> String) -> Vec<String> {
    let mut notes = vec![format!("Only {}: {}.", conditions(slice, quote), extent(slice, environments))];
    if slice.pairs_outside > 0 {
        notes.push(format!(
            "In {} of a candidate and an environment, every entry is outside this slice. Scores count those as \
             missing, and pass rates leave them out.",
            count(slice.pairs_outside, "pair")
        ));
    }
    notes
}

pub(super) fn conditions(slice: &Sliced, quote: impl Fn(&str) -> String) -> String {
    let quoted = slice.conditions.iter().map(|condition| quote(&text::elide(condition, 80)));
    text::first_few(quoted, 8)
}

pub(super) fn extent(slice: &Sliced, environments: u64) -> String {
    format!(
        "{} of {}, in {} of {}",
        grouped(slice.attempts),
        count(slice.attempts_on_board, "Attempt"),
        grouped(environments),
        count(slice.environments_on_board, "environment")
    )
}
