//! Which cells an experiment has, and which of them are still to run.

use std::collections::{BTreeSet, HashMap};

use globset::Glob;
use scorestone::record::{Candidate, Environment, Fault, MAX_NAME_BYTES, Retries, Scale, Scored, Slot};
use scorestone::{Digest, Limit, Offer, Recalled};

use crate::error::refuse;
use crate::spent::dollars_with_retries;
use crate::suite::CandidateSpec;
use crate::{Forecast, Options, Plan, Result, Shard, Suite, Task};

const MAX_CELLS: u128 = 10_000_000;

/// A place in the matrix: indices into the suite's candidates and tasks, and a repetition.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) candidate: usize,
    pub(crate) environment: usize,
    pub(crate) repetition: u32,
}

/// A cell that is to run.
pub(crate) struct Work {
    pub(crate) place: Place,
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
    /// The candidates and environments as the ledger knows them. No digest depends on where the project lies.
    pub(crate) fn of(suite: &Suite) -> Result<Self> {
        let redactor = suite.redactor();
        let candidate = |CandidateSpec { name, program, .. }: &CandidateSpec| Candidate {
            name: redactor.text(name).into(),
            digest: Digest::of([b"candidate", name.as_bytes(), program.digest.as_ref()]),
        };
        let mut rules = format!("{} {}", suite.timeout.as_nanos(), suite.keep_processes);
        let Scale { pass_at, lower_is_better } = suite.scale;
        if let Some(mark) = pass_at {
            if !mark.is_finite() {
                refuse!("`pass_at` must be a finite number");
            }
            rules += &format!(" pass at {mark}");
        }
        if lower_is_better {
            rules += " lower is better";
        }
        let environment = |task @ Task { name, prompt, row, sources, .. }: &Task| {
            let rules = rules.clone() + &suite.safeguards(task);
            let texts = ["environment", name, prompt, row.as_deref().unwrap_or_default(), &rules];
            let digests = [sources.digest(), suite.verifier.digest];
            let parts = texts.iter().map(|text| text.as_bytes()).chain(digests.iter().map(AsRef::as_ref));
            Environment { digest: Some(Digest::of(parts)), ..Environment::named(&redactor.text(name)) }
        };
        let candidates: Vec<_> = suite.candidates.iter().map(candidate).collect();
        let environments: Vec<_> = suite.tasks.iter().map(environment).collect();
        check_names("candidate", candidates.iter().map(|candidate| &*candidate.name))?;
        check_names("environment", environments.iter().map(|environment| &*environment.name))?;
        let cells = candidates.len() as u128 * environments.len() as u128 * u128::from(suite.repetitions);
        let most = Limit::BookCandidates.ceiling();
        if suite.repetitions == 0 || suite.timeout.is_zero() {
            refuse!("`repetitions` and `timeout` must be more than 0");
        } else if cells > MAX_CELLS || candidates.len() as u64 > most {
            refuse!(
                "an experiment has at most {most} candidates and {MAX_CELLS} cells; this has {cells} cells"
            );
        }
        Ok(Self { candidates, environments, repetitions: suite.repetitions })
    }

    /// Candidates take turns, so that a run which stops early has treated them alike.
    fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.repetitions).flat_map(move |repetition| {
            (0..self.environments.len()).flat_map(move |environment| {
                (0..self.candidates.len()).map(move |candidate| Place { candidate, environment, repetition })
            })
        })
    }

    pub(crate) fn slot(&self, Place { candidate, environment, repetition }: Place) -> Slot {
        Slot::of_run(&self.candidates[candidate], &self.environments[environment], repetition)
    }

    fn is_in_shard(&self, candidate: usize, environment: usize, shard: Shard) -> bool {
        let pair = candidate * self.environments.len() + environment;
        pair % usize::from(shard.count) == usize::from(shard.index)
    }

    /// Tells by their names whether a pair is the shard's. One that has left the experiment is every shard's.
    pub(crate) fn shard_by_names(&self, shard: Shard) -> impl Fn(&str, &str) -> bool {
        let candidates: HashMap<&str, usize> = self.candidates.iter().map(|it| &*it.name).zip(0..).collect();
        let environments: HashMap<&str, usize> =
            self.environments.iter().map(|it| &*it.name).zip(0..).collect();
        move |candidate, environment| {
            let place = candidates.get(candidate).zip(environments.get(environment));
            place.is_none_or(|(&candidate, &environment)| self.is_in_shard(candidate, environment, shard))
        }
    }

    pub(crate) fn offers(&self) -> Vec<Offer> {
        let offer = |place: Place| {
            let candidate = self.candidates[place.candidate].clone();
            Offer::planned(candidate, self.environments[place.environment].clone(), self.slot(place))
        };
        self.places().map(offer).collect()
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
        let mut work = Vec::new();
        let mut spent = 0.0;
        for (place, recalled) in self.places().zip(recalled) {
            let candidate = &self.candidates[place.candidate].name;
            let environment = &self.environments[place.environment].name;
            let scored = recalled.as_ref().map(|recalled| &recalled.scored);
            let mut is_chosen = false;
            for choice in &mut choices {
                is_chosen |= choice.takes(candidate, environment, scored);
            }
            if !self.is_in_shard(place.candidate, place.environment, options.shard) {
                continue;
            }
            let counts = &mut candidates[place.candidate];
            let mut cell = Work { place, least_revision: 0, retries: None, replaces_verdict: false };
            if let Some(Recalled { scored, revision, .. }) = recalled {
                spent += dollars_with_retries(scored);
                cell.least_revision = revision.saturating_add(1);
                // A failure that has no loss to show gets no more tries than any other.
                if scored.outcome.fault().is_some_and(|fault| fault != Fault::Unscored || is_chosen) {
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

fn check_names<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) || name.contains('\0') {
            refuse!("each {kind}'s name must have 1 to {MAX_NAME_BYTES} bytes, and no NUL");
        } else if !seen.insert(name) {
            refuse!("two {kind}s are called `{name}`");
        }
    }
    if seen.is_empty() {
        refuse!("the experiment has no {kind}");
    }
    Ok(())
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

    fn takes(&mut self, candidate: &str, environment: &str, scored: Option<&Scored>) -> bool {
        let matches =
            |name: &str| name == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(name));
        let takes = match self.text {
            "all" => true,
            "failed" => scored.is_some_and(|scored| {
                scored.outcome.has_passed() == Some(false) || scored.outcome.fault() == Some(Fault::Unscored)
            }),
            text => {
                [candidate, environment, &format!("{candidate}:{environment}")].into_iter().any(matches)
                    || text.len() >= 8 && scored.is_some_and(|scored| scored.id.to_string().starts_with(text))
            }
        };
        self.has_matched |= takes;
        takes
    }
}
