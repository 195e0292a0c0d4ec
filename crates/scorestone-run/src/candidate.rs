//! The candidate's turn in a cell: what it printed and spent, and whether it can be graded.

use std::time::{Duration, Instant};

use scorestone::record::{self, AgentError, Fault, Message};
use scorestone::secrets::Redactor;

use crate::agents::{Account, Reader, Version};
use crate::function::CandidateFunction;
use crate::process::{Ending, Finished, Job, Listener};
use crate::shell::{MAX_JSON_BYTES, Prepared, Shell, TRY_AGAIN};
use crate::trace::Trace;
use crate::untrusted::Untrusted;
use crate::{Cell, Faulted, usage};

/// How long a candidate that is interrupted has to report what it spent.
const GRACE: Duration = Duration::from_secs(3);

/// Calls a candidate that is a closure, and returns its output for the verifier.
pub(crate) fn call(
    function: &CandidateFunction,
    cell: &Cell,
    redactor: &Redactor,
    trace: &mut Trace,
) -> Result<Vec<u8>, Faulted> {
    let output = trace.call("candidate", cell, |trace| {
        let reply = function(cell)?;
        trace.set_transcript(cell.prompt, &redactor.bytes(&reply.output));
        trace.attach("candidate.stdout", reply.output.clone());
        trace.spend = reply.spend;
        if !reply.messages.is_empty() {
            trace.messages = reply.messages;
        }
        Ok(reply.output)
    });
    trace.ending = match &output {
        Err(faulted) if faulted.fault == Fault::Cancelled => None,
        _ if cell.deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
            Some(record::Ending::Timeout)
        }
        Ok(_) => Some(record::Ending::Finished),
        Err(_) => Some(record::Ending::Crashed),
    };
    output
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
        if let Some(program) = candidate.version.as_ref().and_then(Version::replaced) {
            let why = format!("{} changed during the run; run again for its new version", program.display());
            return Err(Faulted::new(Fault::Setup, why));
        }
        trace.version = candidate.version.as_ref().map(|version| version.text.clone());
        let [home, temporary] = ["home", "tmp"].map(|name| self.scratch.root.join(name));
        let private = Untrusted::open(&temporary)?;
        if let Some(cleanup) = self.cleanup_job(candidate, setting) {
            self.supervised(|supervisor| supervisor.set_cleanup(cleanup))?;
        }
        let job = Job::new(&candidate.command.text, setting, self.host.timeout);
        let job = Job { input: cell.prompt.as_bytes(), leave_processes, grace: GRACE, ..job };
        let mut reader = candidate.usage.map(|agent| Reader::new(agent, candidate.goes_on));
        let listener: &mut dyn Listener = match &mut reader {
            Some(reader) => reader,
            None => &mut (),
        };
        let finished =
            self.supervised(|supervisor| supervisor.follow(job, &|| cell.watcher.interrupted(), listener))?;
        trace.record("candidate", &finished);
        if finished.ending == Ending::Dismissed {
            trace
                .notes
                .push("the candidate was still running after its final result, and was stopped".into());
        }

        let account = reader.map(|reader| reader.finish(&finished, &home));
        let Account { messages, spend, judgement, notes, has_begun } =
            account.unwrap_or_else(|| Account::of_process(finished.ending));
        match messages {
            Some(messages) => {
                trace.messages = [Message::new("user", cell.prompt)].into_iter().chain(messages).collect()
            }
            None => trace.set_transcript(cell.prompt, &finished.stdout.clean),
        }
        let written =
            private.read(&temporary.join("usage.json"), MAX_JSON_BYTES).map_err(|error| error.to_string());
        match written.and_then(|json| json.map(|json| usage::read(&json)).transpose()) {
            Ok(Some(own)) => trace.spend = own,
            Ok(None) => {
                trace.spend = spend;
                trace.notes.extend(notes);
            }
            Err(why) => {
                (self.host.note)("a candidate's $SCORESTONE_USAGE is malformed; see its scorestone/notes");
                trace.notes.push(format!("$SCORESTONE_USAGE is malformed, so the spend is unknown: {why}"));
            }
        }
        if finished.ending == Ending::Interrupted {
            return Err(Faulted::cancelled());
        }
        trace.ending = judgement.ending;
        // Once a model is at work, the exit code may be that of something it wrote.
        let faulted = if has_begun { judgement.fault } else { fault(&finished, judgement.fault) };
        faulted.map_or(Ok(finished.stdout.raw), Err)
    }
}

/// Why a candidate cannot be graded, if it cannot. `told` is what an agent's output says of that.
fn fault(finished: &Finished, told: Option<Faulted>) -> Option<Faulted> {
    let with_last_words = |fault, what: String| {
        let words = AgentError::in_output(&finished.stderr.plain_text()).words;
        Faulted::new(fault, if words.is_empty() { what } else { format!("{what}: {words}") })
    };
    match finished.ending {
        TRY_AGAIN if told.as_ref().is_none_or(|told| told.fault == Fault::Setup) => {
            Some(with_last_words(Fault::Temporary, "the candidate exited with 75".into()))
        }
        Ending::Exit(code @ 125..=127) if told.is_none() => {
            Some(with_last_words(Fault::Setup, format!("the candidate could not be started (exit {code})")))
        }
        _ => told,
    }
}
