//! Statistics. The environment is the unit: repetitions of one are not independent trials.

#[cfg(test)]
mod coverage;
mod difference;
mod flip;
mod interval;
mod pass_k;
mod power;
mod shuffle;
mod sign;
mod strict;

pub(crate) use difference::{Difference, TIE, wins_and_losses};
pub(crate) use flip::{common_step, drop_test, sign_flip_test};
pub use interval::Interval;
pub(crate) use interval::{Moments, pass_interval};
pub(crate) use pass_k::pass_k;
pub(crate) use power::{POWER, Scatter, fewest_environments, least};
pub(crate) use shuffle::Shuffle;
pub(crate) use sign::{Holm, sign_test};
pub(crate) use strict::StrictMeans;
