//! An Assessment.

use std::sync::Arc;

use scorestone_edn::{Collection, Reader, Writer};

use crate::codec::parts::*;
use crate::limits::Caps;
use crate::record::{Action, Assessment, Author, Outcome, Reason, Scale, Score, Subject};
use crate::{AttemptId, ContentId, Damage, Field, Result};

impl Subject {
    fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Vector, |writer| match self {
            Self::Attempt { id, origin } => {
                writer.word(":attempt").uuid(id.0);
                write_digest(writer, *origin);
            }
            Self::Candidate { name, digest } => {
                writer.word(":candidate").string(name);
                writer.optional(*digest, write_digest);
            }
            Self::Environment { benchmark, name } => {
                write_names(writer.word(":environment"), benchmark, name)
            }
            Self::Board => _ = writer.word(":board"),
            Self::Assessment(id) => writer.word(":assessment").uuid(id.0),
        });
    }

    fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            Ok(match reader.keyword()? {
                "attempt" => Self::Attempt { id: AttemptId(reader.uuid()?), origin: read_digest(reader)? },
                "candidate" => {
                    Self::Candidate { name: read_name(reader)?, digest: reader.optional(read_digest)? }
                }
                "environment" => {
                    Self::Environment { benchmark: reader.optional(read_name)?, name: read_name(reader)? }
                }
                "board" => Self::Board,
                "assessment" => Self::Assessment(ContentId(reader.uuid()?)),
                _ => return Err(Damage::Invalid(Field::Subject).into()),
            })
        })
    }
}

fn write_names(writer: &mut Writer, benchmark: &Option<Arc<str>>, name: &str) {
    writer.optional(benchmark.as_deref(), Writer::string);
    writer.string(name);
}

fn read_figure(reader: &mut Reader<'_>) -> Result<f64> {
    Ok(reader.float()?.get())
}

impl Action {
    fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Vector, |writer| {
            writer.keyword(self.name());
            match self {
                Self::Overrule(outcome) => outcome.write_v1(writer),
                Self::Exclude | Self::Retract => {}
                Self::Carry { origin } => write_digest(writer, *origin),
                Self::Rename { benchmark, name } => write_names(writer, benchmark, name),
                Self::Tag { key, value } => {
                    writer.string(key);
                    writer.string(value);
                }
                Self::Score(Score { name, value, passed, nanodollars }) => {
                    writer.string(name);
                    writer.optional(*value, write_float);
                    writer.optional(*passed, Writer::bool);
                    writer.optional(*nanodollars, write_count);
                }
                Self::Adopt { score, scale } => {
                    writer.string(score);
                    writer.optional(scale.pass_at, write_float);
                    writer.bool(scale.lower_is_better);
                }
            }
        });
    }

    fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            Ok(match reader.keyword()? {
                "overrule" => Self::Overrule(Outcome::read_v1(reader)?),
                "exclude" => Self::Exclude,
                "retract" => Self::Retract,
                "carry" => Self::Carry { origin: read_digest(reader)? },
                "rename" => Self::Rename { benchmark: reader.optional(read_name)?, name: read_name(reader)? },
                "tag" => Self::Tag { key: read_name(reader)?, value: read_name(reader)? },
                "score" => Self::Score(Score {
                    name: read_name(reader)?,
                    value: reader.optional(read_figure)?,
                    passed: reader.optional(Reader::bool)?,
                    nanodollars: reader.optional(|reader| read_count(reader, Field::Spend))?,
                }),
                "adopt" => Self::Adopt {
                    score: read_name(reader)?,
                    scale: Scale { pass_at: reader.optional(read_figure)?, lower_is_better: reader.bool()? },
                },
                _ => return Err(Damage::Invalid(Field::Action).into()),
            })
        })
    }
}

impl Author {
    fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Vector, |writer| match self {
            Self::Person(name) => writer.word(":person").string(name),
            Self::Judge { name, digest } => {
                writer.word(":judge").string(name);
                write_digest(writer, *digest);
            }
        });
    }

    fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            if reader.word(":person") {
                return Ok(Self::Person(read_name(reader)?));
            }
            Ok(Self::Judge { name: read_name(reader.key(":judge")?)?, digest: read_digest(reader)? })
        })
    }
}

impl Reason {
    fn write_v1(writer: &mut Writer, reason: Self) {
        writer.within(Collection::Vector, |writer| {
            writer.uuid(reason.id.0);
            write_count(writer, reason.size);
        });
    }

    fn read_v1(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            Ok(Self { id: ContentId(reader.uuid()?), size: read_count(reader, Field::Reason)? })
        })
    }
}

impl Assessment {
    pub(in crate::codec) fn write_v1(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            self.action.write_v1(writer.word(":action"));
            self.author.write_v1(writer.word(":author"));
            writer.word(":cites").items(&self.cites, |writer, index| write_count(writer, *index));
            writer.word(":reason").optional(self.reason, Reason::write_v1);
            self.subject.write_v1(writer.word(":subject"));
            writer.word(":time-ms").int(self.time_ms);
        });
    }

    pub(in crate::codec) fn read_v1(reader: &mut Reader<'_>, _: &Caps) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                action: Action::read_v1(reader.key(":action")?)?,
                author: Author::read_v1(reader.key(":author")?)?,
                cites: read_list(reader.key(":cites")?, |reader| read_count(reader, Field::Messages))?,
                reason: reader.key(":reason")?.optional(Reason::read_v1)?,
                subject: Subject::read_v1(reader.key(":subject")?)?,
                time_ms: reader.key(":time-ms")?.int()?,
            })
        })
    }
}
