//! The table of a selection's Messages.

use std::io::Write;
use std::sync::Arc;

use scorestone::record::Message;
use scorestone::selection::Describer;
use scorestone::{AttemptId, ContentId, Error, Selection};
use serde::Serialize;

use crate::error::{FrameError, Result};
use crate::parquet_file::{Field, ParquetFile};
use crate::transcripts::{ATTEMPTS_AT_ONCE, WholeTranscript, attempts_of};
use crate::value::{Kind, Value};

/// In the order in which `write_row` gives the values.
const FIELDS: &[Field<'_>] = {
    use Field::*;
    use Kind::*;
    &[
        Single("attempt", Id),
        Single("candidate", Text),
        Single("environment", Text),
        Single("repetition", Integer),
        Single("message", Integer),
        Single("role", Text),
        Single("text", Text),
        Single("reasoning", Text),
        List("tool_calls", &[("id", Text), ("name", Text), ("arguments", Text)]),
        List("tool_results", &[("call", Text), ("text", Text), ("failed", Flag)]),
        Single("content_id", Id),
    ]
};

/// A table with one row for each Message of a selection's Attempts.
#[derive(Clone, Copy, Debug)]
pub struct MessageTable<'a>(pub &'a Selection);

/// One Message, and where it came from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MessageRow {
    /// The Attempt.
    pub attempt: AttemptId,
    /// Its candidate on the board.
    pub candidate: Arc<str>,
    /// Its environment on the board.
    pub environment: Arc<str>,
    /// Its repetition on the board.
    pub repetition: u32,
    /// Counts its Messages from 0.
    pub message: u64,
    /// The Message.
    #[serde(flatten)]
    pub content: Message,
    /// The payload or Attachment that holds it.
    pub content_id: ContentId,
}

/// What a table of Messages covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MessageCounts {
    /// How many rows it has.
    pub messages: u64,
    /// How many Attempts those are of.
    pub transcripts: u64,
    /// How many Attempts have no rows because their Messages are withheld.
    pub withheld: u64,
}

impl MessageTable<'_> {
    /// Visits the rows in the board's order.
    pub fn for_each_row<E: From<Error> + From<FrameError>>(
        self,
        mut visit: impl FnMut(MessageRow) -> std::result::Result<(), E>,
    ) -> std::result::Result<MessageCounts, E> {
        let book = self.0.book();
        let describer = Describer::new(book)?;
        let mut counts = MessageCounts::default();
        for batch in self.0.batches(ATTEMPTS_AT_ONCE) {
            let batch = batch?;
            for (cell, attempt) in batch.cells().zip(attempts_of(&describer, &batch)?) {
                let Some((attempt, stored)) = attempt.filter(|(one, _)| one.evidence.message_count() > 0)
                else {
                    continue;
                };
                book.room().check_interrupt()?;
                let Ok(transcript) = WholeTranscript::open(book.room(), &attempt, stored)? else {
                    counts.withheld += 1;
                    continue;
                };
                counts.transcripts += 1;
                let candidate = Arc::<str>::from(cell.candidate);
                let environment = Arc::<str>::from(cell.environment);
                for (message, read) in (0..).zip(transcript) {
                    let (content_id, content) = read?;
                    counts.messages += 1;
                    visit(MessageRow {
                        attempt: attempt.id,
                        candidate: candidate.clone(),
                        environment: environment.clone(),
                        repetition: cell.repetition,
                        message,
                        content,
                        content_id,
                    })?;
                }
            }
        }
        Ok(counts)
    }

    /// Writes it as Parquet.
    pub fn write_parquet(self, out: impl Write + Send) -> Result<MessageCounts> {
        let mut file = ParquetFile::new(out, FIELDS, self.0.book().id())?;
        let counts = self.for_each_row(|row| write_row(&mut file, &row))?;
        file.finish()?;
        Ok(counts)
    }
}

fn write_row<'a>(file: &mut ParquetFile<impl Write + Send>, row: &'a MessageRow) -> Result {
    let text = |text: &'a str| Value::Text(text.into());
    let Message { role, text: said, reasoning, tool_calls, tool_results } = &row.content;
    file.values([
        Value::Id(row.attempt.0),
        text(&row.candidate),
        text(&row.environment),
        Value::Integer(row.repetition.into()),
        Value::count(Some(row.message)),
        text(role),
        text(said),
        text(reasoning),
    ]);
    file.list(tool_calls.iter().map(|call| [text(&call.id), text(&call.name), text(&call.arguments)]));
    file.list(tool_results.iter().map(|one| [text(&one.call), text(&one.text), Value::Flag(one.failed)]));
    file.values([Value::Id(row.content_id.0)]);
    Ok(file.end_row()?)
}
