//! One cell, from an empty world to a sealed Attempt.

use std::fs;
use std::path::Path;
use std::time::{Instant, UNIX_EPOCH};

use scorestone::record::{Facts, Fault, Grader, Outcome, Provenance, Run, RunStatus, Slot, Timing, World};
use scorestone::{Draft, Sealed, Sealer, Watcher};

use crate::capture::{Capture, Untrusted};
use crate::certify::UsedWorld;
use crate::plan::{Matrix, Place, Work};
use crate::shell::{Host, Shell};
use crate::suite::Action;
use crate::trace::Trace;
use crate::{Cell, Faulted, Suite, Verdict, candidate, worlds};

pub(crate) struct Ended {
    pub(crate) sealed: Sealed,
    pub(crate) world: UsedWorld,
    /// Why it is a fault, in the agent's words where it has any.
    pub(crate) reason: String,
    /// Why it is a fault, and the end of its error output.
    pub(crate) errors: String,
}

/// Runs cells one after another, in a folder of its own.
pub(crate) struct Worker<'r> {
    pub(crate) suite: &'r Suite,
    pub(crate) matrix: &'r Matrix,
    pub(crate) sealer: &'r Sealer,
    pub(crate) watcher: &'r dyn Watcher,
    pub(crate) shell: Shell<'r>,
}

