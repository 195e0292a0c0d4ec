//! The pairs of candidates within one Scorebook.

use foldhash::HashMap;
use serde::Serialize;

use super::pair::{Family, Rewards, guarded};
use super::{CompareError, MAX_PAIRS, Matrix, Pair, Result, SIGNIFICANCE, Source, candidate_called};
use crate::parallel;
use crate::stats::{Holm, sign_flip_test};
use crate::summary::Changed;

/// Fewer candidates than this are not worth a thread.
const FEWEST_IN_PARALLEL: usize = 16;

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
    /// Every candidate, by rank.
    pub ranks: Vec<Rank>,
    /// Environments where two candidates were graded on different content under one name.
    pub changed_environments: Changed,
}

/// A candidate's rank, and the ranks that all pairs leave open for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rank {
    /// Its label.
    pub name: String,
    /// Its place on the leaderboard, from 1.
    pub rank: usize,
    /// From 1 plus the candidates that are detectably better, to all less those that are detectably worse.
    pub rank_range: [usize; 2],
}

/// One candidate's tests against all that rank below it.
#[derive(Default)]
struct Tests {
    /// How many gave each p, by its bits.
    counts: HashMap<u64, u64>,
    /// The same for the p that a verdict rests on.
    guarded: HashMap<u64, u64>,
    /// Those that may still be significant once they are adjusted.
    leads: Vec<Lead>,
    listed: Vec<Pair>,
}

/// The places of two candidates in the ranking, and the p of their difference.
struct Lead {
    better: u32,
    worse: u32,
    p: f64,
}

impl Matrix<'_> {
    /// Compares the candidates.
    pub fn compare(&self, listed: Pairs<'_>) -> Result<Comparison> {
        let summary = self.book.summary();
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
        let ranked: Vec<Rewards> = summary
            .candidates
            .iter()
            .map(|row| Rewards::new(&row.name, self.squares(row.index), summary.sign()))
            .collect();
        let test = |place| self.book.room().check_interrupt().map(|()| self.test(&ranked, place, baseline));
        let tests: Vec<Tests> = if count < FEWEST_IN_PARALLEL {
            (0..count).map(test).collect::<crate::Result<_>>()?
        } else {
            parallel::map((0..count).collect(), test)?
        };

        let holm = |counts: fn(&Tests) -> &HashMap<u64, u64>| {
            Holm::new(tests.iter().flat_map(counts).map(|(&bits, &count)| (f64::from_bits(bits), count)))
        };
        let family = Family { flipped: holm(|tests| &tests.counts), guarded: holm(|tests| &tests.guarded) };
        let places = summary.candidates.iter().zip(1..);
        let mut ranks: Vec<Rank> =
            places.map(|(row, rank)| Rank { name: row.name.clone(), rank, rank_range: [1, count] }).collect();
        let mut pairs = Vec::with_capacity(tests.iter().map(|tests| tests.listed.len()).sum());
        for Tests { leads, listed, .. } in tests {
            for lead in leads.iter().filter(|lead| family.guarded.adjust(lead.p) < SIGNIFICANCE) {
                ranks[lead.worse as usize].rank_range[0] += 1;
                ranks[lead.better as usize].rank_range[1] -= 1;
            }
            pairs.extend(listed.into_iter().map(|pair| pair.among(&family)));
        }
        Ok(Comparison {
            source: Source::of(self.book),
            baseline: baseline.map(|place| summary.candidates[place].name.clone()),
            all_pairs,
            pairs,
            ranks,
            changed_environments: self.contents.disputed(|index| self.environment(index)),
        })
    }

    fn test(&self, ranked: &[Rewards], ours: usize, baseline: Option<usize>) -> Tests {
        let summary = self.book.summary();
        let mut tests = Tests::default();
        let mut differences = Vec::new();
        for theirs in ours + 1..ranked.len() {
            let sides = [&ranked[ours], &ranked[theirs]];
            sides[0].subtract(sides[1], &mut differences);
            let p = sign_flip_test(&differences);
            *tests.counts.entry(p.to_bits()).or_default() += 1;
            let shuffled_p = sides[0].shuffled_p(sides[1], p);
            let guarded = guarded(p, shuffled_p);
            *tests.guarded.entry(guarded.to_bits()).or_default() += 1;
            if guarded < SIGNIFICANCE {
                let sum: f64 = differences.iter().map(|difference| difference.value).sum();
                let (better, worse) = if sum > 0.0 { (ours, theirs) } else { (theirs, ours) };
                tests.leads.push(Lead { better: better as u32, worse: worse as u32, p: guarded });
            }
            if baseline.is_none_or(|baseline| baseline == ours || baseline == theirs) {
                let mut pair = Pair::alone(sides, &differences, p, summary.environments);
                pair.shuffled_p = shuffled_p;
                let indexes = [ours, theirs].map(|place| summary.candidates[place].index);
                pair.different_content = Some(self.contents.differing(indexes));
                tests.listed.push(pair);
            }
        }
        tests
    }
}
