//! One cell, from an empty world to a draft.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Instant, UNIX_EPOCH};

use scorestone::Draft;
use scorestone::record::{Facts, Fault, Grader, Outcome, Provenance, Run, RunStatus, Timing, World};

use crate::capture::{Capture, Untrusted};
use crate::certify::Waiting;
use crate::plan::Work;
use crate::runner::Runner;
use crate::shell::{Shell, cancelled};
use crate::suite::Action;
use crate::trace::Trace;
use crate::{Cell, Faulted, Verdict, worlds};

/// A cell that has ended.
pub(crate) struct Ended {
    pub(crate) draft: Draft,
    pub(crate) waiting: Waiting,
    /// Why it is a fault, and the end of its error output.
    pub(crate) errors: String,
}

/// Runs cells one after another, in a folder of its own.
pub(crate) struct Worker<'r> {
    runner: &'r Runner<'r>,
    folder: PathBuf,
    shell: Shell<'r>,
}

impl<'r> Worker<'r> {
    pub(crate) fn new(runner: &'r Runner<'r>) -> Self {
        let folder = runner.worlds.folder.join(format!("worker-{:016x}", fastrand::u64(..)));
        Self { runner, shell: Shell::new(runner, folder.clone()), folder }
    }

    pub(crate) fn run(&mut self, work: &Work) -> scorestone::Result<Ended> {
        let Runner { suite, matrix, options, redactor, .. } = self.runner;
        let (started, clock) = (UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64, Instant::now());
        let (root, mut trace) = (Run::start(None), Trace::default());
        let name = root.id.to_string();
        let (world, parked) = (self.folder.join(&name), self.runner.worlds.folder.join(&name));
        let graded =
            self.play(work, &name, &world, &mut trace).and_then(|verdict| Ok((verdict.outcome()?, verdict)));

        // The world waits for its Attempt to be certified where the next candidate cannot read it.
        let is_parked = fs::rename(&world, &parked).is_ok();
        if self.shell.scratch.tidy().is_err() || !is_parked {
            *self = Self::new(self.runner);
        }

        let (outcome, verdict) = graded.unwrap_or_else(|Faulted { fault, message }| {
            trace.notes.insert(0, message);
            (Outcome::Fault(fault), Verdict::default())
        });
        let contender = &suite.contenders[work.candidate];
        let (candidate, environment) =
            (&matrix.candidates[work.candidate], &matrix.environments[work.environment]);
        let mut facts = Facts {
            checks: verdict.checks,
            scores: verdict.scores,
            spend: trace.storable_spend(contender.model.as_deref()),
            retries: work.retries,
            timing: Timing {
                started_us: Some(started),
                duration_us: Some(clock.elapsed().as_micros() as u64),
            },
            grader: Grader::Verifier { confined: self.runner.sandbox.confines(suite, contender) },
            provenance: Provenance {
                origin: work.slot.origin,
                position: work.slot.position,
                revision: started.max(work.least_revision),
            },
            value: Some(trace.value()?),
            ..Facts::new(candidate.clone(), environment.clone(), outcome)
        };
        options.prices.iter().for_each(|prices| prices.apply(&mut facts, None));

        let why = trace.notes.first().map_or("", String::as_str);
        let errors = redactor.text(format!("{why}\n{}", trace.stderr).trim()).into_owned();
        trace.attach("notes", trace.notes.iter().flat_map(|note| [note, "\n"]).collect::<String>().into());
        let status = match outcome.fault() {
            None => RunStatus::Completed,
            Some(Fault::Cancelled) => RunStatus::Cancelled,
            Some(_) => RunStatus::Failed,
        };
        let root = Run { status, world: World::Live, ..root };
        let mut draft = Draft {
            root: Some(root),
            runs: trace.runs(root.id),
            messages: trace.messages,
            attachments: trace.attachments,
            ..Draft::new(facts)
        };
        redactor.draft(&mut draft)?;
        draft.attachments.append(&mut trace.captured);
        Ok(Ended {
            draft: draft.fit(),
            waiting: Waiting { root, world: if is_parked { parked } else { world } },
            errors,
        })
    }

