//! Removing the evidence of an Attempt or an Assessment for good.

use std::collections::BTreeSet;

use serde::Serialize;

use super::assessed::Logs;
use super::sharing::{Holdings, PurgeTarget, Shared};
use super::walk::has_attempt;
use crate::error::separate_damage;
use crate::store::artifacts::Artifacts;
use crate::store::{PayloadKey, PayloadRow};
use crate::{AttemptId, ContentId, Error, IdPrefix, Result, Room, Withheld};

/// What a purge did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Purged {
    /// How many payloads of Messages, Attachments and reasons are now purged.
    pub payloads: u64,
    /// How many of them are reasons.
    pub reasons: u64,
    /// The Room's other Attempts that shared one of them, and so have lost it too.
    pub shared_with: Vec<AttemptId>,
    /// The other Assessments whose reason was one of them.
    pub shared_with_assessments: Vec<ContentId>,
    /// What stays because it is shared; `None` if nothing does.
    pub kept: Option<Shared>,
    /// Whether the purged bytes have left the ledger's files. If not, a later collection finishes the job.
    pub erased: bool,
}

/// How far a purge goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PurgeReach {
    /// What others in the Room have too stays.
    Own,
    /// The Attempts and Assessments that share any of it lose that too.
    SharedToo,
}

impl Room {
    /// Removes an Attempt's Messages and Attachments and the reasons of the Assessments about it, but for what
    /// others in this Room have too, and says what stays. Every id stays as it is.
    pub fn purge(&self, id: AttemptId) -> Result<Purged> {
        self.purge_target(PurgeTarget::Attempt(id), PurgeReach::Own)
    }

    /// Removes all of that, so that the Attempts and Assessments which share any lose it too.
    pub fn purge_with_shared(&self, id: AttemptId) -> Result<Purged> {
        self.purge_target(PurgeTarget::Attempt(id), PurgeReach::SharedToo)
    }

    /// What [`purge`](Self::purge) would keep, and [`purge_with_shared`](Self::purge_with_shared) take from others.
    pub fn shared_evidence(&self, id: AttemptId) -> Result<Shared> {
        self.shared_by(PurgeTarget::Attempt(id))
    }

    /// What of an Attempt's or an Assessment's evidence others have too.
    pub fn shared_by(&self, target: PurgeTarget) -> Result<Shared> {
        let room = self.within_ceilings();
        let holdings = room.with_snapshot(|rows| Holdings::of(&room.ordinary(rows), target).map(Some))?;
        Ok(holdings.ok_or(Error::NotFound)?.shared)
    }

    /// The one Attempt or Assessment whose id starts with `prefix`. An Assessment may be pending, or of any version.
    pub fn find_purge_target(&self, prefix: IdPrefix) -> Result<Option<PurgeTarget>> {
        let attempt = self.find_attempt(prefix)?;
        let room = self.within_ceilings();
        room.with_snapshot(|rows| {
            let attempt = match attempt {
                Some(id) if has_attempt(rows, id)? => Some(PurgeTarget::Attempt(id)),
                _ => None,
            };
            if attempt.is_some() && prefix.whole().is_some() {
                return Ok(attempt);
            }
            let reader = room.ordinary(rows);
            let mut assessments = BTreeSet::new();
            Logs::of_room(&reader)?.each(&reader, |logged| {
                if prefix.range().contains(&logged.id().0) {
                    assessments.insert(logged.id());
                }
            })?;
            let mut found = assessments.into_iter().map(PurgeTarget::Assessment).chain(attempt);
            let first = found.next();
            if found.next().is_some() { Err(Error::AmbiguousId) } else { Ok(first) }
        })
    }

    /// Removes the evidence of an Attempt or of an Assessment.
    pub fn purge_target(&self, target: PurgeTarget, reach: PurgeReach) -> Result<Purged> {
        self.within_ceilings().erase(target, reach)
    }

    fn erase(&self, target: PurgeTarget, reach: PurgeReach) -> Result<Purged> {
        // Beginning a write would make a ledger or a Room that is not there.
        self.with_snapshot(|_| Ok(Some(())))?.ok_or(Error::NotFound)?;
        let batch = self.begin()?;
        let Holdings { mut pieces, reasons, shared_pieces, shared } = Holdings::of(&batch.reader(), target)?;
        if reach == PurgeReach::Own {
            pieces.retain(|piece| !shared_pieces.contains(piece));
        }

        let outside = Artifacts::of_room(self.artifacts(), batch.rows())?;
        let mut tombstones = Vec::new();
        let mut objects = Vec::new();
        for &(class, id) in &pieces {
            for part in 0.. {
                let Some((outside, found)) = outside.as_ref().zip(batch.reader().locate(class, id, part)?)
                else {
                    break;
                };
                objects.extend(found.row.object.map(|object| outside.key(object)));
            }
            batch.rows().delete_payloads(class, &[id])?;
            let key = PayloadKey { class, id, part: 0 };
            tombstones.push((key, PayloadRow::tombstone(Withheld::Purged), None));
        }
        batch.rows().insert_payloads(&tombstones)?;

        // Any other object that no row names could be an earlier copy. Only a collection may take it.
        let is_all =
            separate_damage(batch.unnamed_objects())?.is_ok_and(|unnamed| unnamed.len() <= objects.len());
        let erased = batch.commit_and_erase(&objects)? && is_all;
        let (lost, kept) = match reach {
            PurgeReach::Own => (Shared::default(), (!shared.is_empty()).then_some(shared)),
            PurgeReach::SharedToo => (shared, None),
        };
        Ok(Purged {
            payloads: pieces.len() as u64,
            reasons: reasons.intersection(&pieces).count() as u64,
            shared_with: lost.attempts,
            shared_with_assessments: lost.assessments,
            kept,
            erased,
        })
    }
}
