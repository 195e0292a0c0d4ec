//! Copying an experiment, with all beneath it, to another Room or ledger.

use serde::Serialize;

use super::audit::Audit;
use super::reseal::reseal;
use crate::read::Reading;
use crate::read::scorecard::vouchers;
use crate::record::{Tiling, codec};
use crate::store::{Hold, MatrixKind, Snapshot, Version};
use crate::write::layout::Encoded;
use crate::write::matrices::Before;
use crate::write::payload::Body;
use crate::write::uuids;
use crate::{
    AttemptId, Batch, ContentId, Damage, Error, MergeOptions, Merged, Name, OnConflict, Reference, Result,
    Room, Sealed, parallel,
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
        let source = self.reading(|rows| Source::find(&self.ordinary(rows), &reference.into()))?;
        let source = source.ok_or(Error::NotFound)?;
        let name = options.name.clone().or_else(|| source.name.clone());
        match (&name, options.merge) {
            (None, Some(_)) => return Err(Error::InvalidName),
            (Some(name), None) => drop(target.reading(|rows| source.may_move(rows, name))?),
            _ => {}
        }
        let id = source.id;
        let copied =
            Copied { id, name, merged: None, copied: 0, present: 0, repaired: 0, filled: 0, unrepaired: 0 };
        let carries_purges = target.experiments()?.is_empty();
        let mut copy = Copy { from: self, to: target, options, source, copied, carries_purges };
        let copied = copy.attempts().and_then(|()| copy.finish());
        // Repeating a refused copy would only be refused again, so there is nothing to keep for it.
        if let Err(Error::Conflict { .. } | Error::NameTaken | Error::AttemptExists) = copied {
            target.writing(|batch| batch.rows().release(&Hold::Copying(id), None))?;
        }
        copied
    }
}

struct Source {
    id: ContentId,
    name: Option<Name>,
    kind: MatrixKind,
    list: Tiling,
    attempts: u64,
    /// The versions before it. A target that is at one of them holds the same work.
    earlier: Vec<Version>,
}

impl Source {
    /// Reads all its Scorecards, so that nothing is written from a damaged one.
    fn find(reading: &Reading<'_, dyn Snapshot + '_>, reference: &Reference) -> Result<Option<Self>> {
        let Some((id, name)) = reading.resolve(reference)? else { return Ok(None) };
        let Some((mut walk, header)) = reading.walk(id)?.zip(reading.rows.matrix_header(id)?) else {
            return if name.is_some() { Err(Damage::RecordMissing.into()) } else { Ok(None) };
        };
        let mut attempts = 0;
        while let Some((_, card)) = walk.next(reading)? {
            for voucher in vouchers(reading.rows, &card)? {
                attempts += voucher.map(|_| 1)?;
            }
        }
        let log =
            name.as_ref().map(|name| reading.rows.versions(Some(name))).transpose()?.unwrap_or_default();
        let earlier =
            log.into_iter().map(|(_, version)| version).skip_while(|version| version.id != id).collect();
        Ok(Some(Self { id, name, kind: header.row.kind, list: walk.list, attempts, earlier }))
    }

    /// Whether the target's `name` is to move here. It stays if it has already moved past.
    fn may_move(&self, target: &dyn Snapshot, name: &Name) -> Result<bool> {
        let log = target.versions(Some(name))?;
        let has_had_it = log.iter().any(|(_, version)| version.id == self.id);
        let is_ancestor = |current: &Version| self.earlier.iter().any(|version| version.id == current.id);
        // Removing a candidate can bring an earlier id back, on either side. The later move stands.
        let is_later =
            |current: &Version| self.earlier.first().is_some_and(|own| current.time_ms >= own.time_ms);
        match log.first() {
            Some((_, current)) if is_ancestor(current) => Ok(!(has_had_it && is_later(current))),
            Some(_) if has_had_it => Ok(false),
            Some(_) => Err(Error::NameTaken),
            None if target.held(&Hold::Pending(name.clone()))?.is_empty() => Ok(true),
            None => Err(Error::NameTaken),
        }
    }
}

