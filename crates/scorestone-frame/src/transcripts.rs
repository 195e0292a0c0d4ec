//! Reading Attempts and their whole transcripts.

use std::io::{BufRead, Read};
use std::vec;

use scorestone::record::{Attachment, Attempt, Message, MessagePart};
use scorestone::selection::{Batch, Describer};
use scorestone::{AttemptId, Content, ContentId, Error, Room, Transcript, Verified, Withheld};

use crate::error::{FrameError, Result};

/// Attempts are read this many at a time, and so are their transcripts until those take this much memory.
pub(crate) const ATTEMPTS_AT_ONCE: usize = 128;
const TRANSCRIPT_BYTES_AT_ONCE: usize = 8 << 20;

/// Parquet counts the bytes of a page in 31 bits.
const MOST_MESSAGE_BYTES: u64 = 1 << 30;

/// An Attempt's Messages in full, also where the transcript had to be cut to fit a bounded read. Each comes with
/// the content id of the payload or Attachment that holds it. All are verified before the first is given.
///
/// The Attachment only fills the cuts, as in a search, so it cannot hide a Message of the transcript.
#[derive(Debug)]
pub(crate) struct WholeTranscript {
    stored: Transcript,
    /// With how many Messages are left of each payload.
    parts: vec::IntoIter<MessagePart>,
    uncut: Option<Uncut>,
}

/// The whole of a transcript that was cut, with one Message a line.
#[derive(Debug)]
struct Uncut {
    attempt: AttemptId,
    id: ContentId,
    content: Content,
    lines_read: u64,
    /// How many more lines the last cut stands for.
    owed: u64,
}

impl WholeTranscript {
    /// The Messages of `attempt`, or else how they are withheld. `stored` is what was read with it.
    pub(crate) fn open(
        room: &Room,
        attempt: &Verified<Attempt>,
        stored: Stored,
    ) -> Result<std::result::Result<Self, Withheld>> {
        let uncut = |whole: &Attachment| {
            let content = room.attachment(whole)?;
            Ok(Uncut { attempt: attempt.id, id: whole.id, content, lines_read: 0, owed: 0 })
        };
        let opened = stored.unwrap_or_else(|| room.transcript(attempt)).and_then(|stored| {
            let uncut = attempt.evidence.uncut_transcript().map(uncut).transpose();
            uncut.map(|uncut| Self { stored, parts: attempt.evidence.messages.clone().into_iter(), uncut })
        });
        match opened {
            Err(Error::Withheld(how)) => Ok(Err(how)),
            opened => Ok(Ok(opened?)),
        }
    }

    fn read(&mut self) -> Result<Option<(ContentId, Message)>> {
        if let Some(uncut) = self.uncut.as_mut().filter(|uncut| uncut.owed > 0) {
            return uncut.message().map(Some);
        }
        let Some((id, message)) = self.next_stored()? else { return Ok(None) };
        let Some(uncut) = &mut self.uncut else { return Ok(Some((id, message))) };
        match message.stands_for() {
            Some(count @ 1..) => {
                uncut.owed = count;
                uncut.message().map(Some)
            }
            _ => {
                uncut.content.skip_until(b'\n').map_err(Error::from)?;
                uncut.lines_read += 1;
                Ok(Some((id, message)))
            }
        }
    }

    fn next_stored(&mut self) -> Result<Option<(ContentId, Message)>> {
        while self.parts.as_slice().first().is_some_and(|part| part.count == 0) {
            self.parts.next();
        }
        let Some(part) = self.parts.as_mut_slice().first_mut() else { return Ok(None) };
        part.count -= 1;
        Ok(self.stored.next().transpose()?.map(|message| (part.id, message)))
    }
}

impl Uncut {
    fn message(&mut self) -> Result<(ContentId, Message)> {
        self.owed -= 1;
        self.lines_read += 1;
        let mut json = Vec::new();
        let mut capped = self.content.by_ref().take(MOST_MESSAGE_BYTES + 1);
        if capped.read_until(b'\n', &mut json).map_err(Error::from)? as u64 > MOST_MESSAGE_BYTES {
            return Err(FrameError::TooLong { what: format!("a Message of the Attempt {}", self.attempt) });
        }
        let no_message = FrameError::NoMessage { attempt: self.attempt, line: self.lines_read };
        Ok((self.id, serde_json::from_slice(&json).map_err(|_| no_message)?))
    }
}

impl Iterator for WholeTranscript {
    type Item = Result<(ContentId, Message)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// What opening an Attempt's transcript gave, if there was room to open it with the rest of its batch.
pub(crate) type Stored = Option<scorestone::Result<Transcript>>;

type WithTranscript = (Verified<Attempt>, Stored);

/// The Attempts of a batch's entries; `None` where one is missing.
pub(crate) fn attempts_of(describer: &Describer, batch: &Batch) -> Result<Vec<Option<WithTranscript>>> {
    let mut attempts = Vec::with_capacity(batch.len());
    let mut bytes = 0;
    describer.each(batch, |entry| -> Result {
        let attempt = entry.attempt()?.cloned();
        let stored = (bytes < TRANSCRIPT_BYTES_AT_ONCE).then(|| entry.transcript().transpose()).flatten();
        bytes += stored.iter().flatten().map(Transcript::bytes_in_memory).sum::<usize>();
        attempts.push(attempt.map(|attempt| (attempt, stored)));
        Ok(())
    })?;
    Ok(attempts)
}
