//! `review`: one module for each verb.

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Verb {}

impl Verb {
    pub(crate) fn run(self, _context: &Context) -> Result {
        match self {}
    }
}
