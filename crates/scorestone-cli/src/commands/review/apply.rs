//! `review apply`

use std::path::PathBuf;

use scorestone::review::{Proposal, ReviewError};
use scorestone_import::AssessmentTable;
use scorestone_render::text::listed;

use super::proposing::Proposing;
use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    proposing: Proposing,
    /// CSV, TSV or JSON Lines with the column action; attempt, candidate, environment, repetition or assessment;
    /// passed, reward, fault, to, key, value, score, pass_at or lower_is_better; and reason, author and cites
    file: PathBuf,
    /// The reason for the rows that give none
    #[arg(long, short = 'm', value_name = "WHY", allow_hyphen_values = true)]
    reason: Option<String>,
}

pub(super) fn run(Args { proposing, file, reason }: Args, context: &Context) -> Result {
    let experiment = proposing.experiment(context)?;
    let table = AssessmentTable::read(&file).map_err(|error| Failure::bare(&error))?;
    let table = table.with_defaults(proposing.author.as_deref(), reason.as_deref().unwrap_or_default());
    if !table.unread.is_empty() {
        output::note(format!("columns that were not read: {}", listed(&table.unread, ", ")));
    }
    let proposal = Proposal::of_table(&experiment, table.rows).map_err(|error| match error {
        ReviewError::Rows(_) => Failure::bare(&error).about(file.display()).hint("no row was applied"),
        other => proposing.explain(other),
    })?;
    proposing.finish(proposal, context)
}
