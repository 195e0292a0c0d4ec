//! A run: its checks, its workers and its end.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use scorestone::record::{Fault, Run};
use scorestone::{Room, Sealed, Sealer};

use crate::cell::Worker;
use crate::certify::{Certifier, QUEUE, UsedWorld};
use crate::error::refuse;
use crate::plan::{Matrix, Place, Work};
use crate::sandbox::Sandbox;
use crate::shell::{Host, Shell};
use crate::tally::Tally;
use crate::worlds::{self, Worlds};
use crate::{Error, Event, Options, Plan, Report, Result, Stopped, Suite, lock, variables};

const DEFAULT_JOBS: usize = 4;

impl Suite {
    /// What [`run`](Self::run) would do, after the same checks. It runs no candidate and writes nothing.
    pub fn plan(&self, room: &Room, options: &Options<'_>) -> Result<Plan> {
        let (matrix, _) = self.check(room, options)?;
        self.forecast(room, &matrix, options)
    }

    /// Runs the cells that lack a verdict, and publishes the experiment. It publishes what has finished when
    /// it is interrupted, too, and then fails with [`scorestone::Error::Interrupted`].
    pub fn run(&self, room: &Room, options: &Options<'_>) -> Result<Report> {
        let (matrix, sandbox) = self.check(room, options)?;
        if !options.redo.is_empty() {
            self.forecast(room, &matrix, options)?;
        }
        let said = Mutex::new(BTreeSet::new());
        let note = &|text: &str| {
            if locked(&said).insert(text.to_owned()) {
                (options.observer)(Event::Note(text));
            }
        };
        let worlds = &Worlds::create(&worlds::root(options.worlds.as_deref()))?;
        let waiting = || note("another run of this experiment is in progress; waiting for it to end");
        let _turn = lock::take(room, &self.name, options.shard, waiting)?;

        let recalled = room.experiment(self.name.as_str())?.declare(&matrix.offers())?;
        let (plan, work) = matrix.remaining(&recalled, options)?;
        drop(recalled);
        (options.observer)(Event::Planned(&plan));
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let usual = if self.keep_processes { 1 } else { cores.min(DEFAULT_JOBS) };
        let jobs = options.jobs.map_or(usual, NonZeroUsize::get).min(work.len());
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
        let settled = Runner { suite: self, room, options, matrix, sealer, host, tally: &tally }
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
        Ok(Report { scorebook, plan, progress, stopped, over_budget, kept_worlds })
    }

    fn check(&self, room: &Room, options: &Options) -> Result<(Matrix, Sandbox)> {
        if options.budget.is_some_and(|budget| !(budget.is_finite() && budget >= 0.0)) {
            refuse!("a budget is a number of dollars, 0 or more");
        }
        let note = |text: &str| (options.observer)(Event::Note(text));
        self.notes.iter().for_each(|text| note(text));
        Ok((Matrix::of(self)?, Sandbox::new(self, room, options, &note)?))
    }

    fn forecast(&self, room: &Room, matrix: &Matrix, options: &Options) -> Result<Plan> {
        let recalled = room.experiment(self.name.as_str())?.recall(&matrix.offers())?;
        matrix.remaining(&recalled, options).map(|(plan, _)| plan)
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
        let Self { suite, room, options, matrix, sealer, host, tally } = self;
        let mut worker = Worker { suite, matrix, sealer, watcher: room.watcher(), shell: Shell::new(host) };
        while let Some(work) = self.next() {
            let ended = worker.run(&work)?;
            let scored = ended.sealed.scored();
            let failed_redo = scored.outcome.fault().filter(|_| work.replaces_verdict);
            if failed_redo == Some(Fault::Cancelled) {
                continue;
            }
            let (reason, progress) = {
                let mut tally = locked(tally);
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
                    let _ = worlds::remove(&ended.world.path);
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
                Some(path) => self.stop(candidate, format!("{} changed during the run", path.display()), ""),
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

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
