//! Inspect's logs: `.eval` archives and `.json` files.

mod archive;
mod eval_log;
mod header;
mod json_log;
mod sample;
mod scores;
mod transcript;

use std::path::Path;

use crate::base::{Claim, Format, Probe, Source, Unreadable, key_paths};

/// Files that list the logs beside them.
const INDEXES: &[&str] = &["logs.json", "listing.json", "eval-set.json"];

pub(crate) struct Inspect;

impl Format for Inspect {
    fn name(&self) -> &'static str {
        "Inspect"
    }

    fn claims_file(&self, file: &Probe<'_>) -> Claim {
        let is_log = match file.extension {
            "eval" => true,
            "json" => is_json_log(file.head),
            _ => file.named && archive::starts_like_a_log(file.head),
        };
        let is_index = || INDEXES.iter().any(|name| file.path.ends_with(name));
        match is_log {
            true if !file.named && is_merged_shard(file.path) => Claim::Companion,
            true => Claim::Source,
            false if !file.named && is_index() && !file.head.starts_with(b"[") => Claim::Companion,
            false => Claim::No,
        }
    }

    fn read(&self, path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            json_log::read(path, source)
        } else {
            eval_log::read(path, source)
        }
    }
}

fn is_json_log(head: &[u8]) -> bool {
    let keys = key_paths(head);
    let has = |key: &str| keys.contains(&format!("eval/{key}"));
    // A long list of sample ids can push the task or the model out of the head.
    (has("task") && has("model")) || (has("created") && has("dataset"))
}

/// Whether this is `NAME.shards/K/FILE` beside `NAME.eval`, which holds its samples under another task id.
fn is_merged_shard(path: &Path) -> bool {
    let shards =
        path.ancestors().nth(2).filter(|folder| folder.extension().is_some_and(|end| end == "shards"));
    shards.is_some_and(|shards| shards.with_extension("eval").is_file())
}
