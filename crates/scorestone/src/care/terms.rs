//! What the keeper of a board accepts from a submission, and why one is refused.

use std::fmt::{self, Display};

use crate::rules::{Checked, Rules, some_of};
use crate::{Classify, Error, ErrorClass, ErrorKind};

/// What the keeper of a board accepts. By default, a submission may bring new candidates on the board's
/// environments, fill the cells that the board plans, and revise its own results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Terms {
    /// Whether it may add entries to a candidate that the board has.
    pub allow_repetitions: bool,
    /// Whether it may bring environments that the board lacks.
    pub allow_environments: bool,
    /// Whether its verdicts on the board's environments may be on another scale than the board's.
    pub allow_scale: bool,
    /// The name that its one candidate has on the board, or the one of its candidates that is taken.
    pub candidate: Option<String>,
    /// Who gives the candidate that name, if not the user.
    pub author: Option<String>,
    /// What its candidates must keep to on the board that results.
    pub rules: Option<Rules>,
}

impl Terms {
    pub(super) fn permit(&self, mut overreach: Overreach) -> Result<(), SubmitError> {
        if self.allow_repetitions {
            overreach.candidates.clear();
        }
        if self.allow_environments {
            overreach.environments.clear();
            overreach.benchmark = None;
        }
        if self.allow_scale {
            overreach.scale = None;
        }
        if overreach.needs().is_empty() { Ok(()) } else { Err(SubmitError::NotAllowed(overreach)) }
    }
}

/// What a submission would change that its [`Terms`] do not allow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overreach {
    /// The board's candidates that would gain entries.
    pub candidates: Vec<String>,
    /// The environments that the board lacks.
    pub environments: Vec<String>,
    /// The board's one benchmark, if the submission brings another.
    pub benchmark: Option<String>,
    /// How its verdicts differ from all that the board has.
    pub scale: Option<OtherScale>,
}

/// A kind of verdict whose arrival changes the figures of every row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OtherScale {
    /// A reward outside 0 to 1. Faults and missing cells count as the worst reward of anyone.
    BeyondUnitRange,
    /// One that neither passes nor fails. The board then has no pass rate.
    WithoutPassMark,
}

impl Overreach {
    /// What would have to be allowed, of `repetitions`, `environments` and `scale`.
    pub fn needs(&self) -> Vec<&'static str> {
        let kinds = [
            ("repetitions", !self.candidates.is_empty()),
            ("environments", !self.environments.is_empty()),
            ("scale", self.scale.is_some()),
        ];
        kinds.into_iter().filter(|(_, is_needed)| *is_needed).map(|(kind, _)| kind).collect()
    }
}

impl Display for Overreach {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if !self.candidates.is_empty() {
            parts.push(format!("add results to {}, which the board already has", some_of(&self.candidates)));
        }
        if !self.environments.is_empty() {
            parts.push(format!("bring environments that the board lacks: {}", some_of(&self.environments)));
        }
        parts.extend(self.scale.map(|scale| match scale {
            OtherScale::BeyondUnitRange => "bring rewards outside 0 to 1, where the board has none".into(),
            OtherScale::WithoutPassMark => {
                "bring verdicts without a pass mark, which ends every pass rate".into()
            }
        }));
        write!(out, "the submission would {}", parts.join(", and "))?;
        match &self.benchmark {
            Some(benchmark) => write!(out, "; the board's benchmark is {benchmark:?}"),
            None => Ok(()),
        }
    }
}

/// Why a submission was not taken. The board is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SubmitError {
    /// It goes beyond what is allowed.
    #[error("{0}")]
    NotAllowed(Overreach),
    /// Its candidates break the rules.
    #[error("the submission breaks the rules: {}", .0.offenders().map(ToString::to_string).collect::<Vec<_>>().join(". "))]
    BreaksRules(Checked),
    /// It has several candidates, and the name picks out no single one.
    #[error("the submission has several candidates, so the name must be that of one: {}", some_of(.0))]
    SeveralCandidates(Vec<String>),
    /// The board has some of its executions under this other name.
    #[error("the board has the same executions under {0:?}, so they cannot go under another name")]
    SameExecutions(String),
    /// It shares its identity with this candidate of the board, so only Attempts can be given another name.
    #[error("the board knows the candidate as {0:?}, and nothing shows whose the missing cells are")]
    SharedPlan(String),
    /// Anything else that stops a copy.
    #[error(transparent)]
    Ledger(#[from] Error),
}

impl Classify for SubmitError {
    fn class(&self) -> ErrorClass {
        match self {
            Self::NotAllowed(_) => Error::NotAllowed.class(),
            Self::BreaksRules(_) => ErrorKind::Failed.tagged("breaks_rules"),
            Self::SeveralCandidates(_) => Error::AmbiguousCandidate.class(),
            Self::SameExecutions(_) | Self::SharedPlan(_) => ErrorKind::Failed.tagged("cannot_rename"),
            Self::Ledger(error) => error.class(),
        }
    }
}
