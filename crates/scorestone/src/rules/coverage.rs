//! The rules that only count entries: `environments`, `min_repetitions` and `max_faults`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::file::{Environments, Rules};
use super::findings::{Rule, Violation, count, some_of};

/// One candidate's entries, counted.
#[derive(Clone, Default)]
pub(super) struct Coverage {
    /// The Attempts on each environment for which it has an entry.
    pub(super) attempts: BTreeMap<Arc<str>, usize>,
    pub(super) faults: usize,
}

impl Coverage {
    fn attempts_on(&self, environment: &str) -> usize {
        self.attempts.get(environment).copied().unwrap_or(0)
    }
}

/// How well an environment is established on a board. The greater is the better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing {
    /// The candidates that have it and are not being checked. A submission cannot outvote them.
    pub(super) settled: usize,
    pub(super) checked: usize,
}

pub(super) struct CoverageCheck<'a> {
    rules: &'a Rules,
    /// The environments that every candidate must have.
    required: BTreeSet<&'a str>,
}

impl<'a> CoverageCheck<'a> {
    pub(super) fn new(rules: &'a Rules, board: &'a BTreeMap<Arc<str>, Standing>) -> Self {
        let required = match &rules.environments {
            Some(Environments::Named(names)) => names.iter().map(String::as_str).collect(),
            Some(Environments::Count(wanted)) => {
                let mut standings: Vec<Standing> = board.values().copied().collect();
                standings.sort_unstable_by(|left, right| right.cmp(left));
                // Where several tie for the last place, nothing says which is the board's, so none is.
                let best_left_out = standings.get(*wanted);
                board
                    .iter()
                    .filter(|(_, standing)| Some(*standing) > best_left_out)
                    .map(|(name, _)| &**name)
                    .collect()
            }
            None => board.keys().map(|name| &**name).collect(),
        };
        Self { rules, required }
    }

    pub(super) fn violations(&self, row: &Coverage) -> Vec<Violation> {
        let details = [
            (Rule::Environments, self.environments(row)),
            (Rule::MinRepetitions, self.repetitions(row)),
            (Rule::MaxFaults, self.faults(row)),
        ];
        details.into_iter().filter_map(|(rule, detail)| Some(Violation { rule, detail: detail? })).collect()
    }

    fn environments(&self, row: &Coverage) -> Option<String> {
        let rule = self.rules.environments.as_ref()?;
        let own = row.attempts.values().filter(|&&attempts| attempts > 0).count();
        let lacking: Vec<_> = self.required.iter().filter(|name| row.attempts_on(name) == 0).collect();
        let others: Vec<_> = row.attempts.keys().filter(|name| !self.required.contains(&***name)).collect();
        let mut parts = Vec::new();
        let mut are_all_known = true;
        if let Environments::Count(wanted) = *rule {
            are_all_known = self.required.len() == wanted;
            if own != wanted {
                parts.push(format!("it has {}, not {wanted}", count(own, "environment")));
            }
        }
        if !lacking.is_empty() {
            parts.push(format!("it lacks {}", some_of(lacking)));
        }
        if !others.is_empty() && are_all_known {
            parts.push(format!("it also has {}", some_of(others)));
        } else if !others.is_empty() && parts.is_empty() {
            parts.push(format!("not all candidates have {}", some_of(others)));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    fn repetitions(&self, row: &Coverage) -> Option<String> {
        let least = self.rules.min_repetitions?;
        let short: Vec<&str> = match self.rules.environments {
            // That rule reports the environments without any Attempt.
            Some(_) => {
                let short = row.attempts.iter().filter(|(_, attempts)| (1..least).contains(*attempts));
                short.map(|(name, _)| &**name).collect()
            }
            None => self.required.iter().copied().filter(|name| row.attempts_on(name) < least).collect(),
        };
        let fewest = short.iter().map(|name| row.attempts_on(name)).min()?;
        Some(format!(
            "fewer than {} on {} (as few as {fewest}): {}",
            count(least, "Attempt"),
            count(short.len(), "environment"),
            some_of(short)
        ))
    }

    fn faults(&self, row: &Coverage) -> Option<String> {
        let most = self.rules.max_faults?;
        let attempts: usize = row.attempts.values().sum();
        let is_over = row.faults as f64 / attempts.max(1) as f64 > most;
        is_over.then(|| {
            format!(
                "{} in {}, which is a share above {most}",
                count(row.faults, "fault"),
                count(attempts, "Attempt")
            )
        })
    }
}
