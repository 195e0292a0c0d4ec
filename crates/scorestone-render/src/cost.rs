//! Costs, which may be known in whole, in part or not at all.

use scorestone::summary::{Dollars, Row, Summary};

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

/// What a leaderboard divides a candidate's cost by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Per {
    Pass,
    Attempt,
}

impl Per {
    pub(crate) fn of(summary: &Summary) -> Self {
        if summary.has_pass_mark { Self::Pass } else { Self::Attempt }
    }

    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Pass { "pass" } else { "Attempt" }
    }

    fn count(self, row: &Row) -> u64 {
        if self == Self::Pass { row.passed } else { row.verdicts + row.faults }
    }

    /// The known dollars for each, if that is only a part of the cost.
    pub(crate) fn partial_cost(self, row: &Row) -> Option<f64> {
        let usd = row.spend.totals.usd;
        let count = self.count(row);
        (usd.total().is_none() && is_priced(row) && count > 0).then(|| usd.known() / count as f64)
    }

    pub(crate) fn cost(self, row: &Row) -> Styled {
        match self.count(row) {
            _ if !is_priced(row) => Styled::new(FAINT, "unknown"),
            0 => Styled::new(FAINT, format!("no {}", self.noun())),
            count => cost(row.spend.totals.usd, row.verdicts + row.faults, count).into(),
        }
    }
}
