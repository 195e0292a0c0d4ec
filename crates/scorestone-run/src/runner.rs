//! A run: its checks, its workers and its end.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use scorestone::record::{Fault, Run};
use scorestone::{ContentId, OnConflict, Recalled, Room, Sealed, Sealer};

use crate::cell::Worker;
use crate::certify::{Certifier, QUEUE, UsedWorld, uninterrupted};
use crate::options::check_budget;
use crate::plan::{Matrix, Place, Work};
use crate::sandbox::Sandbox;
use crate::shell::{Host, Shell};
use crate::tally::{Tally, locked};
use crate::worlds::{self, Worlds};
use crate::{Error, Event, Options, Plan, Report, Result, Stopped, Suite, lock, spent, tree, variables};

impl Suite {
    /// What [`run`](Self::run) would do, after the same checks. It runs no candidate and writes nothing.
    pub fn plan(&self, room: &Room, options: &Options<'_>) -> Result<Plan> {
        let (matrix, _) = self.check(room, options)?;
        let recalled = room.experiment(self.name.as_str())?.recall(&matrix.offers())?;
        self.remaining(room, &matrix, &recalled, options).map(|(plan, _)| plan)
    }

    /// Runs the cells that lack a verdict, and publishes the experiment. It publishes what has finished when
    /// it is interrupted, too, and then fails with [`scorestone::Error::Interrupted`].
    pub fn run(&self, room: &Room, options: &Options<'_>) -> Result<Report> {
        let (matrix, sandbox) = self.check(room, options)?;
        if !options.redo.is_empty() {
            matrix.remaining(&room.experiment(self.name.as_str())?.recall(&matrix.offers())?, options)?;
        }
        let said = Mutex::new(BTreeSet::new());
        let note = &|text: &str| {
            if locked(&said).insert(text.to_owned()) {
                (options.observer)(Event::Note(text));
            }
        };
        let worlds = &Worlds::create(&worlds::root(options.worlds.as_deref()))?;
        let waiting = || note("another run of this experiment is in progress; waiting for it to end");
        let _turn = lock::take(room, self.name.as_str(), options.shard, waiting)?;

        let experiment = room.experiment(self.name.as_str())?;
        if !options.redo.is_empty() {
            // A verdict gets into a version before it is replaced, so that its cost stays known.
            experiment.publish(OnConflict::Refuse)?;
        }
        let current = experiment.versions()?.first().map(|version| version.id);
        let (plan, work) = self.remaining(room, &matrix, &experiment.declare(&matrix.offers())?, options)?;
        (options.observer)(Event::Planned(&plan));
        let jobs = options.jobs(self.keep_processes).min(work.len());
        if options.keep_worlds && jobs > 0 {
            worlds.keep();
        }

        let mut variables = variables::usual();
        variables::set(&mut variables, "SCORESTONE_PROJECT", &self.project);
        let Self { timeout, max_output, .. } = *self;
        let folder = &worlds.folder;
        let sealer = &Sealer::new(self.redactor(), options.prices.clone());
        let host =
            Host { folder, sandbox, redactor: sealer.redactor(), variables, timeout, max_output, note };
        let allowance = options.budget.map(|budget| budget - plan.spent_usd);
        let tally = Mutex::new(Tally::new(work, self.candidates.len(), allowance));
        let certifier = Certifier { room, experiment: &self.name, options, worlds, note };
        let settled = Runner { suite: self, room, options, matrix, sealer, host, current, tally: &tally }
            .run(jobs, &certifier)
            .map_err(|error| Error::Uncertified { error, folder: folder.clone() })?;

        let scorebook = certifier.publish(&settled)?;
        let kept_worlds = worlds.is_kept().then(|| folder.clone());
        if kept_worlds.is_some() {
            note(&format!("worlds are kept in {}", folder.display()));
        }
        room.check_interrupt()?;
        let Tally { progress, over_budget, .. } = *locked(&tally);
        let stopped = locked(&tally).stopped.drain(..).flatten().collect();
        let faults = std::mem::take(&mut locked(&tally).faults);
        Ok(Report { scorebook, plan, progress, stopped, faults, over_budget, kept_worlds })
    }

    fn check(&self, room: &Room, options: &Options) -> Result<(Matrix, Sandbox)> {
        check_budget(options.budget)?;
        let note = |text: &str| (options.observer)(Event::Note(text));
        self.notes.iter().for_each(|text| note(text));
        let others = room.experiment(self.name.as_str())?.direction_apart_from_run()?;
        if others.is_some_and(|lower_is_better| lower_is_better != self.scale.lower_is_better) {
            return Err(scorestone::Error::MixedDirections.into());
        }
        Ok((Matrix::of(self)?, Sandbox::new(self, room, options, &note)?))
    }

