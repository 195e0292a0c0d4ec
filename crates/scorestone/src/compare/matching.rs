//! Which candidate of NEW stands for which of OLD.

use foldhash::{HashMap, HashSet};

use super::lineage::Lineage;
use super::versioned::without_version;
use super::{Result, candidate_called, candidates_called};
use crate::Scorebook;
use crate::record::Candidate;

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
    /// Whether the one of each side is the other's counterpart, whatever their names.
    pub(super) chosen: bool,
}

impl Matching<'_> {
    pub(super) fn select(
        self,
        old: &Scorebook,
        new: &Scorebook,
        lineage: Option<&Lineage>,
    ) -> Result<Selection> {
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
                let heirs = before.iter().flat_map(|&index| heirs(old, new, lineage, index));
                let stems: HashSet<String> = heirs.map(|heir| without_version(&heir.name)).collect();
                let after =
                    (0..new.candidates().len()).filter(|&index| stems.contains(&stem(new, index))).collect();
                (before, after)
            }
        };
        Ok(Selection { old, new, chosen: matches!(self, Self::Chosen { .. }) })
    }
}

/// What the candidate at `index` of OLD goes by in NEW: itself, unless a Review renamed it or took that back.
pub(super) fn heirs<'a>(
    old: &'a Scorebook,
    new: &'a Scorebook,
    lineage: Option<&Lineage>,
    index: usize,
) -> Vec<&'a Candidate> {
    let rows = lineage.into_iter().flat_map(|lineage| lineage.heirs(index));
    let heirs: Vec<_> = rows.map(|row| &new.candidates()[row]).collect();
    if heirs.is_empty() { vec![&old.candidates()[index]] } else { heirs }
}

fn stem(book: &Scorebook, index: usize) -> String {
    without_version(&book.candidates()[index].name)
}

/// Finds, for an earlier candidate, the one of a later Scorebook that stands for it.
pub(super) struct Counterparts<'a> {
    new: &'a [Candidate],
    /// The candidates that only the later one has, by their names without versions.
    arrivals: HashMap<String, Vec<usize>>,
    /// How many earlier ones have each such name.
    earlier: HashMap<String, usize>,
}

impl<'a> Counterparts<'a> {
    pub(super) fn new<'o>(
        old: impl IntoIterator<Item = &'o Candidate>,
        new: &'a [Candidate],
        is_known: impl Fn(&Candidate) -> bool,
    ) -> Self {
        let mut this = Self { new, arrivals: HashMap::default(), earlier: HashMap::default() };
        for (index, candidate) in new.iter().enumerate().filter(|(_, candidate)| !is_known(candidate)) {
            this.arrivals.entry(without_version(&candidate.name)).or_default().push(index);
        }
        for candidate in old {
            *this.earlier.entry(without_version(&candidate.name)).or_default() += 1;
        }
        this
    }

    /// The same set-up if that has new Attempts. Otherwise the one new set-up of that name, since a changed prompt
    /// or model keeps the name and not the digest; or the one new version of an agent that had only one.
    pub(super) fn of(
        &self,
        candidate: &Candidate,
        has_new_attempts: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let same = self.new.binary_search(candidate).ok();
        let stem = without_version(&candidate.name);
        let arrivals = self.arrivals.get(&stem).map_or(&[][..], Vec::as_slice);
        let mut namesakes = arrivals.iter().filter(|&&index| self.new[index].name == candidate.name);
        let arrival = match (namesakes.next(), namesakes.next(), arrivals) {
            (Some(&namesake), None, _) => Some(namesake),
            (None, _, &[version]) if self.earlier.get(&stem) == Some(&1) => Some(version),
            _ => None,
        };
        same.filter(|&same| has_new_attempts(same)).or(arrival).or(same)
    }
}

fn distinct(indexes: impl Iterator<Item = usize>) -> Vec<usize> {
    indexes.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
