//! The candidate's turn in a cell: what it printed and spent, and whether it can be graded.

use scorestone::record::{Fault, Spend};
use scorestone::secrets::Redactor;

use crate::capture::Untrusted;
use crate::function::CandidateFunction;
use crate::process::{Ending, Job};
use crate::shell::{MAX_JSON_BYTES, Prepared, Shell, TRY_AGAIN};
use crate::trace::Trace;
use crate::{Cell, Faulted, usage};

/// Calls a candidate that is a closure, and returns its output for the verifier.
pub(crate) fn call(
    function: &CandidateFunction,
    cell: &Cell,
    redactor: &Redactor,
    trace: &mut Trace,
) -> Result<Vec<u8>, Faulted> {
    trace.call("candidate", cell, |trace| {
        let reply = function(cell)?;
        trace.set_transcript(cell.prompt, &redactor.bytes(&reply.output));
        trace.attach("candidate.stdout", reply.output.clone());
        trace.spend = reply.spend;
        if !reply.messages.is_empty() {
            trace.messages = reply.messages;
        }
        Ok(reply.output)
    })
}

impl Shell<'_> {
    /// Runs a candidate, and returns its output for the verifier.
    pub(crate) fn candidate(
        &mut self,
        Prepared { candidate, setting }: &Prepared,
        cell: &Cell,
        leave_processes: bool,
        trace: &mut Trace,
    ) -> Result<Vec<u8>, Faulted> {
        let temporary = self.scratch.root.join("tmp");
        let private = Untrusted::open(&temporary)?;
        if let Some(cleanup) = self.cleanup_job(candidate, setting) {
            self.supervised(|supervisor| supervisor.set_cleanup(cleanup))?;
        }
        let job = Job::new(&candidate.command.text, setting, self.host.timeout);
        let job = Job { input: cell.prompt.as_bytes(), leave_processes, ..job };
        let finished = self.supervised(|supervisor| supervisor.run(job, &|| cell.watcher.interrupted()))?;
        trace.record("candidate", &finished);

        let stdout = &finished.stdout.clean;
        let stated =
            candidate.usage.map(|agent| agent.read(stdout, &finished.stderr.clean)).unwrap_or_default();
        let written =
            private.read(&temporary.join("usage.json"), MAX_JSON_BYTES).map_err(|error| error.to_string());
        trace.spend = match written.and_then(|json| json.map(|json| usage::own::read(&json)).transpose()) {
            Ok(spend) => spend.unwrap_or(stated.spend),
            Err(why) => {
                (self.host.note)("a candidate's $SCORESTONE_USAGE is malformed; see its scorestone/notes");
                trace.notes.push(format!("$SCORESTONE_USAGE is malformed, so the spend is unknown: {why}"));
                Spend::default()
            }
        };
        trace.set_transcript(cell.prompt, stated.answer.as_ref().map_or(stdout, String::as_bytes));
        match (finished.ending, stated.fault) {
            (Ending::Interrupted, _) => Err(Faulted::cancelled()),
            (_, Some((fault, message))) => Err(Faulted::new(fault, message)),
            (TRY_AGAIN, _) => Err(Faulted::new(Fault::Temporary, "the candidate exited with 75")),
            (Ending::Exit(code @ 125..=127), _) => {
                Err(Faulted::new(Fault::Setup, format!("the candidate could not be started (exit {code})")))
            }
            _ => Ok(finished.stdout.raw),
        }
    }
}
