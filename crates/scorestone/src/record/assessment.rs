//! The Assessment: one judgment of an Attempt, a candidate or an environment.

use std::fmt;
use std::sync::Arc;

use super::validity::{MAX_NAME_BYTES, MAX_REWARD, Validity, is_count, is_name, require};
use super::{Outcome, Scale};
use crate::id::is_derived;
use crate::{AttemptId, ContentId, Digest, Field};

/// The most Messages that one Assessment may cite.
pub const MAX_CITES: usize = 64;

/// What an Assessment is about. Candidates and environments go by the names that they have on the board when
/// it is made, so it also covers what arrives later under that name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// An Attempt, and any later revision of it.
    Attempt {
        /// The Attempt that was judged.
        id: AttemptId,
        /// The execution that it reports.
        origin: Digest,
    },
    /// A candidate.
    Candidate {
        /// Its name.
        name: Arc<str>,
        /// Tells it from namesakes. Without it, every candidate of that name is meant.
        digest: Option<Digest>,
    },
    /// An environment.
    Environment {
        /// Its benchmark.
        benchmark: Option<Arc<str>>,
        /// Its name within that.
        name: Arc<str>,
    },
    /// Every Attempt of the experiment.
    Board,
    /// An earlier Assessment.
    Assessment(ContentId),
}

/// Its id or its name: a candidate's with its digest, and an environment's after its benchmark, if it has one.
impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Attempt { id, .. } => write!(out, "{id}"),
            Self::Candidate { name, digest: Some(digest) } => {
                write!(out, "{name} #{:08x}", digest.0.as_fields().0)
            }
            Self::Environment { benchmark: Some(benchmark), name } => write!(out, "{benchmark}/{name}"),
            Self::Candidate { name, .. } | Self::Environment { name, .. } => out.write_str(name),
            Self::Board => out.write_str("board"),
            Self::Assessment(id) => write!(out, "{id}"),
        }
    }
}

/// What an Assessment does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// The Attempt's entry has this outcome.
    Overrule(Outcome),
    /// The Attempt, candidate or environment is not on the board.
    Exclude,
    /// The candidate or environment has another name. Those of one name become one. An Attempt goes to the
    /// candidate of that name.
    Rename {
        /// An environment's benchmark from now on.
        benchmark: Option<Arc<str>>,
        /// The new name.
        name: Arc<str>,
    },
    /// A key and a value to show, filter and group by.
    Tag {
        /// The key.
        key: Arc<str>,
        /// Its value. An empty one takes the tag away.
        value: Arc<str>,
    },
    /// A score of the Attempt. It changes no outcome until it is adopted.
    Score(Score),
    /// The scores of this name are the rewards of the subject's Attempts.
    Adopt {
        /// The scores' name.
        score: Arc<str>,
        /// What their values mean.
        scale: Scale,
    },
    /// The earlier Assessment no longer counts.
    Retract,
    /// The Attempt is another reading of an earlier one, so what is said of either holds for both.
    Carry {
        /// The earlier one's origin.
        origin: Digest,
    },
}

/// A named score. With neither a value nor `passed` it only says what a judge cost that failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// Its name.
    pub name: Arc<str>,
    /// Its value.
    pub value: Option<f64>,
    /// Whether the Attempt passed, if the score says so.
    pub passed: Option<bool>,
    /// What it cost to get.
    pub nanodollars: Option<u64>,
}

impl Score {
    /// Whether it says anything of the Attempt.
    pub fn is_given(&self) -> bool {
        self.value.is_some() || self.passed.is_some()
    }
}

/// Who made an Assessment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Author {
    /// A person, by name.
    Person(Arc<str>),
    /// A program.
    Judge {
        /// Its name.
        name: Arc<str>,
        /// The digest of its definition.
        digest: Digest,
    },
}

impl Author {
    /// The person's or the judge's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Person(name) | Self::Judge { name, .. } => name,
        }
    }
}

/// The text that says why. It is evidence, stored as an Attachment is, so it can be withheld.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reason {
    /// The content id of the text.
    pub id: ContentId,
    /// Its bytes.
    pub size: u64,
}

