//! OLD against NEW: two experiments, or two versions of one.

use std::sync::Arc;

use foldhash::HashSet;
use serde::Serialize;

use super::environments::Environments;
use super::lineage::Lineage;
use super::matching::{Counterparts, heirs};
use super::matrix::each_cell;
use super::noise::StrictChanges;
use super::pair::{Family, Rewards, TIE};
use super::results::Results;
use super::succession::{ChangeKind, Kinship, Sides, Succession};
use super::superseded::{can_succeed, superseded};
use super::yardstick::Yardstick;
use super::{
    CompareError, DropTest, Flip, Gate, GateFailure, GateReason, Matching, Pair, Result, SIGNIFICANCE,
    Source, Square, runs,
};
use crate::explain::Step;
use crate::record::Candidate;
use crate::{AttemptId, Cell, Scorebook, summary};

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
    /// Candidates of OLD that were not run again, as a later version of their agent was in OLD. No gate fails them.
    pub superseded: Vec<String>,
    /// Environments whose definition changed, so that a flip there may be no doing of the candidate's.
    pub changed_environments: summary::Changed,
    /// The Assessments that only one of two versions has, and what they moved on NEW's Attempts.
    pub steps: Vec<Step>,
    /// The gate, if one was [applied](Self::gated).
    pub gate: Option<Gate>,
}

/// What changed for one candidate. If it has a new run, that alone is NEW. Otherwise both sides are whole.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Changed {
    /// NEW as `a` against OLD as `b`, so that a positive difference is a gain unless lower is better.
    #[serde(flatten)]
    pub pair: Pair,
    /// What happened to it.
    pub kind: ChangeKind,
    /// Attempts that NEW inherited from OLD.
    pub shared: u64,
    /// Attempts of NEW that correct or regrade one of OLD. They are not among its own.
    pub corrected: u64,
    /// NEW's own verdicts.
    pub new_verdicts: u64,
    /// NEW's own faults.
    pub new_faults: u64,
    /// NEW's own missing entries.
    pub new_missing: u64,
    /// Environments that the candidate attempted in OLD, and where a new run has no entry. Without a new run,
    /// the Attempts of NEW that are not its own.
    pub not_rerun: u64,
    /// The strict reward mean of OLD.
    pub old_strict_reward_mean: f64,
    /// The strict reward mean of NEW, over the environments of OLD unless only a Review sets them apart.
    pub new_strict_reward_mean: f64,
    /// How much worse the second is than the first.
    pub drop: f64,
    /// The environments that changed: by direction, and then the largest change first.
    pub flips: Vec<Flip>,
    #[serde(skip)]
    strict_changes: StrictChanges,
}

/// A matched candidate, until the tests of all of them are known.
struct Match<'a> {
    old: &'a Results,
    /// What stands for NEW.
    new: Results,
    pair: Pair,
    step: Succession,
    /// Its scores on the two boards, if nothing but their Reviews sets them apart.
    board_scores: Option<[f64; 2]>,
}

