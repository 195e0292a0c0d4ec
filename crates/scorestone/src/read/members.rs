//! Reading the Attempts of a board's entries, and their evidence.

use super::{RecordReader, Scorebook, Verified};
use crate::record::{Attachment, Attempt, Message, MessagePart, Scored};
use crate::store::{AttemptRows, Class};
use crate::{ContentId, Damage, Error, Result, Withheld};

/// One snapshot for the reads of many Attempts. They are bounded, unless the ordinary reader read the book.
pub(crate) struct Members<'a> {
    pub(crate) reader: RecordReader<'a, dyn AttemptRows>,
}

impl Scorebook {
    pub(crate) fn with_members<T, E: From<Error>>(
        &self,
        read: impl FnOnce(&Members<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.room.check_interrupt()?;
        let read = self.room.with_attempts(&self.at_ceilings(), |reader| Ok(Some(read(&Members { reader }))));
        read?.ok_or(Error::from(Damage::RecordMissing))?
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

    /// All of an Attachment, whose size the caller has found small enough.
    pub(crate) fn bytes(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.reader.each_part(attachment.id, Some(attachment.size), |part, _| {
            bytes.extend(part);
            Ok(())
        });
        read.map(|_| bytes).map_err(Error::without_cause)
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