    /// What is left to do. It says why, if a file that the experiment does not name may be the cause.
    fn remaining(
        &self,
        room: &Room,
        matrix: &Matrix,
        recalled: &[Option<Recalled>],
        options: &Options,
    ) -> Result<(Plan, Vec<Work>)> {
        let experiment = room.experiment(self.name.as_str())?;
        let (mut plan, work) = matrix.remaining(recalled, options)?;
        if options.budget.is_some() {
            plan.spent_usd = spent::ever(room, &experiment, matrix.shard_by_names(options.shard))?;
        }
        let has_new_cells = plan.candidates.iter().any(|cells| cells.new > 0);
        if let Some(last) = experiment.versions()?.first().filter(|_| has_new_cells)
            && let Some(note) = self.note_on_changes_since(last.time_ms)
        {
            (options.observer)(Event::Note(&note));
        }
        Ok((plan, work))
    }

    fn note_on_changes_since(&self, time_ms: i64) -> Option<String> {
        let all = self.candidates.iter().map(|it| &it.program.sources).chain([&self.verifier.sources]);
        let files: BTreeSet<_> = all.flat_map(|sources| sources.unnamed_since(time_ms)).collect();
        let names: Vec<_> = files.iter().take(3).map(|name| name.display().to_string()).collect();
        let more = if files.len() > names.len() { " and more" } else { "" };
        (!names.is_empty()).then(|| {
            format!(
                "cells run again because {}{more} changed; list what no command reads under `ignore`",
                names.join(", ")
            )
        })
    }
}

/// What a run's workers share.
struct Runner<'r> {
    suite: &'r Suite,
    room: &'r Room,
    options: &'r Options<'r>,
    matrix: Matrix,
    sealer: &'r Sealer,
    host: Host<'r>,
    /// The Scorebook that has the verdicts which are redone.
    current: Option<ContentId>,
    tally: &'r Mutex<Tally>,
}

impl Runner<'_> {
    /// Runs and certifies all cells. Returns the root Runs that are still to be saved.
    fn run(&self, jobs: usize, certifier: &Certifier) -> scorestone::Result<Vec<Run>> {
        // Starts no more cells, and keeps the worlds that are still there.
        let give_up = || {
            certifier.worlds.keep();
            locked(self.tally).close();
        };
        let (ended, queue) = sync_channel(QUEUE);
        thread::scope(|scope| {
            let start = |ended| scope.spawn(move || self.work(ended).inspect_err(|_| give_up()));
            let workers: Vec<_> = std::iter::repeat_n(ended, jobs).map(start).collect();
            let settled = certifier.certify_all(queue, give_up);
            for worker in workers {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            }
            settled
        })
    }

    fn work(&self, queue: SyncSender<(Sealed, UsedWorld)>) -> scorestone::Result<()> {
        let Self { suite, room, options, matrix, sealer, host, tally, .. } = self;
        let mut worker = Worker { suite, matrix, sealer, watcher: room.watcher(), shell: Shell::new(host) };
        while let Some(work) = self.next() {
            let ended = worker.run(&work)?;
            let scored = ended.sealed.scored();
            let failed_redo = scored.outcome.fault().filter(|_| work.replaces_verdict);
            if let (Some(_), Some(current)) = (failed_redo, self.current) {
                spent::record_failed_redo(&uninterrupted(room), current, ended.sealed.offer())?;
            }
            if failed_redo == Some(Fault::Cancelled) {
                continue;
            }
            let (reason, progress) = {
                let mut tally = locked(tally);
                if let Some(kind) = scored.outcome.fault() {
                    tally.explain(&matrix.candidates[work.place.candidate].name, kind, &ended.reason);
                }
                (tally.count(work.place.candidate, scored), tally.progress)
            };
            if let Some(reason) = reason {
                self.stop(work.place.candidate, reason, &ended.errors);
            }
            (options.observer)(Event::Progress(progress));
            if let Some(fault) = failed_redo {
                (host.note)(&format!(
                    "a cell that was redone had a fault of kind `{fault}`; its verdict stands"
                ));
                if !options.keep_worlds {
                    // What stays is removed with the run's folder.
                    let _ = tree::remove(&ended.world.path);
                }
                continue;
            }
            queue.send((ended.sealed, ended.world)).map_err(|_| scorestone::Error::Interrupted)?;
        }
        Ok(())
    }

    /// The next cell whose files are still the ones that its digests were made from.
    fn next(&self) -> Option<Work> {
        let Suite { candidates, tasks, verifier, .. } = self.suite;
        while !self.room.watcher().interrupted() {
            let work = locked(self.tally).next()?;
            let Place { candidate, environment, .. } = work.place;
            let sources =
                [&candidates[candidate].program.sources, &tasks[environment].sources, &verifier.sources];
            match sources.iter().find_map(|sources| sources.changed()) {
                Some(reason) => self.stop(candidate, reason, ""),
                None => return Some(work),
            }
        }
        None
    }

    fn stop(&self, candidate: usize, reason: String, stderr: &str) {
        let name = self.matrix.candidates[candidate].name.to_string();
        let stopped = Stopped { candidate: name, reason, stderr: stderr.into() };
        let earlier = locked(self.tally).stopped[candidate].replace(stopped.clone());
        if earlier.is_none() {
            (self.options.observer)(Event::Stopped(&stopped));
        }
    }
}
