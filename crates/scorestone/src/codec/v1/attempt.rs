//! An Attempt: its id, facts and evidence.

use std::collections::BTreeMap;

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::codec::v2;
use crate::limits::Caps;
use crate::record::*;
use crate::{AttemptId, ContentId, Field, Limit, Result, RunId};

impl Grader {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Vector, |writer| match self {
            Self::Verifier { confined } => writer.word(":verifier").bool(*confined),
            Self::Tool { name, version, scorer } => {
                writer.word(":tool").string(name);
                writer.optional(version.as_deref(), Writer::string);
                writer.optional(scorer.as_deref(), Writer::string);
            }
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            if reader.word(":verifier") {
                return Ok(Self::Verifier { confined: reader.bool()? });
            }
            let name = read_text(reader.key(":tool")?)?;
            Ok(Self::Tool { name, version: reader.optional(read_text)?, scorer: reader.optional(read_text)? })
        })
    }
}

impl Facts {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            self.candidate.write_v1(writer.word(":candidate"));
            writer.word(":checks").sorted(Collection::Map, &self.checks, |writer, (name, passed)| {
                writer.string(name);
                writer.bool(*passed);
            });
            writer.word(":duration-us").optional(self.timing.duration_us, write_count);
            if let Some(ending) = self.ending {
                v2::write_ending(writer.word(":ending"), ending);
            }
            self.environment.write_v1(writer.word(":environment"));
            self.grader.write_v1(writer.word(":grader"));
            self.outcome.write_v1(writer.word(":outcome"));
            writer.word(":prices").optional(self.prices, write_digest);
            self.provenance.write_v1(writer.word(":provenance"));
            writer.word(":retries").optional(self.retries, Retries::write_v1);
            writer.word(":scores").sorted(Collection::Map, &self.scores, |writer, (name, score)| {
                writer.string(name);
                write_float(writer, *score);
            });
            self.spend.write_v1(writer.word(":spend"));
            writer.word(":started-us").optional(self.timing.started_us, Writer::int);
            writer.word(":value").optional(self.value.as_ref(), Writer::verbatim);
        });
    }

    pub(super) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            let mut checks = BTreeMap::new();
            let mut scores = BTreeMap::new();
            let mut count = 0_u64;
            let candidate = Candidate::read_v1(reader.key(":candidate")?)?;
            reader.key(":checks")?.entries(read_text, |reader, name| {
                count += 1;
                caps.check(Limit::Checks, count)?;
                checks.insert(name, reader.bool()?);
                Ok(())
            })?;
            let duration_us =
                reader.key(":duration-us")?.optional(|reader| read_count(reader, Field::Timing))?;
            let ending = if reader.word(":ending") { Some(v2::read_ending(reader)?) } else { None };
            let environment = Environment::read_v1(reader.key(":environment")?)?;
            let grader = Grader::read_v1(reader.key(":grader")?)?;
            let outcome = Outcome::read_v1(reader.key(":outcome")?)?;
            let prices = reader.key(":prices")?.optional(read_digest)?;
            let provenance = Provenance::read_v1(reader.key(":provenance")?)?;
            let retries = reader.key(":retries")?.optional(Retries::read_v1)?;
            reader.key(":scores")?.entries(read_text, |reader, name| {
                scores.insert(name, reader.float()?.get());
                Ok(())
            })?;
            Ok(Self {
                spend: Spend::read_v1(reader.key(":spend")?, &mut Vec::new())?,
                timing: Timing { started_us: reader.key(":started-us")?.optional(Reader::int)?, duration_us },
                value: reader.key(":value")?.optional(Reader::verbatim)?,
                candidate,
                environment,
                outcome,
                ending,
                checks,
                scores,
                prices,
                retries,
                grader,
                provenance,
            })
        })
    }
}

impl Evidence {
    pub(super) fn write_v1(&self, writer: &mut Writer) {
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

    pub(super) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let attachment = |reader: &mut Reader<'_>| {
            let name = read_text(reader)?;
            let id = ContentId(reader.uuid()?);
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

impl Attempt {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        writer.uuid(self.id.0);
        self.facts.write_v1(writer);
        self.evidence.write_v1(writer);
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        let id = AttemptId(reader.uuid()?);
        Ok(Self { id, facts: Facts::read_v1(reader, caps)?, evidence: Evidence::read_v1(reader, caps)? })
    }
}
