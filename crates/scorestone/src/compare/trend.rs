//! One candidate through the versions of an experiment: its runs, and what flipped from one to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Direction;
use super::pair::TIE;
use super::results::Results;
use super::succession::{ChangeKind, Succession};
use crate::record::Tally;
use crate::summary::Summary;
use crate::{AttemptId, RunLabel};

/// A candidate over time. It goes on under a new set-up or version where `compare` would match the two.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trend {
    /// Its latest label.
    pub name: String,
    /// Its runs as they now stand, corrections included. The oldest is first.
    pub runs: Vec<TrendPoint>,
    /// The environments that flipped or are flaky, the latest flip first.
    pub environments: Vec<EnvironmentTrend>,
}

/// One run of a candidate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrendPoint {
    /// The number of the version that brought it.
    pub version: u64,
    /// That version's label.
    pub label: Option<RunLabel>,
    /// Its strict reward mean, over the environments in which it has entries.
    pub score: f64,
}

/// How one environment has fared over a candidate's runs. A run with only faults there is passed over.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EnvironmentTrend {
    /// Its name.
    pub environment: Arc<str>,
    /// How often its mean reward changed from one run to the next.
    pub flips: u64,
    /// The latest of those changes.
    pub last_flip: Option<LastFlip>,
    /// Whether it has flipped both ways, or has both passed and failed within one run.
    pub flaky: bool,
}

/// The latest change of an environment's mean reward.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LastFlip {
    /// The number of the version that brought it.
    pub version: u64,
    /// That version's label.
    pub label: Option<RunLabel>,
    /// Which way it went.
    pub direction: Direction,
    /// The mean reward before.
    pub old: f64,
    /// The mean reward after.
    pub new: f64,
}

/// The version that is being read.
pub(super) struct Moment<'a> {
    pub(super) number: u64,
    pub(super) label: Option<&'a RunLabel>,
    pub(super) summary: &'a Summary,
}

struct Run {
    point: TrendPoint,
    results: Results,
    /// As [`Summary::sign`].
    sign: f64,
}

/// A [`Trend`] in the making.
#[derive(Default)]
pub(super) struct Line {
    pub(super) name: String,
    runs: Vec<Run>,
    /// The run that each Attempt was taken from, in case it comes back.
    withdrawn: HashMap<AttemptId, TrendPoint>,
}

impl Line {
    /// Takes the step from `before` to `after`, and returns the score of the latest run that it touched.
    pub(super) fn advance(
        &mut self,
        step: Succession,
        [before, after]: [&Results; 2],
        moment: &Moment<'_>,
    ) -> Option<f64> {
        let held: HashSet<AttemptId> = after.attempts().collect();
        self.bring_back(&step, after, moment);
        let corrected = self.correct(&step, after, moment);
        let latest = self.runs.last().map(|run| &run.results);
        let results = match (step.kind, latest) {
            (ChangeKind::Corrected | ChangeKind::Unchanged, _) => {
                return self.retract(before, &held, moment).or(corrected);
            }
            (ChangeKind::Amended, Some(latest)) => amended(latest, &step.own, after, &held),
            _ => step.own,
        };
        // A retry or a resumed run completes the run. Only a verdict that was given again is another sample.
        let corrections: HashSet<&AttemptId> = step.corrections.values().collect();
        let mut verdicts = before.trials().filter(|old| old.outcome.reward().is_some());
        let is_completion = step.kind == ChangeKind::Amended
            && verdicts.all(|old| held.contains(&old.attempt) || corrections.contains(&old.attempt));
        let score = score(&results, moment.summary);
        let point = match self.runs.pop_if(|_| is_completion) {
            Some(run) => TrendPoint { score, ..run.point },
            None => TrendPoint { version: moment.number, label: moment.label.cloned(), score },
        };
        self.runs.push(Run { point, results, sign: moment.summary.sign() });
        Some(score)
    }

    /// Forgets the Attempts that a version has taken back, by an exclusion or by restoring an earlier version.
    /// Returns the score of the latest run that this leaves a part of.
    fn retract(&mut self, before: &Results, held: &HashSet<AttemptId>, moment: &Moment<'_>) -> Option<f64> {
        let gone: HashSet<AttemptId> = before.attempts().filter(|id| !held.contains(id)).collect();
        let mut latest = None;
        self.runs.retain_mut(|run| {
            if gone.is_empty() || !run.results.attempts().any(|id| gone.contains(&id)) {
                return true;
            }
            run.results.0.retain(|_, entries| {
                for trial in entries.trials.extract_if(.., |trial| gone.contains(&trial.attempt)) {
                    self.withdrawn.insert(trial.attempt, run.point.clone());
                }
                entries.len() > 0
            });
            run.point.score = score(&run.results, moment.summary);
            let stays = run.results.attempts().next().is_some();
            latest = stays.then_some(run.point.score).or(latest);
            stays
        });
        latest
    }

