//! One recorded Attempt, from its copied arguments to its sealed form. None of this needs the GIL.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use scorestone::record::{Facts, Position};
use scorestone::{AttachmentData, Digest, Draft, Limit, NewAttachment, RunKey, Sealed, Sealer};

use crate::failure::{Failure, Result};

/// Sealing may add four Attachments.
const MAX_ATTACHMENTS: usize = Limit::Attachments.ceiling() as usize - 4;

/// A larger file is streamed, which keeps it open until the commit.
const SMALL_FILE_BYTES: u64 = 8 << 20;

pub(super) struct Row {
    pub(super) facts: Facts,
    pub(super) evidence: Evidence,
    /// Which repetition of its pair it is, if the user counts them.
    pub(super) repetition: Option<u64>,
}

#[derive(Default)]
pub(super) struct Evidence {
    /// These three are JSON.
    pub(super) messages: Option<Vec<u8>>,
    pub(super) config: Option<Vec<u8>>,
    pub(super) metadata: Option<Vec<u8>>,
    pub(super) contents: Vec<(String, Vec<u8>)>,
    pub(super) files: Vec<(String, PathBuf)>,
}

impl Row {
    /// About how much memory it holds.
    pub(super) fn bytes(&self) -> usize {
        let Evidence { messages, config, metadata, contents, .. } = &self.evidence;
        let parts = [messages, config, metadata].into_iter().flatten();
        4096 + parts.chain(contents.iter().map(|(_, bytes)| bytes)).map(Vec::len).sum::<usize>()
    }

    pub(super) fn has_files(&self) -> bool {
        !self.evidence.files.is_empty()
    }

    pub(super) fn seal(self, sealer: &Sealer, run: RunKey) -> Result<Sealed> {
        let Evidence { messages, config, metadata, mut contents, files } = self.evidence;
        let mut draft = Draft::new(self.facts);
        let redactor = sealer.redactor();
        if let Some(json) = messages {
            let (messages, is_whole) = scorestone_import::read_messages(&json);
            draft.messages = messages;
            if !is_whole {
                contents.push(("messages.json".into(), json));
            }
        }
        contents.extend(metadata.map(|json| ("metadata.json".into(), redactor.configuration(&json).into())));
        if let Some(json) = config {
            let json = sorted(&redactor.configuration(&json))?;
            draft.facts.candidate.digest = Digest::of([&b"python"[..], &json]);
            contents.push(("config.json".into(), json));
        }
        if contents.len() + files.len() > MAX_ATTACHMENTS {
            return Err(Failure::invalid(format!(
                "an Attempt may have at most {MAX_ATTACHMENTS} Attachments"
            )));
        }
        draft.attachments.extend(contents.into_iter().map(|(name, bytes)| NewAttachment::bytes(name, bytes)));
        for (name, path) in files {
            let data = open(&path).map_err(|error| Failure::invalid(error).about(path.display()))?;
            draft.attachments.push(NewAttachment { name, data });
        }
        if let Some(repetition) = self.repetition {
            redactor.pair(&mut draft.facts.candidate, &mut draft.facts.environment);
            identify(&mut draft.facts, run, repetition);
        } else if run.is_labelled() {
            let position = &mut draft.facts.provenance.position;
            *position = Position { series: run.series, ordinal: nanoseconds(*position) };
        }
        Ok(sealer.seal(draft)?)
    }
}

/// Makes the Attempt the latest revision of one cell of its run.
fn identify(Facts { candidate, environment, provenance, .. }: &mut Facts, run: RunKey, repetition: u64) {
    provenance.revision = nanoseconds(provenance.position);
    provenance.position = Position { series: run.series, ordinal: repetition.cast_signed() };
    let cell = [
        b"python",
        candidate.name.as_bytes(),
        candidate.digest.as_ref(),
        environment.benchmark.as_deref().unwrap_or_default().as_bytes(),
        environment.name.as_bytes(),
        &repetition.to_le_bytes(),
    ];
    provenance.origin = Digest::of(cell.into_iter().chain(run.digest.as_ref().map(Digest::as_ref)));
}

/// The time at which a new execution was given this position.
fn nanoseconds(now: Position) -> i64 {
    now.series * 1_000_000_000 + now.ordinal
}

/// The order of a dict's keys is no part of a candidate.
fn sorted(json: &[u8]) -> Result<Vec<u8>> {
    let mut value: serde_json::Value = serde_json::from_slice(json).map_err(Failure::invalid)?;
    value.sort_all_objects();
    Ok(value.to_string().into_bytes())
}

fn open(path: &Path) -> io::Result<AttachmentData> {
    match fs::metadata(path)? {
        file if !file.is_file() => Err(io::Error::other("not a regular file")),
        file if file.len() <= SMALL_FILE_BYTES => fs::read(path).map(AttachmentData::Bytes),
        _ => File::open(path).map(AttachmentData::File),
    }
}
