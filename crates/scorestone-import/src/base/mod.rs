//! What every format builds on. Nothing here knows a format or the pipeline.

mod basis;
mod chat;
mod files;
mod format;
mod found;
mod json;
mod out;
mod run;
mod scale;
mod settled;
mod setup;
mod source;
mod tokens;
pub(crate) mod transcript;
mod unnamed;
mod unreadable;
mod values;

pub(crate) use basis::{
    Basis, Better, Descent, ScorerChoice, for_origin, is_replay, origin_apart, resumable_job,
};
pub use chat::read_messages;
pub(crate) use chat::{chat_message, content_text, prompt_messages, reply, tool_call};
pub(crate) use files::{entries, extension_of, file_digest, folder_of, head_of, read_head, stem};
pub(crate) use format::{Claim, Format, Probe};
pub(crate) use found::{Found, Place, Stated, Told};
pub(crate) use json::{
    FileScanner, Json, Object, RowText, Scanner, canonical_object, compact, each_line, each_member, has_keys,
    key_paths, mend_surrogates, object_of, open_text, push_field, quoted, read_file, within,
};
pub(crate) use out::{ERROR_TEXT, Execution, Out, RUN_WIDE, metadata_attachment};
pub(crate) use run::{Run, TableRows, file_name};
pub(crate) use scale::{UNNAMED, pass_mark, split_mark};
pub(crate) use settled::{Label, Lineage, Proved, Settled, origin_of_copy};
pub(crate) use setup::{Profile, Setup, excerpt};
pub(crate) use source::{Job, Queue, Source, Stopped, Ticket};
pub(crate) use tokens::{Counted, nanodollars, spend_of};
pub(crate) use unnamed::{unnamed_place, unnamed_task};
pub(crate) use unreadable::{
    MAX_RESULT_BYTES, Unreadable, check_names, check_plan, no_such_scorer, shown, too_large,
};
pub(crate) use values::{clock, instant, is_score, leading_bits, microseconds, outcome_of, pack_revision};
