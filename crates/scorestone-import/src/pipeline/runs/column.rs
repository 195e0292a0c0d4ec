//! A table whose `run` column names the runs of its rows, and what a label means beside that.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use scorestone::{ImportedTable, RunLabel};

use super::known::Runs;
use crate::base::{Run, TableRows};
use crate::{Ambiguity, Flag};

/// A number below this may count tries, and so equal a build's number by chance.
const MOST_TRIES: u32 = 128;

/// How many of a table's latest runs are logged, which leaves the log room for tables.
const MOST_PARTS: usize = 2048;

/// What the log keeps of each run that the rows name, so that their names and their order are known later.
pub(super) fn parts(rows: &TableRows, run: &Run) -> Vec<ImportedTable> {
    let latest = &rows.parts[rows.parts.len().saturating_sub(MOST_PARTS)..];
    let part = |(name, content): &(String, _)| {
        ImportedTable::part(*content, run.part(name), RunLabel::nearest(name))
    };
    latest.iter().map(part).collect()
}

impl Runs<'_> {
    /// The label of the table's run. One that the column has too names only the version, as the column's other
    /// names are then runs of their own.
    pub(super) fn label_of(&self, rows: &TableRows) -> Option<&RunLabel> {
        let label = self.options.label.as_ref()?;
        let may_be_a_try = label.as_str().parse().is_ok_and(|number: u32| number < MOST_TRIES);
        let is_in_column = rows.parts.iter().any(|(name, _)| name == label.as_str());
        let is_whole_run = self.labelled(label).is_some() || (self.options.fresh && rows.parts.len() == 1);
        (may_be_a_try || !is_in_column || is_whole_run).then_some(label)
    }

    /// Refuses rows that the experiment has under the same name in another run. They count again only if the
    /// column counts tries: it has no new name, and both tables came under a label.
    pub(super) fn check_parts(&self, source: usize, rows: &TableRows, run: &Run) -> Result<(), Ambiguity> {
        if self.options.fresh || rows.parts.is_empty() {
            return Ok(());
        }
        let held = || self.log_with_parts.iter().filter(|table| table.is_part());
        let mut runs: HashSet<_> = held().map(|part| part.run).collect();
        // Try 2 under the label 2 has the key of a run called 2, but only the same label proves that it is that.
        let tries = runs.iter().counts_by(|key| key.series);
        runs.retain(|key| tries[&key.series] == 1 || key.series == run.key.series);
        let names: HashSet<_> = held().filter_map(|part| Some(part.label.as_ref()?.as_str())).collect();
        let series: HashMap<_, _> = held().map(|part| (part.content, part.run.series)).collect();
        let of_tables: HashSet<_> = self.log.iter().map(|table| table.run.series).collect();
        let parts = parts(rows, run);
        let name = |part: &ImportedTable| part.label.as_ref().map_or(String::new(), RunLabel::to_string);
        let may_count_tries = run.key.is_labelled() && parts.iter().all(|part| names.contains(&*name(part)));
        let would_count_again = |part: &&ImportedTable| {
            let is_try = |series: &i64| may_count_tries && of_tables.contains(series);
            !runs.contains(&part.run) && series.get(&part.content).is_some_and(|series| !is_try(series))
        };
        let Some(part) = parts.iter().find(would_count_again) else { return Ok(()) };
        let found = format!(
            "{}: \"{}\" already has the rows of the run {:?}, and they would count again",
            self.sources[source].path.display(),
            self.name,
            name(part)
        );
        let advice = if of_tables.contains(&series[&part.content]) {
            Ambiguity::new(found)
                .or("if the column names the runs, start again without a label", [Flag::switch("fresh")])
        } else {
            Ambiguity::new(found).or("if the column names the runs, leave out --label", [])
        };
        Err(advice.or("if it only counts tries", [Flag::new("column", "repetition=run")]))
    }
}
