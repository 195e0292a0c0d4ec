//! Reading all sources, again and again until nothing more is settled about them. Most imports take one pass.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use scorestone::secrets::Redactor;
use scorestone::{Batch, MergeOptions, Merging, Name, OnConflict, Room, Sealer};

use super::earlier::{Tables, kin_of};
use super::grouping::{self, Group};
use super::intake::{Intake, Taken, certify};
use super::proofs::{self, Findings, Restated};
use super::runs::{self, Runs};
use super::search::{Claimed, Search};
use super::threads::Threads;
use super::{naming, publish};
use crate::base::{Place, Settled};
use crate::{Error, Imported, Mode, Options, Problem, Report, Warning};

/// Each pass settles what the one before could not see. Only files that change meanwhile need this many.
const MOST_PASSES: usize = 10;

/// Certifies the results in these files and folders and adds them to experiments: all of them, or none. The
/// Room's watcher follows the work and can stop it.
pub fn import(room: &Room, paths: &[impl AsRef<Path>], options: &Options) -> Result<Report, Error> {
    if let Some(fault) = options.fault() {
        return Err(Error::Options(fault));
    }
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
    let Search { sources, ignored, unreadable, .. } = Search::of(room, &paths, options)?;
    let is_for_tables = options.mode == Mode::Append || !options.columns.is_empty();
    if is_for_tables && !sources.is_empty() && !sources.iter().any(Claimed::is_table) {
        return Err(Error::Options("appending and naming columns are for tables, and there is none"));
    }
    let import = Import { room, options, sources: &sources, ignored, unreadable };
    let mut settled = naming::stated(&paths, &sources, options)?;
    runs::foresee(room, &sources, options, &mut settled);
    for _ in 0..MOST_PASSES {
        match import.pass(&settled)? {
            Pass::Done(report) => return Ok(report),
            Pass::Settled(more) => settled = more,
        }
    }
    Err(Error::Options("the sources changed while they were being read"))
}

enum Pass {
    Done(Report),
    Settled(Vec<Settled>),
}

struct Import<'a> {
    room: &'a Room,
    options: &'a Options,
    sources: &'a [Claimed],
    ignored: Vec<String>,
    unreadable: Vec<Problem>,
}

