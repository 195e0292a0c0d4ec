//! Searching the evidence of one Attempt.

use std::sync::atomic::{AtomicBool, Ordering};

use super::coverage::Finding;
use super::error::SearchError;
use super::hit::{Passage, Place, Wanted};
use super::lines::{Progress, Scanner};
use super::matcher::Matcher;
use super::overflow::Overflow;
use super::query::{Part, Query};
use super::stream;
use crate::read::{Members, PART_BYTES};
use crate::record::{Attachment, Attempt, Message, MessagePart, OVERFLOW_TRANSCRIPT, cut};
use crate::{Content, Error, Scorebook};

/// Where an Attempt's evidence is read.
#[derive(Clone, Copy)]
pub(super) enum Snapshots<'a> {
    /// On the snapshot of its batch.
    Shared(&'a Members<'a>),
    /// Each piece on one of its own.
    Own(&'a Scorebook),
}

impl Snapshots<'_> {
    fn messages(self, part: MessagePart) -> Result<Vec<Message>, Error> {
        match self {
            Self::Shared(members) => members.messages(part),
            Self::Own(book) => book.with_members(&[], |members| members.messages(part)),
        }
    }

    fn attachment(self, attachment: &Attachment) -> Result<Content, Error> {
        match self {
            Self::Shared(members) => members.short_attachment(attachment),
            Self::Own(book) => book.room().attachment(attachment),
        }
    }
}

/// Everything is verified before it is searched, and read to its end even once a match has settled the count.
pub(super) struct AttemptSearch<'a> {
    pub(super) snapshots: Snapshots<'a>,
    pub(super) query: &'a Query,
    pub(super) matcher: &'a mut Matcher,
    /// For each of the query's roles, whether a Message has it.
    pub(super) roles_seen: &'a [AtomicBool],
    pub(super) emit: &'a mut dyn FnMut(Place, Passage) -> Wanted,
    pub(super) progress: Progress,
    pub(super) finding: Finding,
}

/// Whether the search of this Attempt opens an Attachment of several parts, which takes snapshots of its own.
pub(super) fn opens_long_attachment(query: &Query, attempt: &Attempt) -> bool {
    let mut long = attempt.evidence.attachments.iter().filter(|attachment| attachment.size > PART_BYTES);
    long.any(|attachment| query.attachments || attachment.name == OVERFLOW_TRANSCRIPT)
}

impl AttemptSearch<'_> {
    pub(super) fn run(mut self, attempt: &Attempt) -> Result<Finding, SearchError> {
        let was_cut = self.transcript(attempt)?;
        if self.query.attachments {
            for attachment in &attempt.evidence.attachments {
                if !(was_cut && attachment.name == OVERFLOW_TRANSCRIPT) {
                    self.attachment(attachment)?;
                }
            }
        }
        Ok(Finding { has_match: self.progress.has_match, ..self.finding })
    }

    /// Searches the Messages, and in place of those that were cut, their whole. Says if it did that.
    fn transcript(&mut self, attempt: &Attempt) -> Result<bool, SearchError> {
        let whole = attempt.evidence.attachment(OVERFLOW_TRANSCRIPT);
        let content =
            whole.map(|whole| self.unless_withheld(self.snapshots.attachment(whole))).transpose()?;
        let mut overflow = content.flatten().map(|content| Overflow::new(attempt.id, content));
        let mut was_cut = false;
        let mut index = 0;
        // How many more lines the whole has than the transcript so far.
        let mut left_out = 0;
        for &part in &attempt.evidence.messages {
            let Some(messages) = self.unless_withheld(self.snapshots.messages(part))? else {
                // It may have held a gap, so the lines of the whole can no longer be told.
                overflow = None;
                index += part.count as usize;
                continue;
            };
            for message in messages {
                match overflow.as_mut().and_then(|whole| Some((whole, cut::stands_for(&message)?))) {
                    Some((whole, count)) => {
                        for line in (index as u64 + left_out + 1..).take(count as usize) {
                            self.message(&whole.message(line)?, index, Some(line))?;
                        }
                        left_out += count.saturating_sub(1);
                        was_cut = true;
                    }
                    None => self.message(&message, index, None)?,
                }
                index += 1;
            }
        }
        Ok(was_cut)
    }

    fn message(
        &mut self,
        message: &Message,
        index: usize,
        overflow_line: Option<u64>,
    ) -> Result<(), SearchError> {
        if !self.admits(&message.role) || self.progress.is_settled() {
            return Ok(());
        }
        let mut search = |part, item, text: &str| {
            if text.is_empty() || !self.query.covers(part) {
                return Ok(());
            }
            let place = || Place::Message { index, overflow_line, role: message.role.clone(), part, item };
            let mut emit = |passage| (self.emit)(place(), passage);
            Scanner::new(self.matcher, self.query, &mut self.progress, &mut emit).lines(text, true)
        };
        search(Part::Reasoning, 0, &message.reasoning)?;
        search(Part::Text, 0, &message.text)?;
        for (item, call) in message.tool_calls.iter().enumerate() {
            search(Part::ToolCall, item, &format!("{}\n{}", call.name, call.readable_arguments("")))?;
        }
        for (item, result) in message.tool_results.iter().enumerate() {
            search(Part::ToolResult, item, &result.text)?;
        }
        Ok(())
    }

    fn admits(&self, role: &str) -> bool {
        let mut is_admitted = self.query.roles.is_empty();
        for (_, is_seen) in self.query.roles.iter().zip(self.roles_seen).filter(|(asked, _)| *asked == role) {
            is_seen.store(true, Ordering::Relaxed);
            is_admitted = true;
        }
        is_admitted
    }

    fn attachment(&mut self, attachment: &Attachment) -> Result<(), SearchError> {
        let Some(content) = self.unless_withheld(self.snapshots.attachment(attachment))? else {
            return Ok(());
        };
        let mut emit = |passage| (self.emit)(Place::Attachment(attachment.name.clone()), passage);
        let met = stream::scan(
            content,
            &mut Scanner::new(self.matcher, self.query, &mut self.progress, &mut emit),
        )?;
        self.finding.has_binary |= met.nul;
        self.finding.is_uncertain |= met.line_in_pieces && !self.matcher.is_within(stream::OVERLAP_BYTES);
        Ok(())
    }

    fn unless_withheld<T>(&mut self, read: Result<T, Error>) -> Result<Option<T>, Error> {
        self.finding.has_evidence = true;
        match read {
            Err(Error::Withheld(_)) => {
                self.finding.is_withheld = true;
                Ok(None)
            }
            other => other.map(Some).map_err(Error::without_cause),
        }
    }
}
