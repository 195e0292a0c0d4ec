//! An Assessment's subject and action, in the names that people know.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use crate::record::{Action, Assessment, Logged, Outcome, Subject};
use crate::{AttemptId, ContentId, Damage, Result, Room};

/// What an Assessment does, and to what.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deed {
    /// Such as `overrule`.
    pub action: &'static str,
    /// An id, or a name as the board had it then.
    pub subject: String,
    /// `attempt`, `candidate`, `environment`, `board` or `assessment`.
    pub kind: &'static str,
    /// An Attempt's candidate, as it was certified, if the version has that Attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate: Option<String>,
    /// Its environment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// What the action says besides its name.
    #[serde(flatten)]
    pub details: Option<Details>,
}

/// What an action says besides its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Details {
    /// An overrule's outcome.
    Outcome(Outcome),
    /// A renaming's.
    Rename {
        /// The new name.
        to: String,
    },
    /// A tag's.
    Tag {
        /// Its key.
        key: String,
        /// Its value; empty if it takes the tag away.
        value: String,
    },
    /// A score's.
    Score {
        /// Its name.
        score: String,
        /// Its value.
        value: Option<f64>,
        /// Whether it is a pass.
        passed: Option<bool>,
        /// What it cost to get.
        cost_usd: Option<f64>,
    },
    /// An adoption's.
    Adopt {
        /// The score's name.
        score: String,
        /// The value that passes.
        pass_at: Option<f64>,
        /// Whether a lower one is better.
        lower_is_better: bool,
    },
}

/// What a certified board calls the subjects of some Assessments.
pub(crate) struct Captions {
    /// Whether environments go by benchmark and name.
    qualified: bool,
    /// The candidate and the environment of each Attempt that it has.
    pairs: HashMap<AttemptId, [Arc<str>; 2]>,
}

impl Captions {
    /// Those that leave out where an Attempt is.
    pub(crate) fn of_names(qualified: bool) -> Self {
        Self { qualified, pairs: HashMap::default() }
    }

    pub(crate) fn read(room: &Room, version: ContentId, assessments: &[Logged]) -> Result<Self> {
        let attempt = |logged: &Logged| match logged.subject {
            Subject::Attempt { id, .. } => Some(id),
            _ => None,
        };
        let mut wanted: HashSet<AttemptId> = assessments.iter().filter_map(attempt).collect();
        let mut captions = Self::of_names(false);
        room.with_reader(|reader| {
            let mut book = reader.open_book(version)?.ok_or(Damage::RecordMissing)?;
            while let Some(card) = book.next(reader)? {
                captions.qualified = card.qualified;
                for entry in &card.entries {
                    if let Some(scored) = entry.scored().filter(|scored| wanted.remove(&scored.id)) {
                        let candidate = card.candidates[entry.candidate as usize].name.clone();
                        let environment = card.environments[entry.environment as usize].name.clone();
                        captions.pairs.insert(scored.id, [candidate, environment]);
                    }
                }
                if wanted.is_empty() {
                    break;
                }
            }
            Ok(captions)
        })
    }

    pub(crate) fn deed(&self, Assessment { subject, action, .. }: &Assessment) -> Deed {
        let qualified = self.qualified;
        let kind = match subject {
            Subject::Attempt { .. } => "attempt",
            Subject::Candidate { .. } => "candidate",
            Subject::Environment { .. } => "environment",
            Subject::Board => "board",
            Subject::Assessment(_) => "assessment",
        };
        let details = match action.clone() {
            Action::Exclude | Action::Retract | Action::Carry { .. } => None,
            Action::Overrule(outcome) => Some(Details::Outcome(outcome)),
            Action::Rename { benchmark, name } => {
                Some(Details::Rename { to: Subject::Environment { benchmark, name }.label(qualified) })
            }
            Action::Tag { key, value } => {
                Some(Details::Tag { key: key.to_string(), value: value.to_string() })
            }
            Action::Score(score) => Some(Details::Score {
                score: score.name.to_string(),
                value: score.value,
                passed: score.passed,
                cost_usd: score.nanodollars.map(|nanodollars| nanodollars as f64 / 1e9),
            }),
            Action::Adopt { score, scale } => Some(Details::Adopt {
                score: score.to_string(),
                pass_at: scale.pass_at,
                lower_is_better: scale.lower_is_better,
            }),
        };
        let pair = if let Subject::Attempt { id, .. } = subject { self.pairs.get(id) } else { None };
        let [candidate, environment] = [0, 1].map(|side| pair.map(|pair| pair[side].to_string()));
        Deed {
            action: action.name(),
            subject: subject.label(qualified),
            kind,
            candidate,
            environment,
            details,
        }
    }
}