impl Import<'_> {
    fn read(&self, settled: &[Settled]) -> Result<Taken, Error> {
        let Self { room, options, sources, .. } = *self;
        let sealer = Sealer::new(Redactor::default(), options.prices.clone());
        let mut intake = Intake::new(room, options, sources);
        intake.unreadable(self.unreadable.clone())?;
        Threads { room, options, sealer: &sealer, settled }.run(sources, &mut intake)?;

        let mut taken = intake.finish();
        let report = &mut taken.report;
        sources.iter().for_each(|source| *report.sources.entry(source.format.name).or_default() += 1);
        report.ignored = self.ignored.clone();
        report.secrets_removed = sealer.redactor().removed();
        report.unpriced_models = sealer.unpriced_models().clone();
        Ok(taken)
    }

    fn pass(&self, settled: &[Settled]) -> Result<Pass, Error> {
        let Self { room, options, sources, .. } = *self;
        let Taken { mut report, gathered, uncertified, batch } = self.read(settled)?;
        let mut proved = settled.to_vec();
        proved.iter_mut().zip(&gathered).for_each(|(settled, given)| settled.proved.add(&given.told.proved));
        if proved != settled {
            return Ok(Pass::Settled(proved));
        }
        let ambiguities: Vec<_> = gathered.iter().flat_map(|given| given.told.ambiguities.clone()).collect();
        if !ambiguities.is_empty() {
            return Err(Error::ambiguous(ambiguities));
        }
        let groups = grouping::groups(sources, gathered, options.name.as_ref());
        if groups.is_empty() {
            return Err(Error::Nothing(report.into()));
        }

        // A refusal is to create no ledger, so a small import into an empty Room is examined before it writes.
        if batch.is_none() && !options.dry_run && room.experiments()?.is_empty() {
            let findings = self.examine(&groups, &mut self.start(None, &groups)?, settled)?;
            if findings.settled != settled {
                return Ok(Pass::Settled(findings.settled));
            }
        }
        let batch = certify(room, batch, uncertified, options)?;
        let mut mergings = self.start(batch.as_ref(), &groups)?;
        let mut findings = self.examine(&groups, &mut mergings, settled)?;
        if findings.settled != settled {
            return Ok(Pass::Settled(findings.settled));
        }
        report.warnings.extend(findings.warnings);

        let mut merges = Vec::new();
        for ((name, mut group), mut merging) in groups.into_iter().zip(mergings) {
            if let Some(withdrawn) = findings.withdrawn.get(&name) {
                withdrawn.iter().try_for_each(|&origin| merging.withdraw(origin))?;
                group.withdraw(withdrawn);
            }
            if let Some(pairs) = findings.unplanned.get(&name) {
                merging.withdraw_plans(pairs)?;
            }
            let restated = findings.restated.remove(&name).unwrap_or_default();
            restated.iter().try_for_each(|one| merging.withdraw(one.held_origin))?;
            for Restated { attempt, candidate, provenance, rules, .. } in restated {
                merging.restate(attempt, candidate, provenance, rules)?;
            }
            let uneven = publish::uneven(&group, sources, options);
            let (merged, unstored) = publish::merge(merging, &name, &mut group, sources, options)?;
            if let Some((batch, label)) =
                batch.as_ref().zip(runs::version_label(&group, &merged, sources, options))
            {
                batch.label(&name, &merged, &label)?;
            }
            group.arrivals = Vec::new();
            merges.push((name, merged, unstored, group, uneven));
        }
        room.check_interrupt()?;
        if let Some((warning, first)) = batch.as_ref().and_then(Batch::warning).zip(sources.first()) {
            let message = format!("{warning}; --restore-purged stores them");
            report.warnings.push(Warning { at: Place::Whole.within(&first.path), message, count: 1 });
        }
        batch.map_or(Ok(()), Batch::commit)?;

        for (name, merged, unstored, group, uneven) in merges {
            let mut summary = match unstored {
                Some(summary) => summary,
                None => room.scorebook(merged.id)?.ok_or(scorestone::Error::NotFound)?.summary().clone(),
            };
            summary.name = Some(name.clone());
            report.experiments.push(Imported {
                name,
                merged,
                summary,
                has_other_scorers: group.scorer_choices.iter().any(|(_, choice)| choice.has_another()),
                scorers: group.scorers.into_iter().map(|(_, scorer)| scorer).collect(),
                headlines: group.headlines,
                uneven,
            });
        }
        Ok(Pass::Done(report))
    }

    fn start<'b>(
        &'b self,
        batch: Option<&'b Batch>,
        groups: &BTreeMap<Name, Group>,
    ) -> Result<Vec<Merging<'b>>, Error> {
        let is_replacing = self.options.mode == Mode::Replace;
        let on_conflict = if is_replacing { OnConflict::Replace } else { OnConflict::TakeNewReading };
        let options = MergeOptions { fresh: self.options.fresh, on_conflict };
        // A log may regrade, replay or resume any result, and a named column may put a row under any candidate.
        let is_local = self.sources.iter().all(Claimed::is_table) && self.options.columns.is_empty();
        let start = |(name, group): (&Name, &Group)| match batch.filter(|_| is_local) {
            Some(batch) => Merging::start_around(batch, name, options, &group.offers, kin_of(&group.offers)),
            None => Merging::start(self.room, batch, name, options),
        };
        Ok(groups.iter().map(start).try_collect()?)
    }

    /// Refuses what is ambiguous, unless more is settled, which may yet answer it.
    fn examine(
        &self,
        groups: &BTreeMap<Name, Group>,
        mergings: &mut [Merging<'_>],
        settled: &[Settled],
    ) -> Result<Findings, Error> {
        let mut findings = Findings::new(settled);
        for ((name, group), merging) in groups.iter().zip(mergings) {
            let tables = Tables { sources: self.sources, settled, options: self.options };
            let runs = Runs::new(name, group, merging, &tables)?;
            if !runs.settle(merging, &mut findings)? {
                continue;
            }
            tables.supersede(name, group, merging)?;
            proofs::examine(name, group, merging, (self.sources, self.options), &mut findings)?;
        }
        findings.ambiguities.extend(proofs::unused_scorers(groups.values(), self.options));
        findings.ambiguities.extend(proofs::unused_candidate(groups.values(), self.options));
        if findings.settled == settled && !findings.ambiguities.is_empty() {
            return Err(Error::ambiguous(findings.ambiguities));
        }
        Ok(findings)
    }
}
