//! A judge's run: its checks, its workers and its end.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use scorestone::record::Scale;
use scorestone::{Digest, Experiment, Room};

use super::dockets::{AFTERLIFE, Docket};
use super::plan::{Agenda, Brief};
use super::tally::Turns;
use super::worker::{Judged, Worker};
use super::{Judge, JudgeEvent, JudgeOptions, JudgePlan, JudgeReport};
use crate::certify::{QUEUE, commits, uninterrupted};
use crate::error::at;
use crate::options::{check_budget, usual_jobs};
use crate::report::Note;
use crate::sandbox::Sandbox;
use crate::shell::{Host, Shell};
use crate::tally::locked;
use crate::{Result, Shard, lock, tree, variables, worlds};

impl Judge {
    /// What [`run`](Self::run) would do, after the same checks. It runs no judge and writes nothing.
    pub fn plan(&self, room: &Room, experiment: &str, options: &JudgeOptions<'_>) -> Result<JudgePlan> {
        let brief = Brief { judge: self, room, experiment: &room.experiment(experiment)?, options };
        brief.check()?;
        Ok(brief.agenda(&Docket::all_in(&brief.folder()))?.plan)
    }

    /// Scores the selected Attempts that lack its score, keeps each score as it arrives, and makes one version
    /// of them. When it is interrupted it does so with those that it has, and then fails with
    /// [`scorestone::Error::Interrupted`].
    pub fn run(&self, room: &Room, experiment: &str, options: &JudgeOptions<'_>) -> Result<JudgeReport> {
        // What has been paid for is saved, also after an interruption.
        let saving = uninterrupted(room).experiment(experiment)?;
        let brief = Brief { judge: self, room, experiment: &room.experiment(experiment)?, options };
        let sandbox = brief.check()?;
        let said = Mutex::new(BTreeSet::new());
        let note = &|text: &str| {
            if locked(&said).insert(text.to_owned()) {
                (options.observer)(JudgeEvent::Note(text));
            }
        };
        let waiting = || note("another judge of this score is at work; waiting for it to end");
        let _turn = lock::take(room, &brief.work(), Shard::default(), waiting)?;
        let folder = &brief.folder();
        worlds::claim(folder.parent().unwrap_or(folder))?;
        let Agenda { plan, turns, selected, outdated, recovered } =
            brief.agenda(&ended_dockets(folder, room, note)?)?;
        if !recovered.is_empty() {
            saving.keep_assessments(recovered)?;
        }
        tree::remove(folder).map_err(at(folder))?;
        (options.observer)(JudgeEvent::Planned(&plan));

        let usual = if self.loaded().is_some() { usual_jobs() } else { 1 };
        let jobs = options.jobs.map_or(usual, NonZeroUsize::get).min(turns.len());
        let turns = Mutex::new(Turns::new(turns, options.budget.map(|budget| budget - plan.spent_usd)));
        let mut variables = variables::usual();
        if let Some(loaded) = self.loaded() {
            variables::set(&mut variables, "SCORESTONE_PROJECT", &loaded.project);
        }
        let redactor = &self.redactor();
        // Each job has its own time, and its output goes to files.
        let host = Host { folder, sandbox, redactor, variables, timeout: Duration::MAX, max_output: 0, note };
        Session { brief, host, turns: &turns }.run(jobs, &saving)?;
        let _ = tree::remove(folder);

        // The scores of a redo that was interrupted stay pending, which is how the next one knows them.
        let goes_on = options.redo && room.watcher().interrupted();
        if !goes_on && (jobs > 0 || !saving.pending_assessments()?.is_empty()) {
            saving.assess(Vec::new())?;
        }
        room.check_interrupt()?;
        let book = brief.board()?;
        let Turns { progress, failures, renewed, stopped, over_budget, .. } =
            std::mem::take(&mut *locked(&turns));
        let agreement = book.agreement(&self.score, Scale::default(), &selected)?;
        let outdated = outdated - renewed;
        Ok(JudgeReport { id: book.id(), plan, progress, failures, stopped, over_budget, outdated, agreement })
    }
}

