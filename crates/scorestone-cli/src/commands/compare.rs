//! `compare`

use scorestone::compare::{Change, CompareError, GateReason, Matching, Matrix, Pairs};
use scorestone::{Reference, Scorebook};
use scorestone_render::numbers::count;
use scorestone_render::readable_pairs;

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::filter::SliceFlags;
use crate::limits::BookFlags;
use crate::output;
use crate::print::{self, Format};
use crate::raw::RawFlag;

const CHOOSE: &str = "--old-candidate NAME --new-candidate NAME compares two whose names differ";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment (NAME~1 is the version before), or the id of a Scorebook or Scorecard
    #[arg(value_name = "REF")]
    reference: Reference,
    /// A later experiment or version, to set against REF
    #[arg(value_name = "NEW")]
    new: Option<Reference>,
    /// List only the pairs with this candidate
    #[arg(long, value_name = "NAME", conflicts_with = "new")]
    baseline: Option<String>,
    /// List every pair, however many candidates there are
    #[arg(long, conflicts_with_all = ["new", "baseline"])]
    all: bool,
    /// With NEW: compare this candidate alone; may be repeated
    #[arg(long, value_name = "NAME", requires = "new", conflicts_with_all = ["old_candidate", "baseline", "all"])]
    candidate: Vec<String>,
    /// With NEW: the candidate of REF to compare, whatever its name
    #[arg(long, value_name = "NAME", requires_all = ["new", "new_candidate"], conflicts_with_all = ["baseline", "all"])]
    old_candidate: Option<String>,
    /// With NEW: the candidate of NEW to set against it
    #[arg(long, value_name = "NAME", requires = "old_candidate", conflicts_with_all = ["candidate", "baseline", "all"])]
    new_candidate: Option<String>,
    /// With NEW: exit 6 if a score got worse by more than noise explains, or NEW cannot tell
    #[arg(long, requires = "new", conflicts_with_all = ["baseline", "all"])]
    gate: bool,
    /// With NEW: exit 6 if a score got worse by more than X (0.05 is five points), or NEW cannot tell. With
    /// --gate, a drop must be both
    #[arg(long, value_name = "X", requires = "new", conflicts_with_all = ["baseline", "all"])]
    #[arg(allow_negative_numbers = true)]
    max_drop: Option<f64>,
    /// How to write the tables
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// How many rows a table lists [default: 200 pairs, 20 environments]
    #[arg(long, value_name = "N", conflicts_with = "json")]
    top: Option<usize>,
    #[command(flatten)]
    raw: RawFlag,
    #[command(flatten)]
    slice: SliceFlags,
    #[command(flatten)]
    limits: BookFlags,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.raw.apply(context.existing_room()?);
    let filter = args.slice.clone().into();
    let read = |reference| -> Result<Scorebook> { Ok(args.limits.read(&room, reference)?.slice(&filter)?) };
    let book = read(&args.reference)?;
    match &args.new {
        None => within(&book, &args, context),
        Some(new) => between(&book, &read(new)?, &args, context),
    }
}

fn within(book: &Scorebook, args: &Args, context: &Context) -> Result {
    let pairs = match args.baseline.as_deref() {
        None if args.all || context.json => Pairs::All,
        baseline => readable_pairs(book.candidates().len(), baseline),
    };
    let comparison = Matrix::read(book)?.compare(pairs)?;
    if context.json {
        return print::json_unbounded(&comparison);
    }
    let top = if args.all && args.top.is_none() { Some(usize::MAX) } else { args.top };
    print::text(&scorestone_render::comparison(&comparison, args.format.medium(), top))
}

fn between(old: &Scorebook, new: &Scorebook, args: &Args, context: &Context) -> Result {
    let matching = match (&args.old_candidate, &args.new_candidate) {
        (Some(old), Some(new)) => Matching::Chosen { old, new },
        _ if args.candidate.is_empty() => Matching::ByName,
        _ => Matching::Only(&args.candidate),
    };
    let mut change = Change::between(old, new, matching)?;
    if args.gate {
        change = change.gated_beyond_noise(args.max_drop.unwrap_or(0.0))?;
    } else if let Some(max_drop) = args.max_drop {
        change = change.gated(max_drop)?;
    } else if change.pairs.is_empty() {
        return Err(
            Failure::new(Exit::NotFound, "no candidate of NEW matches one of OLD by name").hint(CHOOSE)
        );
    }
    if context.json {
        print::json_unbounded(&change)?;
    } else {
        print::text(&scorestone_render::change(&change, args.format.medium(), args.top))?;
    }
    let pending = new.summary().pending;
    if pending > 0 {
        let pending = count(pending, "pending Attempt");
        output::note(format!("not counted yet: {pending}; `scorestone publish` adds what is pending"));
    }
    let Some(first) = change.gate.as_ref().and_then(|gate| gate.failures.first()) else { return Ok(()) };
    let failure =
        Failure::new(Exit::Gate, format!("the gate failed for {:?}: {}", first.candidate, first.reason));
    let only = "--candidate NAME applies the gate to one candidate";
    Err(match first.reason {
        GateReason::Absent => failure.hint(CHOOSE).hint(only),
        GateReason::OnlyCorrected | GateReason::NothingNew if !change.steps.is_empty() => {
            failure.hint("an Assessment is no run; the gate needs a version with new Attempts")
        }
        GateReason::OnlyCorrected => {
            failure.hint("a table of another run takes --fresh, --append or --label")
        }
        GateReason::NothingNew if change.pairs.iter().any(|one| one.is_rerun()) => failure.hint(only),
        GateReason::NothingNew => failure.hint("the earlier one comes first, as in `compare NAME~1 NAME`"),
        _ => failure,
    })
}

impl From<CompareError> for Failure {
    fn from(error: CompareError) -> Self {
        let failure = Self::bare(&error);
        match error {
            CompareError::Read(error) => error.into(),
            CompareError::UnknownCandidate(_) => {
                failure.hint("`scorestone summary REF` lists the candidates")
            }
            CompareError::TooManyPairs(_) => failure.hint("--baseline NAME lists the pairs of one candidate"),
            _ => failure,
        }
    }
}
