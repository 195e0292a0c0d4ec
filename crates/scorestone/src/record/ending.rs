//! How a candidate's work stopped.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// How the candidate's work stopped, whatever grade it then got. An Attempt that ran out of time may still pass.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray, serde::Serialize,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ending {
    /// It stopped of its own accord.
    Finished,
    /// It ran out of time.
    Timeout,
    /// It reached another limit, such as one of turns, tokens, context or cost.
    Limit,
    /// It stopped with an error.
    Crashed,
}
