//! The deep check of one Attempt: the record, and every byte of its evidence.

use super::reseal::runs_with_ancestors;
use super::sound;
use super::verify::{Damaged, RecordKind};
use crate::read::{Reading, Verified};
use crate::record::Attempt;
use crate::store::AttemptRows;
use crate::{AttemptId, ContentId, Damage, Error, Result, Withheld};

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

impl<R: AttemptRows + ?Sized> Reading<'_, R> {
    /// `None` if the Room has no such Attempt.
    pub(super) fn audit(&self, id: AttemptId) -> Result<Option<Audit>> {
        let mut audit = Audit::default();
        let with_ancestors = |attempt: Verified<Attempt>| {
            runs_with_ancestors(self.rows, attempt.evidence.runs.clone()).map(|_| attempt)
        };
        let attempt =
            match sound(self.attempt(id).and_then(|attempt| attempt.map(with_ancestors).transpose()))? {
                Ok(Some(attempt)) => attempt,
                Ok(None) => return Ok(None),
                Err(error) => {
                    audit.damaged.push(Damaged::new(RecordKind::Attempt, id.0, error));
                    return Ok(Some(audit));
                }
            };
        (audit.content_id, audit.bytes) = (Some(attempt.content_id()), attempt.size());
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
            match sound(size)? {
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
