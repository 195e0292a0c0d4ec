//! The labelled runs among a candidate's results. One version can bring several: by a `run` column, by a copy,
//! or with a night that was left pending.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;

use super::Result;
use super::results::Results;
use crate::record::{Facts, OriginScope};
use crate::{AttemptId, ContentId, RunKey, RunLabel, Scorebook};

/// Stands for the series of all results without a label, which are one run here.
const UNLABELLED: i64 = 0;

/// From this many repetitions on, the ends of each pair are quicker to look up than all that a Scorecard has.
const DEEP: u64 = 16;

const NANOSECONDS: i64 = 1_000_000_000;

pub(super) struct Run {
    series: i64,
    /// Its label, if the log of tables has that.
    label: Option<RunLabel>,
    pub(super) results: Results,
    /// Its place in the log of tables.
    place: Option<usize>,
    /// When its latest result was recorded, if it came from a loop.
    recorded_ns: Option<i64>,
}

impl Run {
    pub(super) fn is_labelled(&self) -> bool {
        self.series != UNLABELLED
    }

    fn has_label(&self, label: &RunLabel) -> bool {
        self.label.as_ref() == Some(label) || self.series == RunKey::labelled(label.as_str()).series
    }
}

/// `results` by run with their labels, the oldest first, where `label` is their version's. Runs that share no
/// environment are parts of one.
pub(super) fn split(
    book: &Scorebook,
    results: Results,
    label: Option<&RunLabel>,
) -> Result<Vec<(Option<RunLabel>, Results)>> {
    if !has_overlapping_runs(book, &results)? {
        return Ok(vec![(label.cloned(), results)]);
    }
    let mut runs = in_order(book, &results, label)?;
    let own = runs.iter().rposition(|run| label.is_some_and(|label| run.has_label(label)));
    if let Some(run) = own.or(runs.len().checked_sub(1)).map(|place| &mut runs[place]) {
        run.label = run.label.take().or(label.cloned());
    }
    Ok(runs.into_iter().map(|run| (run.label, run.results)).collect())
}

/// The last run of `results`.
pub(super) fn last(book: &Scorebook, results: Results) -> Result<Results> {
    if !has_overlapping_runs(book, &results)? {
        return Ok(results);
    }
    let label = book.log()?.into_iter().next().and_then(|entry| entry.label);
    Ok(in_order(book, &results, label.as_ref())?.pop().map_or(results, |run| run.results))
}

fn run_of(series: i64) -> i64 {
    if series < RunKey::FIRST_SERIES { UNLABELLED } else { series }
}

/// Whether it is plain that these Scorecards of `book` hold nothing to [`split`]. That is far quicker to tell
/// for a Scorecard than for each of its environments.
pub(super) fn are_one_run(book: &Scorebook, scorecards: Vec<ContentId>) -> Result<bool> {
    match book.summary().repetitions {
        ..2 => return Ok(true),
        DEEP.. => return Ok(false),
        _ => {}
    }
    let ranges: Option<Vec<_>> = book.stated_ranges(scorecards)?.into_iter().collect();
    Ok(ranges.is_some_and(|ranges| ranges.into_iter().flatten().map(run_of).all_equal()))
}

/// Repetitions sort by their run, so the first and the last of each environment tell.
fn has_overlapping_runs(book: &Scorebook, results: &Results) -> Result<bool> {
    let ends = results.0.values().filter_map(|entries| match &entries.trials[..] {
        [first, .., last] => Some([first.attempt, last.attempt]),
        _ => None,
    });
    let series = book.stated_series(&ends.flatten().collect::<Vec<_>>())?;
    Ok(series.into_iter().map(run_of).tuples().any(|(first, last)| first != last))
}

/// Reads each Attempt of `results` to find its run. The oldest run is first.
pub(super) fn in_order(book: &Scorebook, results: &Results, label: Option<&RunLabel>) -> Result<Vec<Run>> {
    let ids: Vec<AttemptId> = results.attempts().collect();
    let read =
        book.map_facts(&ids, |facts| (run_of(facts.provenance.position.series), recorded_ns(&facts)))?;
    let found: HashMap<_, _> = ids.into_iter().zip(read).collect();
    let mut runs = BTreeMap::new();
    for (&number, entries) in results.0.iter() {
        for trial in &entries.trials {
            let (series, recorded_ns) = found[&trial.attempt];
            let new = || Run { series, label: None, results: Results::default(), place: None, recorded_ns };
            let run = runs.entry(series).or_insert_with(new);
            run.recorded_ns = run.recorded_ns.max(recorded_ns);
            run.results.edit().entry(number).or_default().trials.push(*trial);
        }
    }

    let logs = book.table_logs()?;
    let tables = match &book.summary().name {
        Some(name) => logs.into_tables(name),
        None => logs.tables().cloned().collect(),
    };
    for (place, table) in tables.into_iter().enumerate() {
        if let Some(run) = runs.get_mut(&run_of(table.run.series)) {
            run.place.get_or_insert(place);
            // Parts that only count tries have the series of their table's label.
            if run.label.is_none() || !table.is_part() {
                run.label = table.label;
            }
        }
    }

    let mut runs: Vec<Run> = runs.into_values().collect();
    if runs.iter().all(|run| run.recorded_ns.is_some()) {
        runs.sort_by_key(|run| run.recorded_ns);
    } else if runs.iter().all(|run| run.place.is_some()) {
        runs.sort_by_key(|run| run.place);
    } else {
        runs.sort_by_key(|run| (label.is_some_and(|label| run.has_label(label)), run.place, run.recorded_ns));
    }
    add_missing(&mut runs, results);
    Ok(runs)
}

/// A missing entry names no run. It goes to the latest of those with the fewest entries in its environment.
fn add_missing(runs: &mut [Run], results: &Results) {
    for (number, entries) in results.0.iter() {
        for _ in 0..entries.missing {
            let count = |run: &&mut Run| run.results.0.get(number).map_or(0, |entries| entries.len());
            if let Some(run) = runs.iter_mut().rev().min_by_key(count) {
                run.results.edit().entry(*number).or_default().missing += 1;
            }
        }
    }
}

/// A loop keeps the time in the revision of a numbered repetition, and otherwise in the position.
fn recorded_ns(facts: &Facts) -> Option<i64> {
    let provenance = facts.provenance;
    let position = provenance.position;
    if facts.origin_scope() != OriginScope::Cell || facts.is_of_run() {
        None
    } else if provenance.revision != 0 {
        Some(provenance.revision)
    } else if run_of(position.series) == UNLABELLED {
        position.series.checked_mul(NANOSECONDS)?.checked_add(position.ordinal)
    } else {
        Some(position.ordinal)
    }
}
