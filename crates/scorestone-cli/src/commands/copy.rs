use scorestone::{
    Copied, CopyOptions, Error, LedgerFault, Merged, Name, OnConflict, Reference, Room, StorageFault,
    SubmissionPreview, SubmitError,
};
use scorestone_remote::Location;
use scorestone_render::numbers::count;
use scorestone_render::text::shell_word;

use super::verify::name_causes;
use crate::absent::no_such;
use crate::context::{Context, location, open, room_in};
use crate::failure::{Exit, Failure, Result};
use crate::limits::Ceilings;
use crate::print::Format;
use crate::progress::Progress;
use crate::terms::{self, TermFlags};
use crate::{files, print};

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
    #[command(flatten)]
    terms: TermFlags,
    /// When merging, show the board that would result, and write nothing
    #[arg(long, requires = "merge")]
    dry_run: bool,
    /// Withhold Messages and Attachments
    #[arg(long)]
    scores_only: bool,
    /// Bring back evidence that the target has purged
    #[arg(long, conflicts_with = "scores_only")]
    restore_purged: bool,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let terms = args.terms.terms()?;
    let source = args.ceilings.apply(context.existing_room()?);
    let ledger = open(&args.to, args.to_artifacts.as_ref())?;
    let target = room_in(&ledger, args.to_room.as_ref().unwrap_or(&context.room))?;
    let on_conflict = if args.replace { OnConflict::Replace } else { OnConflict::Refuse };
    let options = CopyOptions {
        name: args.name.clone(),
        merge: args.merge.then_some(on_conflict),
        scores_only: args.scores_only,
        restore_purged: args.restore_purged,
    };
    let refusal = |error| match error {
        SubmitError::Ledger(error) => explain(error, &source, &args),
        refusal => terms::explain(&refusal),
    };
    if args.dry_run {
        let preview =
            source.preview_submission(&args.reference, &target, &options, &terms).map_err(refusal)?;
        return if context.json { print::json(&preview) } else { show(&preview) };
    }
    let progress = Progress::start("copying");
    files::survive_size_limit()?;
    let [from, to] = progress.watch_until_signalled([&source, &target])?;
    let copied = if args.merge {
        from.submit_to(&args.reference, &to, &options, &terms)
    } else {
        from.copy_to(&args.reference, &to, &options).map_err(SubmitError::from)
    };
    drop(progress);
    let copied = copied.map_err(refusal)?;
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

fn explain(error: Error, source: &Room, args: &Args) -> Failure {
    match error {
        Error::NotFound => no_such(source, &args.reference),
        Error::Storage(StorageFault::CannotOpen | StorageFault::Denied) | Error::Ledger(LedgerFault::NotOwner | LedgerFault::Outdated) => {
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
            .hint("nothing shows that the copied result is a later revision of it, so nothing was merged")
            .hint("--replace takes the copied result, and --as NAME without --merge keeps the two apart"),
        Error::OtherDefinition => Failure::bare(&error).about(&args.to).hint(
            "if the copied one is out of date, run it again; if the target is, --replace drops its cells of the \
             other definition",
        ),
        Error::Over(_) | Error::Corrupt(_) => {
            name_causes(args.ceilings.explain(error), error, source, Some(&args.reference))
        }
        _ => error.into(),
    }
}

/// What became of the version itself.
fn headline(copied: &Copied, args: &Args) -> Vec<String> {
    let Copied { id, .. } = copied;
    let to = &args.to;
    match (&copied.name, copied.current) {
        (Some(name), Some(current)) if current != *id && copied.merged.is_none() => vec![
            format!("\"{name}\" in {to} was not changed: it has had {id}, and has moved on to {current}."),
            format!(
                "To go back, run in that ledger: scorestone restore {id} --as {}",
                shell_word(name.as_str())
            ),
        ],
        (Some(name), _) => vec![format!("Copied {id} to {to} as \"{name}\".")],
        (None, _) => vec![format!("Copied {id} to {to}.")],
    }
}

fn account(copied: &Copied, args: &Args) -> Vec<String> {
    let mut lines = headline(copied, args);
    lines.insert(1, format!("{} new, {} already there.", count(copied.copied, "Attempt"), copied.present));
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
        lines.push(format!("Merged into {}: {}.", merged.id, effects(&merged)));
    }
    lines.extend(left_out(copied.dropped, copied.ignored_assessments));
    lines.extend(other_content(copied.redefined));
    lines
}

fn effects(merged: &Merged) -> String {
    let Merged { added, further_repetitions, replaced, outdated, .. } = merged;
    format!(
        "{added} added ({further_repetitions} as further repetitions), {replaced} replaced, {outdated} outdated"
    )
}

fn left_out(dropped: u64, assessments: u64) -> Vec<String> {
    let mut lines = Vec::new();
    if dropped > 0 {
        lines.push(format!("Left out {} of another definition.", count(dropped, "Attempt")));
    }
    if assessments > 0 {
        let assessments = count(assessments, "Assessment");
        lines.push(format!(
            "Left out the submitter's {assessments}: the results count as they were certified."
        ));
    }
    lines
}

fn other_content(redefined: u64) -> Option<String> {
    let environments = count(redefined, "environment");
    (redefined > 0).then(|| {
        format!("On {environments} the submission ran other content than the board has, so its scores may not compare.")
    })
}

fn show(preview: &SubmissionPreview) -> Result {
    print::text(&scorestone_render::summary(&preview.board, Format::Text.medium(), None))?;
    let mut lines = vec![format!("Nothing was written. The merge would give: {}.", effects(&preview.merged))];
    lines.extend(left_out(preview.dropped, preview.ignored_assessments));
    lines.extend(other_content(preview.redefined));
    print::sentences(&lines)
}
