//! The deep check of one Attempt: the record, and every byte of its evidence.

use super::digests::{FullHash, Hashes, WITHHELD};
use super::reseal::runs_with_ancestors;
use super::{Damaged, RecordKind};
use crate::error::separate_damage;
use crate::read::{ATTEMPTS_AHEAD, RecordReader};
use crate::record::{MessagePart, Reason};
use crate::store::AttemptRows;
use crate::{AttemptId, ContentId, Damage, Error, Field, Result, Room, Withheld, parallel};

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
    /// Only if they are asked for, since it takes a second hashing.
    pub(super) hashes: Option<Hashes>,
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
        self.audit_into(id, None)
    }

    fn audit_into(&self, id: AttemptId, hashes: Option<Hashes>) -> Result<Option<Audit>> {
        let read = || {
            let Some((attempt, bytes)) = self.attempt_with_bytes(id)? else { return Ok(None) };
            runs_with_ancestors(self.rows, attempt.evidence.runs.clone()).map(|_| Some((attempt, bytes)))
        };
        let (attempt, bytes) = match separate_damage(read())? {
            Ok(Some(read)) => read,
            Ok(None) => return Ok(None),
            Err(error @ Error::Over(_)) => {
                let header = self.rows.attempt_headers(&[id])?.pop().flatten();
                let unread = header.map(|header| header.row.content_id);
                return Ok(Some(Audit { unread, ..Audit::refused(id, error) }));
            }
            Err(error) => return Ok(Some(Audit::refused(id, error))),
        };
        let hashes = hashes.map(|hashes| Hashes { record: Some(blake3::hash(&bytes)), ..hashes });
        let content_id = Some(attempt.content_id());
        let mut audit = Audit { content_id, bytes: attempt.size(), hashes, ..Audit::default() };
        let damaged = |kind, piece: ContentId, error| Damaged {
            attempt: Some(id),
            ..Damaged::new(kind, piece.0, error)
        };
        for &part in &attempt.evidence.messages {
            let read = self.message_bytes(part).map(|bytes| Piece {
                size: bytes.len() as u64,
                hash: audit.hashes.is_some().then(|| blake3::hash(&bytes)),
            });
            audit.add_evidence(read, |error| damaged(RecordKind::Messages, part.id, error))?;
        }
        for attachment in &attempt.evidence.attachments {
            let read = self.piece(attachment.id, attachment.size, audit.hashes.is_some());
            audit.add_evidence(read, |error| damaged(RecordKind::Attachment, attachment.id, error))?;
        }
        Ok(Some(audit))
    }

    pub(super) fn audit_reasons(&self, reasons: &[Reason], with_hashes: bool) -> Result<Vec<Audit>> {
        self.reading_reasons_ahead(reasons.iter().copied(), |reader| {
            reasons.iter().map(|&reason| reader.audit_reason(reason, with_hashes)).collect()
        })
    }

    fn audit_reason(&self, reason: Reason, with_hash: bool) -> Result<Audit> {
        let mut audit = Audit { hashes: with_hash.then(Hashes::default), ..Audit::default() };
        let read = self.piece(reason.id, reason.size, with_hash);
        audit.add_evidence(read, |error| Damaged::new(RecordKind::Reason, reason.id.0, error))?;
        Ok(audit)
    }

    /// Reads an Attachment or a reason.
    fn piece(&self, id: ContentId, size: u64, with_hash: bool) -> Result<Piece> {
        let mut hasher = with_hash.then(blake3::Hasher::new);
        let size = self.each_part(id, Some(size), |part, _| {
            if let Some(hasher) = &mut hasher {
                hasher.update(&part);
            }
            Ok(())
        })?;
        Ok(Piece { size, hash: hasher.map(|hasher| hasher.finalize()) })
    }
}

/// A piece of evidence that was read.
struct Piece {
    size: u64,
    hash: Option<FullHash>,
}

impl Audit {
    /// Counts a piece of evidence by what reading it gave.
    fn add_evidence(&mut self, read: Result<Piece>, damaged: impl FnOnce(Error) -> Damaged) -> Result<()> {
        let read = separate_damage(read)?;
        self.evidence += 1;
        if let Some(hashes) = &mut self.hashes {
            hashes.evidence.push(read.as_ref().ok().and_then(|piece| piece.hash).unwrap_or(WITHHELD));
        }
        match read {
            Ok(piece) => self.bytes += piece.size,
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
    pub(super) fn audit_all(&self, ids: &[AttemptId]) -> Result<Vec<Option<Audit>>> {
        self.audit_each(ids, false)
    }

    /// Checks Attempts on all cores, each share on a snapshot of its own.
    pub(super) fn audit_each(&self, ids: &[AttemptId], with_hashes: bool) -> Result<Vec<Option<Audit>>> {
        let shares = parallel::map(ids.chunks(ATTEMPTS_AHEAD).collect(), |ids| {
            let mut audits = self.audit_share(ids, with_hashes)?;
            // A snapshot is no lease: what was purged or collected meanwhile only looks damaged.
            for (found, &id) in audits.iter_mut().zip(ids) {
                if found.as_ref().is_some_and(|found| !found.damaged.is_empty()) {
                    *found = self.audit_share(&[id], with_hashes)?.pop().flatten();
                }
            }
            Ok(audits)
        })?;
        Ok(shares.into_iter().flatten().collect())
    }

    fn audit_share(&self, ids: &[AttemptId], with_hashes: bool) -> Result<Vec<Option<Audit>>> {
        let mut audits: Vec<_> = self.with_snapshot(|rows| {
            self.ordinary(rows).reading_ahead(ids, |reader| {
                let audit = |&id| {
                    self.check_interrupt()?;
                    reader.audit_into(id, with_hashes.then(Hashes::default))
                };
                ids.iter().map(audit).collect()
            })
        })?;
        audits.resize_with(ids.len(), || None);
        Ok(audits)
    }
}
