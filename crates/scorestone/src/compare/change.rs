//! OLD against NEW: two experiments, or two versions of one.

use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;

use super::environments::Environments;
use super::history::{Entries, History, Trial};
use super::noise::StrictChanges;
use super::pair::{Rewards, TIE};
use super::yardstick::Yardstick;
use super::{
    CompareError, DropTest, Gate, GateFailure, GateReason, Matching, Pair, Result, SIGNIFICANCE, Source,
    Square,
};
use crate::record::Grader;
use crate::stats::Holm;
use crate::{AttemptId, Scorebook, summary};

/// The tool that an imported table's rows name as their grader.
const TABLE_GRADER: &str = "table";

/// What changed from one Scorebook to another. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The earlier Scorebook.
    pub old: Source,
    /// The later one.
    pub new: Source,
    /// What a fault or a missing cell counts as in the strict means: the worse of the two summaries' figures.
    pub worst_reward: f64,
    /// The matched candidates, by their rank in OLD.
    pub pairs: Vec<Changed>,
    /// Candidates of OLD for which NEW has no counterpart.
    pub only_old: Vec<String>,
    /// Candidates of NEW that are no one's counterpart.
    pub only_new: Vec<String>,
    /// Environments whose definition changed, so that a flip there may be no doing of the candidate's.
    pub changed_environments: summary::Changed,
    /// The gate, if one was [applied](Self::gated).
    pub gate: Option<Gate>,
}

/// What changed for one candidate. The Attempts that NEW inherited from OLD are left out of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// NEW as `a` against OLD as `b`, so that a positive difference is a gain unless lower is better.
    #[serde(flatten)]
    pub pair: Pair,
    /// Attempts left out of NEW, because it inherited them from OLD.
    pub shared: u64,
    /// NEW's own verdicts.
    pub new_verdicts: u64,
    /// NEW's own faults.
    pub new_faults: u64,
    /// NEW's own missing entries.
    pub new_missing: u64,
    /// Environments that the candidate attempted in OLD, and where NEW has no entry of its own.
    pub not_rerun: u64,
    /// The strict reward mean of OLD.
    pub old_strict_reward_mean: f64,
    /// The strict reward mean of NEW's own entries, over the environments of OLD.
    pub new_strict_reward_mean: f64,
    /// How much worse the second is than the first.
    pub drop: f64,
    /// The environments that changed: by direction, and then the largest change first.
    pub flips: Vec<Flip>,
    #[serde(skip)]
    strict_changes: StrictChanges,
}

/// An environment whose mean reward changed, or that now has only faults.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flip {
    /// Its name.
    pub environment: Arc<str>,
    /// Which way it went.
    pub direction: Direction,
    /// What OLD has.
    pub old: Side,
    /// What NEW has of its own.
    pub new: Side,
}

/// Which way an environment went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    /// Its mean reward got worse.
    Worse,
    /// It had a verdict, and all its new Attempts are faults.
    Faulted,
    /// Its mean reward got better.
    Better,
}

/// One side of a [`Flip`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// The mean reward of the verdicts.
    pub reward: Option<f64>,
    /// The Attempts, by repetition.
    pub attempts: Vec<Trial>,
}

/// A matched candidate, until the tests of all of them are known.
struct Match<'a> {
    old: &'a History,
    new: History,
    pair: Pair,
    shared: u64,
}

