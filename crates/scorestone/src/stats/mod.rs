//! Statistics. The environment is the unit: repetitions of one are not independent trials.

mod interval;

pub use interval::Interval;
pub(crate) use interval::{Moments, pass_interval};
