//! The flags with which a board's keeper says what a submission may do.

use std::path::{Path, PathBuf};

use scorestone::rules::Rules;
use scorestone::{SubmitError, Terms};
use scorestone_render::text::shell_word;

use crate::failure::{Exit, Failure, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Allowance {
    /// Environments that the board lacks
    Environments,
    /// More results for a candidate that the board has
    Repetitions,
    /// Rewards outside the board's 0 to 1, or without its pass mark
    Scale,
}

#[derive(clap::Args)]
pub(crate) struct TermFlags {
    /// When merging, let the submission bring this; may be repeated
    #[arg(long, value_name = "WHAT", value_enum, value_delimiter = ',', requires = "merge")]
    allow: Vec<Allowance>,
    /// When merging, the name for the submission's candidate, or the one of its candidates to take
    #[arg(long, value_name = "NAME", requires = "merge")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    candidate: Option<String>,
    /// Who gives the candidate that name [default: your user name]
    #[arg(long, value_name = "NAME", requires = "candidate")]
    author: Option<String>,
    /// When merging, refuse a submission that breaks these rules
    #[arg(long, value_name = "FILE", requires = "merge")]
    rules: Option<PathBuf>,
}

impl TermFlags {
    pub(crate) fn terms(&self) -> Result<Terms> {
        let mut terms = Terms::default();
        terms.allow_environments = self.allow.contains(&Allowance::Environments);
        terms.allow_repetitions = self.allow.contains(&Allowance::Repetitions);
        terms.allow_scale = self.allow.contains(&Allowance::Scale);
        terms.candidate = self.candidate.clone();
        terms.author = self.author.clone();
        terms.rules = self.rules.as_deref().map(load_rules).transpose()?;
        Ok(terms)
    }
}

pub(crate) fn load_rules(path: &Path) -> Result<Rules> {
    Rules::load(path).map_err(|error| Failure::bare(&error).about(path.display()))
}

/// Says what would get a submission past its refusal.
pub(crate) fn explain(refusal: &SubmitError) -> Failure {
    let mut failure = Failure::bare(refusal);
    match refusal {
        SubmitError::NotAllowed(overreach) => {
            let flags: Vec<_> = overreach.needs().iter().map(|what| format!("--allow {what}")).collect();
            failure = failure.hint(format!("nothing was merged; if you want that, add {}", flags.join(" ")));
            if !overreach.candidates.is_empty() {
                failure =
                    failure.hint("--candidate NAME puts a submission of one candidate in a row of its own");
            }
            if overreach.scale.is_some() {
                failure = failure
                    .hint("to keep the board's scale, import them again with its --scorer and --pass-at");
            }
            if let Some(benchmark) = &overreach.benchmark {
                let benchmark = shell_word(benchmark);
                failure = failure.hint(format!(
                    "if the tasks are the same, import them again with --benchmark {benchmark}"
                ));
            } else if !overreach.environments.is_empty() {
                failure =
                    failure.hint("every candidate that lacks a new environment counts as missing on it").hint(
                        "if one is only spelled otherwise, allow it without --rules, and then join the two with `scorestone review rename`",
                    );
            }
            failure
        }
        SubmitError::BreaksRules(_) => failure.with_exit(Exit::Gate).hint("nothing was merged"),
        SubmitError::SameExecutions(_) | SubmitError::SharedPlan(_) => failure.hint(
            "if it is another's work, import its results again with --candidate NAME, and merge that; \
             `scorestone review rename` renames a row of the board",
        ),
        _ => failure,
    }
}
