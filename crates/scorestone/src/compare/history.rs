//! An experiment through all its versions.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;

use super::environments::AcrossVersions;
use super::lineage::Lineage;
use super::matching::Counterparts;
use super::pair::TIE;
use super::results::Results;
use super::succession::{ChangeKind, Kinship, Sides, Succession};
use super::superseded::can_succeed;
use super::trend::{Line, Moment, RunScore, Trend};
use super::yardstick::Worst;
use super::{CompareError, MAX_ATTEMPTS, Result, runs};
use crate::record::{Candidate, Logged};
use crate::summary::Reviewed;
use crate::{AttemptId, ContentId, Error, Experiment, LabelledVersion, Name, Scorebook, ScorebookLimits};

/// Each version of an experiment, and each candidate's course. Serialised, it is the command line's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct History {
    /// The experiment.
    pub name: Name,
    /// Whether a lower reward is the better one in its current version.
    pub lower_is_better: bool,
    /// Its versions, newest first.
    pub versions: Vec<HistoryVersion>,
    /// Its candidates by their current rank, and then those that it no longer has.
    pub candidates: Vec<Trend>,
}

/// One version.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HistoryVersion {
    /// Its number, Scorebook, time and label.
    #[serde(flatten)]
    pub entry: LabelledVersion,
    /// What its Review changed; `None` for a board as it was certified.
    pub review: Option<Reviewed>,
    /// Its candidates, by rank.
    pub candidates: Vec<VersionScore>,
}

/// One candidate in one version.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VersionScore {
    /// Its label.
    pub name: String,
    /// What the version did to it.
    pub kind: ChangeKind,
    /// Its score on the version's leaderboard, over all the runs that it holds.
    pub strict_reward_mean: f64,
    /// The score of the last run that the version brought or changed.
    pub run_score: Option<f64>,
}

impl History {
    /// Reads every version within `limits`, and each Scorecard once. `None` if nothing is published.
    pub fn bounded(experiment: &Experiment, limits: &ScorebookLimits) -> Result<Option<Self>> {
        Self::within(experiment, Some(limits))
    }

    /// The same through the ordinary readers: the same checks, without the ceilings.
    pub fn read(experiment: &Experiment) -> Result<Option<Self>> {
        Self::within(experiment, None)
    }

    fn within(experiment: &Experiment, limits: Option<&ScorebookLimits>) -> Result<Option<Self>> {
        let mut walk = Walk::default();
        let name = experiment.name();
        experiment
            .room
            .each_version(name, limits, |entry, book, previous| walk.add(entry, book, previous))?;
        let Walk { mut versions, lines, ranks, environments, lower_is_better, run_scores, worst, .. } = walk;
        let scores = versions.iter_mut().flat_map(|version| &mut version.candidates);
        for (score, run_score) in scores.zip(run_scores) {
            score.run_score = run_score.map(|run_score| run_score.with(&worst));
        }
        versions.reverse();
        let mut lines: Vec<_> = lines.into_iter().enumerate().collect();
        lines.sort_by_key(|(line, _)| ranks.get(line).copied().unwrap_or(usize::MAX));
        let trends = lines.into_iter().map(|(_, line)| line.finish(&environments.names, &worst));
        let candidates = trends.filter(|trend| !trend.runs.is_empty()).collect();
        Ok((!versions.is_empty()).then(|| Self { name: name.clone(), lower_is_better, versions, candidates }))
    }
}

/// A candidate's entries in the latest version, with the Scorecards that they are in.
#[derive(Default)]
struct Standing {
    scorecards: Vec<ContentId>,
    results: Results,
    score: f64,
}

#[derive(Default)]
struct Walk {
    versions: Vec<HistoryVersion>,
    /// For each candidate of each of them in turn.
    run_scores: Vec<Option<RunScore>>,
    worst: Worst,
    standings: HashMap<Candidate, Standing>,
    lines: Vec<Line>,
    /// The candidate that each line has come to, with the line's index.
    heads: BTreeMap<Candidate, usize>,
    /// Each line's rank in the latest version.
    ranks: HashMap<usize, usize>,
    environments: AcrossVersions,
    lower_is_better: bool,
    /// The log of the latest version.
    log: Vec<Logged>,
    /// How many Attempts the lines may hold by now.
    attempts: u64,
}

