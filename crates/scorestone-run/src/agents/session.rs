//! What an agent's events have shown so far, and what follows from that once it has ended.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use scorestone::record::{AgentError, Blame, Ending, Fault, Spend, Usage, Work};
use serde_json::Value;

use super::conversation::Conversation;
use crate::Faulted;
use crate::process::{self, Finished};

/// An agent that prints no events does not show that a retry has worked. It has, if no other follows this soon.
const LONGEST_BACKOFF: Duration = Duration::from_secs(45);

/// The most sessions, requests or calls that are told apart, so that endless output takes no endless memory.
pub(super) const MAX_IDS: usize = 100_000;

/// One agent's way of printing.
pub(super) trait Dialect {
    fn event(&mut self, event: &Value, session: &mut Session);

    fn stderr_event(&mut self, _event: &Value, _session: &mut Session) {}

    fn stderr_line(&mut self, _line: &str, _session: &mut Session) {}

    /// Completes the spend once the agent has ended. `home` is its HOME, where it may have kept a log.
    fn settle(&mut self, home: &Path, session: &mut Session);
}

#[derive(Default)]
pub(super) enum State {
    #[default]
    Working,
    /// Its last request failed at this time, and it tries again.
    Retrying(AgentError, Instant),
    /// It has printed its result.
    Done,
    Failed(AgentError),
}

#[derive(Default)]
pub(super) struct Session {
    pub(super) conversation: Conversation,
    pub(super) state: State,
    /// Stays unknown for an agent that prints nothing before its result.
    pub(super) work: Work,
    /// Whether subagents are still at work, after which it will go on.
    pub(super) awaits_subagents: bool,
    /// Whether the candidate's command has more to do after the agent.
    goes_on: bool,
    /// The totals by the agent's id of each session, as a command may run it several times.
    totals: BTreeMap<String, Spend>,
    pub(super) notes: Vec<String>,
}

/// How a candidate stopped, and why it cannot be graded if it cannot.
pub(crate) struct Judgement {
    pub(crate) ending: Option<Ending>,
    pub(crate) fault: Option<Faulted>,
}

impl Judgement {
    /// By how its process ended alone.
    pub(crate) fn of_process(ending: process::Ending) -> Self {
        let ending = match ending {
            process::Ending::Exit(0) | process::Ending::Dismissed => Some(Ending::Finished),
            process::Ending::Exit(_) | process::Ending::Signal(_) => Some(Ending::Crashed),
            process::Ending::Timeout => Some(Ending::Timeout),
            process::Ending::Interrupted => None,
        };
        Self { ending, fault: None }
    }

    fn of_error(error: &AgentError, work: Work) -> Self {
        match error.blame(work) {
            Blame::Candidate(ending) => Self { ending: Some(ending), fault: None },
            Blame::Elsewhere(fault) => {
                Self { ending: Some(Ending::Crashed), fault: Some(Faulted::new(fault, &error.words)) }
            }
        }
    }
}

impl Session {
    pub(super) fn new(goes_on: bool) -> Self {
        Self { goes_on, ..Self::default() }
    }

    /// The agent has started a stream of events.
    pub(super) fn start(&mut self) {
        self.state = State::Working;
        self.expect_signs_of_work();
    }

    /// The output is of a kind that shows any work, so where it shows none there was none.
    pub(super) fn expect_signs_of_work(&mut self) {
        if self.work == Work::Unknown {
            self.work = Work::NotBegun;
        }
    }

    /// The model has answered.
    pub(super) fn advance(&mut self) {
        self.state = State::Working;
        self.work = Work::Begun;
    }

    pub(super) fn retry(&mut self, status: Option<u64>, words: String) {
        let error = AgentError { words, status, from_provider: true, kinds: Vec::new() };
        self.state = State::Retrying(error, Instant::now());
    }

    pub(super) fn fail(&mut self, error: AgentError) {
        self.conversation.complain(&error.words);
        self.state = State::Failed(error);
    }

    pub(super) fn has_result(&self) -> bool {
        matches!(self.state, State::Done | State::Failed(_))
    }

    /// Whether nothing is left for the candidate to do.
    pub(super) fn is_over(&self) -> bool {
        self.has_result() && !self.awaits_subagents && !self.goes_on
    }

    pub(super) fn set_total(&mut self, id: &str, spend: Spend) {
        if spend.by_model().iter().any(|(_, usage)| usage.output > Some(0)) {
            self.work = Work::Begun;
        }
        if self.totals.len() < MAX_IDS {
            self.totals.insert(id.into(), spend);
        }
    }

    pub(super) fn total(&self, id: &str) -> Option<&Spend> {
        self.totals.get(id)
    }

    /// Takes the usage of single requests for a total that the agent never printed.
    pub(super) fn add_up(&mut self, id: &str, requests: Vec<(String, Usage)>, source: &str) {
        if !requests.is_empty() {
            self.set_total(id, requests.into_iter().collect());
            self.notes.push(format!(
                "the agent printed no total, so its spend is added up from {source} and may lack some requests"
            ));
        }
    }

    pub(super) fn spend(&self) -> Spend {
        self.totals.values().flat_map(Spend::by_model).cloned().collect()
    }

    pub(super) fn judge(&self, finished: &Finished) -> Judgement {
        let by_process = Judgement::of_process(finished.ending);
        let is_late = finished.ending == process::Ending::Timeout;
        match &self.state {
            State::Done if is_late && !self.is_over() => by_process,
            State::Done => Judgement { ending: Some(Ending::Finished), fault: None },
            State::Failed(error) => Judgement::of_error(error, self.work),
            State::Retrying(error, at) if self.work != Work::Unknown || at.elapsed() < LONGEST_BACKOFF => {
                let words = format!("it was still trying to reach its provider: {}", error.words);
                let Judgement { ending, fault } = Judgement::of_error(error, self.work);
                let fault = fault.map(|it| Faulted::new(it.fault, words));
                Judgement { ending: if is_late { by_process.ending } else { ending }, fault }
            }
            _ if is_late && self.work == Work::NotBegun => {
                let fault = Faulted::new(Fault::Api, "its provider had not answered when the time ran out");
                Judgement { fault: Some(fault), ..by_process }
            }
            _ if is_late || self.work == Work::Begun => by_process,
            _ => self.judge_silence(finished).unwrap_or(by_process),
        }
    }

    /// An agent that has ended by itself, with no result and no work to be seen, may never have started.
    fn judge_silence(&self, Finished { ending, stdout, stderr }: &Finished) -> Option<Judgement> {
        // A shell gives 128 and more for a signal, and in a pipeline it gives the last command's code.
        let work = match ending {
            process::Ending::Exit(1..128) => Work::NotBegun,
            _ => self.work,
        };
        let mut error = AgentError::in_output(&stderr.plain_text());
        if error.words.is_empty() && self.work == Work::Unknown && work == Work::NotBegun {
            error = AgentError::in_output(&stdout.plain_text());
        }
        let mut judgement = Judgement::of_error(&error, work);
        let fault = judgement.fault.as_mut()?;
        let words = if error.words.is_empty() { "it gave no reason" } else { &error.words };
        fault.message = format!("the agent never started: {words}");
        Some(judgement)
    }
}
