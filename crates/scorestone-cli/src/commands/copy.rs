use scorestone::{Copied, CopyOptions, Error, Name, OnConflict, RecordKind, Reference, Room, StorageFault};
use scorestone_remote::Location;
use scorestone_render::numbers::count;

use super::verify::{describe, verify};
use crate::absent::no_such;
use crate::context::{Context, location, open, room_in};
use crate::failure::{Exit, Failure, Result};
use crate::print;
use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// The ledger to copy to, which is created if need be
    #[arg(long, value_name = "PATH|URL", value_parser = location())]
    to: Location,
    /// Where that ledger keeps its payloads, if not in its database
    #[arg(long, value_name = "PATH|URL", env = "SCORESTONE_TO_ARTIFACTS", hide_env_values = true)]
    to_artifacts: Option<std::ffi::OsString>,
    /// The Room to copy to [default: the same name as the source's]
    #[arg(long, value_name = "NAME")]
    to_room: Option<Name>,
    /// The experiment's name in the target [default: its own]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<Name>,
    /// Add the entries to what the target has under the name
    #[arg(long)]
    merge: bool,
    /// When merging, let these results replace those of the target that they contradict
    #[arg(long, requires = "merge")]
    replace: bool,
    /// Withhold Messages and Attachments
    #[arg(long)]
    scores_only: bool,
    /// Bring back evidence that the target has purged
    #[arg(long, conflicts_with = "scores_only")]
    restore_purged: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let source = context.existing_room()?;
    let ledger = open(&args.to, args.to_artifacts.as_ref())?;
    let target = room_in(&ledger, args.to_room.as_ref().unwrap_or(&context.room))?;
    if ledger.rooms()?.is_empty() {
        refuse_damage(&source, &args)?;
    }
    let on_conflict = if args.replace { OnConflict::Replace } else { OnConflict::Refuse };
    let options = CopyOptions {
        name: args.name.clone(),
        merge: args.merge.then_some(on_conflict),
        scores_only: args.scores_only,
        restore_purged: args.restore_purged,
    };
    let progress = Progress::start("copying");
    let copied = progress.watch(&source).copy_to(&args.reference, &progress.watch(&target), &options);
    drop(progress);
    let copied = copied.map_err(|error| explain(error, &source, &args))?;
    if context.json { print::json(&copied) } else { print::sentences(&account(&copied, &args)) }?;
    if copied.unrepaired > 0 {
        let failure =
            Failure::new(Exit::Corrupt, format!("still damaged: {}", count(copied.unrepaired, "Attempt")));
        return Err(failure
            .about(&args.to)
            .hint("copy from a ledger that has the evidence, without --scores-only"));
    }
    Ok(())
}

/// A copy would find damage only after it has created the target, which cannot be safely deleted again:
/// another process may have begun to write to it.
fn refuse_damage(source: &Room, args: &Args) -> Result {
    let is_carried =
        |kind| !args.scores_only || !matches!(kind, RecordKind::Messages | RecordKind::Attachment);
    match verify(source, Some(&args.reference))?.damaged.iter().find(|damaged| is_carried(damaged.kind)) {
        Some(damaged) => Err(Failure::new(Exit::Corrupt, describe(damaged))
            .hint("nothing was copied; `scorestone verify REF` lists all that is damaged")),
        None => Ok(()),
    }
}

fn explain(error: Error, source: &Room, args: &Args) -> Failure {
    match error {
        Error::NotFound => no_such(source, &args.reference),
        Error::Storage(StorageFault::CannotOpen | StorageFault::Denied) => {
            Failure::from(error).about(&args.to)
        }
        Error::NameTaken => Failure::bare(&error)
            .about(&args.to)
            .hint("--merge adds these results to it, and --as NAME copies them under another name"),
        Error::InvalidName => {
            Failure::new(Exit::Usage, "an id has no name to merge into").hint("give one with --as NAME")
        }
        Error::Conflict { held, .. } => Failure::bare(&error)
            .about(format!("Attempt {held} of the target"))
            .hint("--replace takes the copied result, and --as NAME without --merge keeps the two apart"),
        _ => error.into(),
    }
}

fn account(copied: &Copied, args: &Args) -> Vec<String> {
    let name = copied.name.as_ref().map(|name| format!(" as \"{name}\"")).unwrap_or_default();
    let mut lines = vec![
        format!("Copied {} to {}{name}.", copied.id, args.to),
        format!("{} new, {} already there.", count(copied.copied, "Attempt"), copied.present),
    ];
    if copied.repaired > 0 {
        lines.push(format!("Repaired {}.", count(copied.repaired, "record")));
    }
    if copied.filled > 0 {
        lines.push(format!("Filled in the evidence of {}.", count(copied.filled, "Attempt")));
    }
    if args.scores_only {
        lines.push("Messages and Attachments were withheld.".into());
    }
    if let Some(merged) = copied.merged {
        lines.push(format!(
            "Merged into {}: {} added ({} as further repetitions), {} replaced, {} outdated.",
            merged.id, merged.added, merged.further_repetitions, merged.replaced, merged.outdated
        ));
    }
    lines
}
