//! A Scorecard's entries, and their tallies.

use std::sync::Arc;

use scorestone_edn::{Collection, Reader, Writer};

use super::codec::{Validity, read_count, write_count, write_float};
use super::subject::{read_digest, write_digest};
use super::{Outcome, Position, Retries, Spend};
use crate::limits::Caps;
use crate::{AttemptId, ContentId, Digest, Field, Limit, Result};

/// What a Scorecard says of one Attempt.
#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    /// The Attempt.
    pub id: AttemptId,
    /// The content id of its payload.
    pub content_id: ContentId,
    /// How it ended.
    pub outcome: Outcome,
    /// What it cost.
    pub spend: Spend,
    /// Its earlier tries.
    pub retries: Option<Retries>,
}

impl Scored {
    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.uuid(self.id.0);
        writer.uuid(self.content_id.0);
        self.outcome.write(writer);
        self.spend.write(writer);
        writer.optional(self.retries, Retries::write);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, recent_models: &mut Vec<Arc<str>>) -> Result<Self> {
        Ok(Self {
            id: AttemptId(reader.uuid()?),
            content_id: ContentId(reader.uuid()?),
            outcome: Outcome::read(reader)?,
            spend: Spend::read(reader, recent_models)?,
            retries: reader.optional(Retries::read)?,
        })
    }

    pub(super) fn validate(&self) -> Validity {
        self.outcome.validate()?;
        self.spend.validate()?;
        self.retries.map_or(Ok(()), Retries::validate)
    }
}

/// A planned execution, which an Attempt of the same origin will fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// Where it sorts among the repetitions.
    pub position: Position,
    /// Names the execution.
    pub origin: Digest,
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Filling {
    /// A verdict or a fault.
    Attempt(Scored),
    /// Planned, with no Attempt. Without a slot, any further Attempt of the pair fills it.
    Missing(Option<Slot>),
}

/// One cell of a Scorecard.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// An index into the candidates.
    pub candidate: u32,
    /// An index into the environments.
    pub environment: u32,
    /// Counts the pair's entries from 0.
    pub repetition: u32,
    /// An index into the environment's definitions.
    pub definition: u32,
    /// What the cell holds.
    pub filling: Filling,
}

impl Entry {
    /// The Attempt, unless the entry is missing.
    pub fn scored(&self) -> Option<&Scored> {
        match &self.filling {
            Filling::Attempt(scored) => Some(scored),
            Filling::Missing(_) => None,
        }
    }

    pub(crate) fn pair(&self) -> (u32, u32) {
        (self.candidate, self.environment)
    }

    pub(super) fn write(writer: &mut Writer, entry: &Self) {
        writer.within(Collection::Vector, |writer| {
            for index in [entry.candidate, entry.environment, entry.repetition, entry.definition] {
                write_count(writer, index);
            }
            match &entry.filling {
                Filling::Attempt(scored) => scored.write(writer),
                Filling::Missing(slot) => writer.word(":missing").optional(*slot, |writer, slot| {
                    write_digest(writer, slot.origin);
                    slot.position.write(writer);
                }),
            }
        });
    }

    #[inline]
    pub(super) fn read(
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
                    Ok(Slot { origin: read_digest(reader)?, position: Position::read(reader)? })
                })?)
            } else {
                Filling::Attempt(Scored::read(reader, recent_models)?)
            };
            Ok(Self { candidate, environment, repetition, definition, filling })
        })
    }
}

/// One candidate's entries, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Entries with a verdict.
    pub verdicts: u32,
    /// Entries with a fault.
    pub faults: u32,
    /// Missing entries.
    pub missing: u32,
    /// Verdicts that passed.
    pub passed: u32,
    /// The sum of the rewards, in entry order.
    pub reward: f64,
}

impl Tally {
    /// The tallies of entries whose candidates are all below `candidates`.
    pub(crate) fn all(candidates: usize, entries: &[Entry]) -> Vec<Self> {
        let mut tallies = vec![Self::default(); candidates];
        for entry in entries {
            let tally = &mut tallies[entry.candidate as usize];
            match entry.scored().map(|scored| scored.outcome) {
                Some(Outcome::Verdict { passed, reward }) => {
                    tally.verdicts += 1;
                    tally.passed += u32::from(passed);
                    tally.reward += reward;
                }
                Some(Outcome::Fault(_)) => tally.faults += 1,
                None => tally.missing += 1,
            }
        }
        tallies
    }

    pub(super) fn write(writer: &mut Writer, tally: &Self) {
        writer.within(Collection::Map, |writer| {
            write_count(writer.word(":faults"), tally.faults);
            write_count(writer.word(":missing"), tally.missing);
            write_count(writer.word(":passed"), tally.passed);
            write_float(writer.word(":reward"), tally.reward);
            write_count(writer.word(":verdicts"), tally.verdicts);
        });
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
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