impl Worker<'_> {
    pub(crate) fn run(&mut self, work: &Work) -> scorestone::Result<Ended> {
        let host @ Host { redactor, sandbox, .. } = self.shell.host;
        let started = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
        let clock = Instant::now();
        let root = Run::start(None);
        let name = root.id.to_string();
        let world = self.shell.scratch.root.join(&name);
        let mut trace = Trace::default();
        let verdict = self.attempt(work.place, &name, &world, &mut trace);
        let graded = verdict.and_then(|verdict| Ok((verdict.outcome(self.suite.scale)?, verdict)));

        // The world waits for its Attempt to be certified where the next candidate cannot read it.
        let parked = host.folder.join(&name);
        let is_parked = fs::rename(&world, &parked).is_ok();
        if self.shell.scratch.tidy().is_err() || !is_parked {
            self.shell = Shell::new(host);
        }

        let (outcome, verdict) = graded.unwrap_or_else(|Faulted { fault, message }| {
            trace.notes.insert(0, message);
            (Outcome::Fault(fault), Verdict::default())
        });
        let candidate = self.matrix.candidates[work.place.candidate].clone();
        let environment = self.matrix.environments[work.place.environment].clone();
        let Slot { origin, position } = self.matrix.slot(work.place);
        let facts = Facts {
            ending: trace.ending,
            checks: verdict.checks,
            scores: verdict.scores,
            spend: trace.storable_spend(self.suite.candidates[work.place.candidate].model.as_deref()),
            retries: work.retries,
            timing: Timing {
                started_us: Some(started),
                duration_us: Some(clock.elapsed().as_micros() as u64),
            },
            grader: Grader::Verifier { confined: sandbox.confined[work.place.candidate] },
            provenance: Provenance { origin, position, revision: started.max(work.least_revision) },
            value: Some(trace.value()?),
            ..Facts::new(candidate, environment, outcome)
        };

        let why = trace.notes.first().map_or("", String::as_str);
        let reason = redactor.text(why).into_owned();
        let errors = redactor.text(format!("{why}\n{}", trace.stderr).trim()).into_owned();
        trace.attach("notes", trace.notes.iter().flat_map(|note| [note, "\n"]).collect::<String>().into());
        let status = match outcome.fault() {
            None => RunStatus::Completed,
            Some(Fault::Cancelled) => RunStatus::Cancelled,
            Some(_) => RunStatus::Failed,
        };
        let root = Run { status, world: World::Live, ..root };
        let world = UsedWorld { root, path: if is_parked { parked } else { world } };
        let draft = Draft {
            root: Some(root),
            runs: trace.runs(root.id),
            messages: trace.messages,
            attachments: trace.attachments,
            ..Draft::new(facts)
        };
        Ok(Ended { sealed: self.sealer.seal_with(draft, trace.captured)?, world, reason, errors })
    }

    /// Makes the world, runs the candidate in it, captures its files and grades it.
    fn attempt(
        &mut self,
        place: Place,
        name: &str,
        world: &Path,
        trace: &mut Trace,
    ) -> Result<Verdict, Faulted> {
        let Host { redactor, sandbox, .. } = self.shell.host;
        let suite = self.suite;
        let task = &suite.tasks[place.environment];
        let program = &suite.candidates[place.candidate].program;
        let setup = |error| Faulted::new(Fault::Setup, format!("the world could not be made: {error}"));
        fs::create_dir_all(world).map_err(setup)?;
        let workspace = task.folder.as_ref().map(|folder| folder.join("workspace"));
        if let Some(workspace) = workspace.filter(|workspace| workspace.is_dir()) {
            worlds::copy(&workspace, world).map_err(setup)?;
        }
        let opened = Untrusted::open(world).map_err(setup)?;
        let deadline = || Instant::now().checked_add(suite.timeout);
        let cell = Cell {
            name,
            world,
            environment: &task.name,
            repetition: place.repetition,
            prompt: &task.prompt,
            folder: None,
            row: None,
            deadline: deadline(),
            watcher: self.watcher,
        };

        let mut running = None;
        let output = match &program.action {
            Action::Command(candidate) => {
                let prepared = running.insert(self.shell.prepare(candidate, &cell).map_err(setup)?);
                self.shell.candidate(prepared, &cell, suite.keep_processes, trace)
            }
            Action::Function(function) => candidate::call(function, &cell, redactor, trace),
        };
        if let Some(prepared) = running.take_if(|_| !suite.keep_processes) {
            self.shell.clean_up(prepared, trace)?;
        }
        let verdict = self.capture(&opened, trace).and(output).and_then(|output| {
            if program.command().is_some_and(|candidate| sandbox.applies_to(&candidate.command)) {
                for link in sandbox.cut_links(world, &self.shell.scratch.root) {
                    let link = link.strip_prefix(world).unwrap_or(&link).display();
                    trace.note(format!(
                        "the link {link} was removed before grading: it may lead to a hidden file"
                    ));
                }
            }
            let cell = Cell {
                folder: task.folder.as_deref(),
                row: task.row.as_deref(),
                deadline: deadline(),
                ..cell
            };
            self.verify(&cell, &output, trace)
        });
        if let Some(prepared) = running
            && let Err(error) = self.shell.clean_up(prepared, trace)
        {
            trace.notes.push(format!("the cleanup failed: {error}"));
        }
        verdict
    }

    fn capture(&self, world: &Untrusted, trace: &mut Trace) -> Result<(), Faulted> {
        let Host { folder, redactor, note, .. } = self.shell.host;
        let capture = Capture::new(redactor, folder, self.suite.max_capture);
        trace.captured = capture.take(world, &self.suite.capture, |why| {
            trace.miss(why);
            note("some files could not be captured; their Attempts say why in scorestone/notes");
        })?;
        Ok(())
    }

    fn verify(&mut self, cell: &Cell, output: &[u8], trace: &mut Trace) -> Result<Verdict, Faulted> {
        // A candidate that has removed its world is graded on an empty one.
        if !cell.world.is_dir() {
            worlds::remove(cell.world).and_then(|()| fs::create_dir_all(cell.world))?;
        }
        match &self.suite.verifier.action {
            Action::Command(verifier) => self.shell.verifier(verifier, self.suite.scale, cell, output, trace),
            Action::Function(function) => {
                let verdict = trace.call("verifier", cell, |_| function(cell, output))?;
                let is_late = cell.deadline.is_some_and(|deadline| Instant::now() > deadline);
                Ok(if is_late { Verdict::passed(false) } else { verdict })
            }
        }
    }
}
