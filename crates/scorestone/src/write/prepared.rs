//! Assessments on their way into a log.

use foldhash::HashSet;

use super::Batch;
use super::payload::Payload;
use crate::record::{Action, Assessment, Author, Logged, Reason, Score, Subject};
use crate::secrets::Redactor;
use crate::store::Class;
use crate::{ContentId, Result};

/// An Assessment before it is recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct NewAssessment {
    /// What it is about.
    pub subject: Subject,
    /// What it does.
    pub action: Action,
    /// Who makes it.
    pub author: Author,
    /// Why. Only a tag and a score may leave it empty.
    pub reason: String,
    /// The Attempt's Messages that it rests on, counted from 0.
    pub cites: Vec<u32>,
}

/// Assessments without secrets, and their reasons.
#[derive(Default)]
pub(crate) struct Prepared {
    pub(crate) assessments: Vec<Logged>,
    pub(super) reasons: Vec<Payload>,
}

impl Prepared {
    pub(crate) fn new(drafts: Vec<NewAssessment>) -> Result<Self> {
        let redactor = Redactor::default();
        let time_ms = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        let mut prepared = Self { assessments: Vec::new(), reasons: Vec::new() };
        let mut known_reasons = HashSet::default();
        for NewAssessment { subject, mut action, mut author, reason, mut cites } in drafts {
            texts(&mut action, &mut author).for_each(|text| *text = redactor.text(text).into());
            cites.sort_unstable();
            cites.dedup();
            let text = redactor.text(reason.trim());
            let reason = Reason { id: ContentId::of(text.as_bytes()), size: text.len() as u64 };
            let reason = (!text.is_empty()).then_some(reason);
            prepared.assessments.push(Logged::new(Assessment {
                subject,
                action,
                author,
                time_ms,
                reason,
                cites,
            })?);
            if let Some(reason) = reason.filter(|reason| known_reasons.insert(reason.id)) {
                prepared.reasons.push(Payload::new(Class::Attachment, reason.id, text.as_bytes()));
            }
        }
        Ok(prepared)
    }
}

/// The texts of an Assessment that do not come from the ledger.
fn texts<'a>(
    action: &'a mut Action,
    author: &'a mut Author,
) -> impl Iterator<Item = &'a mut std::sync::Arc<str>> {
    let (Author::Person(author) | Author::Judge { name: author, .. }) = author;
    let own = match action {
        Action::Rename { benchmark, name } => [Some(name), benchmark.as_mut()],
        Action::Tag { key, value } => [Some(key), Some(value)],
        Action::Score(Score { name, .. }) | Action::Adopt { score: name, .. } => [Some(name), None],
        Action::Overrule(_) | Action::Exclude | Action::Retract => [None, None],
    };
    own.into_iter().flatten().chain([author])
}

impl Batch {
    pub(super) fn put_reasons(&self, reasons: &[Payload]) -> Result<()> {
        self.put_payloads(reasons, self.overwrite)
    }
}
