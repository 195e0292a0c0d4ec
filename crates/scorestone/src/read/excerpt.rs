//! Reading some of an Attempt's Messages, without the payloads that hold the others.

use std::ops::Range;

use super::Verified;
use crate::record::{Attempt, Message};
use crate::{Error, Result, Room};

impl Room {
    /// The Messages of `attempt` at these `places`, counted from 0, as far as it has them. The Attempt binds each
    /// payload by id and count, so these are verified and in their places whatever became of the others.
    pub fn excerpt(&self, attempt: &Verified<Attempt>, places: Range<u64>) -> Result<Vec<Message>> {
        let mut excerpt = Vec::new();
        let mut start = 0;
        for &part in &attempt.evidence.messages {
            let end = start + u64::from(part.count);
            if start.max(places.start) < end.min(places.end) {
                let read = self.with_reader(|reader| Ok(reader.messages(part)?.0));
                let placed = read.map_err(Error::without_cause)?.into_iter().zip(start..);
                excerpt
                    .extend(placed.filter(|(_, place)| places.contains(place)).map(|(message, _)| message));
            }
            start = end;
        }
        Ok(excerpt)
    }
}
