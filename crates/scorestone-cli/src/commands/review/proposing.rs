//! What the verbs that make Assessments share: their flags, their errors and their output.

use scorestone::review::{Act, Correction, Proposal, Request, ReviewError};
use scorestone::{Error, Experiment, Filter, Name};

use crate::absent::no_such;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::limits::Ceilings;
use crate::print::{self, Format};

#[derive(clap::Args)]
pub(super) struct Proposing {
    /// The experiment
    #[arg(value_name = "NAME")]
    name: Name,
    /// Who makes the Assessments [default: your user name]
    #[arg(long, value_name = "NAME")]
    pub(super) author: Option<String>,
    /// Show the scores and ranks before and after, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    #[command(flatten)]
    ceilings: Ceilings,
}

#[derive(clap::Args)]
pub(super) struct Why {
    /// Why; it is kept with each Assessment
    #[arg(long, short = 'm', value_name = "WHY", allow_hyphen_values = true)]
    pub(super) reason: String,
}

#[derive(clap::Args)]
pub(super) struct Cites {
    /// A Message of the Attempt that this rests on, by its number in `scorestone transcript`
    #[arg(long = "cite", value_name = "N", value_delimiter = ',')]
    pub(super) numbers: Vec<u32>,
}

impl Proposing {
    /// Carries one request out, or shows what it would do.
    pub(super) fn request(
        &self,
        context: &Context,
        act: Act,
        filter: Filter,
        reason: String,
        cites: Vec<u32>,
    ) -> Result {
        let mut request = Request::new(act, filter, reason);
        request.cites = cites;
        self.finish(self.propose(context, request)?, context)
    }

    pub(super) fn propose(&self, context: &Context, mut request: Request) -> Result<Proposal> {
        request.author = self.author.clone();
        Proposal::new(&self.experiment(context)?, request).map_err(|error| self.explain(error))
    }

    /// The experiment, which must have a version.
    pub(super) fn experiment(&self, context: &Context) -> Result<Experiment> {
        let room = self.ceilings.apply(context.existing_room()?);
        let experiment = room.experiment(self.name.as_str())?;
        if experiment.versions()?.is_empty() {
            return Err(no_such(&room, &experiment.current()));
        }
        Ok(experiment)
    }

    pub(super) fn finish(&self, proposal: Proposal, context: &Context) -> Result {
        let correction = if self.dry_run { proposal.preview() } else { proposal.commit() };
        show(&correction.map_err(|error| self.explain(error))?, context)
    }

    pub(super) fn explain(&self, error: ReviewError) -> Failure {
        let hint = match &error {
            ReviewError::Select(error) => return error.clone().into(),
            ReviewError::Ledger(Error::NotFound) => {
                return Failure::bare(&error)
                    .hint("the experiment changed meanwhile; nothing was written, so try again");
            }
            ReviewError::Ledger(error) => return self.ceilings.explain(*error),
            ReviewError::NoSubject(_) => "choose with --attempt, --candidate or --environment",
            ReviewError::NoReason => "say why with -m",
            ReviewError::NoAuthor => "give one with --author",
            ReviewError::NeedsReward(_) => "add --reward X",
            ReviewError::NeedsPass(_) => "add --pass or --fail",
            ReviewError::Direction => "--lower-is-better says that of a score",
            ReviewError::NothingSelected => "`scorestone cells NAME` takes the same filters",
            _ => return Failure::bare(&error),
        };
        Failure::bare(&error).hint(hint)
    }
}

fn show(correction: &Correction, context: &Context) -> Result {
    // The version is made by now, so no budget may turn this into a failure.
    if context.json {
        return print::json_unbounded(correction);
    }
    print::text(&scorestone_render::correction(correction, Format::Text.medium()))
}