impl Change {
    /// Sets `new` against `old`.
    pub fn between(old: &Scorebook, new: &Scorebook, matching: Matching<'_>) -> Result<Self> {
        let yardstick = Yardstick::of(old.summary(), new.summary())?;
        let selection = matching.select(old, new)?;
        let mut environments = Environments::default();
        let before = History::read(old, &selection.old, |cell| environments.of_old(cell))?;
        let of_old = environments.names.len();
        let after = History::read(new, &selection.new, |cell| environments.of_new(cell))?;

        let mut matches = Vec::new();
        let mut only_old = Vec::new();
        let mut matched = HashSet::default();
        let ranked = old.summary().candidates.iter();
        for row in ranked.filter(|row| selection.old.binary_search(&row.index).is_ok()) {
            old.room().check_interrupt()?;
            let history = &before[row.index];
            let known: HashSet<AttemptId> = history.attempts().collect();
            let has_new = |index: usize| after[index].attempts().any(|attempt| !known.contains(&attempt));
            let Some(index) = selection.counterpart([old, new], row.index, has_new) else {
                only_old.push(row.name.clone());
                continue;
            };
            matched.insert(index);
            let own = if inherits([old, new], [history, &after[index]], &known)? {
                after[index].since(history, &known)
            } else {
                after[index].clone()
            };
            let old_rewards = Rewards::new(&row.name, &history.squares(), yardstick.sign);
            let new_rewards = Rewards::new(&new.labels()[index], &own.squares(), yardstick.sign);
            matches.push(Match {
                old: history,
                pair: Pair::test(&new_rewards, &old_rewards, environments.names.len() as u64),
                shared: (after[index].attempts().count() - own.attempts().count()) as u64,
                new: own,
            });
        }

        // A candidate that was not run again is no test, and must not weaken the others'.
        let tests = matches.iter().filter(|one| one.new.attempts().next().is_some());
        let family = Holm::new(tests.map(|one| (one.pair.p, 1)));
        let pairs = matches
            .into_iter()
            .map(|one| one.finish(&family, &environments.names, of_old, yardstick))
            .collect();
        let arrived = selection.new.iter().filter(|&&index| {
            !matched.contains(&index) && old.candidates().binary_search(&new.candidates()[index]).is_err()
        });
        let only_new = arrived.map(|&index| new.labels()[index].clone()).collect();
        Ok(Self {
            old: Source::of(old),
            new: Source::of(new),
            worst_reward: yardstick.worst,
            pairs,
            only_old,
            only_new,
            changed_environments: environments.redefined(),
            gate: None,
        })
    }

    /// Fills in [`gate`](Self::gate), allowing each strict reward mean to worsen by `max_drop`.
    pub fn gated(self, max_drop: f64) -> Result<Self> {
        self.with_gate(max_drop, None)
    }

    /// As [`gated`](Self::gated), but a drop fails only if noise does not explain it either. `max_drop` may be 0.
    pub fn gated_beyond_noise(self, max_drop: f64) -> Result<Self> {
        let rerun = self.pairs.iter().filter(|one| one.is_rerun());
        let family: Vec<_> = rerun.map(|one| (&*one.pair.b, one.drop, &one.strict_changes)).collect();
        let tests = DropTest::all(&family);
        self.with_gate(max_drop, Some(tests))
    }

    fn with_gate(self, max_drop: f64, tests: Option<Vec<DropTest>>) -> Result<Self> {
        if !(0.0..f64::INFINITY).contains(&max_drop) {
            return Err(CompareError::InvalidDrop);
        }
        let failure = |candidate: &str, reason| GateFailure { candidate: candidate.into(), reason };
        let explained = tests.iter().flatten().filter(|test| test.p_holm >= SIGNIFICANCE);
        let explained: HashSet<&str> = explained.map(|test| &*test.candidate).collect();
        let matched = self.pairs.iter().filter_map(|one| {
            let allowed = if explained.contains(&*one.pair.b) { f64::INFINITY } else { max_drop };
            Some(failure(&one.pair.b, one.objection(allowed)?))
        });
        let absent = self.only_old.iter().map(|label| failure(label, GateReason::Absent));
        let failures: Vec<GateFailure> = matched.chain(absent).collect();
        Ok(Self { gate: Some(Gate { max_drop, passed: failures.is_empty(), failures, tests }), ..self })
    }
}

