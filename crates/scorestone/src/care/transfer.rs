//! Carrying Attempts, with their evidence, from one Room to another.

use super::audit::Audit;
use super::reseal::reseal;
use super::walk::AttemptEdge;
use crate::store::Hold;
use crate::write::payload::Body;
use crate::write::{BoundEvidence, uuids};
use crate::{AttemptId, ContentId, Error, Offer, Result, Room, Sealed, parallel};

/// How many Attempts are claimed at a time, and how many bytes of them are written in one commit. Each commit
/// rewrites index pages all over the target, so small ones are slow.
pub(super) const CLAIM: usize = 32_768;
const COMMIT_BYTES: usize = 48 << 20;

/// The fewest Attempts that are worth a thread.
const SMALLEST_SHARE: usize = 64;

/// Keeps the open spool files of large Attachments well below a process's usual limit.
const SPOOL_WEIGHT: usize = 1 << 20;

/// An Attempt to be written, with what the target has of it.
type Wanted = (AttemptId, Option<Audit>);

/// How many Attempts fared each way.
#[derive(Default)]
pub(super) struct Counts {
    pub(super) copied: u64,
    pub(super) present: u64,
    pub(super) repaired: u64,
    pub(super) filled: u64,
    pub(super) unrepaired: u64,
}

pub(super) struct Transfer<'a> {
    pub(super) from: &'a Room,
    pub(super) to: &'a Room,
    /// The Scorebook or Scorecard that they are beneath.
    pub(super) id: ContentId,
    pub(super) scores_only: bool,
    pub(super) restore_purged: bool,
    /// Whether the target Room is new. In any other, a stranger's mark of a purge would make the Room drop its
    /// own later evidence of the same bytes, so that arrives as omitted.
    pub(super) carries_purges: bool,
    pub(super) bound: BoundEvidence,
    pub(super) counts: Counts,
}

impl Transfer<'_> {
    pub(super) fn attempts(&mut self, attempts: &[AttemptEdge]) -> Result<()> {
        // Claimed before they are looked at, so that no collection can take one that was found present.
        let ids: Vec<AttemptId> = attempts.iter().map(|(id, _)| *id).collect();
        self.to.writing(|batch| batch.rows().hold(&Hold::Copying(self.id), &uuids(&ids)))?;

        let mut wanted = Vec::new();
        for (&(id, content_id), audit) in attempts.iter().zip(self.to.audit_all(&ids)?) {
            self.counts.copied += u64::from(audit.is_none());
            self.counts.present += u64::from(audit.is_some());
            match audit {
                Some(Audit { content_id: Some(other), .. } | Audit { unread: Some(other), .. })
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
        let lacks_evidence = audit.omitted > 0 || (audit.purged > 0 && self.restore_purged);
        !audit.damaged.is_empty() || (lacks_evidence && !self.scores_only)
    }

    /// Reads the first of `attempts`, and as many more as fit `budget` bytes.
    fn read_some(&self, attempts: &[Wanted], budget: usize) -> Result<Vec<Sealed>> {
        self.from.with_reader(|reader| {
            let mut sealed = Vec::new();
            let mut weight = 0;
            let ids: Vec<AttemptId> = attempts.iter().map(|(id, _)| *id).collect();
            reader.reading_ahead(&ids, |reader| -> Result<()> {
                for &id in &ids {
                    self.from.check_interrupt()?;
                    let attempt = reseal(&reader, id, self.to, self.scores_only, self.carries_purges)?;
                    let spools =
                        attempt.payloads.iter().filter(|payload| matches!(payload.body, Body::Spooled(_)));
                    weight += attempt.bytes_in_memory() + spools.count() * SPOOL_WEIGHT;
                    sealed.push(attempt);
                    if weight >= budget {
                        break;
                    }
                }
                Ok(())
            })?;
            Offer::load_rules(reader.rows, sealed.iter_mut().map(|attempt| &mut attempt.offer))?;
            for attempt in &mut sealed {
                attempt.projection.import_rules = attempt.offer.rules.clone();
            }
            Ok(sealed)
        })
    }

    fn write(&mut self, sealed: Vec<Sealed>, before: &[&Wanted]) -> Result<()> {
        let mut batch = self.to.begin()?;
        batch.bound = self.bound.clone();
        batch.overwrite.present = true;
        batch.overwrite.purged = self.restore_purged;
        let mut sound = Vec::with_capacity(sealed.len());
        for (attempt, (_, audit)) in sealed.into_iter().zip(before) {
            match audit {
                Some(Audit { content_id: None, .. }) => batch.repair_attempt(&attempt)?,
                _ => sound.push(attempt),
            }
        }
        batch.certify(sound)?;
        let (ids, audits): (Vec<AttemptId>, Vec<&Audit>) =
            before.iter().filter_map(|(id, audit)| Some((*id, audit.as_ref()?))).unzip();
        let after: Result<Vec<Audit>> = batch.reader().reading_ahead(&ids, |reader| {
            ids.iter().map(|&id| Ok(reader.audit(id)?.unwrap_or_else(|| Audit::absent(id)))).collect()
        });
        for (before, after) in audits.into_iter().zip(after?) {
            self.counts.unrepaired += u64::from(!after.damaged.is_empty());
            self.counts.repaired += u64::from(after.damaged.is_empty() && !before.damaged.is_empty());
            self.counts.filled += u64::from(after.omitted + after.purged < before.omitted + before.purged);
        }
        batch.commit()?;
        self.from.watcher().advance(before.len() as u64);
        Ok(())
    }
}
