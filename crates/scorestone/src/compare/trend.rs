//! One candidate through the versions of an experiment: its runs, and what flipped from one to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::pair::TIE;
use super::results::{Entries, Results};
use super::succession::{ChangeKind, Succession};
use super::yardstick::{StrictMean, Worst};
use super::{Direction, Result, runs};
use crate::record::Tally;
use crate::{AttemptId, RunLabel, Scorebook};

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
    /// Its label, or else that version's.
    pub label: Option<RunLabel>,
    /// Its strict reward mean, over its own environments and those that the candidate had before.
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
    /// The label of its run.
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
    pub(super) book: &'a Scorebook,
    /// Whether all that it has changed is known to be of one run.
    pub(super) is_one_run: bool,
}

impl Moment<'_> {
    fn sign(&self) -> f64 {
        self.book.summary().sign()
    }
}

/// A run's score, before the worst reward of all versions is known.
#[derive(Clone, Copy)]
pub(super) struct RunScore {
    mean: StrictMean,
    sign: f64,
}

impl RunScore {
    pub(super) fn with(self, worst: &Worst) -> f64 {
        self.mean.with(worst.towards(self.sign))
    }
}

/// Where a run came in.
#[derive(Clone)]
struct Start {
    /// Orders a line's runs, of which one version can bring several.
    serial: u64,
    version: u64,
    label: Option<RunLabel>,
}

struct Run {
    start: Start,
    results: Results,
    /// As [`Summary::sign`](crate::summary::Summary::sign).
    sign: f64,
}

impl Run {
    fn score(&self) -> RunScore {
        let squares = self.results.squares();
        RunScore { mean: StrictMean::of(&squares, squares.len()), sign: self.sign }
    }

    /// Whether `own` only adds environments that this run has yet to try, as in a loop that publishes each.
    fn goes_on_with(&self, own: &Results, held: &HashSet<AttemptId>, moment: &Moment<'_>) -> bool {
        let is_untried = |number| self.results.0.get(number).is_none_or(|entries| entries.trials.is_empty());
        self.start.label.as_ref() == moment.label
            && own.0.keys().all(is_untried)
            && self.results.attempts().all(|id| held.contains(&id))
    }
}

/// A [`Trend`] in the making.
#[derive(Default)]
pub(super) struct Line {
    pub(super) name: String,
    runs: Vec<Run>,
    /// The run that each Attempt was taken from, in case it comes back.
    withdrawn: HashMap<AttemptId, Start>,
    /// How many runs it has had.
    started: u64,
}

impl Line {
    /// Takes the step from `before` to `after`, and returns the score of the latest run that it touched.
    pub(super) fn advance(
        &mut self,
        step: Succession,
        [before, after]: [&Results; 2],
        moment: &Moment<'_>,
    ) -> Result<Option<RunScore>> {
        let held: HashSet<AttemptId> = after.attempts().collect();
        self.bring_back(&step, after, moment);
        let corrected = self.correct(&step, after, moment);
        if matches!(step.kind, ChangeKind::Corrected | ChangeKind::Unchanged) {
            return Ok(self.retract(before, &held).or(corrected));
        }
        let goes_on =
            |run: &&Run| step.kind == ChangeKind::Amended || run.goes_on_with(&step.own, &held, moment);
        if let Some(latest) = self.runs.last().filter(goes_on) {
            let results = amended(&latest.results, &step.own, after, &held);
            // A retry or a resumed run completes the run. Only a verdict that was given again is another sample.
            let corrections: HashSet<&AttemptId> = step.corrections.values().collect();
            let mut verdicts = before.trials().filter(|old| old.outcome.reward().is_some());
            if verdicts.all(|old| held.contains(&old.attempt) || corrections.contains(&old.attempt))
                && let Some(run) = self.runs.last_mut()
            {
                run.results = results;
                run.sign = moment.sign();
            } else {
                self.add_run(results, moment.label.cloned(), moment);
            }
        } else {
            // As in a comparison, an environment that was skipped is a gap.
            let mut expected: BTreeSet<u32> = before.placed().map(|(number, _)| number).collect();
            let runs = if moment.is_one_run {
                vec![(moment.label.cloned(), step.own)]
            } else {
                runs::split(moment.book, step.own, moment.label)?
            };
            for (label, mut results) in runs {
                for &number in &expected {
                    results.edit().entry(number).or_insert(Entries { trials: Vec::new(), missing: 1 });
                }
                expected.extend(results.0.keys());
                self.add_run(results, label, moment);
            }
        }
        Ok(self.runs.last().map(Run::score))
    }

