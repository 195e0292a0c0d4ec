//! The run that `--replace` corrects. It is never guessed, since another run's rows would be lost.

use itertools::Itertools;
use scorestone::{ImportedTable, RunLabel};

use super::known::{Chosen, Runs, unlabelled};
use crate::base::{Run, TableRows, stem};
use crate::pipeline::grouping::valid_name;
use crate::{Ambiguity, Flag};

/// With `--replace`, the label of the run that has none.
pub(super) const NO_LABEL: &str = "none";

/// How many runs a refusal offers.
const MOST_OFFERED: usize = 5;

impl Runs<'_> {
    /// The runs in which the import's candidates have results, the latest first.
    fn held(&self, is_wanted: impl Fn(&ImportedTable) -> bool) -> Vec<Run> {
        let tables = self.log.iter().rev().filter(|table| self.series.contains(&table.run.series));
        tables.filter(|table| is_wanted(table)).unique_by(|table| table.run).map(Run::of).collect()
    }

    fn all_held(&self) -> Vec<Run> {
        let mut runs = self.held(|_| true);
        if self.series.contains(&0) && runs.iter().all(|run| run.key.is_labelled()) {
            runs.push(unlabelled(&self.log));
        }
        runs
    }

    pub(super) fn corrected_by_label(&self, label: &RunLabel) -> Chosen {
        let run = self.labelled(label).unwrap_or_else(|| Run::labelled(label));
        if self.series.is_empty() || self.series.contains(&run.key.series) || self.labelled(label).is_some() {
            return Ok(run);
        } else if label.as_str() == NO_LABEL {
            return Ok(unlabelled(&self.log));
        }
        let found = format!("\"{}\" has no run with the label {:?} to correct", self.name, label.as_str());
        Err(offer(
            Ambiguity::new(found).or("if it is another run, leave out --replace", []),
            &self.all_held(),
        ))
    }

    /// The one run that came under this file's name, or else the only one that there is.
    pub(super) fn corrected(&self, source: usize, rows: &TableRows) -> Chosen {
        let path = &self.sources[source].path;
        let latest = self.log.iter().rfind(|table| table.file == rows.file);
        if let Some(table) = latest.filter(|table| table.content == rows.content) {
            return Ok(Run::of(table));
        } else if let Some(run) = self.unlogged(source, rows) {
            return Ok(run);
        } else if rows.name_their_runs {
            return Ok(latest.map_or_else(|| unlabelled(&self.log), Run::of));
        }
        let mut runs = self.held(|table| table.file == rows.file);
        let mut is_open = runs.len() > 1;
        // An experiment that has no log of its first table is named after it.
        let has_first = self.series.contains(&0) && self.log.iter().all(|table| table.run.is_labelled());
        if has_first && valid_name(&stem(path)) == *self.name {
            runs.push(Run::default());
            is_open = runs.len() > 1;
        } else if runs.is_empty() {
            runs = self.all_held();
            let is_run = |series: &i64| runs.iter().any(|run| run.key.series == *series);
            let has_parts = self.series.iter().any(|series| Run::is_by_label(*series) && !is_run(series));
            is_open = runs.len() > 1 || self.has_unlogged || has_parts;
        }
        if !is_open {
            return Ok(runs.pop().unwrap_or_else(|| unlabelled(&self.log)));
        }
        let found =
            format!("{}: nothing shows which of the runs in \"{}\" it corrects", path.display(), self.name);
        let open =
            Ambiguity::new(found).or("if you know its run, give that label", [Flag::new("label", "NAME")]);
        let mut open = offer(open, &runs);
        if self.has_unlogged {
            open = open.or(
                "if it corrects rows that an earlier release appended, start again",
                [Flag::switch("fresh")],
            );
        }
        Err(open)
    }
}

fn offer(ambiguity: Ambiguity, runs: &[Run]) -> Ambiguity {
    runs.iter().take(MOST_OFFERED).enumerate().fold(ambiguity, |ambiguity, (back, run)| {
        let which = match (&run.label, back) {
            (None, _) => "the run without a label".into(),
            (_, 0) => "the latest".into(),
            (_, back) => format!("the run {back} before the latest"),
        };
        let label = run.label.as_ref().map_or(NO_LABEL, RunLabel::as_str);
        ambiguity.or(format!("if it corrects {which}"), [Flag::new("label", label)])
    })
}
