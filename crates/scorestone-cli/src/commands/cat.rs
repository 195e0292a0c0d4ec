use std::io::{self, BufRead, IsTerminal, Write};

use scorestone::{IdPrefix, Room};
use scorestone_render::text::visible_lines;

use crate::absent::lacks;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::limits::Ceilings;
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The content id of a record or an Attachment, or at least four of its first digits
    id: IdPrefix,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let content = room.find_content(args.id)?.map(|id| room.content(id)).transpose();
    let content = content.map_err(|error| args.ceilings.explain(error))?.flatten();
    let mut content = content.ok_or_else(|| absent(&room, args.id))?;
    let is_terminal = io::stdout().is_terminal();
    print::stream(|out| {
        while let part @ [_, ..] = content.fill_buf()? {
            if is_terminal {
                out.write_all(visible_lines(&String::from_utf8_lossy(part)).as_bytes())?;
            } else {
                out.write_all(part)?;
            }
            let length = part.len();
            content.consume(length);
        }
        Ok(())
    })
}

fn absent(room: &Room, id: IdPrefix) -> Failure {
    let read = |id| room.attempt_bounded(id, &Default::default());
    let hint = match room.find_attempt(id).and_then(|id| id.map_or(Ok(None), read)) {
        Ok(Some(attempt)) => format!("that is an Attempt's id; its content id is {}", attempt.content_id()),
        _ => "`scorestone attempt ID` shows the content ids of an Attempt and its Attachments".into(),
    };
    lacks(room, "record or Attachment with that content id").hint(hint)
}
