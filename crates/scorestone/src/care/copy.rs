//! Copying an experiment, with all beneath it, to another Room or ledger.

use serde::Serialize;

use super::audit::Audit;
use super::reseal::reseal;
use super::source::Source;
use super::walk::{AttemptEdge, Node, Step, Walk};
use crate::codec::{Encoded, Record};
use crate::error::separate_damage;
use crate::record::Annex;
use crate::store::Hold;
use crate::write::payload::Body;
use crate::write::{Before, uuids};
use crate::{
    AttemptId, Batch, ContentId, Error, Merged, Name, Offer, OnConflict, Reference, Result, Room, Sealed,
    parallel,
};

/// How many Attempts are claimed at a time, and how many bytes of them are written in one commit. Each commit
/// rewrites index pages all over the target, so small ones are slow.
const CLAIM: usize = 32_768;
const COMMIT_BYTES: usize = 48 << 20;

/// The fewest Attempts that are worth a thread.
const SMALLEST_SHARE: usize = 64;

/// Keeps the open spool files of large Attachments well below a process's usual limit.
const SPOOL_WEIGHT: usize = 1 << 20;

/// How to copy.
#[derive(Clone, Debug, Default)]
pub struct CopyOptions {
    /// The name in the target, if not the source's. A copy by id without one is kept outside any experiment.
    pub name: Option<Name>,
    /// If set, the entries are merged into what the target has under the name.
    pub merge: Option<OnConflict>,
    /// Whether Messages and Attachments are left out.
    pub scores_only: bool,
    /// Whether evidence that the target has purged is brought back.
    pub restore_purged: bool,
}

/// What a copy did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Copied {
    /// The Scorebook or Scorecard that was copied.
    pub id: ContentId,
    /// Its name in the target.
    pub name: Option<Name>,
    /// What the merge did, if one was asked for.
    pub merged: Option<Merged>,
    /// Attempts that the target lacked.
    pub copied: u64,
    /// Attempts that it had.
    pub present: u64,
    /// Records that were damaged in the target and are sound now.
    pub repaired: u64,
    /// Attempts whose withheld evidence was filled in.
    pub filled: u64,
    /// Attempts that are still damaged in the target, because this copy did not carry the evidence.
    pub unrepaired: u64,
}

impl Room {
    /// Copies a Scorebook or Scorecard and all beneath it, verifying on the way, with ids unchanged. A copy that
    /// was stopped resumes, and one that is repeated repairs the target. The name moves last of all.
    pub fn copy_to(
        &self,
        reference: impl Into<Reference>,
        target: &Self,
        options: &CopyOptions,
    ) -> Result<Copied> {
        let source = self.with_snapshot(|rows| Source::find(&self.ordinary(rows), &reference.into()))?;
        let source = source.ok_or(Error::NotFound)?;
        let name = options.name.clone().or_else(|| source.name.clone());
        match (&name, options.merge) {
            (None, Some(_)) => return Err(Error::InvalidName),
            (Some(name), None) => drop(target.with_snapshot(|rows| source.may_move(rows, name))?),
            _ => {}
        }
        let id = source.id;
        let copied =
            Copied { id, name, merged: None, copied: 0, present: 0, repaired: 0, filled: 0, unrepaired: 0 };
        let carries_purges = target.experiments()?.is_empty();
        let mut copy = Copy { from: self, to: target, options, source, copied, carries_purges };
        let copied = copy.attempts().and_then(|records| copy.finish(&records));
        // Repeating a refused copy would only be refused again, so there is nothing to keep for it.
        if let Err(Error::Conflict { .. } | Error::NameTaken | Error::AttemptExists | Error::Over(_)) = copied
        {
            target.writing(|batch| batch.rows().release(&Hold::Copying(id), None))?;
        }
        copied
    }
}

/// An Attempt to be written, with what the target has of it.
type Wanted = (AttemptId, Option<Audit>);

/// The records beneath a reference, other than its Attempts.
#[derive(Default)]
struct Records {
    scorecards: Vec<ContentId>,
    scorebooks: Vec<ContentId>,
    annexes: Vec<ContentId>,
}

struct Copy<'a> {
    from: &'a Room,
    to: &'a Room,
    options: &'a CopyOptions,
    source: Source,
    copied: Copied,
    /// Whether the target Room is new. In any other, a stranger's mark of a purge would make the Room drop its
    /// own later evidence of the same bytes, so that arrives as omitted.
    carries_purges: bool,
}

