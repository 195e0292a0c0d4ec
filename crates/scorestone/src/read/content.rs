//! The exact bytes of a payload or an Attachment, as a stream.

use std::io::{self, BufRead, Read};

use super::RecordReader;
use super::payload::ByteCap;
use crate::record::{Attachment, Attempt, Reason};
use crate::store::{Class, PayloadRows};
use crate::{ContentId, Damage, Error, Field, Limit, Result, Room, Withheld};

/// An Attachment is stored in parts of this size; only the last is shorter.
pub(crate) const PART_BYTES: u64 = 1 << 20;

/// Verified bytes. All of them were hashed before this was made, and each part is checked again as it is read.
#[derive(Debug)]
pub struct Content {
    room: Room,
    id: ContentId,
    size: u64,
    current: io::Cursor<Vec<u8>>,
    /// The id of the bytes so far, after each part that has to be read again.
    checkpoints: Vec<ContentId>,
    /// It moves on only past a sound part, so a failed read never looks like the end.
    next: usize,
    hasher: Box<blake3::Hasher>,
}

impl Room {
    /// The bytes of a record, a payload of Messages or an Attachment. `None` if this Room has none of that id.
    /// A record above the ceiling of bytes needs [`unbounded`](Self::unbounded).
    pub fn content(&self, id: ContentId) -> Result<Option<Content>> {
        let room = self.within_ceilings();
        self.with_snapshot(|rows| {
            let reader = room.ordinary(rows);
            let mut withheld = None;
            for class in [Class::Record, Class::Messages, Class::Attachment] {
                let Some(found) = reader.locate(class, id, 0)? else { continue };
                match found.row.withheld() {
                    Some(how) if class != Class::Record => withheld = Some(how),
                    _ if class == Class::Attachment => return self.verified(&reader, id, None).map(Some),
                    _ => {
                        let bytes = reader.payload(class, id, reader.byte_cap(Limit::Bytes))?;
                        return Ok(Some(self.stream(id, bytes.len() as u64, bytes, Vec::new())));
                    }
                }
            }
            withheld.map_or(Ok(None), |how| Err(Error::Withheld(how)))
        })
    }

    /// The bytes of one of an Attempt's Attachments.
    pub fn attachment(&self, attachment: &Attachment) -> Result<Content> {
        self.with_reader(|reader| self.verified(reader, attachment.id, Some(attachment.size)))
    }

    /// The text of an Assessment's reason. One that is withheld is [`Error::Withheld`].
    pub fn reason(&self, reason: Reason) -> Result<String> {
        self.with_reader(|reader| reader.reason(reason))
    }

    /// For each of `attachments`, how it is withheld; `None` where it is not.
    pub fn withheld(&self, attachments: &[Attachment]) -> Result<Vec<Option<Withheld>>> {
        let ids: Vec<ContentId> = attachments.iter().map(|attachment| attachment.id).collect();
        let mut rows = self.with_snapshot(|rows| rows.payloads(Class::Attachment, 0, &ids))?;
        rows.resize(ids.len(), None);
        Ok(rows.into_iter().map(|found| found?.row.withheld()).collect())
    }

    /// How `attempt`'s Messages are withheld, if any of them are. It reads no payload.
    pub fn messages_withheld(&self, attempt: &Attempt) -> Result<Option<Withheld>> {
        let ids: Vec<ContentId> = attempt.evidence.messages.iter().map(|part| part.id).collect();
        let rows = self.with_snapshot(|rows| rows.payloads(Class::Messages, 0, &ids))?;
        Ok(rows.into_iter().find_map(|found| found?.row.withheld()))
    }

    pub(super) fn verified<R: PayloadRows + ?Sized>(
        &self,
        reader: &RecordReader<'_, R>,
        id: ContentId,
        size: Option<u64>,
    ) -> Result<Content> {
        let mut checkpoints = Vec::new();
        let mut last = Vec::new();
        let size = reader.each_part(id, size, |part, so_far| {
            checkpoints.push(so_far);
            last = part;
            self.check_interrupt()
        })?;
        Ok(match checkpoints[..] {
            [_] => self.stream(id, size, last, Vec::new()),
            _ => self.stream(id, size, Vec::new(), checkpoints),
        })
    }

    fn stream(&self, id: ContentId, size: u64, ready: Vec<u8>, checkpoints: Vec<ContentId>) -> Content {
        let current = io::Cursor::new(ready);
        Content { room: self.clone(), id, size, current, checkpoints, next: 0, hasher: Box::default() }
    }
}

impl<R: PayloadRows + ?Sized> RecordReader<'_, R> {
    pub(crate) fn reason(&self, reason: Reason) -> Result<String> {
        String::from_utf8(self.whole(reason.id, reason.size)?)
            .map_err(|_| Damage::Invalid(Field::Reason).into())
    }

    /// All of an Attachment, whose size the caller has found small enough.
    pub(crate) fn whole(&self, id: ContentId, size: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.each_part(id, Some(size), |part, _| {
            bytes.extend(part);
            Ok(())
        })?;
        Ok(bytes)
    }

    fn attachment_part(&self, id: ContentId, part: usize) -> Result<Vec<u8>> {
        let row = self.locate(Class::Attachment, id, part.try_into().map_err(|_| Damage::Row)?)?;
        let cap = ByteCap { limit: Limit::Bytes, bytes: PART_BYTES };
        // No sound part is longer, so this is damage and not a limit that the caller could do something about.
        self.part(Class::Attachment, row.ok_or(Damage::PayloadMissing)?, cap).map_err(|error| {
            if error == Error::Over(Limit::Bytes) { Damage::ContentId.into() } else { error }
        })
    }

    /// Visits an Attachment's parts, each with the id of the bytes so far, and returns its size. What `visit`
    /// saw is verified only once this has returned.
    pub(crate) fn each_part(
        &self,
        id: ContentId,
        declared: Option<u64>,
        mut visit: impl FnMut(Vec<u8>, ContentId) -> Result<()>,
    ) -> Result<u64> {
        let mut hasher = blake3::Hasher::new();
        for index in 0.. {
            let part = self.attachment_part(id, index)?;
            let so_far = ContentId::so_far(hasher.update(&part));
            let is_short = (part.len() as u64) < PART_BYTES;
            visit(part, so_far)?;
            if so_far == id && declared.is_none_or(|size| size == hasher.count()) {
                return Ok(hasher.count());
            }
            if is_short || declared.is_some_and(|size| hasher.count() >= size) {
                break;
            }
        }
        Err(Damage::ContentId.into())
    }
}

impl Content {
    /// How many bytes there are in all.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl BufRead for Content {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.current.fill_buf()?.is_empty()
            && let Some(&checkpoint) = self.checkpoints.get(self.next)
        {
            let part = self.room.with_reader(|reader| reader.attachment_part(self.id, self.next))?;
            if ContentId::so_far(self.hasher.update(&part)) != checkpoint {
                return Err(Error::from(Damage::ContentId).into());
            }
            self.current = io::Cursor::new(part);
            self.next += 1;
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.current.consume(amount);
    }
}

impl Read for Content {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let taken = self.fill_buf()?.read(buffer)?;
        self.consume(taken);
        Ok(taken)
    }
}
