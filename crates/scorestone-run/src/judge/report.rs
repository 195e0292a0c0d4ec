//! What a judge would do, what it reports on the way, and what came of it.

use scorestone::rulings::Agreements;
use scorestone::{AttemptId, ContentId, Digest};
use serde::Serialize;

/// What a judge would do with the selected Attempts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JudgePlan {
    /// The digest of the judge's definition.
    pub judge: Digest,
    /// The files that are part of that.
    pub files: Vec<String>,
    /// Those that no judge has scored under this name.
    pub new: u64,
    /// Those on which a judge has only failed.
    pub retried: u64,
    /// Those whose score is another definition's, or that their source has revised.
    pub outdated: u64,
    /// Those that were chosen to be scored again.
    pub redone: u64,
    /// Those whose score stands.
    pub reused: u64,
    /// Faults that say nothing of the candidate, and are not judged.
    pub faults: u64,
    /// Those whose evidence is omitted or purged, and that cannot be judged.
    pub withheld: u64,
    /// How many of those that are to be judged have no Messages.
    pub without_transcript: u64,
    /// The dollars that this score's judges are known to have cost so far, on any Attempt.
    pub spent_usd: f64,
    /// Whether the score is adopted, so that new ones become rewards without another step.
    pub adopted: bool,
}

impl JudgePlan {
    pub(super) fn empty(judge: Digest, files: Vec<String>, spent_usd: f64, adopted: bool) -> Self {
        Self {
            judge,
            files,
            new: 0,
            retried: 0,
            outdated: 0,
            redone: 0,
            reused: 0,
            faults: 0,
            withheld: 0,
            without_transcript: 0,
            spent_usd,
            adopted,
        }
    }

    /// How many Attempts are to be judged.
    pub fn to_judge(&self) -> u64 {
        self.new + self.retried + self.outdated + self.redone
    }
}

/// What has been done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JudgeProgress {
    /// Attempts that got a score.
    pub scored: u64,
    /// Attempts that got none.
    pub failed: u64,
    /// How many of both have a known cost.
    pub priced: u64,
    /// The dollars that they are known to have cost.
    pub usd: f64,
}

/// Attempts that got no score for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct JudgeFailure {
    /// What went wrong.
    pub reason: String,
    /// How many.
    pub count: u64,
    /// The last of them.
    pub attempt: AttemptId,
    /// The end of what the judge said of that one, without secrets.
    pub words: String,
}

/// What a judge's run did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JudgeReport {
    /// The version that is now current.
    pub id: ContentId,
    /// What there was to do.
    pub plan: JudgePlan,
    /// What was done.
    pub progress: JudgeProgress,
    /// The first few reasons for which Attempts got no score.
    pub failures: Vec<JudgeFailure>,
    /// Why it stopped early, unless for the budget.
    pub stopped: Option<String>,
    /// Whether the budget kept Attempts from being judged.
    pub over_budget: bool,
    /// Selected Attempts that still have the score of another definition or revision.
    pub outdated: u64,
    /// How the scores of the selected Attempts compare with other judgments.
    pub agreement: Agreements,
}

impl JudgeReport {
    /// How many Attempts did not get their turn.
    pub fn left(&self) -> u64 {
        self.plan.to_judge() - self.progress.scored - self.progress.failed
    }

    /// Whether it came to nothing: it gave no score, and either failed or found none that stands.
    pub fn has_scored_nothing(&self) -> bool {
        self.progress.scored == 0 && (self.progress.failed > 0 || self.plan.reused == 0 && !self.over_budget)
    }
}

/// Something that happens while a judge runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum JudgeEvent<'a> {
    /// It is about to start.
    Planned(&'a JudgePlan),
    /// An Attempt has had its turn.
    Progress(JudgeProgress),
    /// Something that the user should know.
    Note(&'a str),
}
