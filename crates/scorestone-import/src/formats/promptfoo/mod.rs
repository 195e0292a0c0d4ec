//! promptfoo's JSON output, in results versions 2 and 3.

mod assertions;
mod cases;
mod columns;
mod errors;
mod eval;
mod file;
mod fingerprints;
mod providers;
mod row;

use std::path::Path;
use std::sync::Arc;

use self::eval::Eval;
use crate::base::{Claim, Format, Place, Probe, Source, Unreadable, compact, extension_of, has_keys};

/// Keys that together mark an output file, with or without its wrapper.
const SIGNS: &[&[&str]] = &[
    &["evalId", "results"],
    &["results/version", "results/prompts"],
    &["results/version", "results/results"],
    &["config/providers", "config/prompts", "results"],
    &["version", "prompts/raw", "prompts/provider"],
    &["version", "results/prompt", "results/provider"],
    &["prompts/metrics/testPassCount"],
];

pub(super) const FORMAT: Format = Format {
    name: columns::TOOL,
    numbers_are_positions: false,
    is_table_too: false,
    claims_folder: |_| false,
    claims_file,
    read,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    let signs: &[&[&str]] = match file.extension {
        "json" => SIGNS,
        "jsonl" if file.options.columns.is_empty() => &[&["promptIdx", "testIdx", "success"]],
        _ => return Claim::No,
    };
    if has_keys(file.head, signs) { Claim::Source } else { Claim::No }
}

fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    if extension_of(path) == "jsonl" {
        return Err("promptfoo's JSONL output names neither its run nor its providers' settings; \
                        write JSON with `promptfoo export eval latest -o results.json`"
            .into());
    }
    let eval = Arc::new(Eval::survey(path, source)?);
    source.expect(eval.cells.len() as u64);
    let mut number = 0;
    file::each_row(path, &mut |record| {
        let eval = eval.clone();
        let index = number;
        number += 1;
        let place = Place::Part(format!("result {number}").into());
        source.work(place, record.as_ref().map_or(0, Vec::len), move |out| {
            let cell = *eval.cells.get(index).ok_or("the file changed while it was read")?;
            let read = record.and_then(|record| row::read(&eval, cell, compact(&record), out));
            read.inspect_err(|_| cell.iter().for_each(|cell| out.planned(eval.execution(cell.key))))
        })
    })
    .map(drop)
}
