//! What every format builds on. Nothing here knows a format or the pipeline.

mod chat;

mod format;
mod harness;
mod json;
mod out;
mod queue;
mod setup;
mod source;
mod tokens;
mod unreadable;

pub use chat::read_messages;
pub(crate) use chat::{content_text, prompt_messages, reply};

pub(crate) use format::{Claim, Format, Probe};
pub(crate) use harness::{
    ERROR_TEXT, RUN_WIDE, check_plan, entries, instant, is_score, json_attachment, leading_bits,
    microseconds, no_such_scorer, outcome_of, stem,
};
pub(crate) use json::{
    FileScanner, Json, Object, Scanner, compact, head_of, key_paths, mend_surrogates, open_text, push_field,
    quoted, read_file,
};
pub(crate) use out::{Found, Out, Place, Stated};
pub(crate) use queue::{Job, Queue, Stopped, Ticket};
pub(crate) use setup::{Contender, Setup, excerpt};
pub(crate) use source::Source;
pub(crate) use tokens::{Counted, nanodollars};
pub(crate) use unreadable::{MAX_RESULT_BYTES, Unreadable, shown, too_large};
