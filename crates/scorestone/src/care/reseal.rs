//! From a stored Attempt back to a sealed one.

use std::fs::File;
use std::path::Path;

use crate::codec::Encoded;
use crate::read::{PART_BYTES, RecordReader};
use crate::record::{Attachment, Run};
use crate::store::{AttemptRows, Class};
use crate::write::payload::{Body, PARTS_AT_ONCE, Payload, Spool};
use crate::{AttemptId, Damage, Error, Result, Room, RunId, Sealed, Withheld};

/// Reads and verifies an Attempt with its evidence, ready to be certified elsewhere.
pub(super) fn reseal(
    reader: &RecordReader<'_, impl AttemptRows + ?Sized>,
    id: AttemptId,
    target: &Room,
    scores_only: bool,
    carries_purges: bool,
) -> Result<Sealed> {
    let (attempt, bytes) = reader.attempt_with_bytes(id)?.ok_or(Damage::RecordMissing)?;
    let carry = |class, id, read: &dyn Fn() -> Result<Payload>| match (!scores_only).then(read) {
        None => Ok(Payload::withheld(class, id, Withheld::Omitted)),
        Some(Err(Error::Withheld(how))) => {
            Ok(Payload::withheld(class, id, if carries_purges { how } else { Withheld::Omitted }))
        }
        Some(payload) => payload,
    };
    // One payload can be bound thousands of times, and is held once.
    let mut seen = foldhash::HashSet::default();
    let mut payloads = Vec::new();
    for &part in &attempt.evidence.messages {
        let read = || reader.message_bytes(part).map(|bytes| Payload::new(Class::Messages, part.id, &bytes));
        if seen.insert((Class::Messages, part.id, u64::from(part.count))) {
            payloads.push(carry(Class::Messages, part.id, &read)?);
        }
    }
    for one in &attempt.evidence.attachments {
        if seen.insert((Class::Attachment, one.id, one.size)) {
            payloads.push(carry(Class::Attachment, one.id, &|| read_attachment(reader, one, target))?);
        }
    }
    let runs = runs_with_ancestors(reader.rows, [&[RunId(id.0)], &attempt.evidence.runs[..]].concat())?;
    let attempt = Encoded { id: attempt.content_id(), record: attempt.into_record(), bytes };
    Ok(Sealed::assemble(&attempt, runs, payloads))
}

/// One part stays in memory. More are spooled, compressed, so that they take about the room that they had.
fn read_attachment(
    reader: &RecordReader<'_, impl AttemptRows + ?Sized>,
    attachment: &Attachment,
    target: &Room,
) -> Result<Payload> {
    let class = Class::Attachment;
    let Attachment { id, size, .. } = *attachment;
    let mut spool = (size > PART_BYTES).then(|| spool_for(target).map(Spool::new)).transpose()?;
    let mut parts = Vec::new();
    reader.each_part(id, Some(size), |part, _| {
        parts.push(part);
        match &mut spool {
            Some(spool) if parts.len() == PARTS_AT_ONCE => spool.add(std::mem::take(&mut parts)),
            _ => Ok(()),
        }
    })?;
    match spool {
        Some(mut spool) => spool.add(parts).map(|()| Payload { class, id, body: Body::Spooled(spool) }),
        None => Ok(Payload::new(class, id, &parts.pop().unwrap_or_default())),
    }
}

/// The target's disk is the one that must have room: the temporary folder may be on the full one being left.
fn spool_for(target: &Room) -> std::io::Result<File> {
    let folder = target.artifact_folder().or(target.ledger_file().and_then(Path::parent));
    let nearest = folder.and_then(|folder| folder.ancestors().find(|folder| folder.is_dir()));
    nearest.and_then(|folder| tempfile::tempfile_in(folder).ok()).map_or_else(tempfile::tempfile, Ok)
}

pub(super) fn runs_with_ancestors(
    rows: &(impl AttemptRows + ?Sized),
    mut ids: Vec<RunId>,
) -> Result<Vec<Run>> {
    let mut runs = Vec::new();
    let mut seen: foldhash::HashSet<_> = ids.iter().copied().collect();
    while !ids.is_empty() {
        let found: Vec<Run> =
            rows.runs(&ids)?.into_iter().collect::<Option<_>>().ok_or(Damage::RecordMissing)?;
        ids = found.iter().filter_map(|run| run.parent).filter(|&parent| seen.insert(parent)).collect();
        runs.extend(found);
    }
    Ok(runs)
}
