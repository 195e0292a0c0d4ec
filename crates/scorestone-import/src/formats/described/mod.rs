//! Formats that are a table in JSON with known paths. A [`Description`] says where things are, and the rest is
//! done here. `docs/import-new-format.md` walks through one.

mod conversation;
mod description;
mod header;
mod listing;
mod trial;

pub(super) use conversation::{conversation, tokens};
pub(super) use description::{Description, Paths};
pub(super) use header::{Figure, Header, Subject, is_submission, read_beside};
pub(super) use listing::{Listing, Plan, Rows};
pub(super) use trial::Trial;
