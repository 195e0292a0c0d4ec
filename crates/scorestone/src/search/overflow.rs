//! The whole of a transcript that was cut to fit: one Message a line, as JSON.

use std::io::{BufRead, Read};

use super::error::SearchError;
use crate::record::Message;
use crate::{AttemptId, Content, Error};

/// One Message is in memory at a time.
const MAX_MESSAGE_BYTES: u64 = 256 << 20;

pub(super) struct Overflow {
    attempt: AttemptId,
    content: Content,
    lines_read: u64,
}

impl Overflow {
    pub(super) fn new(attempt: AttemptId, content: Content) -> Self {
        Self { attempt, content, lines_read: 0 }
    }

    /// The Message on a line, counted from 1, that comes after those already read.
    pub(super) fn message(&mut self, line: u64) -> Result<Message, SearchError> {
        let refusal = |cause| SearchError::Overflow { attempt: self.attempt, cause };
        for _ in self.lines_read + 1..line {
            self.content.skip_until(b'\n').map_err(Error::from)?;
        }
        self.lines_read = line;
        let mut json = Vec::new();
        let mut capped = self.content.by_ref().take(MAX_MESSAGE_BYTES + 1);
        if capped.read_until(b'\n', &mut json).map_err(Error::from)? as u64 > MAX_MESSAGE_BYTES {
            return Err(refusal("has a Message of over 256 MiB, which is too large to search"));
        }
        serde_json::from_slice(&json).map_err(|_| refusal("lacks a Message that was cut from the transcript"))
    }
}
