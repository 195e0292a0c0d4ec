//! What a run's commands may read and write.

#[cfg_attr(not(target_os = "linux"), path = "unconfined.rs")]
mod confine;
mod links;
mod reading;
mod rules;

pub(crate) use self::reading::ReadRulesets;
pub(crate) use self::rules::Sandbox;
