//! Where nights add up, a Scorebook keeps each version of an agent. Only those that ran last stand for it.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::results::Results;
use super::versioned::without_version;
use super::{Result, runs};
use crate::record::Candidate;
use crate::{AttemptId, Scorebook};

/// Those `among` the candidates of `book` that another version of their agent ran after.
pub(super) fn superseded(
    book: &Scorebook,
    results: &[Results],
    among: impl Iterator<Item = usize>,
) -> Result<HashSet<usize>> {
    let name = |index: usize| &book.candidates()[index].name;
    let mut superseded = HashSet::default();
    let mut log = Log { book, counts: HashMap::default() };
    for versions in among.into_group_map_by(|&index| without_version(name(index))).into_values() {
        if versions.iter().map(|&index| name(index)).all_equal() {
            continue;
        }
        let last = match in_last_run(book, results, &versions)? {
            Some(last) => last,
            None => log.grown_last(&versions)?,
        };
        let is_earlier = |index: &usize| last.iter().all(|&other| name(other) != name(*index));
        superseded.extend(versions.into_iter().filter(is_earlier));
    }
    Ok(superseded)
}

/// Those of `versions` that have results in the last of their runs. `None` unless each has a labelled run.
fn in_last_run(book: &Scorebook, results: &[Results], versions: &[usize]) -> Result<Option<Vec<usize>>> {
    // One environment of each may lack a night, so this has each one's fullest.
    let mut samples = Results::default();
    for (&index, number) in versions.iter().zip(0..) {
        let Some(fullest) = results[index].0.values().max_by_key(|entries| entries.trials.len()) else {
            return Ok(None);
        };
        samples.edit().entry(number).or_default().trials.extend(&fullest.trials);
    }
    let label = book.log()?.into_iter().next().and_then(|entry| entry.label);
    let runs = runs::in_order(book, &samples, label.as_ref())?;
    let labelled = runs.iter().filter(|run| run.is_labelled());
    let is_known = labelled.flat_map(|run| run.results.0.keys()).unique().count() == versions.len();
    let last = runs.last().filter(|_| is_known);
    Ok(last.map(|run| run.results.0.keys().map(|&number| versions[number as usize]).collect()))
}

/// The versions before a Scorebook, each of which is read at most once.
struct Log<'a> {
    book: &'a Scorebook,
    counts: HashMap<crate::ContentId, HashMap<Candidate, u64>>,
}

impl Log<'_> {
    /// Those of `versions` that gained Attempts last. Versions under one label are one night.
    fn grown_last(&mut self, versions: &[usize]) -> Result<Vec<usize>> {
        let now = attempts_by_candidate(self.book);
        for (later, earlier) in self.book.log()?.iter().tuple_windows() {
            if later.label.is_some() && later.label == earlier.label {
                continue;
            }
            let id = earlier.version.id;
            if !self.counts.contains_key(&id) {
                self.counts.insert(id, attempts_by_candidate(&self.book.other(id)?));
            }
            let has_grown = |&index: &usize| {
                let candidate = &self.book.candidates()[index];
                now.get(candidate) > self.counts[&id].get(candidate)
            };
            let grown: Vec<usize> = versions.iter().copied().filter(has_grown).collect();
            if !grown.is_empty() {
                return Ok(grown);
            }
        }
        Ok(versions.to_vec())
    }
}

fn attempts_by_candidate(book: &Scorebook) -> HashMap<Candidate, u64> {
    let rows = book.summary().candidates.iter();
    rows.map(|row| (book.candidates()[row.index].clone(), row.verdicts + row.faults)).collect()
}

/// Whether a candidate that is still in `book` can be succeeded by a namesake. One that `run` made and one that
/// was imported are two candidates.
pub(super) fn can_succeed(book: &Scorebook, earlier: &Results, later: &Results) -> Result<bool> {
    let is_of_run = |id: AttemptId| book.facts(id).map(|facts| facts.is_of_run());
    Ok(match earlier.attempts().next().zip(later.attempts().next()) {
        Some((earlier, later)) => is_of_run(earlier)? == is_of_run(later)?,
        None => true,
    })
}
