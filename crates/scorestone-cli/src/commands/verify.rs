use scorestone::{Damaged, Error, Reference, Room, Verification};
use scorestone_render::numbers::{bytes, count};
use scorestone_render::style;
use serde::Serialize;

use crate::absent::no_such;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::print;
use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment, or the id of a Scorebook or Scorecard [default: the whole Room]
    #[arg(value_name = "REF")]
    reference: Option<Reference>,
    /// Also fail, with exit code 4, if any evidence is withheld or any cell is missing
    #[arg(long)]
    complete: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    sound: bool,
    complete: bool,
    #[serde(flatten)]
    found: &'a Verification,
}

pub(crate) fn run(args: Args, context: &Context) -> Result {
    let room = context.written_room()?;
    let found = verify(&room, args.reference.as_ref())?;
    if context.json {
        let report = Report { sound: found.is_sound(), complete: found.is_complete(), found: &found };
        print::json_unbounded(&report)?;
    } else {
        print::text(&account(&found, &room))?;
    }
    if args.reference.is_none() {
        context.note_other_rooms()?;
    }
    if !found.is_sound() {
        let failure = Failure::new(Exit::Corrupt, count(found.damaged.len() as u64, "damaged record"));
        return Err(
            failure.hint("`scorestone copy REF --ledger SOUND --to THIS` repairs them from a sound ledger")
        );
    }
    if args.complete && !found.is_complete() {
        let withheld = count(found.omitted + found.purged, "withheld payload");
        let message = format!("sound but not complete: {withheld}, {}", count(found.missing, "missing cell"));
        return Err(Failure::new(Exit::Refused, message));
    }
    Ok(())
}

/// Verifies what is beneath `reference`, or the whole Room, showing progress.
pub(super) fn verify(room: &Room, reference: Option<&Reference>) -> Result<Verification> {
    let progress = Progress::start("verifying");
    let room = progress.watch(room);
    let Some(reference) = reference else { return Ok(room.verify_all()?) };
    room.verify(reference)
        .map_err(|error| if error == Error::NotFound { no_such(&room, reference) } else { error.into() })
}

pub(super) fn describe(Damaged { kind, id, attempt, error, .. }: &Damaged) -> String {
    let attempt = attempt.map(|attempt| format!(" (Attempt {attempt})")).unwrap_or_default();
    format!("{kind} {id}{attempt}: {error}")
}

fn account(found: &Verification, room: &Room) -> String {
    let screen = print::screen();
    let subject = found.id.map_or_else(|| format!("the Room \"{}\"", room.name()), |id| id.to_string());
    let (style, verdict) = if found.is_sound() { (style::GOOD, "Sound") } else { (style::BAD, "Damaged") };
    let checked = format!(
        "Checked {}, {}, {} and {} of evidence ({} hashed).",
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
    let damaged: String = found.damaged.iter().map(|damaged| describe(damaged) + "\n").collect();
    damaged
        + &screen.paragraph(style.bold(), &format!("{verdict}: {subject}"))
        + &screen.paragraph(style::PLAIN, &checked)
        + &screen.paragraph(style::PLAIN, &gaps)
}
