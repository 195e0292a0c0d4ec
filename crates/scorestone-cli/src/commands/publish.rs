use scorestone::{Error, Name, OnConflict, RunLabel};
use scorestone_render::numbers::count;

use crate::absent::{listed, no_such};
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::limits::Ceilings;
use crate::{output, print};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The experiment [default: every one that has something pending]
    name: Option<Name>,
    /// Name the new version, as with a date or a commit
    #[arg(long, value_name = "TEXT")]
    label: Option<RunLabel>,
    /// Let pending Attempts replace the results that they contradict
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    ceilings: Ceilings,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.existing_room()?);
    let experiments = match &args.name {
        Some(name) => vec![listed(&room, name)?],
        None => room.experiments()?,
    };
    let on_conflict = if args.replace { OnConflict::Replace } else { OnConflict::Refuse };
    let mut books = Vec::new();
    for name in experiments.into_iter().map(|listed| listed.name) {
        let experiment = room.experiment(name.as_str())?.with_label(args.label.clone());
        let published = experiment.publish(on_conflict).map_err(|error| match error {
            Error::Conflict { held, .. } => Failure::bare(&error)
                .about(format!("\"{name}\", Attempt {held}"))
                .hint("--replace takes the pending result"),
            _ => args.ceilings.explain(error),
        })?;
        if let Some(merged) = published {
            output::note(format!("published {} in \"{name}\"", count(merged.pending, "pending Attempt")));
            let current = experiment.current();
            books.push(room.scorebook(&current)?.ok_or_else(|| no_such(&room, &current))?);
        }
    }
    if books.is_empty() {
        output::note("nothing is pending");
    }
    print::summaries(books.iter().map(|book| book.summary()), context.json)
}
