//! Which content each candidate was graded on, where one environment's name stood for several.

use std::collections::{BTreeMap, BTreeSet};

use crate::summary::{Changed, Summary};
use crate::{Cell, Digest};

/// For each candidate, the digests behind its verdicts by environment. It is empty if no environment changed.
#[derive(Clone, Debug)]
pub(super) struct Contents(Vec<BTreeMap<u32, BTreeSet<Digest>>>);

impl Contents {
    pub(super) fn new(summary: &Summary) -> Self {
        let candidates = if summary.changed_environments.count > 0 { summary.candidates.len() } else { 0 };
        Self(vec![BTreeMap::new(); candidates])
    }

    pub(super) fn add(&mut self, cell: &Cell<'_>) {
        if let Some(row) = self.0.get_mut(cell.candidate_index)
            && let Some(digest) = cell.definition.digest
            && cell.attempt.is_some_and(|scored| scored.outcome.reward().is_some())
        {
            row.entry(cell.environment_index as u32).or_default().insert(digest);
        }
    }

    /// Forgets the environments on which all candidates agree, so that pairs need not look at them.
    pub(super) fn keep_disputed(&mut self) {
        let mut first = BTreeMap::new();
        let mut disputed = BTreeSet::new();
        for (&environment, digests) in self.0.iter().flatten() {
            if *first.entry(environment).or_insert(digests) != digests {
                disputed.insert(environment);
            }
        }
        self.0.iter_mut().for_each(|row| row.retain(|environment, _| disputed.contains(environment)));
    }

    pub(super) fn disputed<'a>(&self, name: impl Fn(u32) -> Option<&'a str>) -> Changed {
        let environments: BTreeSet<u32> = self.0.iter().flat_map(BTreeMap::keys).copied().collect();
        let mut changed = Changed::default();
        environments.into_iter().filter_map(name).for_each(|name| changed.add(name));
        changed
    }

    /// In how many environments these two candidates were graded on different content.
    pub(super) fn differing(&self, [ours, theirs]: [usize; 2]) -> u32 {
        let Some((ours, theirs)) = self.0.get(ours).zip(self.0.get(theirs)) else { return 0 };
        let differs =
            |(environment, digests): &(_, _)| theirs.get(*environment).is_some_and(|other| other != *digests);
        ours.iter().filter(differs).count() as u32
    }
}
