//! What an Attempt states, apart from its evidence.

use std::collections::BTreeMap;

use scorestone_edn::Canonical;

use super::validity::{Validity, is_count, require};
use super::{Candidate, Ending, Environment, MAX_REWARD, Outcome, Reading, Retries, Spend};
use crate::{Digest, Field};

/// The tool that results name where the caller's own code graded them.
pub(super) const CALLER_GRADER: &str = "caller";

/// Where an Attempt sorts among the repetitions of its pair. Ties go by origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Orders separate runs, for example by their start.
    pub series: i64,
    /// Orders the repetitions within a run.
    pub ordinal: i64,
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
    /// Its grade, or why it has none.
    pub outcome: Outcome,
    /// How the candidate's work stopped, if that is known.
    pub ending: Option<Ending>,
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
        Self::with_provenance(candidate, environment, outcome, Provenance::unique())
    }

    /// The same, for an execution that has a name already.
    pub fn with_provenance(
        candidate: Candidate,
        environment: Environment,
        outcome: Outcome,
        provenance: Provenance,
    ) -> Self {
        Self {
            candidate,
            environment,
            outcome,
            ending: None,
            checks: BTreeMap::new(),
            scores: BTreeMap::new(),
            spend: Spend::default(),
            prices: None,
            retries: None,
            timing: Timing::default(),
            grader: Grader::Tool { name: CALLER_GRADER.into(), version: None, scorer: None },
            provenance,
            value: None,
        }
    }

    pub(crate) fn reading(&self) -> Reading {
        let scorer = match &self.grader {
            Grader::Tool { scorer: Some(scorer), .. } => Some(Digest::of([scorer])),
            _ => None,
        };
        Reading::new(scorer, self.prices)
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
}
