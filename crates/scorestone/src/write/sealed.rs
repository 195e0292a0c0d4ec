//! From a draft to payloads and rows: all the work of certifying that needs no store.

use std::io::Seek;
use std::sync::Arc;

use super::payload::{Body, Payload};
use super::{AttachmentData, Draft, NewAttachment, Offer};
use crate::codec::Encoded;
use crate::record::*;
use crate::store::{AttemptProjection, Class, Uuid};
use crate::{AttemptId, ContentId, Error, Field, Limit, Result, RunId, Withheld, id, projection};

/// An Attempt that is validated, encoded, hashed and compressed, and not yet stored.
#[derive(Debug)]
pub struct Sealed {
    pub(crate) offer: Offer,
    pub(crate) projection: AttemptProjection,
    pub(crate) runs: Vec<Run>,
    pub(crate) payloads: Vec<Payload>,
}

impl Sealed {
    /// `payloads` are the evidence of `attempt`.
    pub(crate) fn assemble(attempt: &Encoded<Attempt>, runs: Vec<Run>, mut payloads: Vec<Payload>) -> Self {
        let Encoded { record, id, bytes } = attempt;
        payloads.push(Payload::of_attempt(*id, bytes));
        Self { offer: Offer::of(record, *id), projection: projection::attempt(record, *id), runs, payloads }
    }

    /// An imported Attempt whose evidence the Room already has.
    pub(super) fn of_stored_evidence(facts: Facts, evidence: Evidence) -> Result<Self> {
        let attempt = Encoded::with_derived_id(Attempt { id: AttemptId(Uuid::nil()), facts, evidence })?;
        Ok(Self::assemble(&attempt, vec![run_elsewhere(attempt.record.id)], Vec::new()))
    }

    /// Records the rules that it was imported by.
    pub fn imported_by(mut self, rules: Arc<ImportRules>) -> Self {
        self.projection.import_rules = Some(rules.clone());
        self.offer = self.offer.imported_by(rules);
        self
    }

    /// What it is offered to an experiment as.
    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    /// What a Scorecard will say of it.
    pub fn scored(&self) -> &Scored {
        self.offer.scored().expect("it is the offer of an Attempt")
    }

    /// The id that it will be certified under.
    pub fn id(&self) -> AttemptId {
        self.projection.header.id
    }

    /// About how much memory it holds, for sizing batches.
    pub fn bytes_in_memory(&self) -> usize {
        self.payloads.iter().map(Payload::bytes_in_memory).sum::<usize>() + 1024
    }
}

impl Draft {
    /// Validates, encodes, hashes and compresses the draft exactly as it is.
    pub(crate) fn encode(self) -> Result<Sealed> {
        let Self { facts, messages, mut attachments, root, mut runs, scores_only } = self;
        let mut evidence = Evidence::default();
        let mut payloads = Vec::with_capacity(2 + attachments.len());
        let omitted = |class, id| scores_only.then(|| Payload::withheld(class, id, Withheld::Omitted));

        let mut messages = messages.into_iter();
        while messages.len() > 0 {
            let count = count_in_one_payload(messages.as_slice());
            let Encoded { id, bytes, .. } = Encoded::new(Messages(messages.by_ref().take(count).collect()))?;
            let class = Class::Messages;
            evidence.messages.push(MessagePart { id, count: count as u32 });
            payloads.push(omitted(class, id).unwrap_or_else(|| Payload::new(class, id, &bytes)));
        }

        attachments.sort_by(|left, right| left.name.cmp(&right.name));
        for NewAttachment { name, mut data } in attachments {
            let class = Class::Attachment;
            let (id, size) = data.measure()?;
            evidence.attachments.push(Attachment { name, id, size });
            payloads.push(omitted(class, id).unwrap_or_else(|| match data {
                AttachmentData::Bytes(bytes) | AttachmentData::Json(bytes) => Payload::new(class, id, &bytes),
                AttachmentData::File(file) => Payload { class, id, body: Body::File(file, size) },
            }));
        }

        evidence.runs = runs.iter().map(|run| run.id).collect();
        evidence.runs.sort_unstable();
        let attempt = match root {
            Some(root) if root.is_finished() && root.parent.is_none() && !id::is_derived(root.id.0) => {
                Encoded::new(Attempt { id: AttemptId(root.id.0), facts, evidence })?
            }
            Some(_) => return Err(Error::Invalid(Field::RootRun)),
            None => Encoded::with_derived_id(Attempt { id: AttemptId(Uuid::nil()), facts, evidence })?,
        };
        runs.insert(0, root.unwrap_or_else(|| run_elsewhere(attempt.record.id)));
        Ok(Sealed::assemble(&attempt, runs, payloads))
    }
}

/// The root Run of an Attempt that ran outside the ledger.
fn run_elsewhere(attempt: AttemptId) -> Run {
    Run { id: RunId(attempt.0), parent: None, status: RunStatus::Completed, world: World::None }
}

impl AttachmentData {
    fn measure(&mut self) -> Result<(ContentId, u64)> {
        let mut hasher = blake3::Hasher::new();
        match self {
            Self::Bytes(bytes) | Self::Json(bytes) => hasher.update(bytes),
            Self::File(file) => {
                file.rewind()?;
                hasher.update_reader(file)?
            }
        };
        Ok((ContentId::so_far(&hasher), hasher.count()))
    }
}

/// How many of the first `messages` one payload holds. It is 0 if the very first is too large.
fn count_in_one_payload(messages: &[Message]) -> usize {
    let most = &messages[..messages.len().min(Limit::EvidenceMessages.ceiling() as usize)];
    if most.iter().map(Message::encoded_len_at_most).sum::<u64>() <= Messages::ROOM {
        return most.len();
    }
    let mut used = 0;
    let fits = |message: &&Message| {
        used += message.encoded_len();
        used <= Messages::ROOM
    };
    most.iter().take_while(fits).count()
}
