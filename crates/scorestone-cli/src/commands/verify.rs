use std::path::PathBuf;

use scorestone::{Damaged, Error, RecordKind, Reference, Room, Verification};
use scorestone_render::numbers::{bytes, count};
use scorestone_render::style;
use scorestone_sign::{Checked, SignedVerification, Signers};
use serde::Serialize;

use crate::absent::no_such;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::limits::Ceilings;
use crate::progress::Progress;
use crate::{print, signing};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment, or the id of a Scorebook or Scorecard [default: the whole Room]
    #[arg(value_name = "REF")]
    reference: Option<Reference>,
    /// Also fail, with exit code 4, if any evidence is withheld or any cell is missing
    #[arg(long)]
    complete: bool,
    /// Also fail unless a key in this allowed-signers file of OpenSSH has signed REF
    #[arg(long, value_name = "FILE", requires = "reference")]
    signers: Option<PathBuf>,
    /// Accept only the keys that the file gives to this principal
    #[arg(long, value_name = "WHO", requires = "signers")]
    identity: Option<String>,
    /// Accept the keys that were valid at YYYYMMDD[HHMM[SS]][Z] [default: now]
    #[arg(long, value_name = "TIME", requires = "signers")]
    at: Option<String>,
    #[command(flatten)]
    ceilings: Ceilings,
}

#[derive(Serialize)]
struct Report<'a> {
    sound: bool,
    complete: bool,
    #[serde(flatten)]
    found: &'a Verification,
    /// `None` without `--signers`, as is the next.
    signed: Option<bool>,
    checked_signatures: Option<&'a [Checked]>,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = args.ceilings.apply(context.written_room()?);
    let signed = verify_signed(&args, &room)?;
    let found = match &signed {
        Some(signed) => signed.verification.clone(),
        None => verify(&room, args.reference.as_ref())?,
    };
    let accepted = signed.as_ref().map(SignedVerification::accepted);
    let checked_signatures = signed.as_ref().map(|signed| &signed.signatures[..]);
    if context.json {
        let report = Report {
            sound: found.is_sound(),
            complete: found.is_complete(),
            found: &found,
            signed: accepted.as_ref().map(|accepted| accepted.is_ok()),
            checked_signatures,
        };
        print::json_unbounded(&report)?;
    } else {
        let signatures = checked_signatures.map_or_else(|| unchecked(&found), signing::account);
        print::text(&(account(&found, &room) + &signatures))?;
    }
    if args.reference.is_none() {
        context.note_other_rooms()?;
    }
    if !found.damaged.is_empty() {
        let mut failure = Failure::new(Exit::Corrupt, count(found.damaged.len() as u64, "damaged record"))
            .hint("`scorestone copy REF --ledger SOUND --to THIS` repairs them from a sound ledger");
        if found.damaged.iter().any(|damaged| damaged.kind == RecordKind::Row) {
            failure = failure.hint("if rows stay unreadable, copy each experiment to a new ledger");
        }
        return Err(failure);
    }
    if let Some(first) = found.over.first() {
        let unchecked = format!("{} not checked", count(found.over.len() as u64, "record"));
        return Err(Failure::bare(&first.error).about(unchecked).hint(Ceilings::HINT));
    }
    if let (Some(accepted), Some(reference)) = (accepted, &args.reference) {
        let accepted = accepted.map_err(|error| signing::explain(error, &room, reference))?;
        let unsigned = accepted.verdict.as_ref().map_or(0, |cover| cover.unsigned);
        if args.complete && unsigned > 0 {
            let message =
                format!("signed but not completely: {} withheld at signing", count(unsigned, "payload"));
            return Err(Failure::new(Exit::Refused, message));
        }
    }
    if args.complete && !found.is_complete() {
        let withheld = count(found.omitted + found.purged, "withheld payload");
        let message = format!("sound but not complete: {withheld}, {}", count(found.missing, "missing cell"));
        return Err(Failure::new(Exit::Refused, message));
    }
    Ok(())
}

