//! From a stored Attempt back to a sealed one.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::codec::Encoded;
use crate::read::{PART_BYTES, RecordReader};
use crate::record::{Attachment, Run};
use crate::store::{AttemptRows, Class};
use crate::write::payload::{Body, Payload};
use crate::{AttemptId, Damage, Error, Result, Room, RunId, Sealed, Withheld};

/// Reads and verifies an Attempt with its evidence, ready to be certified elsewhere.
pub(super) fn reseal(
    reader: &RecordReader<'_>,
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
    let messages = attempt.evidence.messages.iter().map(|&part| {
        let read = || reader.messages(part).map(|(_, bytes)| Payload::new(Class::Messages, part.id, &bytes));
        carry(Class::Messages, part.id, &read)
    });
    let attachments = attempt.evidence.attachments.iter();
    let attachments =
        attachments.map(|one| carry(Class::Attachment, one.id, &|| read_attachment(reader, one, target)));
    let payloads = messages.chain(attachments).collect::<Result<_>>()?;
    let runs = runs_with_ancestors(reader.rows, [&[RunId(id.0)], &attempt.evidence.runs[..]].concat())?;
    let attempt = Encoded { id: attempt.content_id(), record: attempt.into_record(), bytes };
    Ok(Sealed::assemble(&attempt, runs, payloads))
}

/// One part stays in memory; more are spooled to a file that has no name.
fn read_attachment(reader: &RecordReader<'_>, attachment: &Attachment, target: &Room) -> Result<Payload> {
    let class = Class::Attachment;
    let Attachment { id, size, .. } = attachment;
    let mut spool = (*size > PART_BYTES).then(|| spool_for(target)).transpose()?;
    let mut bytes = Vec::new();
    reader.each_part(*id, Some(*size), |part, _| {
        match &mut spool {
            Some(file) => file.write_all(&part)?,
            None => bytes = part,
        }
        Ok(())
    })?;
    Ok(spool.map_or_else(
        || Payload::new(class, *id, &bytes),
        |file| Payload { class, id: *id, body: Body::File(file, *size) },
    ))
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