    fn add_run(&mut self, results: Results, label: Option<RunLabel>, moment: &Moment<'_>) {
        self.started += 1;
        let start = Start { serial: self.started, version: moment.number, label };
        self.runs.push(Run { start, results, sign: moment.sign() });
    }

    /// Forgets the Attempts that a version has taken back, by an exclusion or by restoring an earlier version.
    /// Returns the score of the latest run that this leaves a part of.
    fn retract(&mut self, before: &Results, held: &HashSet<AttemptId>) -> Option<RunScore> {
        let gone: HashSet<AttemptId> = before.attempts().filter(|id| !held.contains(id)).collect();
        let mut latest = None;
        self.runs.retain_mut(|run| {
            if gone.is_empty() || !run.results.attempts().any(|id| gone.contains(&id)) {
                return true;
            }
            run.results.edit().retain(|_, entries| {
                for trial in entries.trials.extract_if(.., |trial| gone.contains(&trial.attempt)) {
                    self.withdrawn.insert(trial.attempt, run.start.clone());
                }
                entries.len() > 0
            });
            let stays = run.results.attempts().next().is_some();
            latest = stays.then(|| run.score()).or(latest);
            stays
        });
        latest
    }

    /// Follows the environments that a Review renamed or excluded, as [`Results::regroup`] does.
    pub(super) fn regroup(&mut self, fates: &HashMap<u32, Option<u32>>, found: &HashMap<AttemptId, u32>) {
        for run in &mut self.runs {
            run.results.regroup(fates, found);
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
            let start = self.withdrawn.remove(&trial.attempt);
            let place = match start {
                Some(start) => {
                    let place = self.runs.partition_point(|run| run.start.serial < start.serial);
                    if self.runs.get(place).is_none_or(|run| run.start.serial != start.serial) {
                        self.runs
                            .insert(place, Run { start, results: Results::default(), sign: moment.sign() });
                    }
                    place
                }
                None => {
                    if self.runs.is_empty() {
                        self.add_run(Results::default(), moment.label.cloned(), moment);
                    }
                    self.runs.len() - 1
                }
            };
            self.runs[place].results.edit().entry(number).or_default().trials.push(*trial);
        }
    }

    /// Puts each correction into the runs that have what it corrects.
    fn correct(&mut self, step: &Succession, after: &Results, moment: &Moment<'_>) -> Option<RunScore> {
        let successors: BTreeMap<_, _> = after
            .trials()
            .filter_map(|trial| Some((*step.corrections.get(&trial.attempt)?, *trial)))
            .collect();
        let mut latest = None;
        for run in self.runs.iter_mut().filter(|_| !successors.is_empty()) {
            let mut is_touched = false;
            for trial in run.results.edit().values_mut().flat_map(|entries| &mut entries.trials) {
                if let Some(successor) = successors.get(&trial.attempt) {
                    *trial = *successor;
                    is_touched = true;
                }
            }
            if is_touched {
                run.sign = moment.sign();
                latest = Some(run.score());
            }
        }
        latest
    }

    pub(super) fn finish(self, environments: &[Arc<str>], worst: &Worst) -> Trend {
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
        let point = |run: Run| TrendPoint {
            score: run.score().with(worst),
            version: run.start.version,
            label: run.start.label,
        };
        Trend { name: self.name, runs: self.runs.into_iter().map(point).collect(), environments }
    }
}

/// The `latest` run without the Attempts that are no longer `held`, and with the `own` ones of `after`.
fn amended(latest: &Results, own: &Results, after: &Results, held: &HashSet<AttemptId>) -> Results {
    let mut results = latest.clone();
    for (number, entries) in own.0.iter() {
        let amended = results.edit().entry(*number).or_default();
        amended.trials.extend(&entries.trials);
        amended.missing = after.0[number].missing;
    }
    results.edit().retain(|number, entries| {
        entries.trials.retain(|trial| held.contains(&trial.attempt));
        entries.len() > 0 && after.0.contains_key(number)
    });
    results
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
        let Start { version, label, .. } = &run.start;
        self.last_flip = Some(LastFlip { version: *version, label: label.clone(), direction, old, new });
    }
}
