//! A merge into an experiment, from what it holds to its next version.

use std::sync::Arc;

use foldhash::HashSet;

use super::gather::{Gathered, Reach, gather};
use super::merge::{Effect, Merge, Ruling};
use super::merged::{MergeOptions, Merged, Taken};
use super::offer::Kind;
use super::prepared::Prepared;
use super::reviews::unstored_summary;
use super::standing::Standing;
use super::{Batch, Guests, Offer, OnConflict, Sealed};

use crate::read::RecordReader;
use crate::record::{Candidate, Environment, Facts, Grader, ImportRules, Logged, Provenance};
use crate::store::Snapshot;
use crate::summary::Summary;
use crate::{AttemptId, ContentId, Digest, Error, ImportedTable, Name, Result, Room};

/// A merge that has read what the experiment holds, and has yet to take the offers.
pub struct Merging<'a> {
    room: &'a Room,
    /// `None` if nothing is to be written.
    batch: Option<&'a Batch>,
    experiment: Name,
    previous: Option<ContentId>,
    pending: u64,
    /// How many Attempts have made way for offers that are yet to come.
    superseded: u64,
    /// The tables of the next version, unless they are those of the current one.
    tables: Option<Vec<ImportedTable>>,
    merge: Merge,
    /// The current Scorebook, if the merge has only some of its entries.
    standing: Option<Standing>,
    /// Whether it starts from nothing.
    is_fresh: bool,
}

impl<'a> Merging<'a> {
    /// Without a `batch` it only shows what the merge would give.
    pub fn start(
        room: &'a Room,
        batch: Option<&'a Batch>,
        experiment: &Name,
        options: MergeOptions,
    ) -> Result<Self> {
        Self::start_with(room, batch, experiment, options, Reach::Everything)
    }

    /// The same for a few `offers` to a large board, of which it then holds only some entries: those of the candidates
    /// that are `related`, those that the offers contest, and an example of each environment and of each kind of
    /// verdict in each benchmark.
    pub fn start_around(
        batch: &'a Batch,
        experiment: &Name,
        options: MergeOptions,
        offers: &[Offer],
        is_related: impl Fn(&Candidate) -> bool,
    ) -> Result<Self> {
        let reach = if batch.pending(experiment)?.is_empty() { Reach::AsNeeded } else { Reach::Everything };
        let mut this = Self::start_with(batch.room(), Some(batch), experiment, options, reach)?;
        this.open(|standing, reader| {
            standing.want_candidates(is_related);
            standing.want_contested_by(reader, offers)?;
            standing.want_examples(reader)
        })?;
        Ok(this)
    }

    fn start_with(
        room: &'a Room,
        batch: Option<&'a Batch>,
        experiment: &Name,
        options: MergeOptions,
        reach: Reach,
    ) -> Result<Self> {
        let merge = Merge::new(options.on_conflict);
        let mut this = Self {
            room,
            batch,
            experiment: experiment.clone(),
            previous: None,
            pending: 0,
            superseded: 0,
            tables: None,
            merge,
            standing: None,
            is_fresh: options.fresh,
        };
        this.previous =
            this.read(|_, reader| Ok(reader.rows.version(experiment, 0)?.map(|version| version.id)))?;
        if !options.fresh {
            Gathered { pending: this.pending, standing: this.standing } =
                this.read(|merge, reader| gather(reader, experiment, reach, merge))?;
        } else if let Some(batch) = batch {
            this.pending = batch.publish(experiment, options.on_conflict)?.map_or(0, |merged| merged.pending);
        }
        Ok(this)
    }

