//! The pairs of candidates within one Scorebook.

use foldhash::HashMap;
use serde::Serialize;

use super::pair::{Rewards, Wins};
use super::{CompareError, MAX_PAIRS, Matrix, Pair, Result, Source, candidate_called};
use crate::stats::Holm;
use crate::{Room, parallel};

/// How many pieces the work on all pairs is cut into, to share it among the cores.
const PIECES: usize = 16;

/// Which pairs to list. Holm's adjustment is over all of them either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairs<'a> {
    /// Every pair.
    All,
    /// Each candidate against the first in rank.
    AgainstLeader,
    /// Each candidate against the one with this label.
    Against(&'a str),
}

/// The candidates of one Scorebook, compared in pairs. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The Scorebook.
    #[serde(flatten)]
    pub source: Source,
    /// The candidate that is in every listed pair, if only those are listed.
    pub baseline: Option<String>,
    /// How many pairs there are, listed or not.
    pub all_pairs: u64,
    /// The listed pairs, by the rank of `a` and then of `b`.
    pub pairs: Vec<Pair>,
}

impl Matrix<'_> {
    /// Compares the candidates.
    pub fn compare(&self, listed: Pairs<'_>) -> Result<Comparison> {
        let (room, summary) = (self.book.room(), self.book.summary());
        let count = summary.candidates.len();
        let all_pairs = count as u64 * (count as u64 - 1) / 2;
        let baseline = match listed {
            Pairs::All if all_pairs > MAX_PAIRS => return Err(CompareError::TooManyPairs(all_pairs)),
            Pairs::All => None,
            Pairs::AgainstLeader => Some(0),
            Pairs::Against(label) => {
                let index = candidate_called(self.book, label)?;
                summary.candidates.iter().position(|row| row.index == index)
            }
        };
        let ranks: Vec<(usize, usize)> = match baseline {
            Some(base) => {
                (0..count).filter(|&rank| rank != base).map(|r| (r.min(base), r.max(base))).collect()
            }
            None => (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).collect(),
        };
        let ranked: Vec<Rewards> = summary
            .candidates
            .iter()
            .map(|row| Rewards::new(&row.name, self.squares(row.index), summary.sign()))
            .collect();
        let family = family(room, &ranked, summary.environments as usize)?;
        let pairs = parallel::map_many(ranks, |(a, b)| {
            room.check_interrupt().map(|()| Pair::new(&ranked[a], &ranked[b], summary.environments, &family))
        })?;
        let baseline = baseline.map(|rank| summary.candidates[rank].name.clone());
        Ok(Comparison { source: Source::of(self.book), baseline, all_pairs, pairs })
    }
}

/// The sign tests of all pairs. Each candidate in turn is spread over a table by environment, so that the
/// inner loop has no branch, however sparse the board.
fn family(room: &Room, ranked: &[Rewards], environments: usize) -> Result<Holm> {
    let pieces = (ranked.len() / 8).clamp(1, PIECES);
    let counted = parallel::map((0..pieces).collect(), |piece| {
        let (mut counts, mut table) = (HashMap::<Wins, u64>::default(), vec![f64::NAN; environments]);
        for (rank, a) in ranked.iter().enumerate().skip(piece).step_by(pieces) {
            room.check_interrupt()?;
            a.means.iter().for_each(|&(environment, mean)| table[environment as usize] = mean);
            for b in &ranked[rank + 1..] {
                let differences =
                    b.means.iter().map(|&(environment, mean)| table[environment as usize] - mean);
                *counts.entry(Wins::among(differences)).or_default() += 1;
            }
            a.means.iter().for_each(|&(environment, _)| table[environment as usize] = f64::NAN);
        }
        Ok(counts.into_iter().map(|(wins, count)| (wins.p(), count)).collect::<Vec<_>>())
    })?;
    Ok(Holm::new(counted.into_iter().flatten()))
}
