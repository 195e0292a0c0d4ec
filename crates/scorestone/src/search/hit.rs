//! What a search finds.

use std::ops::Range;

use serde::{Serialize, Serializer};

use super::query::Part;
use crate::{AttemptId, Cell};

/// What a visitor wants next. The search counts to the end either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// More hits.
    Hits,
    /// No more of them.
    Counts,
}

/// A line that matches. A long line has a hit for each stretch of it that does.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit<'a> {
    /// The Attempt.
    pub attempt: AttemptId,
    /// Its entry on the board.
    pub cell: Cell<'a>,
    /// Which of its texts the line is in.
    pub place: &'a Place,
    /// The line, and those around it.
    pub passage: &'a Passage,
}

/// One text of an Attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// A part of a Message.
    Message {
        /// The Message's place in [`Room::transcript`](crate::Room::transcript), from 0. For one that was left
        /// out there, it is that of the note which says so.
        index: usize,
        /// The Message's line in `overflow/transcript.jsonl`, from 1, if only that has all of it.
        overflow_line: Option<u64>,
        /// Who spoke.
        role: String,
        /// Which kind of text.
        part: Part,
        /// Which of the Message's calls or results, from 0.
        item: usize,
    },
    /// The Attachment of this name.
    Attachment(String),
}

/// A line without its ending, or at most 400 bytes of a longer one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// Its number within its text, from 1.
    #[serde(rename = "line")]
    pub number: u64,
    /// The text, which may hold any character but a line feed.
    pub text: String,
    /// Whether the line starts before this.
    #[serde(skip)]
    pub is_cut_before: bool,
    /// Whether it goes on after this.
    #[serde(rename = "cut")]
    pub is_cut_after: bool,
}

/// A matching line with its context. No line is in the context of two, and none there matches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The line. Its text is empty if the Attachment is binary.
    pub line: Line,
    /// The bytes of that text that match: the first 64 matches.
    pub ranges: Vec<Range<usize>>,
    /// The lines before it.
    pub before: Vec<Line>,
    /// The lines after it.
    pub after: Vec<Line>,
    /// Whether this stands for all the later matches of an Attachment that holds a NUL byte.
    pub is_binary: bool,
}

impl Serialize for Hit<'_> {
    /// Messages are numbered from 1, as every view does, and ranges count characters.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            attempt: AttemptId,
            candidate: &'a str,
            environment: &'a str,
            message: Option<usize>,
            excerpt: &'a str,
            repetition: u32,
            passed: Option<bool>,
            role: Option<&'a str>,
            part: Option<Part>,
            overflow_line: Option<u64>,
            attachment: Option<&'a str>,
            line: u64,
            ranges: Vec<[usize; 2]>,
            cut: bool,
            binary: bool,
            before: &'a [Line],
            after: &'a [Line],
        }
        let Passage { line, ranges, before, after, is_binary } = self.passage;
        let characters = |end: usize| line.text[..end].chars().count();
        let mut fields = Fields {
            attempt: self.attempt,
            candidate: self.cell.candidate,
            environment: self.cell.environment,
            message: None,
            excerpt: &line.text,
            repetition: self.cell.repetition,
            passed: self.cell.attempt.and_then(|scored| scored.outcome.has_passed()),
            role: None,
            part: None,
            overflow_line: None,
            attachment: None,
            line: line.number,
            ranges: ranges.iter().map(|range| [range.start, range.end].map(characters)).collect(),
            cut: line.is_cut_before || line.is_cut_after,
            binary: *is_binary,
            before,
            after,
        };
        match self.place {
            Place::Message { index, overflow_line, role, part, .. } => {
                fields.message = Some(index + 1);
                fields.overflow_line = *overflow_line;
                fields.role = Some(role);
                fields.part = Some(*part);
            }
            Place::Attachment(name) => fields.attachment = Some(name),
        }
        fields.serialize(serializer)
    }
}
