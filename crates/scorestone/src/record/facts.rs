//! What an Attempt states, apart from its evidence.

use std::collections::BTreeMap;

use scorestone_edn::{Canonical, Collection, Reader, Writer};

use super::codec::{Validity, is_count, read_count, read_text, require, write_count, write_float};
use super::subject::{read_digest, write_digest};
use super::{Candidate, Environment, MAX_REWARD, Outcome, Retries, Spend};
use crate::limits::Caps;
use crate::{Digest, Field, Limit, Result};

/// Where an Attempt sorts among the repetitions of its pair. Ties go by origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Orders separate runs, for example by their start.
    pub series: i64,
    /// Orders the repetitions within a run.
    pub ordinal: i64,
}

impl Position {
    pub(super) fn write(self, writer: &mut Writer) {
        writer.items([self.series, self.ordinal], Writer::int);
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| Ok(Self { series: reader.int()?, ordinal: reader.int()? }))
    }
}

/// Which real execution an Attempt reports. An experiment keeps one Attempt for each origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance {
    /// Names the execution.
    pub origin: Digest,
    /// The source's order of retries and edits. The higher revision wins.
    pub revision: i64,
    /// Orders the repetitions.
    pub position: Position,
}

impl Provenance {
    /// An execution that is reported only this once, and that sorts by the time of this call.
    pub fn unique() -> Self {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        let position = Position { series: now.as_secs().cast_signed(), ordinal: now.subsec_nanos().into() };
        Self { origin: Digest::random(), revision: 0, position }
    }

    pub(crate) fn write(self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            write_digest(writer.word(":origin"), self.origin);
            self.position.write(writer.word(":position"));
            writer.word(":revision").int(self.revision);
        });
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            Ok(Self {
                origin: read_digest(reader.key(":origin")?)?,
                position: Position::read(reader.key(":position")?)?,
                revision: reader.key(":revision")?.int()?,
            })
        })
    }
}

/// Who graded an Attempt.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Grader {
    /// A verifier that Scorestone ran.
    Verifier {
        /// Whether candidate and verifier were confined.
        confined: bool,
    },
    /// Another tool, or the caller's own code.
    Tool {
        /// The tool.
        name: String,
        /// Its version, if it states one.
        version: Option<String>,
        /// Which of its scorers gave the reward, if it has names for them.
        scorer: Option<String>,
    },
}

impl Grader {
    fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Vector, |writer| match self {
            Self::Verifier { confined } => writer.word(":verifier").bool(*confined),
            Self::Tool { name, version, scorer } => {
                writer.word(":tool").string(name);
                writer.optional(version.as_deref(), Writer::string);
                writer.optional(scorer.as_deref(), Writer::string);
            }
        });
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        reader.within(Collection::Vector, |reader| {
            if reader.word(":verifier") {
                return Ok(Self::Verifier { confined: reader.bool()? });
            }
            let name = read_text(reader.key(":tool")?)?;
            Ok(Self::Tool { name, version: reader.optional(read_text)?, scorer: reader.optional(read_text)? })
        })
    }
}

/// When an Attempt ran, as far as that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Timing {
    /// Its start, in microseconds since 1970 in UTC.
    pub started_us: Option<i64>,
    /// How long it took, in microseconds.
    pub duration_us: Option<u64>,
}

/// What an Attempt states, apart from its evidence. None of it can be withheld, so free text that could hold
/// a secret belongs in a Message or an Attachment.
#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    /// What was evaluated.
    pub candidate: Candidate,
    /// On what.
    pub environment: Environment,
    /// How it ended.
    pub outcome: Outcome,
    /// Named tests, and whether each passed.
    pub checks: BTreeMap<String, bool>,
    /// Scores other than the reward.
    pub scores: BTreeMap<String, f64>,
    /// What it cost.
    pub spend: Spend,
    /// The digest of the price table that supplied a cost, if one did.
    pub prices: Option<Digest>,
    /// Earlier tries that ended in a fault.
    pub retries: Option<Retries>,
    /// When it ran.
    pub timing: Timing,
    /// Who graded it.
    pub grader: Grader,
    /// Which execution it reports.
    pub provenance: Provenance,
    /// One portable value of the caller's own, kept inline as evidence.
    pub value: Option<Canonical>,
}

