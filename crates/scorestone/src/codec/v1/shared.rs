//! The parts that several kinds of record have.

use std::sync::Arc;

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::codec::v2;
use crate::record::{Candidate, Environment, Outcome, Position, Provenance, Retries, Spend, Usage};
use crate::{Damage, Field, Result};

impl Candidate {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            write_digest(writer.word(":digest"), self.digest);
            writer.word(":name").string(&self.name);
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self { digest: read_digest(reader.key(":digest")?)?, name: read_name(reader.key(":name")?)? })
        })
    }
}

impl Environment {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            writer.word(":benchmark").optional(self.benchmark.as_deref(), Writer::string);
            writer.word(":digest").optional(self.digest, write_digest);
            writer.word(":name").string(&self.name);
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                benchmark: reader.key(":benchmark")?.optional(read_name)?,
                digest: reader.key(":digest")?.optional(read_digest)?,
                name: read_name(reader.key(":name")?)?,
            })
        })
    }
}

impl Outcome {
    pub(super) fn write_v1(self, writer: &mut Writer) {
        writer.within(Collection::Vector, |writer| match self {
            Self::Verdict { passed: true, reward } => write_float(writer.word(":pass"), reward),
            Self::Verdict { passed: false, reward } => write_float(writer.word(":fail"), reward),
            Self::Measured { reward, passed, lower_is_better } => {
                v2::write_measured(writer, reward, passed, lower_is_better);
            }
            Self::Fault(fault) => writer.word(":fault").keyword(fault.into()),
        });
    }

    #[inline]
    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            let passed = reader.word(":pass");
            if passed || reader.word(":fail") {
                return Ok(Self::Verdict { passed, reward: reader.float()?.get() });
            }
            if let Some(measured) = v2::read_measured(reader)? {
                return Ok(measured);
            }
            let fault = reader.key(":fault")?.keyword()?.parse();
            Ok(Self::Fault(fault.map_err(|_| Damage::Invalid(Field::Outcome))?))
        })
    }
}

impl Spend {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
        writer.sorted(Collection::Map, self.by_model(), |writer, (model, usage)| {
            writer.string(model);
            writer.items(usage.measures(), |writer, measure| writer.optional(measure, write_count));
        });
    }

    /// `recent` is the spend read before, whose names are shared where they recur.
    #[inline]
    pub(super) fn read_v1(reader: &mut Reader<'_>, recent: &mut Vec<Arc<str>>) -> Result<Self> {
        // Most have one model, which then takes no list.
        let mut last = None;
        let mut earlier = Vec::new();
        reader.entries(
            |reader| Ok(reader.string()?),
            |reader, model| -> Result<()> {
                let mut measures = [None; 6];
                reader.within(Collection::Vector, |reader| -> Result<()> {
                    for measure in &mut measures {
                        *measure = reader.optional(|reader| read_count(reader, Field::Spend))?;
                    }
                    Ok(())
                })?;
                earlier.extend(last.take());
                let index = earlier.len();
                if recent.get(index).is_none_or(|known| **known != *model) {
                    recent.truncate(index);
                    recent.push(model.as_ref().into());
                }
                last = Some((recent[index].clone(), Usage::from_measures(measures)));
                Ok(())
            },
        )?;
        Ok(last.map_or_else(Self::default, |last| Self::of_distinct(earlier, last)))
    }
}

impl Retries {
    pub(super) fn write_v1(writer: &mut Writer, retries: Self) {
        writer.within(Collection::Vector, |writer| {
            write_count(writer, retries.count);
            writer.optional(retries.nanodollars, write_count);
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            let count = read_count(reader, Field::Retries)?;
            Ok(Self { count, nanodollars: reader.optional(|reader| read_count(reader, Field::Retries))? })
        })
    }
}

impl Position {
    pub(super) fn write_v1(self, writer: &mut Writer) {
        writer.items([self.series, self.ordinal], Writer::int);
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| Ok(Self { series: reader.int()?, ordinal: reader.int()? }))
    }
}

impl Provenance {
    pub(super) fn write_v1(self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            write_digest(writer.word(":origin"), self.origin);
            self.position.write_v1(writer.word(":position"));
            writer.word(":revision").int(self.revision);
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                origin: read_digest(reader.key(":origin")?)?,
                position: Position::read_v1(reader.key(":position")?)?,
                revision: reader.key(":revision")?.int()?,
            })
        })
    }
}
