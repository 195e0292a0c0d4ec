//! `review`: its verbs.

mod adopt;
mod apply;
mod judge;
mod log;
mod proposing;
mod verbs;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Give Attempts another outcome
    Overrule(verbs::Overrule),
    /// Take Attempts, candidates or environments off the board
    Exclude(verbs::Exclude),
    /// Give candidates or environments another name; those of one name become one
    Rename(verbs::Rename),
    /// Tag Attempts, candidates or environments with keys and values
    Tag(verbs::Tag),
    /// Score stored Attempts with a command
    Judge(judge::Args),
    /// Make a score the reward; without --passed, a failure with a good score becomes a pass
    Adopt(adopt::Args),
    /// Make a table of Assessments one version, all of them or none
    Apply(apply::Args),
    /// Take Assessments back; they stay in the log
    Retract(verbs::Retract),
    /// List the Assessments, oldest first: who changed what, and why
    Log(log::Args),
}

impl Verb {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Overrule(args) => args.run(context),
            Self::Exclude(args) => args.run(context),
            Self::Rename(args) => args.run(context),
            Self::Tag(args) => args.run(context),
            Self::Judge(args) => judge::run(args, context),
            Self::Adopt(args) => adopt::run(args, context),
            Self::Apply(args) => apply::run(args, context),
            Self::Retract(args) => args.run(context),
            Self::Log(args) => log::run(args, context),
        }
    }
}
