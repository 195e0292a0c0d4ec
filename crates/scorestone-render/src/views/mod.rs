//! How each kind of result looks to people. The report shares their words.

pub(crate) mod agreement;
pub(crate) mod attempt;
pub(crate) mod change;
pub(crate) mod checked;
pub(crate) mod comparison;
pub(crate) mod correction;
pub(crate) mod details;
mod gate;
pub(crate) mod groups;
pub(crate) mod hardest;
pub(crate) mod history;
pub(crate) mod import;
pub(crate) mod outcome;
pub(crate) mod pass_k;
pub(crate) mod power;
pub(crate) mod reviewed;
pub(crate) mod search;
pub(crate) mod shared;
pub(crate) mod sliced;
pub(crate) mod steps;
pub(crate) mod summary;
pub(crate) mod transcript;
pub(crate) mod treatment;
