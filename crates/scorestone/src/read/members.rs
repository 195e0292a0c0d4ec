//! Reading the Attempts of a board's entries, and their evidence.

use super::{Access, Content, RecordReader, Scorebook, Transcript, Verified};
use crate::record::{Attachment, Attempt, Message, MessagePart, Scored};
use crate::store::{AttemptRows, Class};
use crate::{AttemptId, ContentId, Damage, Error, Result, Room, Withheld};

/// One snapshot for the reads of many Attempts. They are bounded, unless the ordinary reader read the book.
pub(crate) struct Members<'a> {
    room: &'a Room,
    pub(crate) reader: RecordReader<'a, dyn AttemptRows + 'a>,
}

impl Room {
    /// A read of these Attempts, in this order and on one snapshot.
    pub(crate) fn reading_attempts<T>(
        &self,
        access: &Access,
        ids: &[AttemptId],
        read: impl FnOnce(RecordReader<'_, dyn AttemptRows + '_>) -> Result<T>,
    ) -> Result<T> {
        self.check_interrupt()?;
        let read = self.with_attempts(access, |reader| reader.reading_ahead(ids, read).map(Some));
        read?.ok_or(Damage::RecordMissing.into())
    }
}

impl Scorebook {
    /// `expected` are the Attempts that `read` may ask for, in its order, so that they can be fetched together.
    pub(crate) fn with_members<T, E: From<Error>>(
        &self,
        expected: &[AttemptId],
        read: impl FnOnce(&Members<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        let room = &self.room;
        room.reading_attempts(&self.at_ceilings(), expected, |reader| Ok(read(&Members { room, reader })))?
    }
}

impl Members<'_> {
    /// The Attempt that an entry names, and no other under its id.
    pub(crate) fn attempt(&self, scored: &Scored) -> Result<Verified<Attempt>> {
        let attempt = self.reader.attempt(scored.id).map_err(Error::without_cause)?;
        let attempt = attempt.ok_or(Damage::RecordMissing)?;
        if attempt.content_id() == scored.content_id { Ok(attempt) } else { Err(Damage::Entry.into()) }
    }

    /// One payload of an Attempt's Messages.
    pub(crate) fn messages(&self, part: MessagePart) -> Result<Vec<Message>> {
        Ok(self.reader.messages(part).map_err(Error::without_cause)?.0)
    }

    /// An Attempt's Messages, to be gone through once this snapshot is given up.
    pub(crate) fn transcript(&self, attempt: &Attempt) -> Result<Transcript> {
        Transcript::open(self.room, attempt, |part| self.reader.messages(part)).map_err(Error::without_cause)
    }

    /// An Attachment of one part. Reading a longer one would take a second snapshot.
    pub(crate) fn short_attachment(&self, attachment: &Attachment) -> Result<Content> {
        self.room.verified(&self.reader, attachment.id, Some(attachment.size))
    }

    /// All of an Attachment, whose size the caller has found small enough.
    pub(crate) fn bytes(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        self.reader.whole(attachment.id, attachment.size).map_err(Error::without_cause)
    }

    /// How any of an Attempt's Messages or Attachments are withheld. It reads no payload.
    pub(crate) fn withheld(&self, attempt: &Attempt) -> Result<Option<Withheld>> {
        let messages: Vec<ContentId> = attempt.evidence.messages.iter().map(|part| part.id).collect();
        let attachments: Vec<ContentId> = attempt.evidence.attachments.iter().map(|one| one.id).collect();
        let mut rows =
            self.reader.rows.payloads(Class::Messages, 0, &messages).map_err(Error::without_cause)?;
        rows.extend(
            self.reader.rows.payloads(Class::Attachment, 0, &attachments).map_err(Error::without_cause)?,
        );
        Ok(rows.into_iter().find_map(|found| found?.row.withheld()))
    }
}
