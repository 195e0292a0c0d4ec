//! `review adopt`

use std::io::{self, Write};

use scorestone::record::Scale;
use scorestone::review::{Act, Request};

use super::proposing::{Proposing, Why};
use crate::confirm::Consent;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::filter::FilterFlags;
use crate::print::Format;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    proposing: Proposing,
    /// The name of the score, as a judge or a table gave it
    score: String,
    /// The value that passes, with any better one [default: 1, for values within 0 to 1]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    pass_at: Option<f64>,
    /// A lower value is better
    #[arg(long)]
    lower_is_better: bool,
    #[command(flatten)]
    why: Why,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(args: Args, context: &Context) -> Result {
    let Args { proposing, score, pass_at, lower_is_better, why, consent, filter } = args;
    let act = Act::Adopt { score, scale: Scale { pass_at, lower_is_better } };
    let proposal = proposing.propose(context, Request::new(act, filter.into(), why.reason))?;
    // Where nobody is asked, what the result shows is what the preview would have.
    if !proposing.dry_run && consent.will_ask() {
        let preview = proposal.preview().map_err(|error| proposing.explain(error))?;
        writeln!(io::stderr(), "{}", scorestone_render::correction(&preview, Format::Text.medium()))?;
        if !consent.agrees("Adopt the score?")? {
            return Err(Failure::new(Exit::Failed, "nothing was adopted"));
        }
    }
    proposing.finish(proposal, context)
}
