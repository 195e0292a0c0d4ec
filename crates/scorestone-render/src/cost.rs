//! Costs, which may be known in whole, in part or not at all.

use scorestone::summary::{Dollars, Row};

use crate::numbers::{dollars, dollars_down, grouped};
use crate::style::{FAINT, Styled};

fn is_known_at_all(usd: Dollars, attempts: u64) -> bool {
    usd.unpriced() < attempts || usd.known() > 0.0
}

/// Whether any of the candidate's cost is known.
pub(crate) fn is_priced(row: &Row) -> bool {
    is_known_at_all(row.spend.totals.usd, row.verdicts + row.faults)
}

/// What `attempts` cost, divided by `share`: `$4.10`, `at least $4.10, 2 unpriced` or `unknown`.
pub(crate) fn cost(usd: Dollars, attempts: u64, share: u64) -> String {
    let known = usd.known() / share as f64;
    match usd.total() {
        Some(_) => dollars(known),
        None if !is_known_at_all(usd, attempts) => "unknown".into(),
        None => format!("at least {}, {} unpriced", dollars_down(known), grouped(usd.unpriced())),
    }
}

/// The known dollars for each pass, if that is only a part of the cost.
pub(crate) fn partial_cost_per_pass(row: &Row) -> Option<f64> {
    let usd = row.spend.totals.usd;
    (usd.total().is_none() && is_priced(row) && row.passed > 0).then(|| usd.known() / row.passed as f64)
}

pub(crate) fn cost_per_pass(row: &Row) -> Styled {
    match row.passed {
        _ if !is_priced(row) => Styled::new(FAINT, "unknown"),
        0 => Styled::new(FAINT, "no pass"),
        passed => cost(row.spend.totals.usd, row.verdicts + row.faults, passed).into(),
    }
}
