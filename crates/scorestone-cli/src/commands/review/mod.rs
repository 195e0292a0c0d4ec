//! `review`: one module for each verb.

mod judge;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {
    /// Score stored Attempts with a command
    Judge(judge::Args),
}

impl Verb {
    pub(crate) fn run(self, context: &Context) -> Result {
        match self {
            Self::Judge(args) => judge::run(args, context),
        }
    }
}