    fn read<T: Default>(
        &mut self,
        read: impl FnOnce(&mut Merge, &RecordReader<'_>) -> Result<T>,
    ) -> Result<T> {
        let read = |rows: &dyn Snapshot| read(&mut self.merge, &self.room.ordinary(rows));
        match self.batch {
            Some(batch) => read(batch.rows()),
            None => self.room.with_snapshot(read),
        }
    }

    /// Takes in those of the standing entries that `want` asks for.
    fn open(&mut self, want: impl FnOnce(&mut Standing, &RecordReader<'_>) -> Result<()>) -> Result<()> {
        let (Some(standing), Some(batch)) = (&mut self.standing, self.batch) else { return Ok(()) };
        let reader: RecordReader<'_> = self.room.ordinary(batch.rows());
        want(standing, &reader)?;
        standing.open(&reader, &mut self.merge)?;
        // Each withdrawal asks for all the entries, and must not go through the tiles again.
        self.standing.take_if(|standing| standing.is_spent());
        Ok(())
    }

    /// Whether [`held`](Self::held) has all the experiment's entries.
    pub fn holds_all(&self) -> bool {
        self.standing.as_ref().is_none_or(Standing::is_spent)
    }

    /// Reads the rest of them.
    pub fn hold_all(&mut self) -> Result<()> {
        self.open(|standing, _| {
            standing.want_all();
            Ok(())
        })
    }

    /// The experiment's entries, as far as they are read.
    pub fn held(&self) -> &[Offer] {
        &self.merge.offers
    }

    /// The Scorebook that is current.
    pub fn previous(&self) -> Option<ContentId> {
        self.previous
    }

    /// The tables that it holds, the oldest first.
    pub fn tables(&mut self) -> Result<Vec<ImportedTable>> {
        let experiment = self.experiment.clone();
        let previous = self.previous;
        self.read(|_, reader| reader.tables(&experiment, previous))
    }

    /// The Assessments that the next version will carry over.
    pub fn assessments(&mut self) -> Result<Vec<Logged>> {
        let experiment = self.experiment.clone();
        self.read(|_, reader| reader.current_log(&experiment))
    }

    /// States the tables that the next version holds.
    pub fn set_tables(&mut self, tables: Vec<ImportedTable>) {
        self.tables = Some(tables);
    }

    /// Loads the rules that the entries were imported by, and with them their former origins.
    pub fn load_all_rules(&mut self) -> Result<()> {
        self.hold_all()?;
        self.read(|merge, reader| merge.load_all_rules(reader.rows))
    }

    /// The same for the entries that are `wanted`.
    pub fn load_rules(&mut self, wanted: impl Fn(&Offer) -> bool) -> Result<()> {
        self.read(|merge, reader| {
            Offer::load_rules(reader.rows, merge.offers.iter_mut().filter(|held| wanted(held)))
        })
    }

    /// Leaves out the Attempts of which `offers` are another reading, and the missing entries of the names
    /// that go with them. As many of the offers then count as replacements.
    pub fn supersede(&mut self, is_outdated: impl Fn(&Offer) -> bool, offers: &[Offer]) -> Result<()> {
        if self.held().iter().any(&is_outdated) {
            self.hold_all()?;
        }
        self.superseded += self.merge.supersede(is_outdated, offers);
        Ok(())
    }

    /// The entries that claim the same execution as `offer`.
    pub(crate) fn rivals(&self, offer: &Offer) -> impl Iterator<Item = &Offer> {
        self.merge.rivals(offer).into_iter().map(|place| &self.merge.offers[place])
    }

    /// Settles what happens when this offered Attempt meets this held one.
    pub(crate) fn rule(&mut self, offered_and_held: (AttemptId, AttemptId), ruling: Ruling) {
        self.merge.rulings.insert(offered_and_held, ruling);
    }

    /// Who graded one of the entries.
    pub fn grader(&mut self, attempt: AttemptId) -> Result<Option<Grader>> {
        self.read(|_, reader| Ok(reader.attempt(attempt)?.map(|attempt| attempt.into_record().facts.grader)))
    }

    /// Leaves the entry of this origin, if there is one, out of the next version.
    pub fn withdraw(&mut self, origin: Digest) -> Result<()> {
        self.hold_all()?;
        self.merge.withdraw(origin);
        Ok(())
    }

    /// Leaves out those missing entries of these pairs that name no execution.
    pub fn withdraw_plans(&mut self, pairs: &[(Candidate, Environment)]) -> Result<()> {
        self.hold_all()?;
        let pairs: HashSet<_> =
            pairs.iter().map(|(candidate, environment)| (candidate, environment)).collect();
        for plan in self.merge.offers.iter_mut().filter(|offer| offer.slot().is_none()) {
            if pairs.contains(&(&plan.candidate, &plan.environment)) {
                plan.kind = Kind::AtLeast(0);
            }
        }
        Ok(())
    }

    /// Adds the evidence of a withdrawn entry again, as an Attempt of another candidate and provenance.
    pub fn restate(
        &mut self,
        attempt: AttemptId,
        candidate: Candidate,
        provenance: Provenance,
        rules: Arc<ImportRules>,
    ) -> Result<()> {
        let held = self.read(|_, reader| reader.attempt(attempt))?.ok_or(Error::NotFound)?.into_record();
        self.merge.successions.note(held.facts.provenance.origin, provenance.origin);
        let facts = Facts { candidate, provenance, ..held.facts };
        let sealed = Sealed::of_stored_evidence(facts, held.evidence)?.imported_by(rules);
        let offer = sealed.offer().clone();
        if let Some(batch) = self.batch {
            batch.certify(vec![sealed])?;
        }
        self.merge.add(offer, None).map(drop)
    }

    /// Takes the offers, and makes the result the current version. Each offered Attempt must be certified in
    /// the Room. A merge that writes nothing gives the leaderboard too, since it cannot be read.
    pub fn finish(mut self, offers: Vec<Offer>) -> Result<(Merged, Option<Summary>)> {
        let taken = self.take(offers)?;
        self.conclude(&taken, Prepared::default())
    }

    pub(crate) fn take(&mut self, offers: Vec<Offer>) -> Result<Taken> {
        self.open(|standing, reader| standing.want_contested_by(reader, &offers))?;
        self.read(|merge, reader| merge.load_contested_rules(reader.rows, &offers))?;
        let merge = &mut self.merge;
        let pair = |offer: &Offer| {
            (offer.candidate.digest, offer.environment.benchmark.clone(), offer.environment.name.clone())
        };
        let offered: HashSet<Digest> = offers.iter().map(|offer| offer.candidate.digest).collect();
        let is_offered = |held: &&Offer| held.scored().is_some() && offered.contains(&held.candidate.digest);
        let earlier: HashSet<_> = merge.offers.iter().filter(is_offered).map(pair).collect();

        let mut counts = [0_u64; 6];
        let mut further_repetitions = 0;
        merge.offers.reserve_exact(offers.len());
        for (index, offer) in draining(offers).enumerate() {
            let repeats = !earlier.is_empty() && earlier.contains(&pair(&offer));
            let effect = merge.add(offer, Some(index))?;
            counts[effect as usize] += 1;
            further_repetitions += u64::from(repeats && effect == Effect::Added);
        }
        if merge.has_moves {
            self.hold_all()?;
        }
        let count = |effect: Effect| counts[effect as usize];
        let added = count(Effect::Added) + count(Effect::Filled);
        let [present, replaced, outdated] = [Effect::Present, Effect::Replaced, Effect::Outdated].map(count);
        let successors = self.superseded.min(added);
        let added = added - successors;
        let replaced = replaced + successors;
        let further_repetitions = added.min(further_repetitions);
        Ok(Taken {
            added,
            further_repetitions,
            present,
            replaced,
            outdated,
            successors: self.merge.follow_renames(),
        })
    }

    /// Makes the version, with these `assessments` at the end of its log.
    pub(crate) fn conclude(self, taken: &Taken, assessments: Prepared) -> Result<(Merged, Option<Summary>)> {
        let Self {
            room, batch, experiment, previous, pending, tables, mut merge, standing, is_fresh, ..
        } = self;
        let Taken { added, further_repetitions, present, replaced, outdated, .. } = *taken;
        let Prepared { assessments, mut reasons } = assessments;
        let merged =
            |id| Merged { id, previous, added, further_repetitions, present, replaced, outdated, pending };

        let mut log = match batch {
            Some(batch) => batch.reader().current_log(&experiment)?,
            None => room.with_snapshot(|rows| room.ordinary(rows).current_log(&experiment))?,
        };
        let carried = Prepared::new(merge.successions.assessments(&log, &merge.offers))?;
        log.extend(carried.assessments.into_iter().chain(assessments));
        reasons.extend(carried.reasons);
        merge.follow_renames();
        Guests::of(&merge.offers, &log).enter(&mut merge.offers);
        let Some(batch) = batch else {
            let summary = unstored_summary(&merge.finish()?, &log)?;
            return Ok((merged(summary.id), Some(summary)));
        };
        let has_new_results = added + replaced + pending > 0;
        let base = previous.filter(|_| !is_fresh);
        let scorebook = batch.put_merged(merge, standing, base, has_new_results)?;
        let id = batch.put_review_of(scorebook, &log)?.id;
        if !reasons.is_empty() {
            batch.put_reasons(&reasons)?;
        }
        batch.move_name(&experiment, id)?;
        let has_changed = previous != Some(id);
        match tables {
            // A table without a label that changes nothing may yet be appended as another run.
            Some(tables) if has_changed || tables.last().is_some_and(|table| table.label.is_some()) => {
                batch.note_tables(&experiment, id, tables)?;
            }
            None if has_changed => batch.carry_tables(&experiment, previous, id)?,
            _ => {}
        }
        batch.release_pending(&experiment)?;
        Ok((merged(id), None))
    }
}

/// Gives the offers in order, and their memory back as it goes: they are most of a large import's.
fn draining(mut offers: Vec<Offer>) -> impl Iterator<Item = Offer> {
    offers.reverse();
    std::iter::from_fn(move || {
        if offers.len() < offers.capacity() / 8 * 7 {
            offers.shrink_to_fit();
        }
        offers.pop()
    })
}

impl Batch {
    /// Merges offers into an experiment, with whatever is pending for it, and makes the result its current
    /// version. Each offered Attempt must be certified in this Room.
    pub fn merge(&self, experiment: &Name, offers: Vec<Offer>, options: MergeOptions) -> Result<Merged> {
        let merging = Merging::start_with(self.room(), Some(self), experiment, options, Reach::AsNeeded)?;
        Ok(merging.finish(offers)?.0)
    }

    /// Folds in an experiment's pending Attempts and declared plan. `None` if it has neither.
    pub fn publish(&self, experiment: &Name, on_conflict: OnConflict) -> Result<Option<Merged>> {
        if self.pending(experiment)?.is_empty() && self.plan(experiment)?.is_none() {
            return Ok(None);
        }
        self.merge(experiment, Vec::new(), MergeOptions { fresh: false, on_conflict }).map(Some)
    }
}
