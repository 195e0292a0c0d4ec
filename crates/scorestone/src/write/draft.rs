//! An Attempt before it is certified. Sealing does all the work that needs no store.

use std::fs::File;
use std::io::Seek;

use super::Offer;
use super::payload::{Body, Payload};
use crate::record::{
    Attachment, Attempt, Evidence, Facts, Message, MessagePart, Messages, Run, RunStatus, World, codec,
};
use crate::store::{AttemptProjection, Class};
use crate::{AttemptId, ContentId, Error, Field, Limit, Result, RunId, Withheld, id, parallel, projection};

/// The bytes of a new Attachment.
#[derive(Debug)]
pub enum AttachmentData {
    /// Bytes in memory.
    Bytes(Vec<u8>),
    /// A whole regular file, which is streamed. It must not change until the Attempt is certified.
    File(File),
}

/// Bytes to be bound to an Attempt.
#[derive(Debug)]
pub struct NewAttachment {
    /// Its name, which no other Attachment of the Attempt has.
    pub name: String,
    /// Its bytes.
    pub data: AttachmentData,
}

impl NewAttachment {
    /// An Attachment of bytes in memory.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), data: AttachmentData::Bytes(bytes.into()) }
    }
}

/// An Attempt to be certified, with its evidence.
#[derive(Debug)]
pub struct Draft {
    /// What it states.
    pub facts: Facts,
    /// Its transcript.
    pub messages: Vec<Message>,
    /// Its Attachments.
    pub attachments: Vec<NewAttachment>,
    /// Its finished root Run. Without one the Run happened elsewhere, and the id is derived from the rest.
    pub root: Option<Run>,
    /// Its other evidence Runs. Certifying saves them with the root.
    pub runs: Vec<Run>,
    /// Whether Messages and Attachments are bound but not stored. The ids are the same either way.
    pub scores_only: bool,
}

/// An Attempt that is validated, encoded, hashed and compressed, and not yet stored.
#[derive(Debug)]
pub struct Sealed {
    pub(crate) offer: Offer,
    pub(crate) projection: AttemptProjection,
    pub(crate) runs: Vec<Run>,
    pub(crate) payloads: Vec<Payload>,
}

impl Draft {
    /// A draft without evidence.
    pub fn new(facts: Facts) -> Self {
        Self {
            facts,
            messages: Vec::new(),
            attachments: Vec::new(),
            root: None,
            runs: Vec::new(),
            scores_only: false,
        }
    }

    /// Seals drafts on all cores, keeping their order.
    pub fn seal_all(drafts: impl IntoIterator<Item = Self>) -> Result<Vec<Sealed>> {
        parallel::map_many(drafts.into_iter().collect(), Self::seal)
    }

    /// Validates, encodes, hashes and compresses. A Message of over 4 MiB is invalid: see [`fit`](Self::fit).
    pub fn seal(self) -> Result<Sealed> {
        let Self { facts, messages, mut attachments, root, mut runs, scores_only } = self;
        let (mut evidence, mut payloads) = (Evidence::default(), Vec::with_capacity(2 + attachments.len()));
        let omitted = |class, id| scores_only.then(|| Payload::withheld(class, id, Withheld::Omitted));

        encode_messages(&messages, &mut |count, bytes| {
            let (class, id) = (Class::Messages, ContentId::of(bytes));
            evidence.messages.push(MessagePart { id, count });
            payloads.push(omitted(class, id).unwrap_or_else(|| Payload::new(class, id, bytes)));
        })?;
        attachments.sort_by(|left, right| left.name.cmp(&right.name));
        for NewAttachment { name, data } in attachments {
            let (class, (id, size)) = (Class::Attachment, data.measure()?);
            evidence.attachments.push(Attachment { name, id, size });
            payloads.push(omitted(class, id).unwrap_or_else(|| match data {
                AttachmentData::Bytes(bytes) => Payload::new(class, id, &bytes),
                AttachmentData::File(file) => Payload { class, id, body: Body::File(file, size) },
            }));
        }
        evidence.runs = runs.iter().map(|run| run.id).collect();
        evidence.runs.sort_unstable();

        let root = match root {
            Some(root) if root.is_finished() && root.parent.is_none() && !id::is_derived(root.id.0) => root,
            Some(_) => return Err(Error::Invalid(Field::RootRun)),
            None => {
                let id = RunId(Attempt::derived_id(&facts, &evidence)?.0);
                Run { id, parent: None, status: RunStatus::Completed, world: World::None }
            }
        };
        runs.insert(0, root);
        let attempt = Attempt { id: AttemptId(root.id.0), facts, evidence };
        Ok(Sealed::assemble(&attempt, &codec::encode(&attempt)?, runs, payloads))
    }
}

impl AttachmentData {
    fn measure(&self) -> Result<(ContentId, u64)> {
        let mut hasher = blake3::Hasher::new();
        match self {
            Self::Bytes(bytes) => hasher.update(bytes),
            Self::File(file) => {
                let mut file: &File = file;
                file.rewind()?;
                hasher.update_reader(file)?
            }
        };
        Ok((ContentId::so_far(&hasher), hasher.count()))
    }
}

/// Encodes Messages into as few payloads as hold them, giving `emit` each one's count and bytes.
fn encode_messages(mut messages: &[Message], emit: &mut dyn FnMut(u32, &[u8])) -> Result<()> {
    while !messages.is_empty() {
        let most = &messages[..messages.len().min(Limit::EvidenceMessages.ceiling() as usize)];
        let count = if most.iter().map(Message::encoded_len_at_most).sum::<u64>() <= Messages::ROOM {
            most.len()
        } else {
            let mut used = 0;
            let fits = |message: &&Message| {
                used += message.encoded_len();
                used <= Messages::ROOM
            };
            most.iter().take_while(fits).count()
        };
        let (part, rest) = messages.split_at(count);
        emit(count as u32, &codec::encode(&Messages(part.into()))?);
        messages = rest;
    }
    Ok(())
}

impl Sealed {
    /// `bytes` are the payload of `attempt`, and `payloads` its evidence.
    pub(crate) fn assemble(
        attempt: &Attempt,
        bytes: &[u8],
        runs: Vec<Run>,
        mut payloads: Vec<Payload>,
    ) -> Self {
        let content_id = ContentId::of(bytes);
        payloads.push(Payload::new(Class::Record, content_id, bytes));
        Self {
            offer: Offer::of(attempt, content_id),
            projection: projection::attempt(attempt, content_id),
            runs,
            payloads,
        }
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
