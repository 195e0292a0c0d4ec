//! Moving an experiment's name to a new Scorebook.

use foldhash::HashSet;

use super::merge::{Effect, Merge};
use super::{Batch, Offer, OnConflict};
use crate::store::{Hold, Version};
use crate::{AttemptId, ContentId, Digest, Name, Result};

/// How offers join an experiment.
#[derive(Clone, Copy, Debug, Default)]
pub struct MergeOptions {
    /// Whether the new version holds these offers alone.
    pub fresh: bool,
    /// What to do about two different Attempts of one origin and revision.
    pub on_conflict: OnConflict,
}

/// What a merge did. The counts are of the Attempts offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Merged {
    /// The Scorebook that is now current.
    pub id: ContentId,
    /// The one that was current before; the same as `id` if nothing changed.
    pub previous: Option<ContentId>,
    /// Attempts of a new origin.
    pub added: u64,
    /// Those of `added` that were not planned and whose pair already had an Attempt.
    pub further_repetitions: u64,
    /// Attempts that it already had.
    pub present: u64,
    /// Attempts that took the place of another.
    pub replaced: u64,
    /// Attempts that lost to a higher revision.
    pub outdated: u64,
    /// Pending Attempts that were folded in as well.
    pub pending: u64,
}

impl Batch {
    /// Merges offers into an experiment, with whatever is pending for it, and makes the result its current
    /// version. Each offered Attempt must be certified in this Room.
    pub fn merge(&self, experiment: &Name, offers: Vec<Offer>, options: MergeOptions) -> Result<Merged> {
        self.merge_with(experiment, offers, options, |merge, offers| {
            merge.load_contested_rules(self.rows(), offers)
        })
    }

    /// The same for offers of another ledger, which older rules than this one's may have read.
    pub(crate) fn merge_copied(
        &self,
        experiment: &Name,
        offers: Vec<Offer>,
        on_conflict: OnConflict,
    ) -> Result<Merged> {
        let options = MergeOptions { fresh: false, on_conflict };
        self.merge_with(experiment, offers, options, |merge, _| merge.load_all_rules(self.rows()))
    }

    fn merge_with(
        &self,
        experiment: &Name,
        offers: Vec<Offer>,
        options: MergeOptions,
        load_rules: impl FnOnce(&mut Merge, &[Offer]) -> Result<()>,
    ) -> Result<Merged> {
        let previous = self.rows().version(experiment, 0)?.map(|version| version.id);
        let mut merge = Merge::new(options.on_conflict);
        let pending = if options.fresh {
            self.publish(experiment, options.on_conflict)?.map_or(0, |published| published.pending)
        } else {
            self.gather(experiment, &mut merge)?
        };
        load_rules(&mut merge, &offers)?;

        let pair = |offer: &Offer| {
            (offer.candidate.digest, offer.environment.benchmark.clone(), offer.environment.name.clone())
        };
        let offered: HashSet<Digest> = offers.iter().map(|offer| offer.candidate.digest).collect();
        let is_offered = |held: &&Offer| held.scored().is_some() && offered.contains(&held.candidate.digest);
        let earlier: HashSet<_> = merge.offers.iter().filter(is_offered).map(pair).collect();
        let mut counts = [0_u64; 6];
        let mut further_repetitions = 0;
        merge.offers.reserve_exact(offers.len());
        for (index, offer) in offers.into_iter().enumerate() {
            let repeats = !earlier.is_empty() && earlier.contains(&pair(&offer));
            let effect = merge.add(offer, Some(index))?;
            counts[effect as usize] += 1;
            further_repetitions += u64::from(repeats && effect == Effect::Added);
        }

        let id = self.put_scorebook(&merge.finish()?)?;
        self.move_name(experiment, id)?;
        let count = |effect: Effect| counts[effect as usize];
        let added = count(Effect::Added) + count(Effect::Filled);
        let [present, replaced, outdated] = [Effect::Present, Effect::Replaced, Effect::Outdated].map(count);
        Ok(Merged { id, previous, added, further_repetitions, present, replaced, outdated, pending })
    }

    /// Folds in an experiment's pending Attempts and declared plan. `None` if it has neither.
    pub fn publish(&self, experiment: &Name, on_conflict: OnConflict) -> Result<Option<Merged>> {
        if self.pending(experiment)?.is_empty() && self.plan(experiment)?.is_none() {
            return Ok(None);
        }
        self.merge(experiment, Vec::new(), MergeOptions { fresh: false, on_conflict }).map(Some)
    }

    /// Adds the current entries, the plan and the pending Attempts to `merge`, and counts the last. A plan
    /// leaves out every current entry that it does not name.
    fn gather(&self, experiment: &Name, merge: &mut Merge) -> Result<u64> {
        let mut planned: Option<HashSet<Option<Digest>>> = None;
        if let Some(plan) = self.plan(experiment)? {
            self.reader().each_offer(plan, |offer| merge.add(offer, None).map(drop))?;
            planned = Some(merge.offers.iter().map(Offer::origin).collect());
        }
        if let Some(current) = self.rows().version(experiment, 0)? {
            self.reader().each_offer(current.id, |offer| match &planned {
                Some(planned) if !planned.contains(&offer.origin()) => Ok(()),
                _ => merge.add(offer, None).map(drop),
            })?;
        }
        let pending = self.pending(experiment)?;
        for offer in self.offers_of_attempts(&pending)? {
            merge.add(offer, None)?;
        }
        self.release_pending(experiment).map(|()| pending.len() as u64)
    }

    /// Releases an experiment's pending Attempts and its plan.
    pub(crate) fn release_pending(&self, experiment: &Name) -> Result<()> {
        self.rows().release(&Hold::Pending(experiment.clone()), None)?;
        self.rows().release(&Hold::Plan(experiment.clone()), None)
    }

    /// Makes `id` current. The Room has one writer at a time, and the store refuses a number that is taken,
    /// so the version that was merged is the one that is replaced.
    pub(crate) fn move_name(&self, experiment: &Name, id: ContentId) -> Result<()> {
        let current = self.rows().version(experiment, 0)?;
        if current.is_some_and(|current| current.id == id) {
            return Ok(());
        }
        let time_ms = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        let number = current.map_or(1, |last| last.number + 1);
        self.rows().insert_version(experiment, &Version { number, id, time_ms })
    }

    pub(crate) fn pending(&self, experiment: &Name) -> Result<Vec<AttemptId>> {
        Ok(self.rows().held(&Hold::Pending(experiment.clone()))?.into_iter().map(AttemptId).collect())
    }

    pub(crate) fn plan(&self, experiment: &Name) -> Result<Option<ContentId>> {
        Ok(self.rows().held(&Hold::Plan(experiment.clone()))?.pop().map(ContentId))
    }
}
