//! One cell, from an empty world to a sealed Attempt.

use std::fs;
use std::io;
use std::time::{Instant, UNIX_EPOCH};

use scorestone::record::{Facts, Fault, Grader, Outcome, Provenance, Run, RunStatus, Slot, Timing, World};
use scorestone::secrets::Redactor;
use scorestone::{AttachmentData, Draft, Sealed, Sealer, Watcher};

use crate::attempt::{self, Player};
use crate::certify::UsedWorld;
use crate::plan::{Matrix, Work};
use crate::shell::{Host, Shell};
use crate::suite::Action;
use crate::trace::Trace;
use crate::{Cell, Faulted, Suite, Verdict};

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
        let task = &self.suite.tasks[work.place.environment];
        let player = match &self.suite.candidates[work.place.candidate].program.action {
            Action::Command(command) => Player::Command(command),
            Action::Function(function) => Player::Function(function),
        };
        let cell = Cell::new(&name, &world, task, work.place.repetition, self.watcher);
        let verdict = attempt::run(&mut self.shell, self.suite, task, player, cell, &mut trace);
        // Only the reference can have nothing to grade.
        let verdict = verdict.map(|verdict| verdict.unwrap_or(Verdict::passed(false)));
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
        leave_out_unsearchable(&mut trace, redactor);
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
}

/// Output that is packed and cannot be searched for secrets would keep the whole Attempt from being sealed.
fn leave_out_unsearchable(trace: &mut Trace, redactor: &Redactor) {
    trace.attachments.retain(|attachment| {
        let AttachmentData::Bytes(bytes) = &attachment.data else { return true };
        // No packing is text, and searching text here too would double the work.
        let is_text = !bytes.iter().take(512).any(|byte| [0x00, 0x1f].contains(byte));
        let failure = if is_text { None } else { redactor.copy(&bytes[..], io::sink()).err() };
        trace.notes.extend(failure.iter().map(|why| format!("{} was not kept: {why}", attachment.name)));
        failure.is_none()
    });
}
