use scorestone::IdPrefix;
use scorestone_render::TranscriptWriter;

use crate::context::Context;
use crate::failure::Result;
use crate::limits::AttemptFlags;
use crate::output::{self, JsonArray};
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The Attempt's id, or at least four of its first digits
    id: IdPrefix,
    /// Only the last N Messages
    #[arg(long, value_name = "N")]
    tail: Option<usize>,
    #[command(flatten)]
    limits: AttemptFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.existing_room()?;
    let attempt = args.limits.read(&room, args.id)?;
    let total = attempt.evidence.message_count() as usize;
    let skipped = args.tail.map_or(0, |tail| total.saturating_sub(tail));
    let messages = room.transcript(&attempt)?.enumerate();
    // An error among the skipped ones must not pass for the end.
    let mut messages = messages.filter(|(index, message)| *index >= skipped || message.is_err());
    if total == 0 {
        output::note("this Attempt has no Messages; `scorestone attempt ID` lists its Attachments");
    }
    print::stream(|out| {
        if context.json {
            let mut array = JsonArray::new(out);
            for (_, message) in messages {
                array.push(&message?)?;
            }
            return Ok(array.finish()?);
        }
        let mut writer = TranscriptWriter::new(out, print::screen(), skipped)?;
        messages.try_for_each(|(index, message)| Ok(writer.message(index, &message?)?))
    })
}
