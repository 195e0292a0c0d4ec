//! `import`

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use scorestone::prices::Prices;
use scorestone::{Name, RunLabel};
use scorestone_import::{Error, Field, Mode, Options};

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::progress::Progress;
use crate::{import, print};

const STATED: &str = "What the results do not prove";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Tables (CSV, TSV, JSON, JSON Lines, Parquet); results of Inspect, Harbor, promptfoo, lm-eval, SWE-bench,
    /// Terminal-Bench 1, tau-bench, tau2-bench, verifiers or DeepEval; and folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Put everything into this experiment [default: one for each benchmark or table]
    #[arg(long)]
    name: Option<Name>,
    /// Name this run and its version, as with a date or a commit; a table under another label is another run
    #[arg(long, value_name = "TEXT")]
    label: Option<RunLabel>,
    /// Start a version with these results alone
    #[arg(long)]
    fresh: bool,
    /// Let results replace the stored ones that they contradict
    #[arg(long, conflicts_with = "append")]
    replace: bool,
    /// Declare N repetitions of every candidate on every environment, so that absent ones count as missing
    #[arg(long, value_name = "N")]
    repetitions: Option<NonZeroU32>,
    /// Show what the import would give, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// LiteLLM's price table, for Attempts that have tokens and no cost
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Leave out transcripts and source records; the ids stay the same
    #[arg(long, conflicts_with = "restore_purged")]
    scores_only: bool,
    /// Store evidence again that was purged
    #[arg(long)]
    restore_purged: bool,
    /// Report unreadable results and import the rest
    #[arg(long)]
    skip_unreadable: bool,
    /// All results are of this candidate; in a table, those that name none
    #[arg(long, value_name = "NAME", help_heading = STATED)]
    candidate: Option<String>,
    /// Each folder in PATH is one candidate, of that name
    #[arg(long, conflicts_with = "candidate", help_heading = STATED)]
    candidate_per_folder: bool,
    /// All results are of this benchmark, whatever their labels and their tasks' org/ prefixes
    #[arg(long, value_name = "NAME", help_heading = STATED)]
    benchmark: Option<String>,
    /// The scorer, reward key, metric or column that gives the reward; TASK=NAME for one task of a mixed run
    #[arg(long, value_name = "[TASK=]NAME", help_heading = STATED)]
    scorer: Vec<String>,
    /// The reward that passes, with any better one
    #[arg(long, value_name = "X", allow_negative_numbers = true, help_heading = STATED)]
    pass_at: Option<f64>,
    /// A lower reward is better
    #[arg(long, help_heading = STATED)]
    lower_is_better: bool,
    /// Add each table as a run of its own, known by its file's name and content
    #[arg(long, help_heading = "Tables")]
    append: bool,
    /// The column that holds a field, as in reward=accuracy; can be repeated
    #[arg(long, value_name = "FIELD=HEADER", value_parser = column, help_heading = "Tables")]
    column: Vec<(Field, String)>,
}

fn column(text: &str) -> std::result::Result<(Field, String), String> {
    let (field, header) =
        text.split_once('=').filter(|(_, header)| !header.is_empty()).ok_or("write FIELD=HEADER")?;
    Ok((field.parse().map_err(|unknown| format!("{unknown}"))?, header.into()))
}

pub(super) fn prices(path: &Path) -> Result<Prices> {
    Prices::load(path).map_err(|error| Failure::new(Exit::Failed, error).about(path.display()))
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let scorers = args.scorer.iter().map(|scorer| scorer.split_once('=').unwrap_or(("", scorer)));
    let mut scorers: BTreeMap<String, String> =
        scorers.map(|(task, scorer)| (task.into(), scorer.into())).collect();
    if scorers.len() < args.scorer.len() {
        return Err(Failure::new(
            Exit::Usage,
            "--scorer names one scorer, or one for each task as TASK=NAME",
        ));
    }
    let options = Options {
        name: args.name,
        label: args.label,
        fresh: args.fresh,
        mode: match (args.replace, args.append) {
            (true, _) => Mode::Replace,
            (_, true) => Mode::Append,
            _ => Mode::Merge,
        },
        repetitions: args.repetitions,
        scorer: scorers.remove(""),
        scorers,
        prices: args.prices.as_deref().map(prices).transpose()?,
        scores_only: args.scores_only,
        restore_purged: args.restore_purged,
        skip_unreadable: args.skip_unreadable,
        columns: args.column.into_iter().collect(),
        candidate: args.candidate,
        candidate_per_folder: args.candidate_per_folder,
        benchmark: args.benchmark,
        pass_at: args.pass_at,
        lower_is_better: args.lower_is_better,
        dry_run: args.dry_run,
    };
    let room = context.writable_room()?;
    let report = Progress::during("importing", &room, |room| {
        scorestone_import::import(room, &args.paths, &options).map_err(|error| match &error {
            Error::Ambiguous(all) => import::likeliest_command(&context.arguments, all)
                // Several paths are more likely the candidates themselves than folders of them.
                .filter(|command| args.paths.len() == 1 || !command.contains("--candidate-per-folder"))
                .into_iter()
                .fold(Failure::bare(&error), Failure::hint),
            _ => error.into(),
        })
    })?;
    import::tell(&report, &options);
    print::summaries(report.experiments.iter().map(|imported| &imported.summary), context.json)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let failure = Self::bare(&error);
        match error {
            Error::Ledger(error) => error.into(),

            Error::Unreadable(_) => {
                failure.hint("nothing was imported; --skip-unreadable imports what can be read")
            }
            Error::Nothing(report) => (import::troubles(&report).into_iter().chain(import::ignored(&report)))
                .fold(failure, Self::hint),
            Error::Conflict(conflict) => {
                let failure = failure.hint("nothing was imported; if it is a correction, --replace takes it");
                let append =
                    "if it is another run, --append or a --label of its own adds its rows as repetitions";
                if conflict.is_row { failure.hint(append) } else { failure }
            }
            _ => failure,
        }
    }
}
