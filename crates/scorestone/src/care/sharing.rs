//! The evidence that an Attempt or an Assessment has, and who else has it.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Serialize;

use super::assessed::Logs;
use super::walk::evidence;
use crate::read::RecordReader;
use crate::record::{Action, Attempt, Logged, Subject};
use crate::rulings::Executions;
use crate::store::{Class, Snapshot};
use crate::{AttemptId, ContentId, Error, Result, Withheld};

pub(super) type Piece = (Class, ContentId);

/// Whose evidence is to be purged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PurgeTarget {
    /// An Attempt's Messages and Attachments, and the reasons of the Assessments about it.
    Attempt(AttemptId),
    /// An Assessment's reason.
    Assessment(ContentId),
}

/// The evidence of one Attempt or Assessment that others in its Room have too. Equal bytes are stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shared {
    /// Whether its Messages are, or some of them.
    pub messages: bool,
    /// The names of the Attachments that are.
    pub attachments: Vec<String>,
    /// How many texts of reasons are.
    pub reasons: u64,
    /// The other Attempts.
    pub attempts: Vec<AttemptId>,
    /// The other Assessments.
    pub assessments: Vec<ContentId>,
}

impl Shared {
    /// Whether nothing is shared.
    pub fn is_empty(&self) -> bool {
        self.attempts.is_empty() && self.assessments.is_empty()
    }
}

/// A target's evidence.
pub(super) struct Holdings {
    pub(super) pieces: HashSet<Piece>,
    /// Those of the pieces that are reasons.
    pub(super) reasons: HashSet<Piece>,
    /// Those that others have too. What is already purged is no longer anyone's to lose.
    pub(super) shared_pieces: HashSet<Piece>,
    pub(super) shared: Shared,
}

impl Holdings {
    pub(super) fn of<R: Snapshot + ?Sized>(
        reader: &RecordReader<'_, R>,
        target: PurgeTarget,
    ) -> Result<Self> {
        let attempt = match target {
            PurgeTarget::Attempt(id) => Some(reader.attempt(id)?.ok_or(Error::NotFound)?.into_record()),
            PurgeTarget::Assessment(_) => None,
        };
        let logs = Logs::of_room(reader)?;
        let mut carried = Vec::new();
        logs.each(reader, |logged| {
            if matches!(logged.action, Action::Carry { .. }) {
                carried.push(logged.clone());
            }
        })?;
        let executions = Executions::new(&carried);
        let is_own = |logged: &Logged| match &attempt {
            Some(attempt) => is_about(logged, attempt, &executions),
            None => target == PurgeTarget::Assessment(logged.id()),
        };
        let mut is_found = attempt.is_some();
        let mut reasons = HashSet::default();
        logs.each(reader, |logged| {
            if is_own(logged) {
                is_found = true;
                reasons.extend(reason_of(logged));
            }
        })?;
        if !is_found {
            return Err(Error::NotFound);
        }
        let pieces: HashSet<Piece> = attempt.iter().flat_map(evidence).chain(reasons.clone()).collect();

        let unpurged = unpurged(reader, &pieces)?;
        let mut shared_pieces = HashSet::default();
        let mut attempts = BTreeSet::new();
        let mut assessments = BTreeSet::new();
        if !unpurged.is_empty() {
            reader.rows.each_evidence(&mut |other, relation, id| {
                let class = relation.evidence_class();
                if unpurged.contains(&(class, id)) && target != PurgeTarget::Attempt(other) {
                    shared_pieces.insert((class, id));
                    attempts.insert(other);
                }
            })?;
            logs.each(reader, |logged| {
                if let Some(piece) = reason_of(logged).filter(|it| unpurged.contains(it) && !is_own(logged)) {
                    shared_pieces.insert(piece);
                    assessments.insert(logged.id());
                }
            })?;
        }
        let attachments = attempt.iter().flat_map(|attempt| &attempt.evidence.attachments);
        let attachments = attachments.filter(|one| shared_pieces.contains(&(Class::Attachment, one.id)));
        let shared = Shared {
            messages: shared_pieces.iter().any(|(class, _)| *class == Class::Messages),
            attachments: attachments.map(|one| one.name.clone()).collect(),
            reasons: reasons.intersection(&shared_pieces).count() as u64,
            attempts: attempts.into_iter().collect(),
            assessments: assessments.into_iter().collect(),
        };
        Ok(Self { pieces, reasons, shared_pieces, shared })
    }
}

fn reason_of(logged: &Logged) -> Option<Piece> {
    logged.reason.map(|reason| (Class::Attachment, reason.id))
}

/// An Assessment of another revision or reading counts where there is evidence that it may quote.
fn is_about(logged: &Logged, attempt: &Attempt, executions: &Executions) -> bool {
    let Subject::Attempt { id, origin } = logged.subject else { return false };
    let is_of_execution = executions.of(origin) == executions.of(attempt.facts.provenance.origin);
    let may_quote = !matches!(logged.action, Action::Carry { .. });
    may_quote && (id == attempt.id || (is_of_execution && evidence(attempt).next().is_some()))
}

fn unpurged<R: Snapshot + ?Sized>(
    reader: &RecordReader<'_, R>,
    pieces: &HashSet<Piece>,
) -> Result<HashSet<Piece>> {
    let mut unpurged = HashSet::default();
    for &(class, id) in pieces {
        if reader.locate(class, id, 0)?.and_then(|found| found.row.withheld()) != Some(Withheld::Purged) {
            unpurged.insert((class, id));
        }
    }
    Ok(unpurged)
}
