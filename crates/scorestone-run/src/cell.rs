//! One cell, from an empty world to a draft.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Instant, UNIX_EPOCH};

use scorestone::edn::{Collection, Writer};
use scorestone::record::{
    Facts, Fault, Grader, MAX_NAME_BYTES, Message, Outcome, Provenance, Run, RunStatus, Spend, Timing, World,
};
use scorestone::{Draft, NewAttachment};

use crate::capture::{Capture, OWN, Untrusted};
use crate::certify::Waiting;
use crate::function::call;
use crate::plan::Work;
use crate::process::{Ending, Finished};
use crate::runner::Runner;
use crate::shell::{Shell, cancelled};
use crate::suite::Action;
use crate::{Cell, Faulted, Verdict, worlds};

/// How much of an answer is in the transcript. All of it is in the Attachment of the output.
const ANSWER_BYTES: usize = 64 << 10;

/// How much error output is shown for a candidate that is stopped.
const SHOWN_BYTES: usize = 2000;

const MAX_NOTES: usize = 1000;
const MAX_MODELS: usize = 64;

/// What a cell has gathered so far.
#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) spend: Spend,
    /// What went wrong, in words.
    pub(crate) notes: Vec<String>,
    /// The verifier's folder.
    pub(crate) scratch: Option<PathBuf>,
    messages: Vec<Message>,
    attachments: Vec<NewAttachment>,
    captured: Vec<NewAttachment>,
    uncaptured: usize,
    steps: Vec<Step>,
    stderr: String,
}

/// One child Run.
struct Step {
    name: &'static str,
    ending: Ending,
    cut: [u64; 2],
}

impl Trace {
    pub(crate) fn attach(&mut self, name: &str, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.attachments.push(NewAttachment::bytes(format!("{OWN}{name}"), bytes));
        }
    }

    pub(crate) fn record(&mut self, name: &'static str, Finished { ending, stdout, stderr }: &Finished) {
        self.steps.push(Step { name, ending: *ending, cut: [stdout.cut, stderr.cut] });
        self.attach(&format!("{name}.stdout"), stdout.clean.clone());
        self.attach(&format!("{name}.stderr"), stderr.clean.clone());
        self.stderr +=
            &String::from_utf8_lossy(&stderr.clean[stderr.clean.len().saturating_sub(SHOWN_BYTES)..]);
    }

    /// Sets the transcript of a candidate that has no other. `answer` must be free of secrets, as it is cut.
    pub(crate) fn converse(&mut self, prompt: &str, answer: &[u8]) {
        let mut text = String::from_utf8_lossy(&answer[..answer.len().min(ANSWER_BYTES)]).into_owned();
        if answer.len() > ANSWER_BYTES {
            text += &format!("\n[the rest is in {OWN}candidate.stdout]");
        }
        self.messages = vec![Message::new("user", prompt)];
        self.messages.extend((!text.is_empty()).then(|| Message::new("assistant", text)));
    }

    /// Calls a closure as the step `name`.
    fn call<T>(
        &mut self,
        name: &'static str,
        cell: &Cell,
        closure: impl FnOnce() -> Result<T, Faulted>,
    ) -> Result<T, Faulted> {
        let result = call(closure);
        let ending = if cell.watcher.interrupted() {
            Ending::Interrupted
        } else {
            Ending::Exit(result.is_err().into())
        };
        self.steps.push(Step { name, ending, cut: [0; 2] });
        result
    }

    fn was_interrupted(&self) -> bool {
        self.steps.iter().any(|step| step.ending == Ending::Interrupted)
    }
}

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
        let folder = runner.worlds.folder.join(format!("worker-{:08x}", fastrand::u32(..)));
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
        let private =
            [self.folder.join("home"), self.folder.join("tmp")].into_iter().chain(trace.scratch.take());
        if private.filter(|folder| worlds::remove(folder).is_err()).count() > 0 || !is_parked {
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
            spend: storable(&mut trace, contender.model.as_deref()),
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
            value: Some(Writer::encode(|writer| describe(writer, &trace))?),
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
            runs: trace
                .steps
                .iter()
                .map(|step| Run { status: status_of(step.ending), ..Run::start(Some(root.id)) })
                .collect(),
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
        let Runner { suite, room, redactor, .. } = self.runner;
        let task = &suite.tasks[work.environment];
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

        let (output, mut running) = match &suite.contenders[work.candidate].program.action {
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
            self.verify(
                &Cell { folder: task.folder.as_deref(), row: task.row.as_deref(), ..cell() },
                &output,
                trace,
            )
        });
        stop(&mut self.shell, trace)?;
        verdict
    }

    fn capture(&self, world: &Untrusted, trace: &mut Trace) -> Result<(), Faulted> {
        let Runner { suite, redactor, worlds, .. } = self.runner;
        trace.captured =
            Capture::new(redactor, &worlds.folder, suite.max_capture).take(world, &suite.capture, |why| {
                trace.uncaptured += 1;
                trace.notes.extend((trace.uncaptured <= MAX_NOTES).then_some(why));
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
        let _ = fs::remove_dir(&self.folder);
    }
}

/// The spend, under `model` where it names none; unknown if a candidate has stated what no Attempt can hold.
fn storable(trace: &mut Trace, model: Option<&str>) -> Spend {
    let models = trace.spend.by_model();
    if models.len() > MAX_MODELS || models.iter().any(|(name, _)| name.len() > MAX_NAME_BYTES / 16) {
        trace
            .notes
            .push("the spend is unknown: it names too many models, or one with too long a name".into());
        return Spend::default();
    }
    models
        .iter()
        .map(|(name, usage)| (model.filter(|_| &**name == Spend::UNSTATED).unwrap_or(name), *usage))
        .collect()
}

fn status_of(ending: Ending) -> RunStatus {
    match ending {
        Ending::Exit(0) => RunStatus::Completed,
        Ending::Exit(_) | Ending::Signal(_) => RunStatus::Failed,
        Ending::Timeout | Ending::Interrupted => RunStatus::Cancelled,
    }
}

/// The Attempt's inline value: how each step ended, and what is not in the evidence.
fn describe(writer: &mut Writer, trace: &Trace) {
    writer.within(Collection::Map, |writer| {
        writer.word(":steps").items(&trace.steps, |writer, step| {
            writer.within(Collection::Map, |writer| {
                match step.ending {
                    Ending::Exit(code) => writer.word(":exit").int(code.into()),
                    Ending::Signal(signal) => writer.word(":signal").int(signal.into()),
                    Ending::Timeout => writer.word(":stopped").keyword("timeout"),
                    Ending::Interrupted => writer.word(":stopped").keyword("interrupted"),
                }
                writer.word(":stream-cuts").items(step.cut, |writer, cut| writer.int(cut.cast_signed()));
                writer.word(":who").keyword(step.name);
            });
        });
        writer.word(":uncaptured").int(trace.uncaptured as i64);
    });
}