/// Whether the Attempts that `after` shares with `before`, which has the `known` ones, are the same
/// executions. Equal rows of two tables have one id even if they report different runs, so rows count as
/// inherited only if the history grew.
fn inherits(
    [old, new]: [&Scorebook; 2],
    [before, after]: [&History; 2],
    known: &HashSet<AttemptId>,
) -> Result<bool> {
    let Some(shared) = after.attempts().find(|attempt| known.contains(attempt)) else { return Ok(false) };
    let names = old.summary().name.as_ref().zip(new.summary().name.as_ref());
    let is_itself = old.id() == new.id() && names.is_none_or(|(old, new)| old == new);
    if is_itself || after.grew_from(before) {
        return Ok(true);
    }
    let attempt = new.room().attempt(shared)?.ok_or(crate::Error::NotFound)?;
    Ok(!matches!(&attempt.facts.grader, Grader::Tool { name, .. } if name == TABLE_GRADER))
}

impl Changed {
    /// Whether NEW has any Attempt of its own.
    pub fn is_rerun(&self) -> bool {
        self.new_verdicts + self.new_faults > 0
    }

    fn objection(&self, max_drop: f64) -> Option<GateReason> {
        let ungraded = self.new_faults + self.new_missing + self.not_rerun;
        if !self.is_rerun() {
            Some(GateReason::NothingNew)
        } else if ungraded > self.new_verdicts {
            Some(GateReason::MostlyUngraded { ungraded, cells: ungraded + self.new_verdicts })
        } else if self.pair.environments == 0 {
            Some(GateReason::NothingInCommon)
        } else {
            (self.drop > max_drop + TIE).then_some(GateReason::Dropped { drop: self.drop })
        }
    }
}

impl Match<'_> {
    /// The first `of_old` of `environments` are OLD's.
    fn finish(
        self,
        family: &Holm,
        environments: &[Arc<str>],
        of_old: usize,
        yardstick: Yardstick,
    ) -> Changed {
        let squares = self.new.squares();
        let total = |count: fn(&Square) -> u32| squares.iter().map(|square| u64::from(count(square))).sum();
        let old_strict_reward_mean = yardstick.strict_mean(&self.old.squares(), of_old);
        let new_strict_reward_mean = yardstick.strict_mean(&squares, of_old);

        let mut flips = Vec::new();
        let mut not_rerun = 0;
        for (number, before) in self.old.0.iter().filter(|(_, before)| !before.trials.is_empty()) {
            match self.new.0.get(number) {
                Some(after) => flips.extend(Flip::between(
                    &environments[*number as usize],
                    before,
                    after,
                    yardstick.sign,
                )),
                None => not_rerun += 1,
            }
        }
        flips.sort_by(|a, b| {
            let larger = b.size(yardstick.worst).total_cmp(&a.size(yardstick.worst));
            a.direction.cmp(&b.direction).then(larger).then_with(|| a.environment.cmp(&b.environment))
        });
        Changed {
            pair: self.pair.among(family),
            shared: self.shared,
            new_verdicts: total(|square| square.tally.verdicts),
            new_faults: total(|square| square.tally.faults),
            new_missing: total(|square| square.tally.missing),
            not_rerun,
            old_strict_reward_mean,
            new_strict_reward_mean,
            drop: yardstick.sign * (old_strict_reward_mean - new_strict_reward_mean) + 0.0,
            flips,
            strict_changes: StrictChanges::new(&self.old.squares(), &squares, of_old, yardstick),
        }
    }
}

impl Flip {
    fn between(environment: &Arc<str>, old: &Entries, new: &Entries, sign: f64) -> Option<Self> {
        let before = old.square(0).tally.mean_reward()?;
        let after = new.square(0).tally.mean_reward();
        let direction = match after {
            Some(after) if sign * (after - before) < -TIE => Direction::Worse,
            Some(after) if sign * (after - before) > TIE => Direction::Better,
            None if !new.trials.is_empty() => Direction::Faulted,
            _ => return None,
        };
        Some(Self {
            environment: environment.clone(),
            direction,
            old: Side { reward: Some(before), attempts: old.trials.clone() },
            new: Side { reward: after, attempts: new.trials.clone() },
        })
    }

    fn size(&self, worst: f64) -> f64 {
        (self.new.reward.unwrap_or(worst) - self.old.reward.unwrap_or(worst)).abs()
    }
}