impl Walk {
    fn add(&mut self, entry: LabelledVersion, book: &Scorebook, previous: Option<&Scorebook>) -> Result<()> {
        let mut scorecards = book.scorecards_by_candidate();
        let lineage = self.follow_log(book, previous)?;
        let mut fates = HashMap::default();
        if let Some((lineage, previous)) = lineage.as_ref().zip(previous) {
            self.follow_renames(lineage, previous, book);
            fates = self.environments.follow(lineage);
        }
        let mut changed = self.changed_results(book, &scorecards)?;
        if lineage.is_some() {
            self.regroup(&fates, &changed);
        }
        self.follow_heads(book, &changed)?;

        let sides = previous
            .map(|previous| Sides::new(previous, book, Kinship::Versions, lineage.as_ref()))
            .transpose()?;
        let is_only_reviewed =
            previous.is_some_and(|previous| previous.certified_id() == book.certified_id());
        let summary = book.summary();
        let of_changed = scorecards.iter().zip(&changed).filter(|(_, results)| results.is_some());
        let is_one_run =
            runs::are_one_run(book, of_changed.flat_map(|(own, _)| own).copied().unique().collect())?;
        let moment = Moment { number: entry.version.number, label: entry.label.as_ref(), book, is_one_run };
        self.worst.add(summary);
        let mut earlier = std::mem::take(&mut self.standings);
        let mut scores = Vec::new();
        self.ranks.clear();
        for (rank, row) in summary.candidates.iter().enumerate() {
            let candidate = &book.candidates()[row.index];
            let mut standing = earlier.remove(candidate).unwrap_or_default();
            let mut kind = ChangeKind::Unchanged;
            let mut run_score = None;
            if let Some(after) = changed[row.index].take() {
                let step = match &sides {
                    Some(sides) => sides.succession(candidate, &standing.results, &after)?,
                    None => Succession::new_run(after.clone()),
                };
                kind = step.kind;
                if kind != ChangeKind::Unchanged || self.heads.contains_key(candidate) {
                    self.count(if kind == ChangeKind::Amended { &after } else { &step.own })?;
                    run_score =
                        self.line_of(candidate).advance(step, [&standing.results, &after], &moment)?;
                }
                standing.scorecards = std::mem::take(&mut scorecards[row.index]);
                standing.results = after;
            }
            if is_only_reviewed && (standing.score - row.strict_reward_mean).abs() > TIE {
                kind = ChangeKind::Corrected;
            }
            standing.score = row.strict_reward_mean;
            if let Some(&line) = self.heads.get(candidate) {
                self.lines[line].name.clone_from(&row.name);
                self.ranks.insert(line, rank);
            }
            self.standings.insert(candidate.clone(), standing);
            let strict_reward_mean = row.strict_reward_mean;
            scores.push(VersionScore { name: row.name.clone(), kind, strict_reward_mean, run_score: None });
            self.run_scores.push(run_score);
        }
        self.lower_is_better = summary.lower_is_better;
        self.versions.push(HistoryVersion { entry, review: summary.review, candidates: scores });
        Ok(())
    }

    fn follow_log(&mut self, book: &Scorebook, previous: Option<&Scorebook>) -> Result<Option<Lineage>> {
        if previous.map_or(book.summary().review.is_none(), |previous| previous.has_log_of(book)) {
            return Ok(None);
        }
        let old_log = std::mem::replace(&mut self.log, book.assessments()?);
        let Some(previous) = previous else { return Ok(None) };
        Ok(Lineage::new([previous, book], [&old_log, &self.log])?)
    }

    /// Hands each standing and line on to its candidate's new name. Of rows that became one, the line goes on of
    /// the one that had the name, or else of the first.
    fn follow_renames(&mut self, lineage: &Lineage, previous: &Scorebook, book: &Scorebook) {
        let mut renamed = Vec::new();
        for (row, candidate) in previous.candidates().iter().enumerate() {
            let heirs: Vec<&Candidate> = lineage.heirs(row).map(|heir| &book.candidates()[heir]).collect();
            if let Some(&heir) = heirs.first().filter(|_| !heirs.contains(&candidate)) {
                renamed.push((heir, self.standings.remove(candidate), self.heads.remove(candidate)));
            }
        }
        for (heir, standing, line) in renamed {
            self.standings.entry(heir.clone()).or_insert(standing.unwrap_or_default());
            if let Some(line) = line {
                self.heads.entry(heir.clone()).or_insert(line);
            }
        }
        // Each is read again, since its environments may have other numbers now.
        self.standings.values_mut().for_each(|standing| standing.scorecards.clear());
    }

