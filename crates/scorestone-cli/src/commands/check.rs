//! `check`

use std::path::PathBuf;

use scorestone::Reference;
use scorestone_render::numbers::count;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::limits::BookFlags;
use crate::print;
use crate::terms::load_rules;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// The board's rules, in TOML
    #[arg(long, value_name = "FILE")]
    rules: PathBuf,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let rules = load_rules(&args.rules)?;
    let checked = args.limits.read(&context.existing_room()?, &args.reference)?.check(&rules)?;
    if context.json {
        print::json(&checked)?;
    } else {
        print::text(&scorestone_render::checked(&checked, print::screen()))?;
    }
    match checked.offenders().count() {
        0 => Ok(()),
        offenders => {
            let all = count(checked.candidates.len() as u64, "candidate");
            Err(Failure::new(Exit::Gate, format!("the rules are broken by {offenders} of {all}")))
        }
    }
}