impl Copy<'_> {
    /// Records as the source stores them.
    fn read<T: Record>(&self, ids: &[ContentId]) -> Result<Vec<Encoded<T>>> {
        self.from.with_reader(|reader| ids.iter().map(|&id| reader.encoded(id)).collect())
    }

    /// Copies the Attempts, and returns the other records, which can only follow them.
    fn attempts(&mut self) -> Result<Records> {
        self.from.watcher().expect(self.source.attempts);
        let mut walk =
            self.from.with_reader(|reader| Walk::new(reader.rows, vec![Node::Matrix(self.source.id)]))?;
        let mut records = Records::default();
        let mut queue = Vec::new();
        while let Some(step) = self.from.with_reader(|reader| walk.next(reader))? {
            match step {
                Step::Scorebook(list) => records.scorebooks.push(list.content_id()),
                Step::Scorecard(card) => records.scorecards.push(card.content_id()),
                Step::Attempts(attempts) => queue.extend(attempts),
                Step::Annex(annex) => records.annexes.push(annex.content_id()),
                Step::Damaged(damaged) => return Err(damaged.error),
            }
            if queue.len() >= CLAIM {
                self.transfer(&std::mem::take(&mut queue))?;
            }
        }
        self.transfer(&queue).map(|()| records)
    }

    fn transfer(&mut self, attempts: &[AttemptEdge]) -> Result<()> {
        // Claimed before they are looked at, so that no collection can take one that was found present.
        let ids: Vec<AttemptId> = attempts.iter().map(|(id, _)| *id).collect();
        self.to.writing(|batch| batch.rows().hold(&Hold::Copying(self.source.id), &uuids(&ids)))?;

        let mut wanted = Vec::new();
        for (&(id, content_id), audit) in attempts.iter().zip(self.to.audit_all(&ids)?) {
            self.copied.copied += u64::from(audit.is_none());
            self.copied.present += u64::from(audit.is_some());
            match audit {
                Some(Audit { content_id: Some(other), .. })
                    if content_id.is_some_and(|wanted| wanted != other) =>
                {
                    return Err(Error::AttemptExists);
                }
                Some(audit) if !self.would_improve(&audit) => {}
                audit => wanted.push((id, audit)),
            }
        }
        self.from.watcher().advance((attempts.len() - wanted.len()) as u64);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut shares: Vec<_> = wanted.chunks(wanted.len().div_ceil(cores).max(SMALLEST_SHARE)).collect();
        while !shares.is_empty() {
            let budget = COMMIT_BYTES / shares.len();
            let read = parallel::map(shares.clone(), |share| self.read_some(share, budget))?;
            let before =
                shares.iter_mut().zip(&read).filter_map(|(share, read)| share.split_off(..read.len()));
            let before: Vec<&Wanted> = before.flatten().collect();
            self.write(read.into_iter().flatten().collect(), &before)?;
            shares.retain(|share| !share.is_empty());
        }
        Ok(())
    }

    fn would_improve(&self, audit: &Audit) -> bool {
        let lacks_evidence = audit.omitted > 0 || (audit.purged > 0 && self.options.restore_purged);
        !audit.damaged.is_empty() || (lacks_evidence && !self.options.scores_only)
    }

    /// Reads the first of `attempts`, and as many more as fit `budget` bytes.
    fn read_some(&self, attempts: &[Wanted], budget: usize) -> Result<Vec<Sealed>> {
        self.from.with_reader(|reader| {
            let mut sealed = Vec::new();
            let mut weight = 0;
            for (id, _) in attempts {
                self.from.check_interrupt()?;
                let attempt = reseal(reader, *id, self.to, self.options.scores_only, self.carries_purges)?;
                let spools = attempt.payloads.iter().filter(|payload| matches!(payload.body, Body::File(..)));
                weight += attempt.bytes_in_memory() + spools.count() * SPOOL_WEIGHT;
                sealed.push(attempt);
                if weight >= budget {
                    break;
                }
            }
            Offer::load_rules(reader.rows, sealed.iter_mut().map(|attempt| &mut attempt.offer))?;
            for attempt in &mut sealed {
                attempt.projection.import_rules = attempt.offer.rules.clone();
            }
            Ok(sealed)
        })
    }

    fn write(&mut self, sealed: Vec<Sealed>, before: &[&Wanted]) -> Result<()> {
        let mut batch = self.to.begin()?;
        batch.overwrite.present = true;
        batch.overwrite.purged = self.options.restore_purged;
        let mut sound = Vec::with_capacity(sealed.len());
        for (attempt, (_, audit)) in sealed.into_iter().zip(before) {
            match audit {
                Some(Audit { content_id: None, .. }) => batch.repair_attempt(&attempt)?,
                _ => sound.push(attempt),
            }
        }
        batch.certify(sound)?;
        for (id, before) in before.iter().filter_map(|(id, audit)| Some((*id, audit.as_ref()?))) {
            let after = batch.reader().audit(id)?.unwrap_or_else(|| Audit::absent(id));
            self.copied.unrepaired += u64::from(!after.damaged.is_empty());
            self.copied.repaired += u64::from(after.damaged.is_empty() && !before.damaged.is_empty());
            self.copied.filled += u64::from(after.omitted + after.purged < before.omitted + before.purged);
        }
        batch.commit()?;
        self.from.watcher().advance(before.len() as u64);
        Ok(())
    }

    fn finish(mut self, records: &Records) -> Result<Copied> {
        let id = self.source.id;
        // The source is read first: in memory, it could not be while the same ledger is being written.
        let annexes = self.read::<Annex>(&records.annexes)?;
        let batch = match (self.copied.name.clone(), self.options.merge) {
            (Some(name), Some(on_conflict)) => {
                let offers = self.from.with_reader(|reader| {
                    let mut offers = reader.offers(id)?;
                    Offer::load_rules(reader.rows, offers.iter_mut()).map(|()| offers)
                })?;
                let batch = self.to.begin()?;
                self.copied.repaired += batch.relink(&name)?;
                self.copied.merged = Some(batch.merge_copied(&name, offers, on_conflict)?);
                batch
            }
            (name, _) => {
                let batch = self.matrices(records)?;
                match name {
                    Some(name) if self.source.may_move(batch.rows(), &name)? => batch.move_name(&name, id)?,
                    Some(name) => self.copied.repaired += batch.relink(&name)?,
                    None => batch.rows().hold(&Hold::Matrices, &[id.0])?,
                }
                batch
            }
        };
        self.annexes(&batch, &annexes)?;
        batch.rows().release(&Hold::Copying(id), None)?;
        batch.commit().map(|()| self.copied)
    }

    fn annexes(&mut self, batch: &Batch, annexes: &[Encoded<Annex>]) -> Result<()> {
        // The walk gives each after its subject.
        for annexes in annexes.chunk_by(|left, right| left.record.subject == right.record.subject) {
            let subject = annexes[0].record.subject;
            // A merge leaves the source's Scorebook behind, and with it what was said of that.
            if !batch.has_record(subject)? {
                continue;
            }
            for annex in annexes {
                self.copied.repaired += u64::from(batch.put_annex(annex)? == Before::Damaged);
            }
            // With the target's own they may be too many. Damage to one of those stops no copy.
            if let Err(over @ Error::Over(_)) = separate_damage(batch.check_annexes(subject))? {
                return Err(over);
            }
        }
        Ok(())
    }

    /// Stores the Scorecards and the lists, and returns the batch that has the lists.
    fn matrices(&mut self, records: &Records) -> Result<Batch> {
        let repairs_of = |before| u64::from(before == Before::Damaged);
        let claim: Vec<_> = records.scorecards.iter().map(|id| id.0).collect();
        self.to.writing(|batch| batch.rows().hold(&Hold::Copying(self.source.id), &claim))?;
        for ids in records.scorecards.chunks(16) {
            let cards = self.read(ids)?;
            let repairs =
                |batch: &Batch| cards.iter().map(|card| batch.put_scorecard(card).map(repairs_of)).sum();
            self.copied.repaired += self.to.writing::<u64>(repairs)?;
        }
        let lists = self.read(&records.scorebooks)?;
        let batch = self.to.begin()?;
        for list in &lists {
            self.copied.repaired += repairs_of(batch.put_list(list)?);
        }
        Ok(batch)
    }
}
