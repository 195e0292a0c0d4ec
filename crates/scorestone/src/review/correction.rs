//! What Assessments did to a board, or would do.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{AbsentPair, Deed, Flips};
use crate::read::Entrant;
use crate::record::{Candidate, Logged};
use crate::rulings::{Agreements, Rulings};
use crate::summary::Summary;
use crate::{ContentId, Digest, Name};

/// What a [`Proposal`](super::Proposal) did, or would do. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Correction {
    /// The experiment.
    pub name: Name,
    /// The new version; `None` for a dry run.
    pub id: Option<ContentId>,
    /// The version before.
    pub previous: ContentId,
    /// The Assessments, in order.
    pub assessments: Vec<Made>,
    /// The candidates whose name, rank, score or pass rate changed, by their new rank.
    pub moved: Vec<Move>,
    /// The pairs that lost their only Attempt.
    pub absent_pairs: Vec<AbsentPair>,
    /// For an adoption: how the judges' scores of that name agree with people and with the certified verdicts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Agreements>,
    /// For an adoption: the Attempts that pass on only one of the two boards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flips: Option<Flips>,
    /// The leaderboard before.
    #[serde(skip)]
    pub before: Summary,
    /// The leaderboard after.
    #[serde(rename = "summary")]
    pub after: Summary,
}

/// One Assessment of a [`Correction`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Made {
    /// Its id; `None` for a dry run.
    pub id: Option<ContentId>,
    /// What it does, and to what.
    #[serde(flatten)]
    pub deed: Deed,
}

/// A row before and after. Rows that became one have a move each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// `None` if it was not on the board.
    pub before: Option<Standing>,
    /// `None` if it left the board.
    pub after: Option<Standing>,
}

/// Where a candidate stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its label.
    pub candidate: String,
    /// Its rank, from 1.
    pub rank: usize,
    /// Its strict mean reward.
    pub score: f64,
    /// Its pass rate over verdicts.
    pub pass_rate: Option<f64>,
}

/// A leaderboard, and the log that made it.
pub(crate) struct Board<'a> {
    pub(crate) summary: &'a Summary,
    pub(crate) log: &'a [Logged],
}

impl Board<'_> {
    /// The row, from 0, in which each of the `certified` counts.
    fn rows(&self, certified: &[Entrant]) -> Vec<Option<usize>> {
        let rulings = Rulings::new(self.log);
        let mut by_digest: HashMap<Digest, Vec<usize>> = HashMap::default();
        for (index, row) in self.summary.candidates.iter().enumerate() {
            by_digest.entry(row.digest).or_default().push(index);
        }
        let row_of = |candidate: Candidate| {
            let has_name = |index: &usize| {
                let rest = self.summary.candidates[*index].name.strip_prefix(&*candidate.name);
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" #"))
            };
            by_digest.get(&candidate.digest)?.iter().copied().find(has_name)
        };
        certified
            .iter()
            .map(|(candidate, origin)| rulings.row(candidate, *origin).rows(candidate).find_map(row_of))
            .collect()
    }

    fn standing(&self, index: usize) -> Standing {
        let row = &self.summary.candidates[index];
        Standing {
            candidate: row.name.clone(),
            rank: index + 1,
            score: row.strict_reward_mean,
            pass_rate: row.pass_rate,
        }
    }
}

pub(crate) fn moves(certified: &[Entrant], before: &Board<'_>, after: &Board<'_>) -> Vec<Move> {
    let rows: HashSet<_> = before.rows(certified).into_iter().zip(after.rows(certified)).collect();
    let mut rows = Vec::from_iter(rows);
    rows.sort_unstable_by_key(|&(old, new)| (new.is_none(), new, old));
    let moves = rows.into_iter().map(|(old, new)| Move {
        before: old.map(|index| before.standing(index)),
        after: new.map(|index| after.standing(index)),
    });
    moves.filter(|one| !is_unmoved(one)).collect()
}

fn is_unmoved(Move { before, after }: &Move) -> bool {
    // Means that differ by less differ only by the order of addition.
    let is_same = |old: f64, new: f64| (old - new).abs() <= 1e-12 * old.abs().max(1.0);
    let (Some(old), Some(new)) = (before, after) else { return before == after };
    (&old.candidate, old.rank) == (&new.candidate, new.rank)
        && is_same(old.score, new.score)
        && old
            .pass_rate
            .zip(new.pass_rate)
            .map_or(old.pass_rate == new.pass_rate, |(old, new)| is_same(old, new))
}
