//! Measures a PostgreSQL ledger beside a SQLite file, with made-up Attempts, and prints JSON.
//!
//! `cargo run --release -p scorestone-remote --example measure -- postgres://... [s3://...]`
//!
//! It leaves a new Room of about 20,000 Attempts behind, so give it a ledger that can be thrown away.

#[path = "../tests/support/drafts.rs"]
mod drafts;
#[path = "../tests/support/proxy.rs"]
mod proxy;

use std::time::Instant;

use scorestone::store::Uuid;
use scorestone::{AttemptId, AttemptLimits, Draft, Error, Ledger, MergeOptions, OnConflict, Room, Scorebook};
use scorestone_remote::Location;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CANDIDATES: usize = 32;
const ENVIRONMENTS: usize = 128;
/// About 7 KB of transcript.
const WORDS: usize = 1400;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (url, artifacts) =
        (arguments.next().ok_or("give a postgres:// URL")?, arguments.next().map(Location::from));
    let name = format!("measure-{}", Uuid::new_v4().simple());
    let open = |url: &str| Result::Ok(scorestone_remote::open(&url.into(), artifacts.as_ref())?.room(&name)?);
    let folder = tempfile::tempdir()?;
    let (file, server) = (Ledger::open(folder.path().join("ledger.db"))?.room(&name)?, open(&url)?);
    let ((sqlite, _), (postgres, attempt)) = (measure(&file)?, measure(&server)?);
    let ratio = postgres["summary_ms"]
        .as_f64()
        .zip(sqlite["summary_ms"].as_f64())
        .map(|(ours, theirs)| ours / theirs);

    let proxy = proxy::Proxy::before(&url)?;
    let count = |work: &dyn Fn() -> Result<()>| {
        let mut outcome = Ok(());
        let trips = proxy.round_trips(|| outcome = work());
        outcome.map(|()| trips)
    };
    let room = open(&proxy.ledger(&url))?;
    let (card, verified) = (summary(&room)?.summary().scorecards[0], read(&room, attempt)?);
    let round_trips = json!({
        "summary": count(&|| summary(&room).map(drop))?,
        "scorecard": count(&|| Ok(room.scorecard_bounded(card, &Default::default()).map(drop)?))?,
        "attempt": count(&|| read(&room, attempt).map(drop))?,
        "transcript": count(&|| Ok(room.transcript(&verified)?.try_for_each(|message| message.map(drop))?))?,
        "record_one": count(&|| Ok(room.experiment("trips")?.record([drafts::draft(99, 0, WORDS)]).map(drop)?))?,
        "open": count(&|| open(&proxy.ledger(&url)).map(std::mem::forget))?,
    });
    let cells = CANDIDATES * ENVIRONMENTS;
    let report = json!({ "cells": cells, "sqlite": sqlite, "postgres": postgres, "summary_ratio": ratio, "round_trips": round_trips });
    println!("{report:#}");
    Ok(())
}

fn summary(room: &Room) -> Result<Scorebook> {
    Ok(room
        .scorebook_bounded(room.experiment("board-0")?.current(), &Default::default())?
        .ok_or(Error::NotFound)?)
}

fn read(room: &Room, id: AttemptId) -> Result<scorestone::Verified<scorestone::record::Attempt>> {
    Ok(room.attempt_bounded(id, &AttemptLimits::default())?.ok_or(Error::NotFound)?)
}

/// The median, in seconds, of `work` on each input.
fn median<I, T>(inputs: impl Iterator<Item = I>, mut work: impl FnMut(I) -> Result<T>) -> Result<f64> {
    let time = |input| {
        let started = Instant::now();
        work(input).map(|_| started.elapsed())
    };
    let mut times = inputs.map(time).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

fn measure(room: &Room) -> Result<(Value, AttemptId)> {
    let attempt = room.certify(drafts::draft(99, 1, WORDS))?;
    let cells = drafts::matrix(CANDIDATES, 5 * ENVIRONMENTS, WORDS).into_iter().enumerate();
    let mut boards: [Vec<Draft>; 5] = Default::default();
    cells.for_each(|(cell, draft)| boards[cell % 5].push(draft));
    let [first, second, third, recorded, mut singles] = boards;

    // Sealing, certifying, merging into an experiment and a durable commit, as an import does them.
    let certify = median([first, second, third].into_iter().enumerate(), |(number, drafts)| {
        let (name, sealed) =
            (format!("board-{number}").parse()?, scorestone::Sealer::default().seal_all(drafts)?);
        Ok(room.writing(|batch| batch.merge(&name, batch.certify(sealed)?, MergeOptions::default()))?)
    })?;
    let experiment = room.experiment("recorded")?;
    experiment.record(recorded)?;
    let publish = median(0..1, |_| Ok(experiment.publish(OnConflict::Refuse)?))?;
    let one = median(singles.drain(..201), |draft| Ok(experiment.record([draft])?))?;
    let figures = json!({
        "attempts_per_s": ((CANDIDATES * ENVIRONMENTS) as f64 / certify).round(),
        "record_one_ms": 1e3 * one,
        "publish_ms": 1e3 * publish,
        "summary_ms": 1e3 * median(0..51, |_| summary(room))?,
        "attempt_ms": 1e3 * median(0..201, |_| read(room, attempt))?,
    });
    Ok((figures, attempt))
}
