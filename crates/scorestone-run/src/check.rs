//! `run --check`: tries the environments themselves, with a candidate that does nothing and with the reference.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use scorestone::record::Outcome;
use scorestone::{Room, RunId, Watcher};
use serde::Serialize;

use crate::attempt::{self, Player};
use crate::plan::Matrix;
use crate::sandbox::Sandbox;
use crate::shell::{Host, Shell};
use crate::trace::Trace;
use crate::worlds::{self, Worlds};
use crate::{Cell, Event, Faulted, Options, Result, Suite, Task, tree, variables};

/// How many failed checks, and last lines of the verifier's output, explain a problem.
const SHOWN: usize = 5;

/// What a check of the environments found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// How many environments were tried.
    pub environments: u64,
    /// How many of them have a reference solution.
    pub with_reference: u64,
    /// What is wrong with them, in the order of the environments.
    pub problems: Vec<Problem>,
}

/// Something that is wrong with an environment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its name.
    pub environment: String,
    /// What is wrong.
    pub kind: ProblemKind,
    /// The details, without secrets. There may be none.
    pub reason: String,
}

/// What can be wrong with an environment. It is displayed as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// A candidate that does nothing passes, or scores as well as the reference where there is no pass mark.
    #[strum(to_string = "passes idle")]
    PassesIdle,
    /// The reference solution does not pass.
    #[strum(to_string = "fails solved")]
    FailsSolved,
    /// A candidate that does nothing gets a fault, and no verdict.
    #[strum(to_string = "faults idle")]
    FaultsIdle,
}

impl Suite {
    /// Grades each environment untouched, and after its reference solution if it has one. No candidate runs and
    /// nothing is recorded: the Room only lends its watcher, which is told the progress and can interrupt.
    pub fn check_environments(&self, room: &Room, options: &Options<'_>) -> Result<Checked> {
        let said = Mutex::new(BTreeSet::new());
        // Notes that point at an Attempt's Attachments are of no use here; a problem has its own reason.
        let note = &|text: &str| {
            let is_new = said.lock().unwrap_or_else(PoisonError::into_inner).insert(text.to_owned());
            if is_new && !text.contains(crate::capture::OWN) {
                (options.observer)(Event::Note(text));
            }
        };
        self.notes.iter().for_each(|text| note(text));
        Matrix::of(self)?;
        let sandbox = Sandbox::new(self, room, options, note)?;
        let worlds = Worlds::create(&worlds::root(options.worlds.as_deref()))?;
        let mut variables = variables::usual();
        variables::set(&mut variables, "SCORESTONE_PROJECT", &self.project);
        let Self { timeout, max_output, .. } = *self;
        let redactor = &self.redactor();
        let host = Host { folder: &worlds.folder, sandbox, redactor, variables, timeout, max_output, note };

        let watcher = room.watcher();
        watcher.expect(self.tasks.len() as u64);
        let next = AtomicUsize::new(0);
        let work = || {
            let mut found = Vec::new();
            while !watcher.interrupted()
                && let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(task) = self.tasks.get(index)
            {
                let idle = self.try_once(&host, watcher, task, Player::Idle);
                let reference = self.reference.as_ref().map(Player::Reference);
                let solved = reference.and_then(|player| self.try_once(&host, watcher, task, player));
                found.push((index, idle, solved));
                watcher.advance(1);
            }
            found
        };
        let mut tries: Vec<_> = thread::scope(|scope| {
            let jobs = options.jobs(self.keep_processes).min(self.tasks.len());
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            let joined = workers.into_iter().map(|worker| worker.join());
            joined.flat_map(|found| found.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        });
        room.check_interrupt()?;
        tries.sort_by_key(|(index, ..)| *index);

        let mut checked =
            Checked { environments: tries.len() as u64, with_reference: 0, problems: Vec::new() };
        for (index, idle, solved) in tries {
            checked.with_reference += u64::from(solved.is_some());
            for (kind, reason) in idle.iter().flat_map(|idle| problems(idle, solved.as_ref())) {
                let environment = redactor.text(&self.tasks[index].name).into();
                checked.problems.push(Problem { environment, kind, reason: redactor.text(&reason).into() });
            }
        }
        Ok(checked)
    }

    fn try_once(&self, host: &Host, watcher: &dyn Watcher, task: &Task, player: Player) -> Option<Try> {
        let mut shell = Shell::new(host);
        let name = RunId::random().to_string();
        let world = shell.scratch.root.join(&name);
        let mut trace = Trace::default();
        let cell = Cell::new(&name, &world, task, 0, watcher);
        let verdict = attempt::run(&mut shell, self, task, player, cell, &mut trace).transpose();
        // What stays is removed with the run's folder.
        let _ = tree::remove(&world);
        let (outcome, failed) = match verdict?.and_then(|it| Ok((it.outcome(self.scale)?, it.checks))) {
            Ok((outcome, checks)) => (outcome, checks.into_iter().filter(|(_, passed)| !passed).collect()),
            Err(Faulted { fault, message }) => {
                trace.notes.insert(0, message);
                (Outcome::Fault(fault), Vec::new())
            }
        };
        let mut lines = std::mem::take(&mut trace.notes);
        lines.truncate(SHOWN);
        lines.extend(failed.iter().take(SHOWN).map(|(name, _)| format!("the check {name} is false")));
        lines.extend(last_words(&trace));
        Some(Try { outcome, reason: lines.join("\n") })
    }
}

struct Try {
    outcome: Outcome,
    /// What would explain it, were it a failure.
    reason: String,
}

/// The end of what the verifier printed: on stderr, or else on stdout.
fn last_words(trace: &Trace) -> Vec<String> {
    const LINE_BYTES: usize = 200;
    let printed = |name: &str| match trace.attachments.iter().find(|it| it.name.ends_with(name))?.data {
        scorestone::AttachmentData::Bytes(ref bytes) => Some(String::from_utf8_lossy(bytes)),
        _ => None,
    };
    let text = printed("verifier.stderr").or_else(|| printed("verifier.stdout")).unwrap_or_default();
    let lines: Vec<&str> = text.lines().rev().filter(|line| !line.trim().is_empty()).take(SHOWN).collect();
    lines.into_iter().rev().map(|line| line[..line.floor_char_boundary(LINE_BYTES)].into()).collect()
}

fn problems(idle: &Try, solved: Option<&Try>) -> Vec<(ProblemKind, String)> {
    let mut found = Vec::new();
    match idle.outcome {
        // Where lower is better, that is all that a failure can be.
        Outcome::Fault(scorestone::record::Fault::Unscored) => {}
        Outcome::Fault(_) => found.push((ProblemKind::FaultsIdle, idle.reason.clone())),
        outcome if outcome.has_passed() == Some(true) => found.push((ProblemKind::PassesIdle, String::new())),
        _ => {}
    }
    let Some(solved) = solved else { return found };
    if solved.outcome.fault().is_some() || solved.outcome.has_passed() == Some(false) {
        found.push((ProblemKind::FailsSolved, solved.reason.clone()));
    } else if let (None, Some(idle), Some(best)) =
        (solved.outcome.has_passed(), idle.outcome.reward(), solved.outcome.reward())
        && found.is_empty()
        && if solved.outcome.is_lower_better() { idle <= best } else { idle >= best }
    {
        found
            .push((ProblemKind::PassesIdle, format!("doing nothing earns {idle}, and the reference {best}")));
    }
    found
}
