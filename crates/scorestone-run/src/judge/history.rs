//! What the judges of one score have done so far.

use std::collections::{HashMap, HashSet};

use scorestone::record::{Action, Author, Logged, Score, Subject};
use scorestone::rulings::Rulings;
use scorestone::{AttemptId, ContentId, Digest, Experiment, NewAssessment, Result, Room};

#[derive(Default)]
pub(super) struct History {
    /// How often each Attempt was judged, failures and retracted scores included.
    judgments: HashMap<AttemptId, u32>,
    /// The last score of each origin that is not retracted.
    standing: HashMap<Digest, Standing>,
    counted: HashSet<ContentId>,
    nanodollars: u64,
    /// Whether the score is adopted for any subject.
    pub(super) is_adopted: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Standing {
    pub(super) attempt: AttemptId,
    pub(super) judge: Digest,
    /// Whether it is from a run that has not ended in a version.
    pub(super) is_pending: bool,
}

/// The score and its judge's digest, if this is a judge's score of that `name`.
fn by_judge<'a>(name: &str, action: &'a Action, author: &Author) -> Option<(&'a Score, Digest)> {
    match (action, author) {
        (Action::Score(score), Author::Judge { digest, .. }) if *score.name == *name => {
            Some((score, *digest))
        }
        _ => None,
    }
}

impl History {
    /// `pending` may repeat the end of the `log`, if a version was made between their reads.
    pub(super) fn new(name: &str, log: &[Logged], pending: &[Logged]) -> Self {
        let rulings = Rulings::new(log);
        let adopts = |logged: &Logged| {
            matches!(&logged.action, Action::Adopt { score, .. } if **score == *name)
                && !rulings.is_retracted(logged.id())
        };
        let mut history = Self { is_adopted: log.iter().any(adopts), ..Self::default() };
        for (place, logged) in log.iter().chain(pending).enumerate() {
            if let Some((score, judge)) = by_judge(name, &logged.action, &logged.author)
                && history.counted.insert(logged.id())
            {
                let counts = !rulings.is_retracted(logged.id());
                history.note(&logged.subject, score, counts.then_some(judge), place >= log.len());
            }
        }
        history
    }

    /// Adds a judgment that the ledger does not have yet.
    pub(super) fn add(&mut self, name: &str, new: &NewAssessment) {
        if let Some((score, judge)) = by_judge(name, &new.action, &new.author) {
            self.note(&new.subject, score, Some(judge), true);
        }
    }

    fn note(&mut self, subject: &Subject, score: &Score, judge: Option<Digest>, is_pending: bool) {
        let Subject::Attempt { id, origin } = *subject else { return };
        *self.judgments.entry(id).or_default() += 1;
        self.nanodollars = self.nanodollars.saturating_add(score.nanodollars.unwrap_or(0));
        if let Some(judge) = judge.filter(|_| score.is_given()) {
            self.standing.insert(origin, Standing { attempt: id, judge, is_pending });
        }
    }

    /// Adds the cost of the scores that going back to an earlier version took out of the log.
    pub(super) fn add_abandoned(&mut self, name: &str, room: &Room, experiment: &Experiment) -> Result<()> {
        let mut seen = HashSet::new();
        let versions = experiment.versions()?;
        for pair in versions.windows(2).rev() {
            seen.insert(pair[1].id);
            let is_return = seen.contains(&pair[0].id);
            let Some(book) = is_return.then(|| room.scorebook(pair[1].id)).transpose()?.flatten() else {
                continue;
            };
            for logged in book.assessments()? {
                if let Some((score, _)) = by_judge(name, &logged.action, &logged.author)
                    && self.counted.insert(logged.id())
                {
                    self.nanodollars = self.nanodollars.saturating_add(score.nanodollars.unwrap_or(0));
                }
            }
        }
        Ok(())
    }

    pub(super) fn judgments(&self, attempt: AttemptId) -> u32 {
        self.judgments.get(&attempt).copied().unwrap_or(0)
    }

    pub(super) fn standing(&self, origin: Digest) -> Option<Standing> {
        self.standing.get(&origin).copied()
    }

    pub(super) fn spent_usd(&self) -> f64 {
        self.nanodollars as f64 / 1e9
    }
}
