use scorestone::Error;
use scorestone_render::numbers::{bytes, count};

use super::verify::name_causes;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::limits::Ceilings;
use crate::progress::Progress;
use crate::{output, print};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only say what would be freed
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let collected = Progress::during("collecting", &room, |room| room.gc(args.dry_run));
    let collected = collected.map_err(|error| match error {
        Error::Corrupt(_) => {
            Failure::from(error).hint("nothing is freed while something that is kept is damaged")
        }
        Error::Over(_) => {
            let failure = args.ceilings.explain(error).about("nothing was freed");
            name_causes(failure, error, &room, None)
        }
        _ => error.into(),
    })?;
    if collected.objects_left > 0 {
        output::warn(format!(
            "left {} that another copy of this ledger may need; if no copy uses this folder or bucket, run \
             `scorestone take-over --discard-others` and then `scorestone gc`",
            count(collected.objects_left, "stored object")
        ));
    } else {
        warn_unless_erased(collected.erased || args.dry_run, context);
    }
    if context.json {
        return print::json(&collected);
    }
    let objects =
        (collected.objects > 0).then(|| format!(", and {}", count(collected.objects, "stored object")));
    print::sentences(&[format!(
        "{} {}: {}, {}, {}{}.",
        if args.dry_run { "Would free" } else { "Freed" },
        bytes(collected.bytes),
        count(collected.attempts, "Attempt"),
        match collected.scorecards_and_books {
            1 => "1 Scorecard or Scorebook".into(),
            number => format!("{number} Scorecards and Scorebooks"),
        },
        count(collected.payloads, "payload"),
        objects.unwrap_or_default()
    )])
}

pub(super) fn warn_unless_erased(erased: bool, context: &Context) {
    match context.ledger.path() {
        _ if erased => {}
        Some(_) => output::warn(
            "the deleted bytes have not left the ledger's files yet; run `scorestone gc` when nothing else is \
             using the ledger and the disk has room for a copy of it",
        ),
        None => output::warn(
            "PostgreSQL keeps deleted bytes in its free space, its write-ahead log and backups until they are \
             overwritten; docs/teams.md says how to erase them",
        ),
    }
}
