//! Which candidate of NEW stands for which of OLD.

use super::{Result, candidate_called, candidates_called};
use crate::Scorebook;
use crate::record::namesakes;

/// The candidates that a [`Change`](crate::compare::Change) is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching<'a> {
    /// All of them, matched by name.
    ByName,
    /// These candidates of OLD alone, matched by name.
    Only(&'a [String]),
    /// One of each side, whatever their names.
    Chosen {
        /// The label in OLD.
        old: &'a str,
        /// The label in NEW.
        new: &'a str,
    },
}

/// The candidates of each side that are to be read, as indexes.
pub(super) struct Selection {
    pub(super) old: Vec<usize>,
    pub(super) new: Vec<usize>,
    chosen: bool,
}

impl Matching<'_> {
    pub(super) fn select(self, old: &Scorebook, new: &Scorebook) -> Result<Selection> {
        let everyone = |book: &Scorebook| (0..book.candidates().len()).collect();
        let (old, new) = match self {
            Self::ByName => (everyone(old), everyone(new)),
            Self::Chosen { old: before, new: after } => {
                (vec![candidate_called(old, before)?], vec![candidate_called(new, after)?])
            }
            Self::Only(labels) => {
                let found: Result<Vec<_>> =
                    labels.iter().map(|label| candidates_called(old, label)).collect();
                let before = distinct(found?.into_iter().flatten());
                let after = before
                    .iter()
                    .flat_map(|&index| namesakes(new.candidates(), &old.candidates()[index].name));
                let after = distinct(after);
                (before, after)
            }
        };
        Ok(Selection { old, new, chosen: matches!(self, Self::Chosen { .. }) })
    }
}

impl Selection {
    /// NEW's counterpart of OLD's candidate `index`: the same set-up if that has new Attempts, and otherwise
    /// the one new set-up of that name, since a changed prompt or model keeps the name and not the digest.
    pub(super) fn counterpart(
        &self,
        [old, new]: [&Scorebook; 2],
        index: usize,
        has_new_attempts: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        if self.chosen {
            return self.new.first().copied();
        }
        let candidate = &old.candidates()[index];
        let same = new.candidates().binary_search(candidate).ok();
        let mut arrivals = namesakes(new.candidates(), &candidate.name)
            .filter(|&namesake| old.candidates().binary_search(&new.candidates()[namesake]).is_err());
        let arrival = arrivals.next().filter(|_| arrivals.next().is_none());
        same.filter(|&same| has_new_attempts(same)).or(arrival).or(same)
    }
}

fn distinct(indexes: impl Iterator<Item = usize>) -> Vec<usize> {
    indexes.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
