//! The environments that are worth a look, because they may be broken.

use serde::Serialize;

use super::Matrix;
use crate::record::Tally;
use crate::stats::{Difference, Moments};

/// An environment that has verdicts, none of which is a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unsolved {
    /// Its name.
    pub environment: String,
    /// The verdicts of all candidates.
    pub verdicts: u64,
    /// Their faults.
    pub faults: u64,
}

/// An environment where the lower half of the ranking does better than the upper half. The halves are of the
/// candidates with a verdict there. Each figure is a mean of shares passed or, without a pass mark, of rewards.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inverted {
    /// Its name.
    pub environment: String,
    /// How the upper half does.
    pub stronger: f64,
    /// How the lower half does.
    pub weaker: f64,
    /// How many candidates each half has.
    pub candidates: usize,
}

/// A candidate's entries in one environment, and its score on the whole board.
struct Showing<'a> {
    score: f64,
    tally: &'a Tally,
}

impl Matrix<'_> {
    /// The unsolved environments by name, and the inverted ones from the widest gap.
    pub(super) fn suspects(&self) -> (Vec<Unsolved>, Vec<Inverted>) {
        let summary = self.book.summary();
        let mut columns: Vec<Vec<Showing<'_>>> = (0..summary.environments).map(|_| Vec::new()).collect();
        for row in &summary.candidates {
            for square in self.squares(row.index) {
                let showing = Showing { score: row.strict_reward_mean, tally: &square.tally };
                columns[square.environment as usize].push(showing);
            }
        }

        let sign = if summary.has_pass_mark { 1.0 } else { summary.sign() };
        let mut unsolved = Vec::new();
        let mut inverted = Vec::new();
        for (index, mut column) in (0..).zip(columns) {
            let Some(name) = self.environment(index) else { continue };
            let total = |count: fn(&Tally) -> u32| column.iter().map(|one| u64::from(count(one.tally))).sum();
            let verdicts: u64 = total(|tally| tally.verdicts);
            if summary.has_pass_mark && verdicts > 0 && total(|tally| tally.passed) == 0 {
                unsolved.push(Unsolved {
                    environment: name.into(),
                    verdicts,
                    faults: total(|tally| tally.faults),
                });
            }
            column.retain(|showing| showing.tally.verdicts > 0);
            if let Some([stronger, weaker]) = halves(&column, summary.has_pass_mark)
                && sign * Difference::between(weaker, stronger).value > 0.0
            {
                inverted.push(Inverted {
                    environment: name.into(),
                    stronger,
                    weaker,
                    candidates: column.len() / 2,
                });
            }
        }
        let gap = |one: &Inverted| (one.weaker - one.stronger).abs();
        inverted.sort_by(|left, right| gap(right).total_cmp(&gap(left)));
        (unsolved, inverted)
    }
}

/// How the upper and the lower half of `ranked` do, unless neither is the stronger.
fn halves(ranked: &[Showing<'_>], has_pass_mark: bool) -> Option<[f64; 2]> {
    if Difference::between(ranked.first()?.score, ranked.last()?.score).value == 0.0 {
        return None;
    }
    let figure = |Showing { tally, .. }: &Showing<'_>| {
        (if has_pass_mark { f64::from(tally.passed) } else { tally.reward }) / f64::from(tally.verdicts)
    };
    let mean = |half: &[Showing<'_>]| half.iter().map(figure).collect::<Moments>().mean();
    let size = ranked.len() / 2;
    Some([mean(&ranked[..size])?, mean(&ranked[ranked.len() - size..])?])
}