impl Brief<'_> {
    fn check(&self) -> Result<Sandbox> {
        let Self { judge, room, options, .. } = *self;
        check_budget(options.budget)?;
        let commands = judge.loaded().map(|loaded| &loaded.command);
        let sandbox =
            Sandbox::hiding(BTreeSet::new(), commands.into_iter(), room, options.worlds.as_deref())?;
        if let Some(loaded) = judge.loaded() {
            let unconfined = sandbox.lack().map(|lack| format!("{lack}, so the judge is not confined"));
            loaded
                .notes
                .iter()
                .chain(&unconfined)
                .for_each(|text| (options.observer)(JudgeEvent::Note(text)));
        }
        Ok(sandbox)
    }

    /// Names the work that only one run may do at a time.
    fn work(&self) -> String {
        format!("{}\0{}", self.experiment.name(), self.judge.score)
    }

    /// Where every run of this work keeps its dockets.
    fn folder(&self) -> PathBuf {
        let ledger = self.room.ledger_file().map(worlds::resolved).unwrap_or_default();
        let work = self.work();
        let key =
            [ledger.as_os_str().as_encoded_bytes(), self.room.name().as_str().as_bytes(), work.as_bytes()];
        worlds::root(self.options.worlds.as_deref()).join(format!("judge-{}", Digest::of(key)))
    }
}

/// The dockets of a run that was killed, once its judges have had their time.
fn ended_dockets(folder: &Path, room: &Room, note: Note<'_>) -> Result<Vec<Docket>> {
    let dockets = Docket::all_in(folder);
    let started = Instant::now();
    while dockets.iter().any(Docket::is_running) && started.elapsed() < AFTERLIFE + Duration::from_secs(5) {
        note("waiting for the answers that were under way when the last run was killed");
        room.check_interrupt()?;
        thread::sleep(Duration::from_millis(20));
    }
    Ok(dockets)
}

/// What a run's workers share.
struct Session<'r> {
    brief: Brief<'r>,
    host: Host<'r>,
    turns: &'r Mutex<Turns>,
}

impl Session<'_> {
    fn run(&self, jobs: usize, saving: &Experiment) -> scorestone::Result<()> {
        let give_up = |error: &scorestone::Error| locked(self.turns).stop(error.to_string());
        let (judged, queue) = sync_channel(QUEUE);
        thread::scope(|scope| {
            let start = |judged| scope.spawn(move || self.work(judged).inspect_err(give_up));
            let workers: Vec<_> = std::iter::repeat_n(judged, jobs).map(start).collect();
            let kept = keep_all(queue, saving).inspect_err(give_up);
            for worker in workers {
                match worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                    Ok(()) | Err(scorestone::Error::Interrupted) => {}
                    Err(error) => return Err(error),
                }
            }
            kept
        })
    }

    fn work(&self, queue: SyncSender<Judged>) -> scorestone::Result<()> {
        let Brief { judge, room, options, .. } = self.brief;
        let mut worker = Worker { brief: self.brief, shell: Shell::new(&self.host) };
        while !room.watcher().interrupted() {
            let Some(turn) = locked(self.turns).next() else { break };
            if let Some(reason) = judge.loaded().and_then(|loaded| loaded.sources.changed()) {
                locked(self.turns).stop(reason);
                break;
            }
            let judged = worker.judge(turn)?;
            let progress = {
                let mut turns = locked(self.turns);
                turns.count(turn, &judged.judgment);
                turns.progress
            };
            if let Some(why) = &judged.judgment.bad_usage {
                (self.host.note)(&format!("the judge's usage is malformed, so its cost is unknown: {why}"));
            }
            (options.observer)(JudgeEvent::Progress(progress));
            queue.send(judged).map_err(|_| scorestone::Error::Interrupted)?;
        }
        Ok(())
    }
}

/// Makes judgments durable, several in one commit. After a failure their dockets stay, for the next run.
fn keep_all(queue: Receiver<Judged>, saving: &Experiment) -> scorestone::Result<()> {
    for mut gathered in commits(queue) {
        saving
            .keep_assessments(gathered.iter_mut().filter_map(|judged| judged.assessment.take()).collect())?;
        // One that stays is known to be in the ledger.
        gathered.iter().for_each(|judged| drop(tree::remove(&judged.docket.folder)));
    }
    Ok(())
}