    fn regroup(&mut self, fates: &HashMap<u32, Option<u32>>, now: &[Option<Results>]) {
        let placed = now.iter().flatten().flat_map(Results::placed);
        let found: HashMap<AttemptId, u32> = placed.map(|(number, trial)| (trial.attempt, number)).collect();
        for standing in self.standings.values_mut() {
            standing.results.regroup(fates, &found);
        }
        self.lines.iter_mut().for_each(|line| line.regroup(fates, &found));
    }

    /// The entries of each candidate whose Scorecards are not those of the version before.
    fn changed_results(
        &mut self,
        book: &Scorebook,
        scorecards: &[Vec<ContentId>],
    ) -> Result<Vec<Option<Results>>> {
        let attempts = book.summary().candidates.iter().map(|row| row.verdicts + row.faults).sum();
        if attempts > MAX_ATTEMPTS {
            return Err(CompareError::TooManyAttempts(attempts));
        }
        let has_changed = |(candidate, now): (&Candidate, &Vec<ContentId>)| {
            self.standings.get(candidate).is_none_or(|standing| standing.scorecards != *now)
        };
        let is_changed: Vec<bool> = book.candidates().iter().zip(scorecards).map(has_changed).collect();
        let mut changed: Vec<_> = is_changed.iter().map(|is_so| is_so.then(Results::default)).collect();
        let mut numbers = HashMap::default();
        book.cells_of(
            |candidate| is_changed[candidate],
            |cell| {
                if let Some(results) = &mut changed[cell.candidate_index] {
                    let number = numbers
                        .entry(cell.environment_index)
                        .or_insert_with(|| self.environments.number(&cell));
                    results.add(*number, &cell);
                }
                Ok::<(), Error>(())
            },
        )?;
        Ok(changed)
    }

    /// Hands each line on to the new set-up or version that stands for its candidate.
    fn follow_heads(&mut self, book: &Scorebook, changed: &[Option<Results>]) -> Result<()> {
        let is_known = |candidate: &Candidate| {
            self.standings.contains_key(candidate) || self.heads.contains_key(candidate)
        };
        let counterparts = Counterparts::new(self.heads.keys(), book.candidates(), is_known);
        let mut moves = Vec::new();
        for head in self.heads.keys() {
            let ids = |results: &Results| results.attempts().collect::<Vec<_>>();
            let has_new = |index: usize| {
                let before = self.standings.get(head).map(|standing| ids(&standing.results));
                changed[index].as_ref().is_some_and(|after| Some(ids(after)) != before)
            };
            let Some(index) = counterparts.of(head, has_new) else { continue };
            let stays = book.candidates().binary_search(head).is_ok_and(|same| same != index);
            match self.standings.get(head).zip(changed[index].as_ref()).filter(|_| stays) {
                Some((earlier, later)) if !can_succeed(book, &earlier.results, later)? => {}
                _ => moves.push((head.clone(), &book.candidates()[index])),
            }
        }
        for (head, successor) in moves {
            if !self.heads.contains_key(successor)
                && let Some(line) = self.heads.remove(&head)
            {
                self.heads.insert(successor.clone(), line);
            }
        }
        Ok(())
    }

    fn line_of(&mut self, candidate: &Candidate) -> &mut Line {
        let line = *self.heads.entry(candidate.clone()).or_insert(self.lines.len());
        if line == self.lines.len() {
            self.lines.push(Line::default());
        }
        &mut self.lines[line]
    }

    fn count(&mut self, kept: &Results) -> Result<()> {
        self.attempts += kept.attempts().count() as u64;
        if self.attempts > MAX_ATTEMPTS { Err(CompareError::TooManyAttempts(self.attempts)) } else { Ok(()) }
    }
}
