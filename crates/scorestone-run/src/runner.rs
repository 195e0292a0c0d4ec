//! A run: its checks, its workers and its end.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use scorestone::record::Fault;
use scorestone::secrets::Redactor;
use scorestone::{MergeOptions, Room, Sealed, Watcher};

use crate::cell::Worker;
use crate::certify::{QUEUE, Waiting};
use crate::error::refuse;
use crate::plan::{Matrix, Work};
use crate::process::variables::{self, Variables};
use crate::sandbox::Sandbox;
use crate::tally::Tally;
use crate::worlds::{self, Worlds};
use crate::{Error, Event, Options, Plan, Report, Result, Stopped, Suite, lock};

const DEFAULT_JOBS: usize = 4;

/// What a run's threads share.
pub(crate) struct Runner<'a> {
    pub(crate) suite: &'a Suite,
    pub(crate) room: &'a Room,
    /// The same Room, deaf to interruption: what has been paid for is still saved.
    pub(crate) steady: Room,
    pub(crate) options: &'a Options<'a>,
    pub(crate) matrix: Matrix,
    pub(crate) sandbox: Sandbox,
    pub(crate) worlds: Worlds,
    pub(crate) redactor: Redactor,
    pub(crate) variables: Variables,
    tally: Mutex<Tally>,
    said: Mutex<BTreeSet<String>>,
}

struct Steady;

impl Watcher for Steady {}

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

        let runner = Runner {
            suite: self,
            room,
            steady: room.watched(Arc::new(Steady)),
            options,
            matrix,
            sandbox,
            worlds: Worlds::create(&worlds::root(options.worlds.as_deref()))?,
            redactor: self.redactor(),
            variables: variables::usual(),
            tally: Mutex::new(Tally::new(Vec::new(), 0, None)),
            said: Mutex::default(),
        };
        let waiting = || runner.note("another run of this experiment is in progress; waiting for it to end");
        let _turn = lock::take(room, &self.name, options.shard, waiting)?;
        runner.run()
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

impl Runner<'_> {
    fn run(&self) -> Result<Report> {
        let Self { suite, options, .. } = self;
        let (plan, work) = {
            let recalled = self.room.experiment(suite.name.as_str())?.declare(&self.matrix.offers())?;
            self.matrix.remaining(&recalled, options)?
        };
        (options.observer)(Event::Planned(&plan));
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let usual = if suite.keep_processes { 1 } else { cores.min(DEFAULT_JOBS) };
        let jobs = options.jobs.map_or(usual, NonZeroUsize::get).min(work.len());
        if options.keep_worlds && jobs > 0 {
            self.worlds.keep();
        }
        let allowance = options.budget.map(|budget| budget - plan.spent_usd);
        *self.tally() = Tally::new(work, suite.contenders.len(), allowance);

        let (ended, queue) = sync_channel(QUEUE);
        let certified = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs)
                .map(|_| ended.clone())
                .map(|ended| scope.spawn(|| self.work(ended).inspect_err(|_| self.give_up())))
                .collect();
            drop(ended);
            let settled = self.certify_all(queue);
            let join = |worker: thread::ScopedJoinHandle<_>| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().try_for_each(join).and(settled)
        });
        let folder = self.worlds.folder.clone();
        let settled = certified.map_err(|error| Error::Uncertified { error, folder: folder.clone() })?;
        let published = self.through_outages(|| {
            self.steady.writing(|batch| {
                batch.save_runs(&settled)?;
                batch.merge(&suite.name, Vec::new(), MergeOptions::default())
            })
        })?;
        let kept_worlds = self.worlds.is_kept().then_some(folder);
        kept_worlds.iter().for_each(|folder| self.note(&format!("worlds are kept in {}", folder.display())));
        self.room.check_interrupt()?;
        let mut tally = self.tally();
        let stopped = tally.stopped.drain(..).flatten().collect();
        let Tally { progress, over_budget, .. } = *tally;
        Ok(Report { scorebook: published.id, plan, progress, stopped, over_budget, kept_worlds })
    }

    fn work(&self, queue: SyncSender<(Sealed, Waiting)>) -> scorestone::Result<()> {
        let mut worker = Worker::new(self);
        while let Some(work) = self.next() {
            let ended = worker.run(&work)?;
            let facts = &ended.draft.facts;
            let failed_redo = facts.outcome.fault().filter(|_| work.replaces_verdict);
            if failed_redo == Some(Fault::Cancelled) {
                continue;
            }
            let (reason, progress) = {
                let mut tally = self.tally();
                (tally.count(work.candidate, facts), tally.progress)
            };
            reason.into_iter().for_each(|reason| self.stop(work.candidate, reason, &ended.errors));
            (self.options.observer)(Event::Progress(progress));
            if let Some(fault) = failed_redo {
                self.note(&format!(
                    "a cell that was redone had a fault of kind `{fault}`; its verdict stands"
                ));
                if !self.options.keep_worlds {
                    // What stays is removed with the run's folder.
                    let _ = worlds::remove(&ended.waiting.world);
                }
                continue;
            }
            queue.send((ended.draft.seal()?, ended.waiting)).map_err(|_| scorestone::Error::Interrupted)?;
        }
        Ok(())
    }

    /// The next cell whose files are still the ones that its digests were made from.
    fn next(&self) -> Option<Work> {
        while !self.room.watcher().interrupted() {
            let work = self.tally().next()?;
            let Suite { contenders, tasks, verifier, .. } = self.suite;
            let sources = [
                &contenders[work.candidate].program.sources,
                &tasks[work.environment].sources,
                &verifier.sources,
            ];
            match sources.iter().find_map(|sources| sources.changed()) {
                Some(path) => {
                    self.stop(work.candidate, format!("{} changed during the run", path.display()), "")
                }
                None => return Some(work),
            }
        }
        None
    }

    fn stop(&self, candidate: usize, reason: String, stderr: &str) {
        let name = self.matrix.candidates[candidate].name.to_string();
        let stopped = Stopped { candidate: name, reason, stderr: stderr.into() };
        let earlier = self.tally().stopped[candidate].replace(stopped.clone());
        if earlier.is_none() {
            (self.options.observer)(Event::Stopped(&stopped));
        }
    }

    /// Starts no more cells, and keeps the worlds that are still there.
    pub(crate) fn give_up(&self) {
        self.worlds.keep();
        self.tally().close();
    }

    /// Tells the user, once.
    pub(crate) fn note(&self, text: &str) {
        let is_new = self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(text.into());
        if is_new {
            (self.options.observer)(Event::Note(text));
        }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
