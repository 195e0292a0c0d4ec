//! lm-evaluation-harness: a results file, with a samples file for each task beside it.

mod benchmarks;
mod document;
mod files;
mod metrics;
mod results;
mod samples;
mod setup;
mod task;

use std::path::Path;

use crate::base::{Claim, Format, Place, Probe, Source, Unreadable, extension_of};

pub(super) const FORMAT: Format = Format {
    name: task::TOOL,
    numbers_are_positions: true,
    is_table_too: false,
    claims_folder: |_| false,
    claims_file,
    read,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    match file.extension {
        "json" if files::is_results(file.head) => Claim::Source,
        "jsonl" => match files::results_of(file.path) {
            Some(_) if !file.named => Claim::Companion,
            None if !files::is_samples(file.head) || !file.options.columns.is_empty() => Claim::No,
            _ => Claim::Source,
        },
        _ => Claim::No,
    }
}

fn read(path: &Path, source: &mut Source<'_>) -> Result<(), Unreadable> {
    let is_samples = extension_of(path) == "jsonl";
    let results = if is_samples { files::results_of(path) } else { Some(path.to_owned()) };
    let results = results.ok_or("the results file of its run, which names the model, is not beside it")?;
    let mut samples = files::samples_of(&results)?;
    if samples.is_empty() {
        return Err("no samples file of its run is beside it; lm-eval writes them with --log_samples".into());
    }
    let only = files::samples_name(path).map(|(task, _)| task);
    samples.retain(|task, _| only.is_none_or(|only| only == task));
    let run = results::Run::read(&results, only, source)?;
    run.headlines().into_iter().for_each(|headline| source.stated(headline));
    let mut counts = samples::Counts::default();
    for task in &run.tasks {
        samples::read(task, samples.remove(&task.name), &mut counts, source)?;
    }
    for file in samples.into_values() {
        source.unreadable(Place::File(file.into(), None), "the results file of its run has no such task");
    }
    Ok(())
}