impl Change {
    /// Sets `new` against `old`.
    pub fn between(old: &Scorebook, new: &Scorebook, matching: Matching<'_>) -> Result<Self> {
        let yardstick = Yardstick::of(old.summary(), new.summary())?;
        let kinship = Kinship::of(old, new)?;
        let is_same_evidence = old.certified_id() == new.certified_id();
        let mut lineage = None;
        let mut steps = Vec::new();
        let is_reviewed_anew = !old.has_log_of(new) && (kinship == Kinship::Versions || is_same_evidence);
        if is_reviewed_anew {
            let [old_log, log] = [old.assessments()?, new.assessments()?];
            lineage = Lineage::new([old, new], [&old_log, &log])?;
            steps = new.steps_since(old, &old_log, &log)?;
        }
        let lineage = lineage.as_ref();
        let selection = matching.select(old, new, lineage)?;
        let mut environments = Environments::new(lineage);
        let before = read(old, &selection.old, |cell| environments.of_old(cell), |_| None)?;
        let of_old = environments.names.len();
        let earlier =
            |index: usize| Some(&before[old.candidates().binary_search(&new.candidates()[index]).ok()?]);
        let after = read(new, &selection.new, |cell| Some(environments.of_new(cell)), earlier)?;

        let sides = Sides::new(old, new, kinship, lineage)?;
        let heirs: Vec<_> =
            (0..old.candidates().len()).map(|index| heirs(old, new, lineage, index)).collect();
        let inherited: HashSet<&Candidate> = heirs.iter().flatten().copied().collect();
        let is_known = |candidate: &Candidate| inherited.contains(candidate);
        let outdated = superseded(old, &before, 0..old.candidates().len())?;
        let current = heirs.iter().enumerate().filter(|(index, _)| !outdated.contains(index));
        let current: HashSet<&Candidate> = current.flat_map(|(_, heirs)| heirs).copied().collect();
        let arrivals = selection.new.iter().copied().filter(|&index| !is_known(&new.candidates()[index]));
        let passed_over = superseded(new, &after, arrivals.filter(|_| kinship == Kinship::Versions))?;
        let passed_over: HashSet<_> = passed_over.iter().map(|&index| &new.candidates()[index]).collect();
        let counterparts = Counterparts::new(current, new.candidates(), |candidate| {
            is_known(candidate) || passed_over.contains(candidate)
        });
        let mut superseded = Vec::new();
        let mut new_scores = vec![0.0; new.candidates().len()];
        new.summary().candidates.iter().for_each(|row| new_scores[row.index] = row.strict_reward_mean);
        let mut matches = Vec::new();
        let mut only_old = Vec::new();
        let mut matched = HashSet::default();
        let ranked = old.summary().candidates.iter();
        for row in ranked.filter(|row| selection.old.binary_search(&row.index).is_ok()) {
            old.room().check_interrupt()?;
            let earlier = &before[row.index];
            let known: HashSet<AttemptId> = earlier.attempts().collect();
            let has_new = |index: usize| after[index].attempts().any(|attempt| !known.contains(&attempt));
            let is_outdated = outdated.contains(&row.index);
            let mut found = if selection.chosen { selection.new.clone() } else { Vec::new() };
            let mut do_nights_add_up = false;
            for heir in heirs[row.index].iter().filter(|_| !selection.chosen) {
                let same = new.candidates().binary_search(heir).ok();
                let counterpart = if is_outdated { same } else { counterparts.of(heir, has_new) };
                found.extend(match same.zip(counterpart).filter(|(same, other)| same != other) {
                    Some((same, other)) if !can_succeed(new, &after[same], &after[other])? => Some(same),
                    _ => counterpart,
                });
                do_nights_add_up |=
                    same.is_some_and(|same| after[same].attempts().any(|attempt| known.contains(&attempt)));
            }
            let is_superseded = is_outdated && matching == Matching::ByName;
            if found.is_empty() {
                if is_superseded { &mut superseded } else { &mut only_old }.push(row.name.clone());
            }
            for index in found {
                matched.insert(index);
                let mut step = sides.succession(&old.candidates()[row.index], earlier, &after[index])?;
                let is_only_reviewed = is_same_evidence && is_reviewed_anew && !selection.chosen;
                let board_scores = is_only_reviewed.then_some([row.strict_reward_mean, new_scores[index]]);
                if board_scores.is_some_and(|[old, new]| (old - new).abs() > TIE) {
                    step.kind = ChangeKind::Corrected;
                }
                if is_superseded && matches!(step.kind, ChangeKind::Corrected | ChangeKind::Unchanged) {
                    superseded.push(row.name.clone());
                    if step.kind == ChangeKind::Unchanged {
                        continue;
                    }
                }
                let has_inherited = step.shared > 0 || (do_nights_add_up && kinship == Kinship::Versions);
                if step.kind == ChangeKind::NewRun && has_inherited {
                    step.own = runs::last(new, step.own)?;
                }
                let compared =
                    if step.kind == ChangeKind::NewRun { &step.own } else { &after[index] }.clone();
                let old_rewards = Rewards::new(&row.name, &earlier.squares(), yardstick.sign);
                let new_rewards = Rewards::new(&new.labels()[index], &compared.squares(), yardstick.sign);
                let pair = Pair::test(&new_rewards, &old_rewards, environments.names.len() as u64);
                matches.push(Match { old: earlier, new: compared, pair, step, board_scores });
            }
        }

        // A candidate that was not run again is no test, and must not weaken the others'.
        let tests = matches.iter().filter(|one| one.step.kind != ChangeKind::Unchanged);
        let family = Family::of(tests.map(|one| &one.pair));
        let pairs = matches
            .into_iter()
            .map(|one| one.finish(&family, &environments.names, of_old, yardstick))
            .collect();
        let arrived = selection
            .new
            .iter()
            .filter(|&&index| !matched.contains(&index) && !is_known(&new.candidates()[index]));
        let only_new = arrived.map(|&index| new.labels()[index].clone()).collect();
        Ok(Self {
            old: Source::of(old),
            new: Source::of(new),
            worst_reward: yardstick.worst,
            pairs,
            only_old,
            only_new,
            superseded,
            changed_environments: environments.redefined(),
            steps,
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
        let superseded: HashSet<&str> = self.superseded.iter().map(String::as_str).collect();
        let gated = self.pairs.iter().filter(|one| !superseded.contains(&*one.pair.b));
        let matched = gated.filter_map(|one| {
            let allowed = if explained.contains(&*one.pair.b) { f64::INFINITY } else { max_drop };
            Some(failure(&one.pair.b, one.objection(allowed)?))
        });
        let absent = self.only_old.iter().map(|label| failure(label, GateReason::Absent));
        let failures: Vec<GateFailure> = matched.chain(absent).collect();
        Ok(Self { gate: Some(Gate { max_drop, passed: failures.is_empty(), failures, tests }), ..self })
    }
}

/// The results of each candidate of `book`, of which only the sorted `wanted` are filled in. Those that equal
/// the candidate's `earlier` ones share their memory.
fn read<'a>(
    book: &Scorebook,
    wanted: &[usize],
    mut number: impl FnMut(&Cell<'_>) -> Option<u32>,
    earlier: impl Fn(usize) -> Option<&'a Results>,
) -> Result<Vec<Results>> {
    let mut all = vec![Results::default(); book.candidates().len()];
    let mut in_hand = 0;
    each_cell(book, |cell| {
        let left = std::mem::replace(&mut in_hand, cell.candidate_index);
        if left != in_hand
            && let Some(same) = earlier(left).filter(|earlier| **earlier == all[left])
        {
            all[left] = same.clone();
        }
        if let Some(number) = number(&cell)
            && wanted.binary_search(&cell.candidate_index).is_ok()
        {
            all[cell.candidate_index].add(number, &cell);
        }
    })?;
    Ok(all)
}

impl Changed {
    /// Whether NEW has any execution of its own. A correction is none.
    pub fn is_rerun(&self) -> bool {
        self.new_verdicts + self.new_faults > 0
    }

    fn objection(&self, max_drop: f64) -> Option<GateReason> {
        let ungraded = self.new_faults + self.new_missing + self.not_rerun;
        if self.kind == ChangeKind::Corrected {
            Some(GateReason::OnlyCorrected)
        } else if !self.is_rerun() {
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
        family: &Family,
        environments: &[Arc<str>],
        of_old: usize,
        yardstick: Yardstick,
    ) -> Changed {
        let squares = self.new.squares();
        let own = self.step.own.squares();
        let total = |count: fn(&Square) -> u32| own.iter().map(|square| u64::from(count(square))).sum();
        let [old_strict_reward_mean, new_strict_reward_mean] = self.board_scores.unwrap_or_else(|| {
            [&self.old.squares(), &squares].map(|side| yardstick.strict_mean(side, of_old))
        });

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
        let corrected = self.step.corrections.len() as u64;
        if self.step.kind != ChangeKind::NewRun {
            not_rerun += self.step.shared + corrected;
        }
        flips.sort_by(|a, b| {
            let larger = b.size(yardstick.worst).total_cmp(&a.size(yardstick.worst));
            a.direction.cmp(&b.direction).then(larger).then_with(|| a.environment.cmp(&b.environment))
        });
        Changed {
            pair: self.pair.among(family),
            kind: self.step.kind,
            shared: self.step.shared,
            corrected,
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
