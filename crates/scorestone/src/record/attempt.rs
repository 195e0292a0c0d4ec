//! The Attempt: the immutable certification of one finished root Run.

use super::validity::{Validity, is_count, require};
use super::{Facts, Scored};
use crate::id::is_derived;
use crate::{AttemptId, ContentId, Field, RunId};

/// The Attachments into which checks, scores and Messages move where a bounded read would refuse them.
pub(crate) const OVERFLOW_CHECKS: &str = "overflow/checks.json";
pub(crate) const OVERFLOW_SCORES: &str = "overflow/scores.json";
/// The Attachment that has all of a transcript that was cut to fit: one Message a line, as JSON.
pub const OVERFLOW_TRANSCRIPT: &str = "overflow/transcript.jsonl";

/// Captured bytes of any size, bound by digest and size.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Attachment {
    /// Its name within the Attempt.
    pub name: String,
    /// The content id of all its bytes.
    pub id: ContentId,
    /// How many bytes it has.
    pub size: u64,
}

/// One payload of an Attempt's Messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessagePart {
    /// The payload's content id.
    pub id: ContentId,
    /// How many Messages it holds.
    pub count: u32,
}

/// What an Attempt binds besides its own facts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// Runs other than the root.
    pub runs: Vec<RunId>,
    /// The transcript, in order.
    pub messages: Vec<MessagePart>,
    /// The Attachments, by name.
    pub attachments: Vec<Attachment>,
}

impl Evidence {
    /// The Attachment of this name.
    pub fn attachment(&self, name: &str) -> Option<&Attachment> {
        let place = self.attachments.binary_search_by(|one| one.name.as_str().cmp(name)).ok()?;
        Some(&self.attachments[place])
    }

    /// The Attachment with every Message in full, one JSON object a line, if the transcript had to be cut.
    pub fn uncut_transcript(&self) -> Option<&Attachment> {
        self.attachment(OVERFLOW_TRANSCRIPT)
    }

    /// How many Messages the transcript has.
    pub fn message_count(&self) -> u64 {
        self.messages.iter().map(|part| u64::from(part.count)).sum()
    }
}

/// The immutable certification of one finished root Run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attempt {
    /// The id of its root Run. For a Run that happened elsewhere it is derived from the other fields.
    pub id: AttemptId,
    /// What it states.
    pub facts: Facts,
    /// What it binds.
    pub evidence: Evidence,
}

impl Attempt {
    /// What a Scorecard says of this Attempt.
    pub(crate) fn scored(&self, content_id: ContentId) -> Scored {
        let Facts { outcome, ending, spend, retries, .. } = &self.facts;
        Scored {
            id: self.id,
            content_id,
            outcome: *outcome,
            ending: *ending,
            spend: spend.clone(),
            retries: *retries,
        }
    }

    pub(crate) fn validate(&self) -> Validity {
        let Evidence { runs, messages, attachments } = &self.evidence;
        self.facts.validate()?;
        require(runs.is_sorted_by(|a, b| a < b) && !runs.contains(&RunId(self.id.0)), Field::Runs)?;
        require(messages.iter().all(|part| part.count > 0 && is_derived(part.id.0)), Field::Messages)?;
        let sound = |one: &Attachment| !one.name.is_empty() && is_derived(one.id.0) && is_count(one.size);
        require(attachments.iter().all(sound), Field::Attachments)?;
        require(attachments.is_sorted_by(|a, b| a.name < b.name), Field::Attachments)
    }
}