    /// Follows the environments that a Review renamed or excluded, as [`Results::regroup`] does.
    pub(super) fn regroup(
        &mut self,
        fates: &HashMap<u32, Option<u32>>,
        found: &HashMap<AttemptId, u32>,
        summary: &Summary,
    ) {
        for run in &mut self.runs {
            if run.results.regroup(fates, found) {
                run.point.score = score(&run.results, summary);
            }
        }
    }

    /// Puts the Attempts that a Review brought back into their runs. Those of another row join the latest.
    fn bring_back(&mut self, step: &Succession, after: &Results, moment: &Moment<'_>) {
        if step.corrections.is_empty() {
            return;
        }
        let present: HashSet<AttemptId> = self.runs.iter().flat_map(|run| run.results.attempts()).collect();
        let is_back = |id: &AttemptId| step.corrections.get(id) == Some(id) && !present.contains(id);
        for (number, trial) in after.placed().filter(|(_, trial)| is_back(&trial.attempt)) {
            let point = self.withdrawn.remove(&trial.attempt);
            let point = point.or_else(|| Some(self.runs.last()?.point.clone())).unwrap_or_else(|| {
                TrendPoint { version: moment.number, label: moment.label.cloned(), score: 0.0 }
            });
            let place = self.runs.partition_point(|run| run.point.version < point.version);
            if self.runs.get(place).is_none_or(|run| run.point.version != point.version) {
                self.runs
                    .insert(place, Run { point, results: Results::default(), sign: moment.summary.sign() });
            }
            self.runs[place].results.0.entry(number).or_default().trials.push(*trial);
        }
    }

    /// Puts each correction into the runs that have what it corrects.
    fn correct(&mut self, step: &Succession, after: &Results, moment: &Moment<'_>) -> Option<f64> {
        let successors: BTreeMap<_, _> = after
            .trials()
            .filter_map(|trial| Some((*step.corrections.get(&trial.attempt)?, *trial)))
            .collect();
        let mut latest = None;
        for run in self.runs.iter_mut().filter(|_| !successors.is_empty()) {
            let mut is_touched = false;
            for trial in run.results.0.values_mut().flat_map(|entries| &mut entries.trials) {
                if let Some(successor) = successors.get(&trial.attempt) {
                    *trial = *successor;
                    is_touched = true;
                }
            }
            if is_touched {
                run.point.score = score(&run.results, moment.summary);
                run.sign = moment.summary.sign();
                latest = Some(run.point.score);
            }
        }
        latest
    }

    pub(super) fn finish(self, environments: &[Arc<str>]) -> Trend {
        let mut courses = BTreeMap::<u32, Course>::new();
        for run in &self.runs {
            for square in run.results.squares() {
                courses.entry(square.environment).or_default().add(square.tally, run);
            }
        }
        let notable = courses.into_iter().filter(|(_, course)| course.flips > 0 || course.is_flaky);
        let mut environments: Vec<_> = notable
            .map(|(number, course)| EnvironmentTrend {
                environment: environments[number as usize].clone(),
                flips: course.flips,
                last_flip: course.last_flip,
                flaky: course.is_flaky,
            })
            .collect();
        environments.sort_by_key(|one| {
            let flip = one.last_flip.as_ref();
            (std::cmp::Reverse(flip.map(|flip| flip.version)), flip.map(|flip| flip.direction))
        });
        Trend { name: self.name, runs: self.runs.into_iter().map(|run| run.point).collect(), environments }
    }
}

/// The `latest` run without the Attempts that are no longer `held`, and with the `own` ones of `after`.
fn amended(latest: &Results, own: &Results, after: &Results, held: &HashSet<AttemptId>) -> Results {
    let mut results = latest.clone();
    for (number, entries) in &own.0 {
        let amended = results.0.entry(*number).or_default();
        amended.trials.extend(&entries.trials);
        amended.missing = after.0[number].missing;
    }
    results.0.retain(|number, entries| {
        entries.trials.retain(|trial| held.contains(&trial.attempt));
        entries.len() > 0 && after.0.contains_key(number)
    });
    results
}

fn score(results: &Results, summary: &Summary) -> f64 {
    let squares = results.squares();
    let strict =
        squares.iter().map(|square| square.tally.earned() + summary.worst_reward * square.tally.gap_share());
    strict.sum::<f64>() / squares.len().max(1) as f64 + 0.0
}

/// An [`EnvironmentTrend`] in the making.
#[derive(Default)]
struct Course {
    reward: Option<f64>,
    flips: u64,
    last_flip: Option<LastFlip>,
    is_flaky: bool,
}

impl Course {
    fn add(&mut self, tally: Tally, run: &Run) {
        let Some(new) = tally.mean_reward() else { return };
        self.is_flaky |= (1..tally.verdicts).contains(&tally.passed);
        let Some(old) = self.reward.replace(new).filter(|old| (new - old).abs() > TIE) else { return };
        let direction = if run.sign * (new - old) > 0.0 { Direction::Better } else { Direction::Worse };
        self.flips += 1;
        self.is_flaky |= self.last_flip.as_ref().is_some_and(|last| last.direction != direction);
        let TrendPoint { version, label, .. } = &run.point;
        self.last_flip = Some(LastFlip { version: *version, label: label.clone(), direction, old, new });
    }
}
