//! `review log`

use std::io::Write;

use scorestone::Reference;
use scorestone_render::numbers::count;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::limits::BookFlags;
use crate::output::{self, JsonArray};
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Review
    #[arg(value_name = "NAME")]
    reference: Reference,
    /// Only the last N Assessments
    #[arg(long, value_name = "N")]
    last: Option<u64>,
    #[command(flatten)]
    limits: BookFlags,
}

pub(super) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let book = args.limits.read(&room, &args.reference)?;
    let total = book.summary().review.map_or(0, |review| review.effects.assessments);
    let first = total.saturating_sub(args.last.unwrap_or(total)) as usize;
    if let Reference::Version { name, back: 0 } = &args.reference
        && let pending @ 1.. = room.experiment(name.as_str())?.pending_assessments()?.len()
    {
        output::note(format!("in no version yet: {}", count(pending as u64, "pending Assessment")));
    }
    if total == 0 && !context.json {
        output::note("it has no Assessments: the board is as it was certified");
    }
    print::stream(|out| {
        if context.json {
            let mut array = JsonArray::new(out);
            book.for_each_log_entry(first, |entry| array.push(&entry).map_err(Failure::from))?;
            return Ok(array.finish()?);
        }
        let screen = print::screen();
        let mut gap = "";
        book.for_each_log_entry(first, |entry| {
            write!(out, "{gap}{}", scorestone_render::log_entry(&entry, screen))?;
            gap = "\n";
            Ok(())
        })
    })
}
