//! One module for each command.

mod list;
mod summary;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the experiments
    List(list::Args),
    /// Show a leaderboard, read and verified within the limits
    Summary(summary::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::List(args) => list::run(args, context),
            Self::Summary(args) => summary::run(args, context),
        }
    }
}
