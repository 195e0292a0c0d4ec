//! The leaderboard: a pure, fixed function of verified Scorecards, whose ranking every other view uses.

mod board;
mod candidate;
mod endings;
mod environments;
mod grading;
mod spend;
mod subset;
mod summing;

pub use board::{Reviewed, Row, Sliced, Summary};
pub use endings::Endings;
pub use environments::Changed;
pub(crate) use environments::EnvironmentCheck;
pub use spend::{Dollars, Measure, RetrySummary, SpendSummary, Totals};
pub(crate) use subset::{Occupancy, SubsetSum};
pub(crate) use summing::Summing;
