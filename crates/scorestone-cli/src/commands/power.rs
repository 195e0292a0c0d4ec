//! `power`

use scorestone::Reference;
use scorestone::compare::Matrix;

use crate::context::Context;
use crate::failure::Result;
use crate::limits::BookFlags;
use crate::print::{self, Format};
use crate::raw::RawFlag;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// The difference in mean reward to detect (0.05 is five points)
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    detect: f64,
    /// Go by the variance of this candidate alone; may be repeated
    #[arg(long, value_name = "NAME")]
    candidate: Vec<String>,
    /// How to write the table
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let book = args.limits.read(&args.raw.apply(context.existing_room()?), &args.reference)?;
    let power = Matrix::read(&book)?.power(args.detect, &args.candidate)?;
    if context.json {
        return print::json(&power);
    }
    print::text(&scorestone_render::power(&power, args.format.medium()))
}
