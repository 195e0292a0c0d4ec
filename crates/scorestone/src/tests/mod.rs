//! Tests that do not depend on the kind of store. The rest are in `conformance`.

mod damage;
mod edited_by_hand;
mod format;
mod frozen;
mod limits;
mod ownership;
mod patches;
mod reviews;
mod rules;
mod scales;
mod sealing;
mod sqlite;
mod statistics;
mod submissions;
