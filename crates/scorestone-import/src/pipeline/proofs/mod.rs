//! What only all sources together, and the experiment that they join, can tell. Each proof settles what the
//! input proves, and finds an ambiguity where it proves nothing.

mod board;
mod candidates;
mod collisions;
mod labels;
mod names;
mod namesakes;
mod order;
mod positions;
mod regrades;
mod replays;
mod resumed;
mod retries;
mod rewards;
mod scales;
mod scorers;
mod shards;
mod unnamed;
mod variants;

pub(crate) use board::{Findings, Restated};
pub(crate) use candidates::unused as unused_candidate;
pub(crate) use order::examine;
pub(crate) use scorers::unused as unused_scorers;
