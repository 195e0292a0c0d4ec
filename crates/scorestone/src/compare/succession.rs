//! How a candidate's results in NEW follow from those in OLD: by another run, or by changes to the same one.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Result;
use super::lineage::Lineage;
use super::results::{Entries, Results};
use crate::record::{Candidate, OriginScope, Outcome};
use crate::{AttemptId, Scorebook};

/// What happened to a candidate from one Scorebook to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It has another run, in place of the earlier ones or beside them. That run alone stands for NEW.
    #[strum(serialize = "new run")]
    NewRun,
    /// Some of its cells were run again or filled in, and the rest stand.
    Amended,
    /// Some of its results were corrected, regraded or reviewed, and nothing ran.
    Corrected,
    /// It has no Attempt that it did not have.
    Unchanged,
}

/// Whether two Scorebooks are versions of one experiment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kinship {
    Versions,
    Strangers,
}

pub(super) struct Succession {
    pub(super) kind: ChangeKind,
    /// The entries of NEW that are executions of its own.
    pub(super) own: Results,
    /// How many Attempts NEW inherited.
    pub(super) shared: u64,
    /// For each Attempt of NEW that is a correction, the one of OLD that it corrects.
    pub(super) corrections: HashMap<AttemptId, AttemptId>,
}

/// What all candidates of one comparison are judged by.
pub(super) struct Sides<'a> {
    old: &'a Scorebook,
    new: &'a Scorebook,
    kinship: Kinship,
    lineage: Option<&'a Lineage>,
    replaced_rows: ReplacedRows,
    /// The series of the labelled runs of which two experiments took the very same table.
    common_runs: HashSet<i64>,
}

/// What it means that a table's row in NEW stands where OLD had another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ReplacedRows {
    /// Nothing links the two, so they are two runs.
    AreOtherRuns,
    /// It is a correction if it has the same origin.
    GoByOrigin,
    /// NEW has no run that OLD lacks, so it is a correction even if other flags gave it another origin.
    AreCorrections,
}

impl<'a> Sides<'a> {
    pub(super) fn new(
        old: &'a Scorebook,
        new: &'a Scorebook,
        kinship: Kinship,
        lineage: Option<&'a Lineage>,
    ) -> Result<Self> {
        let runs = if kinship == Kinship::Versions { new.table_logs()?.runs() } else { HashSet::default() };
        // A version without a log of its tables is from before `--fresh` gave rows other origins.
        let replaced_rows = if runs.is_empty() {
            ReplacedRows::AreOtherRuns
        } else {
            let earlier = old.table_logs()?.runs();
            let is_earlier = |run: &Option<_>| run.is_none() || earlier.contains(run);
            if runs.iter().all(is_earlier) { ReplacedRows::AreCorrections } else { ReplacedRows::GoByOrigin }
        };
        let common_runs =
            if kinship == Kinship::Strangers { common_runs(old, new)? } else { HashSet::default() };
        Ok(Self { old, new, kinship, lineage, replaced_rows, common_runs })
    }

    pub(super) fn succession(
        &self,
        candidate: &Candidate,
        before: &Results,
        after: &Results,
    ) -> Result<Succession> {
        let whole = || Succession::new_run(after.clone());
        let known: HashMap<AttemptId, Outcome> =
            before.trials().map(|trial| (trial.attempt, trial.outcome)).collect();
        let was_certified =
            |id: &AttemptId| self.lineage.is_some_and(|lineage| lineage.attempts.contains(id));
        let mut shared: HashSet<AttemptId> =
            after.attempts().filter(|id| known.contains_key(id) || was_certified(id)).collect();
        if self.are_equal_by_chance(candidate, after, &shared)? {
            return Ok(whole());
        }
        let Some(mut corrections) = self.corrections(before, after, &shared)? else { return Ok(whole()) };
        if shared.is_empty() && corrections.is_empty() && after.attempts().next().is_some() {
            return Ok(whole());
        }

        // A Review gives an Attempt another outcome, leaves it out, or brings it back or over from another row.
        let overruled = after.trials().filter(|trial| match known.get(&trial.attempt) {
            Some(old) => *old != trial.outcome,
            None => was_certified(&trial.attempt),
        });
        for trial in overruled {
            shared.remove(&trial.attempt);
            corrections.insert(trial.attempt, trial.attempt);
        }
        let is_reviewed = self.new.summary().review.is_some() || self.lineage.is_some();
        let has_exclusions = is_reviewed && shared.len() < known.len();

        let count = shared.len() as u64;
        shared.extend(corrections.keys());
        let own = after.since(before, &shared);
        let has_run = |number: &u32| own.0.get(number).is_some_and(|entries| !entries.trials.is_empty());
        let has_grown =
            |(number, old): (&u32, &Entries)| has_run(number) && after.0[number].len() > old.len();
        let kind = if own.attempts().next().is_none() {
            if corrections.is_empty() && !has_exclusions {
                ChangeKind::Unchanged
            } else {
                ChangeKind::Corrected
            }
        } else if before.0.iter().any(has_grown) || before.0.keys().all(has_run) {
            ChangeKind::NewRun
        } else {
            ChangeKind::Amended
        };
        Ok(Succession { kind, own, shared: count, corrections })
    }

