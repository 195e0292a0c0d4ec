//! Reading an Attempt's Messages.

use super::{RecordReader, Verified};
use crate::limits::Caps;
use crate::record::{Attempt, Message, MessagePart, Messages};
use crate::store::{Class, PayloadRows};
use crate::{Damage, Error, Field, Limit, Result, Room};

/// An Attempt's Messages, in order, with one payload of them in memory at a time.
#[derive(Debug)]
pub struct Transcript {
    room: Room,
    current: std::vec::IntoIter<Message>,
    /// The size of the payload that `current` came from.
    bytes: usize,
    later: std::vec::IntoIter<MessagePart>,
}

impl Room {
    /// The Messages of `attempt`. Every payload of them is verified before this returns, so the iterator fails
    /// only if one is removed meanwhile. Messages that were left out or purged are [`Error::Withheld`].
    pub fn transcript(&self, attempt: &Verified<Attempt>) -> Result<Transcript> {
        Transcript::open(self, attempt, |part| self.messages(part))
    }

    fn messages(&self, part: MessagePart) -> Result<(Vec<Message>, Vec<u8>)> {
        self.with_reader(|reader| reader.messages(part)).map_err(Error::without_cause)
    }
}

impl Transcript {
    /// Verifies every payload through `read`. Those after the first are read again from `room`, in their turn.
    pub(super) fn open(
        room: &Room,
        attempt: &Attempt,
        read: impl Fn(MessagePart) -> Result<(Vec<Message>, Vec<u8>)>,
    ) -> Result<Self> {
        let mut later = attempt.evidence.messages.clone().into_iter();
        later.as_slice().iter().skip(1).try_for_each(|part| read(*part).map(drop))?;
        let (current, bytes) = later.next().map(read).transpose()?.unwrap_or_default();
        Ok(Self { room: room.clone(), current: current.into_iter(), bytes: bytes.len(), later })
    }

    /// About how much memory it takes.
    pub fn bytes_in_memory(&self) -> usize {
        self.bytes + size_of_val(self.current.as_slice())
    }
}

impl<R: PayloadRows + ?Sized> RecordReader<'_, R> {
    /// One payload of Messages, and its bytes. The format keeps every such payload within the ceilings.
    pub(crate) fn messages(&self, part: MessagePart) -> Result<(Vec<Message>, Vec<u8>)> {
        let bounded = RecordReader { caps: &Caps::CEILINGS, ..*self };
        let bytes = bounded.payload(Class::Messages, part.id, bounded.byte_cap(Limit::Bytes))?;
        let messages = bounded.decode::<Messages>(part.id, &bytes)?.record.0;
        if messages.len() != part.count as usize {
            return Err(Damage::Invalid(Field::Messages).into());
        }
        Ok((messages, bytes))
    }
}

impl Iterator for Transcript {
    type Item = Result<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(message) = self.current.next() {
                return Some(Ok(message));
            }
            match self.room.messages(self.later.next()?) {
                Ok((messages, bytes)) => (self.current, self.bytes) = (messages.into_iter(), bytes.len()),
                Err(error) => {
                    self.later = Vec::new().into_iter();
                    return Some(Err(error));
                }
            }
        }
    }
}
