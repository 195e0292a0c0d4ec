//! Statistics. The environment is the unit: repetitions of one are not independent trials.

#[cfg(test)]
mod coverage;
mod interval;
mod pass_k;
mod sign;
mod strict;

pub use interval::Interval;
pub(crate) use interval::{Moments, pass_interval};
pub(crate) use pass_k::pass_k;
pub(crate) use sign::{Holm, sign_test};
pub(crate) use strict::StrictMeans;
