//! `verify`

use std::io::Write;

use indicatif::HumanBytes;
use scorestone::{Damaged, Error, Reference, Room, Verification};
use serde::Serialize;

use crate::absent::no_such;
use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::output::text::count;
use crate::output::{self, Screen, style};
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
        output::json_within(&report, false)?;
    } else {
        print(&found, &room)?;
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
        let (withheld, missing) = (found.omitted + found.purged, count(found.missing, "missing cell"));
        let message = format!("sound but not complete: {}, {missing}", count(withheld, "withheld payload"));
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

fn print(found: &Verification, room: &Room) -> Result {
    let screen = Screen::stdout();
    let subject = found.id.map_or_else(|| format!("the Room \"{}\"", room.name()), |id| id.to_string());
    let (style, verdict) = if found.is_sound() { (style::GOOD, "Sound") } else { (style::BAD, "Damaged") };
    let checked = format!(
        "Checked {}, {}, {} and {} of evidence ({} hashed).",
        count(found.scorebooks, "Scorebook"),
        count(found.scorecards, "Scorecard"),
        count(found.attempts, "Attempt"),
        count(found.evidence - found.omitted - found.purged, "payload"),
        HumanBytes(found.bytes)
    );
    let withheld = match (found.omitted, found.purged) {
        (0, 0) => "none".into(),
        (omitted, purged) => {
            format!("{} omitted, {} purged", count(omitted, "payload"), count(purged, "payload"))
        }
    };
    let gaps = format!("Evidence withheld: {withheld}. Cells missing: {}.", found.missing);
    output::stream(|out| {
        found.damaged.iter().try_for_each(|damaged| writeln!(out, "{}", describe(damaged)))?;
        let lines =
            [(style.bold(), format!("{verdict}: {subject}")), (style::PLAIN, checked), (style::PLAIN, gaps)];
        Ok(lines.iter().try_for_each(|(style, line)| write!(out, "{}", screen.paragraph(*style, line)))?)
    })
}
