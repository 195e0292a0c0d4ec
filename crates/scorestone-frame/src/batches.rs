//! A table's Attempts in batches, each with its whole transcript.

use std::collections::VecDeque;
use std::num::NonZeroUsize;

use scorestone::record::{Attempt, Message};
use scorestone::selection::{Batch, Describer};
use scorestone::{Error, Verified, Withheld};

use crate::error::Result;
use crate::frame::Frame;
use crate::transcripts::{ATTEMPTS_AT_ONCE, Stored, WholeTranscript, attempts_of};

/// A batch ends early once its Messages take this much.
const BATCH_BYTES: usize = 64 << 20;

/// An Attempt of a board, with its transcript.
#[derive(Debug)]
#[non_exhaustive]
pub struct Transcribed {
    /// Its row of the table, as JSON.
    pub row: String,
    /// The Attempt, as it was certified.
    pub attempt: Verified<Attempt>,
    /// All its Messages in full, or how they are withheld.
    pub messages: std::result::Result<Vec<Message>, Withheld>,
}

/// The Attempts of a table's rows, in order. Missing entries have none. An error ends it.
pub struct AttemptBatches {
    frame: Frame,
    describer: Describer,
    size: NonZeroUsize,
    later: Box<dyn Iterator<Item = std::result::Result<Batch, Error>> + Send + Sync>,
    /// Rows and Attempts that no batch has had yet.
    waiting: VecDeque<(String, Verified<Attempt>, Stored)>,
}

impl AttemptBatches {
    /// Batches of `size` Attempts, or of fewer where their transcripts are long.
    pub fn new(frame: Frame, size: NonZeroUsize) -> Result<Self> {
        let selection = frame.selection();
        let describer = Describer::new(selection.book())?;
        let later = Box::new(selection.batches(ATTEMPTS_AT_ONCE));
        Ok(Self { frame, describer, size, later, waiting: VecDeque::new() })
    }

    fn read(&mut self) -> Result<Vec<Transcribed>> {
        let mut batch = Vec::new();
        let mut bytes = 0;
        while batch.len() < self.size.get() && bytes < BATCH_BYTES {
            let Some((row, attempt, stored)) = self.next_attempt()? else { break };
            let mut messages =
                match WholeTranscript::open(self.frame.selection().book().room(), &attempt, stored)? {
                    Ok(transcript) => Ok(transcript.map(|read| Ok(read?.1)).collect::<Result<Vec<_>>>()?),
                    Err(how) => Err(how),
                };
            bytes += row.len() + messages.iter_mut().flatten().map(weight).sum::<usize>();
            batch.push(Transcribed { row, attempt, messages });
        }
        Ok(batch)
    }

    fn next_attempt(&mut self) -> Result<Option<(String, Verified<Attempt>, Stored)>> {
        while self.waiting.is_empty()
            && let Some(batch) = self.later.next().transpose()?
        {
            let attempts = attempts_of(&self.describer, &batch)?;
            let chunk = self.frame.chunk(batch)?;
            for (row, attempt) in self.frame.rows(&chunk).zip(attempts) {
                if let Some((attempt, stored)) = attempt {
                    let row = serde_json::to_string(&row).expect("the values of a row always serialise");
                    self.waiting.push_back((row, attempt, stored));
                }
            }
        }
        Ok(self.waiting.pop_front())
    }
}

impl Iterator for AttemptBatches {
    type Item = Result<Vec<Transcribed>>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.read() {
            Ok(batch) if batch.is_empty() => None,
            Ok(batch) => Some(Ok(batch)),
            Err(error) => {
                self.later = Box::new(std::iter::empty());
                self.waiting.clear();
                Some(Err(error))
            }
        }
    }
}

/// About how much memory a Message takes.
fn weight(message: &mut Message) -> usize {
    size_of::<Message>() + message.texts_mut().map(|text| size_of::<String>() + text.len()).sum::<usize>()
}
