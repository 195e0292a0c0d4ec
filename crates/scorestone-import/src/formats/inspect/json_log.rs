//! A `.json` log: one object, read once for its header and once for its samples.

use std::path::Path;
use std::sync::Arc;

use super::header::Log;
use super::ids::{Id, SampleKey, epoch_of};
use super::sample::{self, Form};
use crate::base::{FileScanner, Object, Source, Unreadable, compact, too_large};

/// What a sample says of itself apart from its transcript.
const SUMMARY: &[&str] = &[
    "id",
    "epoch",
    "scores",
    "model_usage",
    "started_at",
    "completed_at",
    "total_time",
    "error",
    "invalidation",
    "limit",
];

pub(super) fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let mut header = b"{".to_vec();
    let mut held = Vec::new();
    let mut json = FileScanner::open(path)?;
    json.fields(|json, key| match key {
        "samples" => json.items(|json| {
            let sample = json.fields_among(&["id", "epoch"])?;
            let sample = Object::parse(&sample)?;
            held.push(Id::of(sample.get("id")).zip(epoch_of(&sample)));
            Ok(())
        }),
        "eval" | "plan" | "results" | "invalidated" => json.take_into(&mut header, key),
        _ => json.skip(),
    })?;
    json.finish()?;
    header.push(b'}');
    let ids: Vec<_> = held.iter().flatten().map(|(id, _)| id.clone()).collect();
    let mut log = Log::parse(&header, &ids, source)?;
    let cells = (1..).zip(held).map(|(number, sample)| match sample {
        Some((id, epoch)) => SampleKey { id: log.ids.key(&id), epoch },
        None => SampleKey { id: format!("number {number}"), epoch: 0 },
    });
    let cells: Vec<_> = cells.collect();
    log.hold(&cells);
    let log = Arc::new(log);

    // Of a sample that was logged twice the last counts.
    let last: foldhash::HashMap<&SampleKey, usize> = cells.iter().zip(0..).collect();
    log.plan(last.len(), |cell| last.contains_key(cell), source)?;
    source.expect(last.len() as u64);
    let mut oversized = Vec::new();
    each_sample(path, &cells, |json, index, cell| {
        if last[cell] != index {
            return json.skip();
        }
        let Some(record) = json.take_within_limit()? else {
            oversized.push(index);
            return Ok(());
        };
        sample::queue(source, &log, cell.clone(), record.len(), Form::Other, move || Ok(compact(&record)))
    })?;
    if oversized.is_empty() {
        return Ok(());
    }
    each_sample(path, &cells, |json, index, cell| {
        if !oversized.contains(&index) {
            return json.skip();
        }
        let summary = compact(&json.fields_among(SUMMARY).map_err(|_| too_large())?);
        sample::queue(source, &log, cell.clone(), summary.len(), Form::Summary, || Ok(summary))
    })
}

fn each_sample(
    path: &Path,
    cells: &[SampleKey],
    mut visit: impl FnMut(&mut FileScanner, usize, &SampleKey) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let mut cells = cells.iter().enumerate();
    FileScanner::open(path)?.fields(|json, key| match key {
        "samples" => json.items(|json| {
            let (index, cell) = cells.next().ok_or("it changed while it was read")?;
            visit(json, index, cell)
        }),
        _ => json.skip(),
    })
}
