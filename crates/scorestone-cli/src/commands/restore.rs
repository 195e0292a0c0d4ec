use scorestone::{Error, Name, Reference};
use scorestone_render::numbers::count;
use scorestone_render::text::shell_word;

use crate::absent::no_such;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::limits::Ceilings;
use crate::print;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The version to go back to: NAME~1 is the one before, or give a Scorebook's id and --as
    #[arg(value_name = "REF")]
    reference: Reference,
    /// The experiment whose current version it becomes [default: its own]
    #[arg(long = "as", value_name = "NAME")]
    name: Option<Name>,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let name = match (&args.name, &args.reference) {
        (Some(name), _) => name,
        (None, Reference::Version { name, back: 1.. }) => name,
        (None, _) => {
            let failure = Failure::new(Exit::Usage, "that names no earlier version of an experiment");
            return Err(failure.hint("give NAME~1 for the version before, or an id with --as NAME"));
        }
    };
    let restored = room.experiment(name.as_str())?.restore(&args.reference).map_err(|error| match error {
        Error::NotFound => no_such(&room, &args.reference),
        Error::Conflict { .. } => {
            Failure::bare(&error).hint("`scorestone publish --replace` settles what is pending first")
        }
        _ => args.ceilings.explain(error),
    })?;
    if context.json {
        return print::json(&restored);
    }
    let mut lines = Vec::new();
    if restored.pending > 0 {
        lines.push(format!("Published {} first.", count(restored.pending, "pending Attempt")));
    }
    if restored.previous == Some(restored.id) {
        lines.push(format!("\"{name}\" is at {} already.", restored.id));
    } else {
        lines.push(format!("\"{name}\" is now {}.", restored.id));
        if restored.assessments_left > 0 {
            let left = count(restored.assessments_left, "Assessment");
            lines.push(format!("That leaves behind {left} of the version before."));
        }
        let undo = format!("{name}~1");
        lines.extend(
            restored.previous.map(|_| format!("To undo this: scorestone restore {}", shell_word(&undo))),
        );
    }
    print::sentences(&lines)
}
