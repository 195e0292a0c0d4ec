//! Which Attempts a judge has yet to score.

use scorestone::record::{Attempt, Fault, Subject};
use scorestone::{
    AttemptId, Classify, Damage, Error, ErrorKind, Experiment, NewAssessment, Room, Scorebook, Selection,
    Verified, parallel,
};

use super::dockets::Docket;
use super::history::History;
use super::{Judge, JudgeOptions, JudgePlan, world};
use crate::Result;

/// One Attempt to judge.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) attempt: AttemptId,
    pub(super) repetition: u32,
    /// How often it was judged before.
    pub(super) earlier: u32,
    /// Whether it has the score of another definition or revision.
    pub(super) is_outdated: bool,
}

pub(super) struct Agenda {
    pub(super) plan: JudgePlan,
    pub(super) turns: Vec<Turn>,
    pub(super) selected: Vec<AttemptId>,
    /// Selected Attempts that have an outdated score, whether or not they get a turn.
    pub(super) outdated: u64,
    /// Judgments that an earlier run got and did not live to keep.
    pub(super) recovered: Vec<NewAssessment>,
}

/// How much the ledger has of what a judge would get.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    Whole,
    WithoutTranscript,
    Withheld,
    /// It fails in its turn, which says why.
    Unreadable,
}

/// A judge, with what it is run on.
#[derive(Clone, Copy)]
pub(super) struct Brief<'r> {
    pub(super) judge: &'r Judge,
    pub(super) room: &'r Room,
    pub(super) experiment: &'r Experiment,
    pub(super) options: &'r JudgeOptions<'r>,
}

/// Whether an error is about one record, and says nothing of the next.
pub(super) fn is_the_attempts_own(error: &Error) -> bool {
    matches!(error.class().kind, ErrorKind::Refused | ErrorKind::Corrupt)
}

impl Brief<'_> {
    pub(super) fn board(&self) -> scorestone::Result<Scorebook> {
        let current = self.experiment.current();
        let book = if self.options.unbounded {
            self.room.scorebook(current)?
        } else {
            self.room.scorebook_bounded(current, &Default::default())?
        };
        book.ok_or(Error::NotFound)
    }

    pub(super) fn attempt(&self, id: AttemptId) -> scorestone::Result<Verified<Attempt>> {
        let attempt = if self.options.unbounded {
            self.room.attempt(id)?
        } else {
            self.room.attempt_bounded(id, &Default::default())?
        };
        attempt.ok_or(Damage::RecordMissing.into())
    }

    /// What there is to do, given the dockets that were `left` by earlier runs. It writes nothing.
    pub(super) fn agenda(&self, left: &[Docket]) -> Result<Agenda> {
        let Self { judge, room, experiment, options } = *self;
        // In this order, a version that is made meanwhile hides no score.
        let pending = experiment.pending_assessments()?;
        let book = self.board()?;
        let selection = Selection::new(&book, &options.filter)?;
        let mut history = History::new(&judge.score, &book.assessments()?, &pending);
        history.add_abandoned(&judge.score, room, experiment)?;
        let recovered = self.recover(left, &mut history)?;

        let mut entries = Vec::new();
        selection.for_each_cell(|cell| -> scorestone::Result<()> {
            if let Some(scored) = cell.attempt {
                entries.push((scored.id, cell.repetition, scored.outcome.fault()));
            }
            Ok(())
        })?;
        let selected: Vec<AttemptId> = entries.iter().map(|entry| entry.0).collect();
        let subjects = room.attempt_subjects(&selected)?;
        let mut plan =
            JudgePlan::empty(judge.digest(), judge.files(), history.spent_usd(), history.is_adopted);
        let mut wanted = Vec::new();
        let mut outdated = 0;
        for ((attempt, repetition, fault), subject) in entries.into_iter().zip(subjects) {
            let Subject::Attempt { origin, .. } = subject else { continue };
            let standing = history.standing(origin);
            let is_outdated = standing.is_some_and(|it| it.attempt != attempt || it.judge != plan.judge);
            outdated += u64::from(is_outdated);
            // A redo that was cut short goes on where it was.
            if standing.is_some_and(|it| !is_outdated && (!options.redo || it.is_pending)) {
                plan.reused += 1;
            } else if !options.all_faults && !matches!(fault, None | Some(Fault::Unscored | Fault::Verifier))
            {
                plan.faults += 1;
            } else {
                let earlier = history.judgments(attempt);
                wanted.push((Turn { attempt, repetition, earlier, is_outdated }, standing.is_some()));
            }
        }
        let evidence = parallel::map(wanted.clone(), |(turn, _)| self.evidence(turn.attempt))?;
        let mut turns = Vec::new();
        for ((turn, has_score), evidence) in wanted.into_iter().zip(evidence) {
            if evidence == Evidence::Withheld {
                plan.withheld += 1;
                continue;
            }
            let count = match has_score {
                true if turn.is_outdated => &mut plan.outdated,
                true => &mut plan.redone,
                false if turn.earlier > 0 => &mut plan.retried,
                false => &mut plan.new,
            };
            *count += 1;
            plan.without_transcript += u64::from(evidence == Evidence::WithoutTranscript);
            turns.push(turn);
        }
        // By id is at random, so a part of the work is a fair sample, and one awkward task makes no row of
        // failures. What has been tried most comes last, and so cannot stop the rest again.
        turns.sort_unstable_by_key(|turn| (turn.earlier, turn.attempt));
        Ok(Agenda { plan, turns, selected, outdated, recovered })
    }

    fn recover(&self, left: &[Docket], history: &mut History) -> scorestone::Result<Vec<NewAssessment>> {
        let Self { judge, options, .. } = *self;
        let redactor = judge.redactor();
        let mut recovered = Vec::new();
        for docket in left {
            if history.judgments(docket.attempt) != docket.earlier {
                continue;
            }
            let attempt = match self.attempt(docket.attempt) {
                Err(error) if is_the_attempts_own(&error) => continue,
                attempt => attempt?,
            };
            let ended =
                docket.exit_code().ok_or_else(|| "the judge was stopped when its run was killed".into());
            let judgment = docket.judgment(ended, &attempt, &redactor, options.prices.as_ref());
            if judgment.answer.is_ok() || judgment.nanodollars().is_some() {
                let assessment = judgment.assessment(&judge.score, docket.judge, &attempt);
                history.add(&judge.score, &assessment);
                recovered.push(assessment);
            }
        }
        Ok(recovered)
    }

    fn evidence(&self, id: AttemptId) -> scorestone::Result<Evidence> {
        self.room.check_interrupt()?;
        let attempt = match self.attempt(id) {
            Err(error) if is_the_attempts_own(&error) => return Ok(Evidence::Unreadable),
            attempt => attempt?,
        };
        let attachments = world::attachments(&attempt, self.judge.is_blind);
        if !attachments.is_empty() && self.room.withheld(&attachments)?.iter().any(Option::is_some) {
            Ok(Evidence::Withheld)
        } else if attempt.evidence.messages.is_empty() {
            Ok(Evidence::WithoutTranscript)
        } else {
            Ok(self.room.messages_withheld(&attempt)?.map_or(Evidence::Whole, |_| Evidence::Withheld))
        }
    }
}
