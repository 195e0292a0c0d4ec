//! The Attempt: the immutable certification of one finished root Run.

use scorestone_edn::{Collection, Reader, Writer};

use super::codec::{Record, Validity, is_count, read_capped, read_count, read_text, require, write_count};
use super::{Facts, Scored};
use crate::id::is_derived;
use crate::limits::Caps;
use crate::{AttemptId, ContentId, Error, Field, Limit, Result, RunId};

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
pub struct Evidence {
    /// Runs other than the root.
    pub runs: Vec<RunId>,
    /// The transcript, in order.
    pub messages: Vec<MessagePart>,
    /// The Attachments, by name.
    pub attachments: Vec<Attachment>,
}

impl Evidence {
    /// How many Messages the transcript has.
    pub fn message_count(&self) -> u64 {
        self.messages.iter().map(|part| u64::from(part.count)).sum()
    }

    fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer.word(":attachments").items(&self.attachments, |writer, attachment| {
                writer.within(Collection::Vector, |writer| {
                    writer.string(&attachment.name);
                    writer.uuid(attachment.id.0);
                    write_count(writer, attachment.size);
                });
            });
            writer.word(":messages").items(&self.messages, |writer, part| {
                writer.within(Collection::Vector, |writer| {
                    writer.uuid(part.id.0);
                    write_count(writer, part.count);
                });
            });
            writer.word(":runs").items(&self.runs, |writer, run| writer.uuid(run.0));
        });
    }

    fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let attachment = |reader: &mut Reader<'_>| {
            let (name, id) = (read_text(reader)?, ContentId(reader.uuid()?));
            Ok(Attachment { name, id, size: read_count(reader, Field::Attachments)? })
        };
        let part = |reader: &mut Reader<'_>| {
            Ok(MessagePart { id: ContentId(reader.uuid()?), count: read_count(reader, Field::Messages)? })
        };
        reader.within(Collection::Map, |reader| {
            let evidence = Self {
                attachments: read_capped(reader.key(":attachments")?, caps, Limit::Attachments, |reader| {
                    reader.within(Collection::Vector, attachment)
                })?,
                messages: read_capped(reader.key(":messages")?, caps, Limit::EvidenceMessages, |reader| {
                    reader.within(Collection::Vector, part)
                })?,
                runs: read_capped(reader.key(":runs")?, caps, Limit::EvidenceRuns, |reader| {
                    Ok(RunId(reader.uuid()?))
                })?,
            };
            caps.check(Limit::EvidenceMessages, evidence.message_count()).map(|()| evidence)
        })
    }
}

/// The immutable certification of one finished root Run.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// The id of its root Run. For a Run that happened elsewhere it is derived from the other fields.
    pub id: AttemptId,
    /// What it states.
    pub facts: Facts,
    /// What it binds.
    pub evidence: Evidence,
}

impl Attempt {
    /// The content id of `[facts evidence]`.
    pub(crate) fn derived_id(facts: &Facts, evidence: &Evidence) -> Result<AttemptId> {
        let text = Writer::encode(|writer| {
            writer.within(Collection::Vector, |writer| {
                facts.write(writer);
                evidence.write(writer);
            });
        });
        Ok(AttemptId(ContentId::of(text.map_err(|_| Error::Invalid(Field::Value))?.as_bytes()).0))
    }

    /// What a Scorecard says of this Attempt.
    pub(crate) fn scored(&self, content_id: ContentId) -> Scored {
        let Facts { outcome, spend, retries, .. } = &self.facts;
        Scored { id: self.id, content_id, outcome: *outcome, spend: spend.clone(), retries: *retries }
    }
}

impl Record for Attempt {
    const KIND: &str = ":scorestone/attempt";

    fn write(&self, writer: &mut Writer) {
        writer.uuid(self.id.0);
        self.facts.write(writer);
        self.evidence.write(writer);
    }

    fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let id = AttemptId(reader.uuid()?);
        Ok(Self { id, facts: Facts::read(reader, caps)?, evidence: Evidence::read(reader, caps)? })
    }

    fn validate(&self) -> Validity {
        let Evidence { runs, messages, attachments } = &self.evidence;
        self.facts.validate()?;
        require(runs.is_sorted_by(|a, b| a < b) && !runs.contains(&RunId(self.id.0)), Field::Runs)?;
        require(messages.iter().all(|part| part.count > 0 && is_derived(part.id.0)), Field::Messages)?;
        let sound = |one: &Attachment| !one.name.is_empty() && is_derived(one.id.0) && is_count(one.size);
        require(attachments.iter().all(sound), Field::Attachments)?;
        require(attachments.is_sorted_by(|a, b| a.name < b.name), Field::Attachments)?;
        // So that a derived id pins its Attempt just as a content id does.
        require(
            !is_derived(self.id.0) || Self::derived_id(&self.facts, &self.evidence) == Ok(self.id),
            Field::Id,
        )
    }
}
