//! What a Review did, for the views of a board: to an entry, to an Attempt, and to the scores and ranks.

mod attempt;
mod decisions;
mod grouping;
mod replay;
mod steps;
#[cfg(test)]
mod tests;

pub use attempt::{AttemptReview, Treatment, Treatments};
pub use decisions::{Decision, Decisions};
pub use steps::Step;
