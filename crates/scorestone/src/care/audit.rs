//! The deep check of one Attempt: the record, and every byte of its evidence.

use super::reseal::runs_with_ancestors;
use super::{Damaged, RecordKind};
use crate::error::separate_damage;
use crate::read::{RecordReader, Verified};
use crate::record::Attempt;
use crate::store::AttemptRows;
use crate::{AttemptId, ContentId, Damage, Error, Result, Room, Withheld, parallel};

/// How many Attempts a core takes at a time.
const SHARE: usize = 128;

/// What checking an Attempt found.
#[derive(Debug, Default)]
pub(super) struct Audit {
    /// Its content id, if the record itself is sound.
    pub(super) content_id: Option<ContentId>,
    pub(super) bytes: u64,
    pub(super) evidence: u64,
    pub(super) omitted: u64,
    pub(super) purged: u64,
    pub(super) damaged: Vec<Damaged>,
}

impl<R: AttemptRows + ?Sized> RecordReader<'_, R> {
    /// `None` if the Room has no such Attempt.
    pub(super) fn audit(&self, id: AttemptId) -> Result<Option<Audit>> {
        let mut audit = Audit::default();
        let with_ancestors = |attempt: Verified<Attempt>| {
            runs_with_ancestors(self.rows, attempt.evidence.runs.clone()).map(|_| attempt)
        };
        let attempt = match separate_damage(
            self.attempt(id).and_then(|attempt| attempt.map(with_ancestors).transpose()),
        )? {
            Ok(Some(attempt)) => attempt,
            Ok(None) => return Ok(None),
            Err(error) => {
                audit.damaged.push(Damaged::new(RecordKind::Attempt, id.0, error));
                return Ok(Some(audit));
            }
        };
        audit.content_id = Some(attempt.content_id());
        audit.bytes = attempt.size();
        let messages = attempt.evidence.messages.iter().map(|part| {
            (RecordKind::Messages, part.id, self.messages(*part).map(|(_, bytes)| bytes.len() as u64))
        });
        let attachments = attempt.evidence.attachments.iter().map(|attachment| {
            (
                RecordKind::Attachment,
                attachment.id,
                self.each_part(attachment.id, Some(attachment.size), |_, _| Ok(())),
            )
        });
        for (kind, content_id, size) in messages.chain(attachments) {
            audit.evidence += 1;
            match separate_damage(size)? {
                Ok(size) => audit.bytes += size,
                Err(Error::Withheld(Withheld::Omitted)) => audit.omitted += 1,
                Err(Error::Withheld(Withheld::Purged)) => audit.purged += 1,
                Err(error) => audit
                    .damaged
                    .push(Damaged { attempt: Some(id), ..Damaged::new(kind, content_id.0, error) }),
            }
        }
        Ok(Some(audit))
    }
}

impl Audit {
    pub(super) fn absent(id: AttemptId) -> Self {
        let damaged = Damaged::new(RecordKind::Attempt, id.0, Damage::RecordMissing.into());
        Self { damaged: vec![damaged], ..Self::default() }
    }
}

impl Room {
    /// Checks Attempts on all cores, each share on a snapshot of its own.
    pub(super) fn audit_all(&self, ids: &[AttemptId]) -> Result<Vec<Option<Audit>>> {
        let audit = |id| self.with_snapshot(|rows| self.ordinary(rows).audit(id));
        let shares = parallel::map(ids.chunks(SHARE).collect(), |ids| {
            let mut audits: Vec<Option<Audit>> = self.with_snapshot(|rows| {
                ids.iter()
                    .map(|&id| self.check_interrupt().and_then(|()| self.ordinary(rows).audit(id)))
                    .collect()
            })?;
            audits.resize_with(ids.len(), || None);
            // A snapshot is no lease: what was purged or collected meanwhile only looks damaged.
            for (found, &id) in audits.iter_mut().zip(ids) {
                if found.as_ref().is_some_and(|found| !found.damaged.is_empty()) {
                    *found = audit(id)?;
                }
            }
            Ok(audits)
        })?;
        Ok(shares.into_iter().flatten().collect())
    }
}
