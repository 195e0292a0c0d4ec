//! What a cell gathers on its way to a draft.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use scorestone::edn::{Canonical, Collection, Writer};
use scorestone::record::{self, Fault, Message, Run, RunStatus, Spend, Usage};
use scorestone::{NewAttachment, RunId};

use crate::capture::OWN;
use crate::process::{Ending, Finished};
use crate::{Cell, Faulted};

/// How much of an answer is in the transcript. All of it is in the Attachment of the output.
const ANSWER_BYTES: usize = 64 << 10;

/// How much error output is shown for a candidate that is stopped.
pub(crate) const SHOWN_BYTES: usize = 2000;

const MAX_NOTES: usize = 1000;
const MAX_MODELS: usize = 64;
const MAX_MODEL_BYTES: usize = 256;
pub(crate) const MAX_NANODOLLARS: u64 = 1_000_000_000_000_000;

#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) spend: Spend,
    /// How the candidate stopped.
    pub(crate) ending: Option<record::Ending>,
    /// The version of the candidate's agent.
    pub(crate) version: Option<String>,
    /// What went wrong, in words.
    pub(crate) notes: Vec<String>,
    pub(crate) messages: Vec<Message>,
    pub(crate) attachments: Vec<NewAttachment>,
    pub(crate) captured: Vec<NewAttachment>,
    uncaptured: usize,
    /// How many files the candidate added, changed or removed, if that is known.
    pub(crate) changed: Option<usize>,
    steps: Vec<Step>,
    pub(crate) stderr: String,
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
    pub(crate) fn set_transcript(&mut self, prompt: &str, answer: &[u8]) {
        let mut text = String::from_utf8_lossy(&answer[..answer.len().min(ANSWER_BYTES)]).into_owned();
        if answer.len() > ANSWER_BYTES {
            text += &format!("\n[the rest is in {OWN}candidate.stdout]");
        }
        self.messages = vec![Message::new("user", prompt)];
        if !text.is_empty() {
            self.messages.push(Message::new("assistant", text));
        }
    }

    /// Calls a user's closure as the step `name`. A panic is a fault, and so is an interruption meanwhile.
    pub(crate) fn call<T>(
        &mut self,
        name: &'static str,
        cell: &Cell,
        closure: impl FnOnce(&mut Self) -> Result<T, Faulted>,
    ) -> Result<T, Faulted> {
        let mut result = catch_unwind(AssertUnwindSafe(|| closure(self)))
            .unwrap_or_else(|panic| Err(Faulted::new(Fault::Error, panicked(&*panic))));
        let mut ending = Ending::Exit(result.is_err().into());
        if cell.watcher.interrupted() {
            ending = Ending::Interrupted;
            result = Err(Faulted::cancelled());
        }
        self.steps.push(Step { name, ending, cut: [0; 2] });
        result
    }

    /// Records a file that matched `capture` and was not taken.
    pub(crate) fn miss(&mut self, why: String) {
        self.uncaptured += 1;
        self.note(why);
    }

    /// Adds one of possibly very many notes.
    pub(crate) fn note(&mut self, note: String) {
        if self.notes.len() < MAX_NOTES {
            self.notes.push(note);
        }
    }

    pub(crate) fn runs(&self, root: RunId) -> Vec<Run> {
        let run = |step: &Step| Run { status: status_of(step.ending), ..Run::start(Some(root)) };
        self.steps.iter().map(run).collect()
    }

    /// The spend, under `model` where it names none; unknown if a candidate has stated what no Attempt can hold.
    pub(crate) fn storable_spend(&mut self, model: Option<&str>) -> Spend {
        let stated = self.spend.by_model().iter();
        let spend: Spend = stated
            .map(|(name, usage)| (model.filter(|_| &**name == Spend::UNSTATED).unwrap_or(name), *usage))
            .collect();
        let is_sane = |(name, usage): &(Arc<str>, Usage)| {
            name.len() <= MAX_MODEL_BYTES && usage.nanodollars <= Some(MAX_NANODOLLARS)
        };
        if spend.by_model().len() <= MAX_MODELS && spend.by_model().iter().all(is_sane) {
            return spend;
        }
        self.notes.push("the spend is unknown: its models are too many, too long in name or too dear".into());
        Spend::default()
    }

    /// The Attempt's inline value: how each step ended, and what is not in the evidence.
    pub(crate) fn value(&self) -> Result<Canonical, scorestone::edn::Error> {
        Writer::encode(|writer| {
            writer.within(Collection::Map, |writer| {
                if let Some(changed) = self.changed {
                    writer.word(":changed").int(changed as i64);
                }
                writer.word(":steps").items(&self.steps, write_step);
                writer.word(":uncaptured").int(self.uncaptured as i64);
                if let Some(version) = &self.version {
                    writer.word(":version").string(version);
                }
            });
        })
    }
}

pub(crate) fn panicked(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    format!("panicked: {}", text.unwrap_or_default())
}

fn write_step(writer: &mut Writer, step: &Step) {
    writer.within(Collection::Map, |writer| {
        match step.ending {
            Ending::Exit(code) => writer.word(":exit").int(code.into()),
            Ending::Signal(signal) => writer.word(":signal").int(signal.into()),
            Ending::Timeout => writer.word(":stopped").keyword("timeout"),
            Ending::Interrupted => writer.word(":stopped").keyword("interrupted"),
            Ending::Dismissed => writer.word(":stopped").keyword("after-result"),
        }
        writer.word(":stream-cuts").items(step.cut, |writer, cut| writer.int(cut.cast_signed()));
        writer.word(":who").keyword(step.name);
    });
}

fn status_of(ending: Ending) -> RunStatus {
    match ending {
        Ending::Exit(0) | Ending::Dismissed => RunStatus::Completed,
        Ending::Exit(_) | Ending::Signal(_) => RunStatus::Failed,
        Ending::Timeout | Ending::Interrupted => RunStatus::Cancelled,
    }
}