impl Facts {
    /// The facts of a new execution that the caller graded, with nothing else known.
    pub fn new(candidate: Candidate, environment: Environment, outcome: Outcome) -> Self {
        Self {
            candidate,
            environment,
            outcome,
            checks: BTreeMap::new(),
            scores: BTreeMap::new(),
            spend: Spend::default(),
            prices: None,
            retries: None,
            timing: Timing::default(),
            grader: Grader::Tool { name: "caller".into(), version: None, scorer: None },
            provenance: Provenance::unique(),
            value: None,
        }
    }

    /// Tells apart the ways in which a user can ask for one execution to be read: a hash of the scorer in the
    /// high 32 bits, and one of the prices in the low.
    pub(crate) fn reading(&self) -> i64 {
        let scorer = match &self.grader {
            Grader::Tool { scorer: Some(scorer), .. } => Digest::of([scorer]).short(),
            _ => 0,
        };
        scorer << 32 | self.prices.map_or(0, Digest::short) & 0xffff_ffff
    }

    pub(super) fn validate(&self) -> Validity {
        self.candidate.validate()?;
        self.environment.validate()?;
        self.outcome.validate()?;
        self.spend.validate()?;
        self.retries.map_or(Ok(()), Retries::validate)?;
        require(self.scores.values().all(|score| score.abs() <= MAX_REWARD), Field::Scores)?;
        require(self.timing.duration_us.is_none_or(is_count), Field::Timing)
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        writer.within(Collection::Map, |writer| {
            self.candidate.write(writer.word(":candidate"));
            writer.word(":checks").sorted(Collection::Map, &self.checks, |writer, (name, passed)| {
                writer.string(name);
                writer.bool(*passed);
            });
            writer.word(":duration-us").optional(self.timing.duration_us, write_count);
            self.environment.write(writer.word(":environment"));
            self.grader.write(writer.word(":grader"));
            self.outcome.write(writer.word(":outcome"));
            writer.word(":prices").optional(self.prices, write_digest);
            self.provenance.write(writer.word(":provenance"));
            writer.word(":retries").optional(self.retries, Retries::write);
            writer.word(":scores").sorted(Collection::Map, &self.scores, |writer, (name, score)| {
                writer.string(name);
                write_float(writer, *score);
            });
            self.spend.write(writer.word(":spend"));
            writer.word(":started-us").optional(self.timing.started_us, Writer::int);
            writer.word(":value").optional(self.value.as_ref(), Writer::verbatim);
        });
    }

    pub(super) fn read(reader: &mut Reader<'_>, caps: &Caps) -> Result<Self> {
        reader.within(Collection::Map, |reader| {
            let (mut checks, mut scores, mut count) = (BTreeMap::new(), BTreeMap::new(), 0_u64);
            let candidate = Candidate::read(reader.key(":candidate")?)?;
            reader.key(":checks")?.entries(read_text, |reader, name| {
                count += 1;
                caps.check(Limit::Checks, count)?;
                checks.insert(name, reader.bool()?);
                Ok(())
            })?;
            let duration_us =
                reader.key(":duration-us")?.optional(|reader| read_count(reader, Field::Timing))?;
            let environment = Environment::read(reader.key(":environment")?)?;
            let grader = Grader::read(reader.key(":grader")?)?;
            let outcome = Outcome::read(reader.key(":outcome")?)?;
            let prices = reader.key(":prices")?.optional(read_digest)?;
            let provenance = Provenance::read(reader.key(":provenance")?)?;
            let retries = reader.key(":retries")?.optional(Retries::read)?;
            reader.key(":scores")?.entries(read_text, |reader, name| {
                scores.insert(name, reader.float()?.get());
                Ok(())
            })?;
            Ok(Self {
                spend: Spend::read(reader.key(":spend")?, &mut Vec::new())?,
                timing: Timing { started_us: reader.key(":started-us")?.optional(Reader::int)?, duration_us },
                value: reader.key(":value")?.optional(Reader::verbatim)?,
                candidate,
                environment,
                outcome,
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
