//! Inspect's logs: `.eval` archives and `.json` files.

mod archive;
mod definition;
mod eval_log;
mod events;
mod header;
mod headline;
mod ids;
mod json_log;
mod sample;
mod scorer;
mod scores;
mod setup;
mod transcript;

use std::path::Path;

use crate::base::{Claim, Format, Probe, Source, Unreadable, extension_of, has_keys};

/// Files that list the logs beside them.
const INDEXES: &[&str] = &["logs.json", "listing.json", "eval-set.json"];

/// The keys that mark a `.json` log. A long list of sample ids can push the task or the model out of the head.
const JSON_LOG: &[&[&str]] = &[&["eval/task", "eval/model"], &["eval/created", "eval/dataset"]];

pub(super) const FORMAT: Format = Format {
    name: "Inspect",
    numbers_are_positions: true,
    is_table_too: false,
    claims_folder: |_| false,
    claims_file,
    read,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    let is_log = match file.extension {
        "eval" => true,
        "json" => has_keys(file.head, JSON_LOG),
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

fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    if extension_of(path) == "json" { json_log::read(path, source) } else { eval_log::read(path, source) }
}

/// Whether this is `NAME.shards/K/FILE` beside `NAME.eval`, which holds its samples under another task id.
fn is_merged_shard(path: &Path) -> bool {
    let shards =
        path.ancestors().nth(2).filter(|folder| folder.extension().is_some_and(|end| end == "shards"));
    shards.is_some_and(|shards| shards.with_extension("eval").is_file())
}
