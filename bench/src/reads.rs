//! Reads and writes of ordinary ledgers.

use std::hint::black_box;

use scorestone::record::{Candidate, Environment, Facts, Message, Outcome};
use scorestone::{AttemptLimits, Draft, Error, Ledger, Reference, Room, ScorebookLimits};
use serde_json::{Value, json};

use crate::{Result, median_ms};

fn room(ledger: &str) -> Result<Room> {
    Ok(Ledger::open(ledger)?.room("default")?)
}

pub(crate) fn board(ledger: &str, name: &str) -> Result<Value> {
    let (room, name) = (room(ledger)?, name.parse::<Reference>()?);
    let read = || {
        black_box(
            room.scorebook_bounded(&name, &ScorebookLimits::default())?.ok_or(Error::NotFound)?.summary(),
        );
        Ok(())
    };
    Ok(median_ms(read)?.into())
}

/// Reads Attempts of the experiment at random, each with its transcript.
pub(crate) fn attempt(ledger: &str, name: &str) -> Result<Value> {
    let (room, mut ids, mut rng) = (room(ledger)?, Vec::new(), fastrand::Rng::with_seed(1));
    room.scorebook(name.parse::<Reference>()?)?.ok_or(Error::NotFound)?.for_each_cell(|cell| {
        ids.extend(cell.attempt.map(|scored| scored.id));
        Ok::<(), Error>(())
    })?;
    let read = || {
        let attempt = room.attempt_bounded(ids[rng.usize(..ids.len())], &AttemptLimits::default())?;
        for message in room.transcript(&attempt.ok_or(Error::NotFound)?)? {
            black_box(message?);
        }
        Ok(())
    };
    Ok(median_ms(read)?.into())
}

fn draft(number: u32, messages: Vec<Message>) -> Draft {
    let (candidate, environment) = (format!("agent-{}", number % 4), format!("task-{}", number / 32));
    let outcome = Outcome::passed(number.is_multiple_of(3));
    Draft {
        messages,
        ..Draft::new(Facts::new(Candidate::named(&candidate), Environment::named(&environment), outcome))
    }
}

/// Durable Attempts a second, singly and all at once, each with 6 KB of Messages that no other has.
pub(crate) fn ingest(ledger: &str, count: u32) -> Result<Value> {
    let (room, mut rng) = (room(ledger)?, fastrand::Rng::with_seed(2));
    let words: Vec<String> =
        (0..2000).map(|_| (0..rng.u8(2..9)).map(|_| rng.lowercase()).collect()).collect();
    let mut text = || {
        (0..166).map(|_| &*words[rng.usize(..2000) * rng.usize(..2000) / 2000]).collect::<Vec<_>>().join(" ")
    };
    let mut drafts = |count| -> Vec<Draft> {
        (0..count)
            .map(|number| draft(number, (0..6).map(|_| Message::new("user", text())).collect()))
            .collect()
    };
    let (singles, bulk, experiment) = (drafts(500), drafts(count), room.experiment("ingest")?);
    let start = std::time::Instant::now();
    singles.into_iter().try_for_each(|draft| experiment.record([draft]).map(drop))?;
    let singly = start.elapsed();
    experiment.record(bulk)?;
    Ok(
        json!({"singly": 500.0 / singly.as_secs_f64(), "bulk": f64::from(count) / (start.elapsed() - singly).as_secs_f64()}),
    )
}

/// Adds `count` small Attempts, so that reads can be timed in a large ledger.
pub(crate) fn fill(ledger: &str, count: u32) -> Result<Value> {
    let room = room(ledger)?;
    for first in (0..count).step_by(50_000) {
        let small = |number: u32| draft(number, vec![Message::new("user", number.to_string())]);
        room.certify_all((first..count.min(first + 50_000)).map(small))?;
    }
    Ok(count.into())
}