/// `None` without `--signers`.
fn verify_signed(args: &Args, room: &Room) -> Result<Option<SignedVerification>> {
    let (Some(reference), Some(file)) = (&args.reference, &args.signers) else { return Ok(None) };
    let explain = |error| signing::explain(error, room, reference);
    let mut signers = Signers::read(file).map_err(explain)?;
    if let Some(identity) = &args.identity {
        signers = signers.only(identity);
    }
    if let Some(time) = &args.at {
        signers = signers.at(time).map_err(explain)?;
    }
    let verify = |room: &Room| scorestone_sign::verify(room, reference, &signers);
    Progress::during("verifying", room, verify).map(Some).map_err(explain)
}

fn unchecked(found: &Verification) -> String {
    if found.signatures == 0 {
        return String::new();
    }
    let signatures = count(found.signatures, "signature");
    print::paragraphs(&[format!("{signatures}, not checked: `verify REF --signers FILE` does that.")])
}

/// Verifies what is beneath `reference`, or the whole Room, showing progress.
fn verify(room: &Room, reference: Option<&Reference>) -> Result<Verification> {
    let progress = Progress::start("verifying");
    let room = progress.watch(room);
    let Some(reference) = reference else { return Ok(room.verify_all()?) };
    room.verify(reference)
        .map_err(|error| if error == Error::NotFound { no_such(&room, reference) } else { error.into() })
}

/// Names the records for which a command was refused, as far as a verification finds them.
pub(super) fn name_causes(
    failure: Failure,
    error: Error,
    room: &Room,
    reference: Option<&Reference>,
) -> Failure {
    const MOST_NAMED: usize = 20;
    let Ok(found) = verify(room, reference) else { return failure };
    let causes = if matches!(error, Error::Over(_)) { found.over } else { found.damaged };
    let more = causes.len().checked_sub(MOST_NAMED).filter(|&more| more > 0);
    let more = more.map(|more| format!("and {more} more, which `scorestone verify` lists"));
    causes.iter().take(MOST_NAMED).map(describe).chain(more).fold(failure, Failure::hint)
}

fn describe(Damaged { kind, id, attempt, table, key, error, .. }: &Damaged) -> String {
    let kind = match kind {
        RecordKind::Tile => "Part of a reviewed board,".into(),
        RecordKind::Assessments => "Part of a Review's log,".into(),
        RecordKind::Reason => "An Assessment's reason,".into(),
        _ => kind.to_string(),
    };
    match (table, key, attempt) {
        (Some(table), Some(key), _) => format!("Row {key} of the table {table}: {error}"),
        (Some(table), None, _) => format!("The table {table}: {error}"),
        (None, _, Some(attempt)) => format!("{kind} {id} (Attempt {attempt}): {error}"),
        (None, _, None) => format!("{kind} {id}: {error}"),
    }
}

fn account(found: &Verification, room: &Room) -> String {
    let screen = print::screen();
    let subject = found.id.map_or_else(|| format!("the Room \"{}\"", room.name()), |id| id.to_string());
    let (style, verdict) = if found.is_sound() {
        (style::GOOD, "Sound")
    } else if found.damaged.is_empty() {
        (style::BAD, "Not fully checked")
    } else {
        (style::BAD, "Damaged")
    };
    let reviews = if found.reviews == 0 { String::new() } else { count(found.reviews, "Review") + ", " };
    let checked = format!(
        "Checked {reviews}{}, {}, {} and {} of evidence ({} hashed).",
        count(found.scorebooks, "Scorebook"),
        count(found.scorecards, "Scorecard"),
        count(found.attempts, "Attempt"),
        count(found.evidence - found.omitted - found.purged, "payload"),
        bytes(found.bytes)
    );
    let withheld = match (found.omitted, found.purged) {
        (0, 0) => "none".into(),
        (omitted, purged) => {
            format!("{} omitted, {} purged", count(omitted, "payload"), count(purged, "payload"))
        }
    };
    let gaps = format!("Evidence withheld: {withheld}. Cells missing: {}.", found.missing);
    let damaged: String =
        found.damaged.iter().chain(&found.over).map(|damaged| describe(damaged) + "\n").collect();
    damaged
        + &screen.paragraph(style.bold(), &format!("{verdict}: {subject}"))
        + &screen.paragraph(style::PLAIN, &checked)
        + &screen.paragraph(style::PLAIN, &gaps)
}