/// The immutable record of one judgment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// What it is about.
    pub subject: Subject,
    /// What it does.
    pub action: Action,
    /// Who made it.
    pub author: Author,
    /// When, in milliseconds since 1970 in UTC.
    pub time_ms: i64,
    /// Why. Only a tag and a score may lack it.
    pub reason: Option<Reason>,
    /// The Attempt's Messages that it rests on, counted from 0 and in order.
    pub cites: Vec<u32>,
}

/// The most bytes in a reason.
pub const MAX_REASON_BYTES: u64 = 1 << 20;

impl Assessment {
    pub(crate) fn validate(&self) -> Validity {
        let Self { subject, action, author, reason, cites, .. } = self;
        require(subject.is_sound() && action.suits(subject), Field::Subject)?;
        action.validate()?;
        require(is_name(author.name()), Field::Author)?;
        let is_sound =
            |reason: Reason| is_derived(reason.id.0) && (1..=MAX_REASON_BYTES).contains(&reason.size);
        require(
            reason.map_or(matches!(action, Action::Tag { .. } | Action::Score(_)), is_sound),
            Field::Reason,
        )?;
        let may_cite = matches!(subject, Subject::Attempt { .. }) || cites.is_empty();
        require(may_cite && cites.len() <= MAX_CITES && cites.is_sorted_by(|a, b| a < b), Field::Messages)
    }
}

impl Subject {
    /// What views call it. Only on a `qualified` board does an environment's benchmark lead its name.
    pub(crate) fn label(&self, qualified: bool) -> String {
        match self {
            Self::Environment { name, .. } if !qualified => name.to_string(),
            _ => self.to_string(),
        }
    }

    fn is_sound(&self) -> bool {
        match self {
            Self::Candidate { name, .. } => is_name(name),
            Self::Environment { benchmark, name } => {
                is_name(name) && benchmark.as_deref().is_none_or(is_name)
            }
            Self::Attempt { .. } | Self::Board | Self::Assessment(_) => true,
        }
    }
}

impl Action {
    /// Its name, such as `overrule`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Overrule(_) => "overrule",
            Self::Exclude => "exclude",
            Self::Rename { .. } => "rename",
            Self::Tag { .. } => "tag",
            Self::Score(_) => "score",
            Self::Adopt { .. } => "adopt",
            Self::Retract => "retract",
            Self::Carry { .. } => "carry",
        }
    }

    fn suits(&self, subject: &Subject) -> bool {
        let is_attempt = matches!(subject, Subject::Attempt { .. });
        let is_candidate = matches!(subject, Subject::Candidate { .. });
        let is_environment = matches!(subject, Subject::Environment { .. });
        match self {
            Self::Overrule(_) | Self::Score(_) | Self::Carry { .. } => is_attempt,
            Self::Exclude | Self::Tag { .. } => is_attempt || is_candidate || is_environment,
            Self::Rename { benchmark, .. } => {
                is_environment || (is_candidate || is_attempt) && benchmark.is_none()
            }
            Self::Adopt { .. } => !matches!(subject, Subject::Assessment(_)),
            Self::Retract => matches!(subject, Subject::Assessment(_)),
        }
    }

    fn validate(&self) -> Validity {
        let is_figure = |figure: f64| figure.abs() <= MAX_REWARD;
        let is_sound = match self {
            Self::Overrule(outcome) => return outcome.validate(),
            Self::Exclude | Self::Retract | Self::Carry { .. } => true,
            Self::Rename { benchmark, name } => is_name(name) && benchmark.as_deref().is_none_or(is_name),
            Self::Tag { key, value } => is_name(key) && value.len() <= MAX_NAME_BYTES,
            Self::Score(Score { name, value, nanodollars, .. }) => {
                is_name(name) && value.is_none_or(is_figure) && nanodollars.is_none_or(is_count)
            }
            Self::Adopt { score, scale } => is_name(score) && scale.pass_at.is_none_or(is_figure),
        };
        require(is_sound, Field::Action)
    }
}
