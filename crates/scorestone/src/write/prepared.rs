//! Assessments on their way into a log.

use std::borrow::Cow;

use foldhash::HashSet;

use super::Batch;
use super::payload::Payload;
use crate::record::{Action, Assessment, Author, Logged, Reason, Score, Subject};
use crate::secrets::Redactor;
use crate::store::Class;
use crate::{ContentId, Result, Room, Withheld};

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
            let text = stored_text(&redactor, &reason);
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

fn stored_text<'a>(redactor: &Redactor, reason: &'a str) -> Cow<'a, str> {
    redactor.text(reason.trim())
}

impl Room {
    /// The places of the `drafts` whose reason is a text that was purged, and so would not be stored.
    pub(crate) fn purged_reasons(&self, drafts: &[NewAssessment]) -> Result<Vec<usize>> {
        let redactor = Redactor::default();
        let id = |draft: &NewAssessment| ContentId::of(stored_text(&redactor, &draft.reason).as_bytes());
        let ids: Vec<ContentId> = drafts.iter().map(id).collect();
        let rows = self.with_snapshot(|rows| rows.payloads(Class::Attachment, 0, &ids))?;
        let withheld = rows.into_iter().map(|found| found?.row.withheld());
        let is_lost =
            |place: usize, how| how == Some(Withheld::Purged) && !drafts[place].reason.trim().is_empty();
        Ok(withheld.enumerate().filter_map(|(place, how)| is_lost(place, how).then_some(place)).collect())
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
        Action::Overrule(_) | Action::Exclude | Action::Retract | Action::Carry { .. } => [None, None],
    };
    own.into_iter().flatten().chain([author])
}

impl Batch {
    pub(super) fn put_reasons(&self, reasons: &[Payload]) -> Result<()> {
        self.put_payloads(reasons, self.overwrite)
    }
}