/// An Attempt to be written, with what the target has of it.
type Wanted = (AttemptId, Option<Audit>);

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
    fn card(&self, index: usize) -> Result<Encoded> {
        let tile = &self.source.list.tiles[index];
        let card = self.from.reading(|rows| self.from.ordinary(rows).tile(tile, u64::MAX).map(Some))?;
        let card = card.ok_or(Damage::RecordMissing)?.into_record();
        Ok(Encoded { bytes: codec::encode(&card)?, id: tile.scorecard, card })
    }

    fn attempts(&mut self) -> Result<()> {
        self.from.watcher().expect(self.source.attempts);
        let mut queue = Vec::new();
        for index in 0..self.source.list.tiles.len() {
            queue.extend(self.card(index)?.card.members().map(|scored| (scored.id, scored.content_id)));
            if queue.len() >= CLAIM {
                self.transfer(&std::mem::take(&mut queue))?;
            }
        }
        self.transfer(&queue)
    }

    fn transfer(&mut self, attempts: &[(AttemptId, ContentId)]) -> Result<()> {
        // Claimed before they are looked at, so that no collection can take one that was found present.
        let ids: Vec<AttemptId> = attempts.iter().map(|(id, _)| *id).collect();
        self.to.writing(|batch| batch.rows().hold(&Hold::Copying(self.source.id), &uuids(&ids)))?;

        let mut wanted = Vec::new();
        for (&(id, content_id), audit) in attempts.iter().zip(self.to.audit_all(&ids)?) {
            self.copied.copied += u64::from(audit.is_none());
            self.copied.present += u64::from(audit.is_some());
            match audit {
                Some(Audit { content_id: Some(other), .. }) if other != content_id => {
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
        let sealed = self.from.reading(|rows| {
            let (mut sealed, mut weight) = (Vec::new(), 0);
            for (id, _) in attempts {
                self.from.check_interrupt()?;
                let attempt =
                    reseal(&self.from.ordinary(rows), *id, self.options.scores_only, self.carries_purges)?;
                let spools = attempt.payloads.iter().filter(|payload| matches!(payload.body, Body::File(..)));
                weight += attempt.bytes_in_memory() + spools.count() * SPOOL_WEIGHT;
                sealed.push(attempt);
                if weight >= budget {
                    break;
                }
            }
            Ok(Some(sealed))
        })?;
        sealed.ok_or(Damage::RecordMissing.into())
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
            let after = batch.reading().audit(id)?.unwrap_or_else(|| Audit::absent(id));
            self.copied.unrepaired += u64::from(!after.damaged.is_empty());
            self.copied.repaired += u64::from(after.damaged.is_empty() && !before.damaged.is_empty());
            self.copied.filled += u64::from(after.omitted + after.purged < before.omitted + before.purged);
        }
        batch.commit()?;
        self.from.watcher().advance(before.len() as u64);
        Ok(())
    }

    fn finish(mut self) -> Result<Copied> {
        let id = self.source.id;
        // The source is read first: in memory, it could not be while the same ledger is being written.
        let batch = match (self.copied.name.clone(), self.options.merge) {
            (Some(name), Some(on_conflict)) => {
                let mut offers = Vec::new();
                self.from.reading(|rows| {
                    self.from.ordinary(rows).each_offer(id, |offer| {
                        offers.push(offer);
                        Ok(())
                    })
                })?;
                let batch = self.to.begin()?;
                self.copied.repaired += batch.relink(&name)?;
                self.copied.merged =
                    Some(batch.merge(&name, offers, MergeOptions { fresh: false, on_conflict })?);
                batch
            }
            (name, _) => {
                let batch = self.matrices()?;
                match name {
                    Some(name) if self.source.may_move(batch.rows(), &name)? => batch.move_name(&name, id)?,
                    Some(name) => self.copied.repaired += batch.relink(&name)?,
                    None => batch.rows().hold(&Hold::Matrices, &[id.0])?,
                }
                batch
            }
        };
        batch.rows().release(&Hold::Copying(id), None)?;
        batch.commit().map(|()| self.copied)
    }

    /// Stores the Scorecards and the list, and returns the batch that has the list.
    fn matrices(&mut self) -> Result<Batch> {
        let repairs_of = |before| u64::from(before == Before::Damaged);
        let tiles = &self.source.list.tiles;
        let claim: Vec<_> = tiles.iter().map(|tile| tile.scorecard.0).collect();
        self.to.writing(|batch| batch.rows().hold(&Hold::Copying(self.source.id), &claim))?;
        let indices: Vec<usize> = (0..tiles.len()).collect();
        for indices in indices.chunks(16) {
            let cards = indices.iter().map(|&index| self.card(index)).collect::<Result<Vec<_>>>()?;
            let repairs =
                |batch: &Batch| cards.iter().map(|card| batch.put_scorecard(card).map(repairs_of)).sum();
            self.copied.repaired += self.to.writing::<u64>(repairs)?;
        }
        let batch = self.to.begin()?;
        if self.source.kind == MatrixKind::Scorebook {
            self.copied.repaired += repairs_of(batch.put_list(&self.source.list)?.1);
        }
        Ok(batch)
    }
}
