//! `list`

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args, context: &Context) -> Result {
    for experiment in context.existing_room()?.experiments()? {
        println!("{}", experiment.name);
    }
    Ok(())
}
