//! Applying the rules to a board's entries.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::coverage::{Coverage, CoverageCheck, Standing};
use super::evidence::{EvidenceCheck, Holder};
use super::file::Rules;
use super::findings::{Checked, CheckedCandidate};
use crate::record::{Outcome, Scored};
use crate::{AttemptId, Result, Scorebook};

impl Scorebook {
    /// Which candidates break the `rules`. Attempts are read only if a rule needs their evidence, and with the
    /// bounded reader unless the book was read with the ordinary one.
    pub fn check(&self, rules: &Rules) -> Result<Checked> {
        let mut checking = Checking::new(rules, self.labels().iter().cloned().map(Some));
        self.for_each_cell(|cell| {
            checking.add(cell.candidate_index, cell.environment, cell.attempt);
            self.room().check_interrupt()
        })?;
        let holder = Holder { room: self.room(), access: self.at_ceilings() };
        checking.finish(|_| holder)
    }
}

struct Row {
    /// `None` for a candidate that is not to be checked.
    label: Option<String>,
    coverage: Coverage,
    to_read: Vec<(AttemptId, Outcome)>,
}

/// A check that takes a board's entries one by one.
pub(crate) struct Checking<'a> {
    rules: &'a Rules,
    rows: Vec<Row>,
    environments: BTreeMap<Arc<str>, Standing>,
}

impl<'a> Checking<'a> {
    /// Takes a label for each of the board's candidates that is to be checked, and `None` for each other.
    pub(crate) fn new(rules: &'a Rules, labels: impl Iterator<Item = Option<String>>) -> Self {
        let rows = labels.map(|label| Row { label, coverage: Coverage::default(), to_read: Vec::new() });
        Self { rules, rows: rows.collect(), environments: BTreeMap::new() }
    }

    pub(crate) fn add(&mut self, candidate: usize, environment: &str, attempt: Option<&Scored>) {
        let known = self.environments.get_key_value(environment);
        let environment = known.map_or_else(|| environment.into(), |(name, _)| name.clone());
        let standing = self.environments.entry(environment.clone()).or_default();
        let row = &mut self.rows[candidate];
        let attempts = row.coverage.attempts.entry(environment).or_default();
        let Some(&Scored { id, outcome, .. }) = attempt else { return };
        if *attempts == 0 {
            match row.label {
                Some(_) => standing.checked += 1,
                None => standing.settled += 1,
            }
        }
        *attempts += 1;
        row.coverage.faults += usize::from(outcome.fault().is_some());
        if row.label.is_some() && self.rules.reads(outcome) {
            row.to_read.push((id, outcome));
        }
    }

    pub(crate) fn finish<'r>(self, holder_of: impl Fn(AttemptId) -> Holder<'r>) -> Result<Checked> {
        let coverage = CoverageCheck::new(self.rules, &self.environments);
        let mut evidence = EvidenceCheck::new(self.rules);
        let mut candidates = Vec::new();
        for row in self.rows {
            let Some(name) = row.label else { continue };
            let mut violations = coverage.violations(&row.coverage);
            violations.extend(evidence.violations(&row.to_read, &holder_of)?);
            candidates.push(CheckedCandidate { name, violations });
        }
        Ok(Checked { candidates })
    }
}
