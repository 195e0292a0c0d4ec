//! What passes, and which way is better.

use scorestone::record::{Facts, Grader, Outcome, Scale};

use super::{Basis, Better, Settled};
use crate::{Flag, Options};

/// The last words of metrics in which less is better, whoever reports them.
const LOWER_IS_BETTER: &[&str] = &[
    "bits per byte",
    "bpb",
    "brier",
    "brier score",
    "cer",
    "cross entropy",
    "error rate",
    "loss",
    "mae",
    "mse",
    "nll",
    "perplexity",
    "ppl",
    "rmse",
    "ter",
    "wer",
];

/// How a scorer's name goes on where the user stated a pass mark, so that another mark is another scorer.
const MARKED: &str = " (pass at ";
const OR_LESS: &str = " or less";

/// What stands before the mark where no scorer is named.
pub(crate) const UNNAMED: &str = "reward";

fn is_lower_better(scorer: &str) -> bool {
    // What follows a comma is a filter's name.
    let metric = scorer.split(',').next().unwrap_or(scorer).to_lowercase();
    let words = format!(" {}", metric.replace(|letter: char| !letter.is_alphanumeric(), " ").trim());
    LOWER_IS_BETTER.iter().any(|name| words.strip_suffix(name).is_some_and(|rest| rest.ends_with(' ')))
}

/// A scorer's own name, and the flags that stated a pass mark for it.
pub(crate) fn split_mark(scorer: &str) -> (&str, Vec<Flag>) {
    let Some((name, mark)) = scorer.strip_suffix(')').and_then(|rest| rest.rsplit_once(MARKED)) else {
        return (scorer, Vec::new());
    };
    match mark.strip_suffix(OR_LESS) {
        Some(mark) => (name, vec![Flag::new("pass-at", mark), Flag::switch("lower-is-better")]),
        None => (name, vec![Flag::new("pass-at", mark)]),
    }
}

/// The pass mark in a scorer's name, and whether less passes.
pub(crate) fn pass_mark(scorer: &str) -> Option<(f64, bool)> {
    let (_, mark) = scorer.strip_suffix(')')?.rsplit_once(MARKED)?;
    Some((mark.trim_end_matches(OR_LESS).parse().ok()?, mark.ends_with(OR_LESS)))
}

/// Grades a result on the scale that is stated or proved for it.
pub(super) fn apply(facts: &mut Facts, basis: &Basis, settled: &Settled, options: &Options) {
    let (Some(reward), Grader::Tool { scorer, .. }) = (facts.outcome.reward(), &mut facts.grader) else {
        return;
    };
    let benchmark = &facts.environment.benchmark;
    let lower_is_better = options.lower_is_better
        || match basis.better {
            Better::Higher => false,
            Better::Lower => true,
            Better::Unknown => {
                let metric = scorer.as_deref().or(basis.metric.as_deref());
                settled.lower_is_better.contains(benchmark) || metric.is_some_and(is_lower_better)
            }
        };
    let pass_at = options.pass_at.or(settled.pass_marks.get(benchmark).copied());
    if let Some(mark) = pass_at {
        let side = if lower_is_better { OR_LESS } else { "" };
        *scorer = Some(format!("{}{MARKED}{mark}{side})", scorer.as_deref().unwrap_or(UNNAMED)));
    }
    let verdict = facts.outcome.has_passed().filter(|_| basis.has_verdict);
    let lacks_mark =
        settled.without_pass_mark.contains(benchmark) || (basis.lacks_pass_mark && pass_at.is_none());
    facts.outcome = if verdict.is_none() && lacks_mark {
        Outcome::graded(reward, None, lower_is_better)
    } else {
        // The user's pass mark overrides the source's verdict.
        let verdict = verdict.filter(|_| pass_at.is_none());
        Scale { pass_at, lower_is_better }.outcome(verdict, Some(reward))
    };
}
