//! The deep check of one Attempt: the record, and every byte of its evidence.

use super::reseal::runs_with_ancestors;
use super::{Damaged, RecordKind};
use crate::error::separate_damage;
use crate::read::RecordReader;
use crate::record::MessagePart;
use crate::store::{AttemptRows, Snapshot};
use crate::{AttemptId, ContentId, Damage, Error, Field, Result, Room, Withheld, parallel};

/// How many Attempts a core takes at a time.
const SHARE: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Audit {
    /// Its content id, if the record itself is sound.
    pub(super) content_id: Option<ContentId>,
    /// The content id in its header, if it is too large to be read. It may be sound.
    pub(super) unread: Option<ContentId>,
    pub(super) bytes: u64,
    pub(super) evidence: u64,
    pub(super) omitted: u64,
    pub(super) purged: u64,
    pub(super) damaged: Vec<Damaged>,
}

impl<R: AttemptRows + ?Sized> RecordReader<'_, R> {
    /// The format keeps a payload of Messages within the ceilings, so no option reads one that is over them.
    pub(super) fn message_bytes(&self, part: MessagePart) -> Result<Vec<u8>> {
        match self.messages(part) {
            Err(Error::Over(_)) => Err(Damage::Invalid(Field::Messages).into()),
            read => read.map(|(_, bytes)| bytes),
        }
    }

    /// `None` if the Room has no such Attempt.
    pub(super) fn audit(&self, id: AttemptId) -> Result<Option<Audit>> {
        let read = || {
            let Some(attempt) = self.attempt(id)? else { return Ok(None) };
            runs_with_ancestors(self.rows, attempt.evidence.runs.clone()).map(|_| Some(attempt))
        };
        let attempt = match separate_damage(read())? {
            Ok(Some(attempt)) => attempt,
            Ok(None) => return Ok(None),
            Err(error @ Error::Over(_)) => {
                let header = self.rows.attempt_headers(&[id])?.pop().flatten();
                let unread = header.map(|header| header.row.content_id);
                return Ok(Some(Audit { unread, ..Audit::refused(id, error) }));
            }
            Err(error) => return Ok(Some(Audit::refused(id, error))),
        };
        let mut audit =
            Audit { content_id: Some(attempt.content_id()), bytes: attempt.size(), ..Audit::default() };
        let messages = attempt.evidence.messages.iter().map(|part| {
            (RecordKind::Messages, part.id, self.message_bytes(*part).map(|bytes| bytes.len() as u64))
        });
        let attachments = attempt.evidence.attachments.iter().map(|attachment| {
            let size = self.each_part(attachment.id, Some(attachment.size), |_, _| Ok(()));
            (RecordKind::Attachment, attachment.id, size)
        });
        for (kind, content_id, size) in messages.chain(attachments) {
            audit.add_evidence(size, |error| Damaged {
                attempt: Some(id),
                ..Damaged::new(kind, content_id.0, error)
            })?;
        }
        Ok(Some(audit))
    }
}

impl Audit {
    /// Counts a piece of evidence by what reading it gave.
    pub(super) fn add_evidence(
        &mut self,
        size: Result<u64>,
        damaged: impl FnOnce(Error) -> Damaged,
    ) -> Result<()> {
        self.evidence += 1;
        match separate_damage(size)? {
            Ok(size) => self.bytes += size,
            Err(Error::Withheld(Withheld::Omitted)) => self.omitted += 1,
            Err(Error::Withheld(Withheld::Purged)) => self.purged += 1,
            Err(error) => self.damaged.push(damaged(error)),
        }
        Ok(())
    }

    pub(super) fn absent(id: AttemptId) -> Self {
        Self::refused(id, Damage::RecordMissing.into())
    }

    fn refused(id: AttemptId, error: Error) -> Self {
        Self { damaged: vec![Damaged::new(RecordKind::Attempt, id.0, error)], ..Self::default() }
    }
}

impl Room {
    /// Checks Attempts on all cores, each share on a snapshot of its own.
    pub(super) fn audit_all(&self, ids: &[AttemptId]) -> Result<Vec<Option<Audit>>> {
        let audit =
            |rows: &dyn Snapshot, id| self.check_interrupt().and_then(|()| self.ordinary(rows).audit(id));
        let shares = parallel::map(ids.chunks(SHARE).collect(), |ids| {
            let mut audits: Vec<_> =
                self.with_snapshot(|rows| ids.iter().map(|&id| audit(rows, id)).collect())?;
            audits.resize_with(ids.len(), || None);
            // A snapshot is no lease: what was purged or collected meanwhile only looks damaged.
            for (found, &id) in audits.iter_mut().zip(ids) {
                if found.as_ref().is_some_and(|found| !found.damaged.is_empty()) {
                    *found = self.with_snapshot(|rows| audit(rows, id))?;
                }
            }
            Ok(audits)
        })?;
        Ok(shares.into_iter().flatten().collect())
    }
}