    /// Whether two experiments share rows that name no run, which equal rows of any two runs would.
    fn are_equal_by_chance(
        &self,
        candidate: &Candidate,
        after: &Results,
        shared: &HashSet<AttemptId>,
    ) -> Result<bool> {
        // A table knows no more of a candidate than its name.
        if self.kinship == Kinship::Versions || *candidate != Candidate::named(&candidate.name) {
            return Ok(false);
        }
        // Such rows come first among a pair's repetitions.
        let firsts = after.0.values().filter_map(|entries| {
            entries.trials.iter().map(|trial| trial.attempt).find(|id| shared.contains(id))
        });
        for scope in self.new.facts_in_turn(firsts, |facts| facts.origin_scope()) {
            if scope? == OriginScope::UnlabelledRow {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The Attempts that took the place of another report of their execution. `None` as soon as it shows that
    /// NEW is wholly another run, so that few Attempts are read unless many were corrected.
    fn corrections(
        &self,
        before: &Results,
        after: &Results,
        shared: &HashSet<AttemptId>,
    ) -> Result<Option<HashMap<AttemptId, AttemptId>>> {
        let unshared = |entries: &Entries| -> Vec<AttemptId> {
            entries.trials.iter().map(|trial| trial.attempt).filter(|id| !shared.contains(id)).collect()
        };
        let changed = before.0.iter().filter_map(|(number, old)| {
            let gone = unshared(old);
            let arrived = after.0.get(number).filter(|_| !gone.is_empty()).map(unshared).unwrap_or_default();
            (!arrived.is_empty()).then_some((gone, arrived))
        });
        let all_gone = changed.clone().flat_map(|(gone, _)| gone);
        let all_arrived = changed.clone().flat_map(|(_, arrived)| arrived);
        let mut origins = self.old.facts_in_turn(all_gone, |facts| facts.provenance.origin);
        let mut arrivals =
            self.new.facts_in_turn(all_arrived, |facts| (facts.origin_scope(), facts.provenance));
        let mut corrections = HashMap::default();
        for (gone, arrived) in changed {
            let gone = gone.into_iter().zip(&mut origins).map(|(id, origin)| Ok((origin?, id)));
            let mut gone: BTreeMap<_, _> = gone.collect::<Result<_>>()?;
            let mut reread = Vec::new();
            for (id, arrival) in arrived.into_iter().zip(&mut arrivals) {
                let (scope, provenance) = arrival?;
                let is_row = matches!(scope, OriginScope::LabelledRow | OriginScope::UnlabelledRow);
                let is_unlinked = self.replaced_rows == ReplacedRows::AreOtherRuns
                    && !self.common_runs.contains(&provenance.position.series);
                match gone.remove(&provenance.origin).filter(|_| scope != OriginScope::Cell) {
                    Some(_) if is_row && is_unlinked => return Ok(None),
                    Some(corrected) => drop(corrections.insert(id, corrected)),
                    None if is_row && self.replaced_rows == ReplacedRows::AreCorrections => reread.push(id),
                    None if shared.is_empty() && corrections.is_empty() => return Ok(None),
                    None => {}
                }
            }
            corrections.extend(reread.into_iter().zip(gone.into_values()));
        }
        Ok(Some(corrections))
    }
}

/// Where rows of such a run differ now, one side has corrected them.
fn common_runs(old: &Scorebook, new: &Scorebook) -> Result<HashSet<i64>> {
    let tables = |book: &Scorebook| -> Result<HashSet<_>> {
        let logs = book.table_logs()?;
        Ok(logs
            .tables()
            .filter(|table| table.run.is_labelled())
            .map(|table| (table.content, table.run))
            .collect())
    };
    Ok(tables(old)?.intersection(&tables(new)?).map(|(_, run)| run.series).collect())
}

impl Succession {
    pub(super) fn new_run(own: Results) -> Self {
        Self { kind: ChangeKind::NewRun, own, shared: 0, corrections: HashMap::default() }
    }
}

impl Kinship {
    /// A Scorebook that was asked for by id belongs to any experiment whose log has it.
    pub(super) fn of(old: &Scorebook, new: &Scorebook) -> Result<Self> {
        let is_one = match (&old.summary().name, &new.summary().name) {
            (Some(old), Some(new)) => old == new,
            _ if old.id() == new.id() => true,
            _ => !old.experiments()?.is_disjoint(&new.experiments()?),
        };
        Ok(if is_one { Self::Versions } else { Self::Strangers })
    }
}
