//! A Scorecard: its entries and tallies.

use std::sync::Arc;

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::codec::v2;
use crate::limits::Caps;
use crate::record::*;
use crate::{AttemptId, ContentId, Damage, Digest, Field, Limit, Result};

impl Scored {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
        writer.uuid(self.id.0);
        writer.uuid(self.content_id.0);
        self.outcome.write_v1(writer);
        self.spend.write_v1(writer);
        writer.optional(self.retries, Retries::write_v1);
        if let Some(ending) = self.ending {
            v2::write_ending(writer, ending);
        }
    }

    #[inline]
    pub(super) fn read_v1(reader: &mut Reader<'_>, recent_models: &mut Vec<Arc<str>>) -> Result<Self> {
        Ok(Self {
            id: AttemptId(reader.uuid()?),
            content_id: ContentId(reader.uuid()?),
            outcome: Outcome::read_v1(reader)?,
            spend: Spend::read_v1(reader, recent_models)?,
            retries: reader.optional(Retries::read_v1)?,
            ending: if reader.is_at_keyword() { Some(v2::read_ending(reader)?) } else { None },
        })
    }
}

impl Entry {
    pub(super) fn write_v1(writer: &mut Writer, entry: &Self) {
        writer.within(Collection::Vector, |writer| {
            for index in [entry.candidate, entry.environment, entry.repetition, entry.definition] {
                write_count(writer, index);
            }
            match &entry.filling {
                Filling::Attempt(scored) => scored.write_v1(writer),
                Filling::Missing(slot) => writer.word(":missing").optional(*slot, |writer, slot| {
                    write_digest(writer, slot.origin);
                    slot.position.write_v1(writer);
                }),
            }
        });
    }

    #[inline]
    pub(super) fn read_v1(
        reader: &mut Reader<'_>,
        caps: &Caps,
        recent_models: &mut Vec<Arc<str>>,
    ) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            let mut index = || read_count::<u32>(reader, Field::Entries);
            let (candidate, environment, repetition, definition) = (index()?, index()?, index()?, index()?);
            caps.check(Limit::Repetitions, u64::from(repetition) + 1)?;
            let filling = if reader.word(":missing") {
                Filling::Missing(reader.optional(|reader| -> Result<Slot> {
                    Ok(Slot { origin: read_digest(reader)?, position: Position::read_v1(reader)? })
                })?)
            } else {
                Filling::Attempt(Scored::read_v1(reader, recent_models)?)
            };
            Ok(Self { candidate, environment, repetition, definition, filling })
        })
    }
}

impl Tally {
    pub(super) fn write_v1(writer: &mut Writer, tally: &Self) {
        writer.within(Collection::Map, |writer| {
            write_count(writer.word(":faults"), tally.faults);
            write_count(writer.word(":missing"), tally.missing);
            write_count(writer.word(":passed"), tally.passed);
            write_float(writer.word(":reward"), tally.reward);
            write_count(writer.word(":verdicts"), tally.verdicts);
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                faults: read_count(reader.key(":faults")?, Field::Tallies)?,
                missing: read_count(reader.key(":missing")?, Field::Tallies)?,
                passed: read_count(reader.key(":passed")?, Field::Tallies)?,
                reward: reader.key(":reward")?.float()?.get(),
                verdicts: read_count(reader.key(":verdicts")?, Field::Tallies)?,
            })
        })
    }
}

impl Scorecard {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        let definition = |writer: &mut Writer, definition: &Definition| {
            writer.within(Collection::Vector, |writer| {
                writer.optional(definition.benchmark.as_deref(), Writer::string);
                writer.optional(definition.digest, write_digest);
            });
        };
        writer.within(Collection::Map, |writer| {
            writer
                .word(":candidates")
                .items(&self.candidates, |writer, candidate| candidate.write_v1(writer));
            writer.word(":entries").items(&self.entries, Entry::write_v1);
            writer.word(":environments").items(&self.environments, |writer, column| {
                writer.within(Collection::Vector, |writer| {
                    writer.string(&column.name);
                    writer.items(&column.definitions, definition);
                });
            });
            writer.word(":qualified").bool(self.qualified);
            writer.word(":tallies").items(&self.tallies, Tally::write_v1);
        });
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let definition = |reader: &mut Reader<'_>| {
            Ok(Definition { benchmark: reader.optional(read_name)?, digest: reader.optional(read_digest)? })
        };
        let column = |reader: &mut Reader<'_>| {
            let name = read_name(reader)?;
            let definitions = read_list(reader, |reader| reader.within(Collection::Vector, definition))?;
            Ok(Column { name, definitions })
        };
        let mut recent_models = Vec::new();
        let card = reader.within(Collection::Map, |reader| -> Result<Self> {
            Ok(Self {
                candidates: read_capped(
                    reader.key(":candidates")?,
                    caps,
                    Limit::Candidates,
                    Candidate::read_v1,
                )?,
                entries: read_capped(reader.key(":entries")?, caps, Limit::Cells, |reader| {
                    Entry::read_v1(reader, caps, &mut recent_models)
                })?,
                environments: read_capped(
                    reader.key(":environments")?,
                    caps,
                    Limit::Environments,
                    |reader| reader.within(Collection::Vector, column),
                )?,
                qualified: reader.key(":qualified")?.bool()?,
                tallies: read_capped(reader.key(":tallies")?, caps, Limit::Candidates, Tally::read_v1)?,
            })
        })?;
        let sides =
            [card.candidates.len() as u128, card.environments.len() as u128, card.repetitions().into()];
        caps.check(Limit::Cells, sides.into_iter().product::<u128>())?;
        if card.tallies.len() == card.candidates.len() {
            Ok(card)
        } else {
            Err(Damage::Invalid(Field::Tallies).into())
        }
    }
}

/// Hashes all that a Scorecard's entry and a merge take from an Attempt, so that a header of fixed size can
/// stand for them. Stored headers hold it, so later versions of the records may not change it.
pub(crate) fn fingerprint(
    (candidate, environment): (&Candidate, &Environment),
    scored: &Scored,
    provenance: Provenance,
    reading: Reading,
) -> Digest {
    let text = Writer::encode(|writer| {
        candidate.write_v1(writer);
        environment.write_v1(writer);
        scored.write_v1(writer);
        provenance.write_v1(writer);
        writer.int(reading.into());
    });
    Digest(ContentId::of(text.expect("an entry nests three deep at most").as_bytes()).0)
}
