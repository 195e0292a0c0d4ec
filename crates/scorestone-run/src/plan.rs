//! Which cells an experiment has, and which of them are still to run.

use globset::Glob;
use scorestone::record::{Candidate, Environment, Position, Retries, Scored, Slot};
use scorestone::{Digest, Offer, Recalled};
use serde::Serialize;

use crate::error::refuse;
use crate::{Options, Result, Suite};

/// What a run would do. All but `environments` and `repetitions` count only the shard's cells.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// How many environments there are.
    pub environments: u64,
    /// How often each pair runs.
    pub repetitions: u32,
    /// Each candidate's cells.
    pub candidates: Vec<Forecast>,
    /// The dollars that these cells are known to have cost so far, earlier tries included.
    pub spent_usd: f64,
}

/// One candidate's cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// The candidate.
    pub name: String,
    /// Cells whose verdict stands.
    pub reused: u64,
    /// Cells that have not run under the current definitions.
    pub new: u64,
    /// Faults, which run again.
    pub retried: u64,
    /// Verdicts that were chosen to run again.
    pub redone: u64,
}

impl Plan {
    /// How many cells are to run.
    pub fn to_run(&self) -> u64 {
        self.candidates.iter().map(|cells| cells.new + cells.retried + cells.redone).sum()
    }

    /// How many verdicts stand.
    pub fn reused(&self) -> u64 {
        self.candidates.iter().map(|cells| cells.reused).sum()
    }
}

/// A cell that is to run.
pub(crate) struct Work {
    pub(crate) candidate: usize,
    pub(crate) environment: usize,
    pub(crate) repetition: u32,
    pub(crate) slot: Slot,
    pub(crate) least_revision: i64,
    pub(crate) retries: Option<Retries>,
    pub(crate) replaces_verdict: bool,
}

/// All of an experiment's cells.
pub(crate) struct Matrix {
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) environments: Vec<Environment>,
    repetitions: u32,
}

impl Matrix {
    pub(crate) fn of(suite: &Suite) -> Result<Self> {
        let (candidates, environments) = suite.subjects()?;
        Ok(Self { candidates, environments, repetitions: suite.repetitions })
    }

    /// Candidates take turns, so that a run which stops early has treated them alike.
    fn cells(&self) -> impl Iterator<Item = Work> {
        let pairs =
            || (0..self.environments.len()).flat_map(|e| (0..self.candidates.len()).map(move |c| (c, e)));
        let cells =
            (0..self.repetitions).flat_map(move |repetition| pairs().map(move |pair| (pair, repetition)));
        cells.map(|((candidate, environment), repetition)| {
            let definition = self.environments[environment].digest.as_ref().map_or(&[][..], Digest::as_ref);
            let parts =
                [b"cell", self.candidates[candidate].digest.as_ref(), definition, &repetition.to_le_bytes()];
            let position = Position { series: 0, ordinal: repetition.into() };
            let slot = Slot { origin: Digest::of(parts), position };
            Work {
                candidate,
                environment,
                repetition,
                slot,
                least_revision: 0,
                retries: None,
                replaces_verdict: false,
            }
        })
    }

    pub(crate) fn offers(&self) -> Vec<Offer> {
        let offer = |cell: Work| {
            let (candidate, environment) =
                (&self.candidates[cell.candidate], &self.environments[cell.environment]);
            Offer::planned(candidate.clone(), environment.clone(), cell.slot)
        };
        self.cells().map(offer).collect()
    }

    /// What is left to do, given what was recalled for each of the [`offers`](Self::offers).
    pub(crate) fn remaining(
        &self,
        recalled: &[Option<Recalled>],
        options: &Options,
    ) -> Result<(Plan, Vec<Work>)> {
        let forecast =
            |candidate: &Candidate| Forecast { name: candidate.name.to_string(), ..Forecast::default() };
        let mut candidates: Vec<Forecast> = self.candidates.iter().map(forecast).collect();
        let mut choices: Vec<Choice> = options.redo.iter().map(|text| Choice::new(text)).collect();
        let (mut work, mut spent) = (Vec::new(), 0.0);
        for (mut cell, recalled) in self.cells().zip(recalled) {
            let names = (&*self.candidates[cell.candidate].name, &*self.environments[cell.environment].name);
            let scored = recalled.as_ref().map(|recalled| &recalled.scored);
            let is_chosen =
                choices.iter_mut().fold(false, |chosen, choice| choice.takes(names, scored) | chosen);
            let pair = cell.candidate * self.environments.len() + cell.environment;
            if pair % usize::from(options.shard.count) != usize::from(options.shard.index) {
                continue;
            }
            let counts = &mut candidates[cell.candidate];
            if let Some(Recalled { scored, revision, .. }) = recalled {
                let retries = scored.retries.and_then(|retries| retries.nanodollars).unwrap_or(0);
                spent += known_dollars(&scored.spend) + retries as f64 / 1e9;
                cell.least_revision = revision.saturating_add(1);
                if scored.outcome.fault().is_some() {
                    cell.retries = Some(Retries::after(&scored.spend, scored.retries));
                    counts.retried += 1;
                } else if is_chosen {
                    cell.replaces_verdict = true;
                    counts.redone += 1;
                } else {
                    counts.reused += 1;
                    continue;
                }
            } else {
                counts.new += 1;
            }
            work.push(cell);
        }
        if let Some(choice) = choices.iter().find(|choice| !choice.has_matched) {
            refuse!(
                "nothing to redo: `{}` is no candidate, environment or Attempt of this experiment",
                choice.text
            );
        }
        let environments = self.environments.len() as u64;
        Ok((Plan { environments, repetitions: self.repetitions, candidates, spent_usd: spent }, work))
    }
}

pub(crate) fn known_dollars(spend: &scorestone::record::Spend) -> f64 {
    spend
        .by_model()
        .iter()
        .filter_map(|(_, usage)| usage.nanodollars)
        .fold(0.0, |sum, cost| sum + cost as f64)
        / 1e9
}

/// One entry of `redo`.
struct Choice<'a> {
    text: &'a str,
    glob: Option<globset::GlobMatcher>,
    has_matched: bool,
}

impl<'a> Choice<'a> {
    fn new(text: &'a str) -> Self {
        let glob = Glob::new(text).ok().map(|glob| glob.compile_matcher());
        Self { text, glob, has_matched: text == "failed" }
    }

    fn takes(&mut self, (candidate, environment): (&str, &str), scored: Option<&Scored>) -> bool {
        let matches =
            |name: &str| name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name));
        let takes = match self.text {
            "all" => true,
            "failed" => scored.and_then(|scored| scored.outcome.verdict()).is_some_and(|(passed, _)| !passed),
            text => {
                [candidate, environment, &format!("{candidate}:{environment}")].into_iter().any(matches)
                    || text.len() >= 8 && scored.is_some_and(|scored| scored.id.to_string().starts_with(text))
            }
        };
        self.has_matched |= takes;
        takes
    }
}
