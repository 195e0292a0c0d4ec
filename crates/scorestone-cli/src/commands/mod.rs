//! One module for each command.

mod list;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the experiments
    List(list::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::List(args) => list::run(args, context),
        }
    }
}