    fn play(&mut self, work: &Work, name: &str, world: &Path, trace: &mut Trace) -> Result<Verdict, Faulted> {
        let Runner { suite, room, redactor, sandbox, .. } = self.runner;
        let (task, program) = (&suite.tasks[work.environment], &suite.contenders[work.candidate].program);
        let setup = |error| Faulted::new(Fault::Setup, format!("the world could not be made: {error}"));
        fs::create_dir_all(world).map_err(setup)?;
        if let Some(workspace) =
            task.folder.iter().map(|folder| folder.join("workspace")).find(|it| it.is_dir())
        {
            worlds::copy(&workspace, world).map_err(setup)?;
        }
        let opened = Untrusted::open(world).map_err(setup)?;
        let cell = || Cell {
            name,
            world,
            environment: &task.name,
            repetition: work.repetition,
            prompt: &task.prompt,
            folder: None,
            row: None,
            deadline: Instant::now().checked_add(suite.timeout),
            watcher: room.watcher(),
        };

        let (output, mut running) = match &program.action {
            Action::Command(candidate) => {
                let setting = self.shell.prepare(candidate, &cell()).map_err(setup)?;
                (self.shell.candidate(candidate, &setting, &cell(), trace), Some((candidate, setting)))
            }
            Action::Function(function) => {
                let cell = cell();
                let output = trace.call("candidate", &cell, || function(&cell)).map(|reply| {
                    trace.converse(cell.prompt, &redactor.bytes(&reply.output));
                    trace.attach("candidate.stdout", reply.output.clone());
                    trace.spend = reply.spend;
                    if !reply.messages.is_empty() {
                        trace.messages = reply.messages;
                    }
                    reply.output
                });
                (if trace.was_interrupted() { Err(cancelled()) } else { output }, None)
            }
        };
        let mut stop = |shell: &mut Shell, trace: &mut Trace| {
            running
                .take()
                .map_or(Ok(()), |(candidate, setting)| shell.clean_up(candidate, &setting, &cell(), trace))
        };
        if !suite.keep_processes {
            stop(&mut self.shell, trace)?;
        }
        let verdict = self.capture(&opened, trace).and(output).and_then(|output| {
            if program.command().is_some_and(|candidate| sandbox.applies_to(&candidate.command)) {
                for link in sandbox.cut_links(world, &self.folder) {
                    let link = link.strip_prefix(world).unwrap_or(&link).display();
                    trace.note(format!(
                        "the link {link} was removed before grading: it may lead to a hidden file"
                    ));
                }
            }

            self.verify(
                &Cell { folder: task.folder.as_deref(), row: task.row.as_deref(), ..cell() },
                &output,
                trace,
            )
        });
        if let Err(error) = stop(&mut self.shell, trace) {
            trace.notes.push(format!("the cleanup failed: {error}"));
        }
        verdict
    }

    fn capture(&self, world: &Untrusted, trace: &mut Trace) -> Result<(), Faulted> {
        let Runner { suite, redactor, worlds, .. } = self.runner;
        trace.captured =
            Capture::new(redactor, &worlds.folder, suite.max_capture).take(world, &suite.capture, |why| {
                trace.miss(why);
                self.runner
                    .note("some files could not be captured; their Attempts say why in scorestone/notes");
            })?;
        Ok(())
    }

    fn verify(&mut self, cell: &Cell, output: &[u8], trace: &mut Trace) -> Result<Verdict, Faulted> {
        // A candidate that has removed its world is graded on an empty one.
        if !cell.world.is_dir() {
            worlds::remove(cell.world).and_then(|()| fs::create_dir_all(cell.world))?;
        }
        match &self.runner.suite.verifier.action {
            Action::Command(verifier) => self.shell.verifier(verifier, cell, output, trace),
            Action::Function(function) => {
                let verdict = trace.call("verifier", cell, || function(cell, output));
                if trace.was_interrupted() {
                    return Err(cancelled());
                }
                let is_late = cell.deadline.is_some_and(|deadline| Instant::now() > deadline);
                verdict.map(|verdict| if is_late { Verdict::passed(false) } else { verdict })
            }
        }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.shell.scratch));
        let _ = fs::remove_dir(&self.folder);
    }
}
