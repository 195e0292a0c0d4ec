//! What the tests of the harnesses' formats share. All their files are made up.

use std::io::Write;
use std::path::Path;

use scorestone::record::Outcome;
use scorestone_import::{Imported, Options, Report};
use serde_json::Value;

use crate::support::Bench;

/// Imports into the experiment `t`, which [`Bench::attempts`] reads.
pub(crate) fn into_t() -> Options {
    Options { name: Some("t".parse().unwrap()), ..Options::default() }
}

pub(crate) fn with_scorer(scorer: &str) -> Options {
    Options { scorer: Some(scorer.into()), ..into_t() }
}

/// `base` with `changes` merged into it, at any depth.
pub(crate) fn with(mut base: Value, changes: Value) -> Value {
    match (&mut base, changes) {
        (Value::Object(fields), Value::Object(changes)) => {
            for (key, change) in changes {
                let old = fields.remove(&key).unwrap_or_default();
                fields.insert(key, with(old, change));
            }
            base
        }
        (_, changes) => changes,
    }
}

/// JSON in which the string "NaN" is Python's bare one.
pub(crate) fn text(json: &Value) -> String {
    json.to_string().replace("\"NaN\"", "NaN")
}

pub(crate) fn verdict(reward: f64) -> Outcome {
    Outcome::from_scores(None, Some(reward))
}

/// The verdicts, faults and missing cells of each candidate.
pub(crate) fn counts(imported: &Imported) -> Vec<[u64; 3]> {
    imported.summary.candidates.iter().map(|row| [row.verdicts, row.faults, row.missing]).collect()
}

pub(crate) fn names(imported: &Imported) -> Vec<&str> {
    let mut names: Vec<_> = imported.summary.candidates.iter().map(|row| &*row.name).collect();
    names.sort_unstable();
    names
}

pub(crate) fn warnings(report: &Report) -> String {
    report.warnings.iter().map(|warning| format!("{}\n", warning.message)).collect()
}

/// The figure that the only source states, and whether ours is the same.
pub(crate) fn stated(imported: &Imported) -> (f64, bool) {
    (imported.headlines[0].theirs, imported.headlines[0].reason.is_none())
}

impl Bench {
    /// Copies a file or folder that a real tool wrote. `written/write.py` has made them.
    pub(crate) fn copy_written(&self, name: &str, to: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/written").join(name);
        let Ok(entries) = from.read_dir() else {
            self.write(to, std::fs::read(from).unwrap());
            return;
        };
        for entry in entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
            self.copy_written(&format!("{name}/{entry}"), &format!("{to}/{entry}"));
        }
    }

    /// Replaces `old` wherever a file has it.
    #[track_caller]
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{text}");
        self.write(name, text.replace(old, new));
    }

    /// Cuts a file's last bytes off.
    pub(crate) fn cut_short(&self, name: &str) {
        let bytes = std::fs::read(self.path(name)).unwrap();
        self.write(name, &bytes[..bytes.len() - 30]);
    }

    #[track_caller]
    pub(crate) fn add(&self, name: &str) -> Imported {
        self.import(name, &into_t()).experiments.remove(0)
    }

    /// The facts, transcripts and Attachments of `t`, as text.
    pub(crate) fn everything(&self) -> String {
        let mut all = String::new();
        for attempt in self.attempts() {
            all += &format!("{:?}{:?}", attempt.facts, self.transcript(&attempt).unwrap());
            all.extend(attempt.evidence.attachments.iter().map(|one| self.attachment(&attempt, &one.name)));
        }
        all
    }
}

pub(crate) const DEFLATE: u16 = 8;
pub(crate) const ZSTD: u16 = 93;

/// A zip archive, whose names may repeat. Each Zstandard member has two frames.
pub(crate) fn zip(method: u16, members: &[(impl AsRef<str>, String)]) -> Vec<u8> {
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    let size = |bytes: &[u8]| (bytes.len() as u32).to_le_bytes();
    for (name, content) in members {
        let (name, content) = (name.as_ref().as_bytes(), content.as_bytes());
        let packed = if method == ZSTD {
            let (first, second) = content.split_at(content.len() / 2);
            [first, second].map(|half| zstd::bulk::compress(half, 1).unwrap()).concat()
        } else {
            let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(content).unwrap();
            encoder.finish().unwrap()
        };
        let (checksum, length) = (crc32fast::hash(content).to_le_bytes(), (name.len() as u32).to_le_bytes());
        let start = [&[20, 0, 0, 0][..], &method.to_le_bytes(), &[0, 0, 33, 0]].concat();
        let header = [&start[..], &checksum, &size(&packed), &size(content), &length].concat();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &header, &[0; 10], &size(&archive), name].concat());
        archive.extend([&b"PK\x03\x04"[..], &header, name, &packed].concat());
    }
    let count = (members.len() as u16).to_le_bytes();
    let end =
        [&b"PK\x05\x06\0\0\0\0"[..], &count, &count, &size(&directory), &size(&archive), &[0, 0]].concat();
    [archive, directory, end].concat()
}
