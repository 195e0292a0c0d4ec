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
    later: std::vec::IntoIter<MessagePart>,
}

impl Room {
    /// The Messages of `attempt`. Every payload of them is verified before this returns, so the iterator fails
    /// only if one is removed meanwhile. Messages that were left out or purged are [`Error::Withheld`].
    pub fn transcript(&self, attempt: &Verified<Attempt>) -> Result<Transcript> {
        let mut later = attempt.evidence.messages.clone().into_iter();
        later.as_slice().iter().skip(1).try_for_each(|part| self.messages(*part).map(drop))?;
        let current = later.next().map(|part| self.messages(part)).transpose()?.unwrap_or_default();
        Ok(Transcript { room: self.clone(), current: current.into_iter(), later })
    }

    fn messages(&self, part: MessagePart) -> Result<Vec<Message>> {
        self.with_reader(|reader| Ok(reader.messages(part)?.0)).map_err(Error::without_cause)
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
                Ok(messages) => self.current = messages.into_iter(),
                Err(error) => {
                    self.later = Vec::new().into_iter();
                    return Some(Err(error));
                }
            }
        }
    }
}
