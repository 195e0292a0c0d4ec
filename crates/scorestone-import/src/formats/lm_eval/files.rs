//! Which files belong to one run. Only the time at the end of their names says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::{Unreadable, entries, extension_of, has_keys, head_of, key_paths};

/// A file's name without its extension, as what comes before the time of its run, and that time. What a file
/// manager adds to the name of a copy is ignored.
fn split(path: &Path) -> Option<(&str, Option<&str>)> {
    let stem = path.file_stem()?.to_str()?;
    let is_time = |text: &str| text.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok());
    let found = stem.rmatch_indices('_').map(|(at, _)| at).find(|at| is_time(&stem[at + 1..]));
    let Some(at) = found else { return Some((stem, None)) };
    let time =
        stem[at + 1..].split(|letter: char| !letter.is_ascii_digit() && !"-:.T".contains(letter)).next();
    Some((&stem[..at], time.map(|time| time.trim_end_matches(['-', '.']))))
}

/// The task and the time in the name of a samples file.
pub(super) fn samples_name(path: &Path) -> Option<(&str, Option<&str>)> {
    let (start, time) = split(path).filter(|_| extension_of(path) == "jsonl")?;
    Some((start.strip_prefix("samples_")?, time))
}

/// The results file beside a samples file: that of its time, or else the only one whose name has no time.
pub(super) fn results_of(samples: &Path) -> Option<PathBuf> {
    let time = samples_name(samples)?.1;
    let usual = time.map(|time| samples.with_file_name(format!("results_{time}.json")));
    usual.filter(|path| is_results(&head_of(path))).or_else(|| {
        let beside = entries(samples.parent()?).ok()?;
        let with_time = |time| -> Vec<_> {
            let named = |path: &&PathBuf| {
                extension_of(path) == "json" && split(path).is_some_and(|name| name.1 == time)
            };
            beside.iter().filter(named).filter(|path| is_results(&head_of(path))).collect()
        };
        let renamed = || Some(with_time(None)).filter(|files| files.len() == 1 && only_run(&beside, time));
        let timed = Some(with_time(time)).filter(|files| time.is_some() && !files.is_empty());
        timed.or_else(renamed).map(|files| files[0].clone())
    })
}

/// Whether all the samples files that have no results file of their time are of the run at `time`.
fn only_run(beside: &[PathBuf], time: Option<&str>) -> bool {
    let results = beside.iter().filter(|path| extension_of(path) == "json");
    let paired: Vec<_> = results.filter_map(|path| split(path)?.1).collect();
    let times = beside.iter().filter_map(|path| samples_name(path)).map(|(_, time)| time);
    times.filter(|time| time.is_none_or(|time| !paired.contains(&time))).all(|other| other == time)
}

/// The samples files of a results file, by task.
pub(super) fn samples_of(results: &Path) -> Result<BTreeMap<String, PathBuf>, Unreadable> {
    let time = split(results).and_then(|(_, time)| time);
    let beside = entries(results.parent().ok_or("it is in no folder")?)?;
    let mut found = BTreeMap::new();
    let mut pairings = BTreeMap::new();
    for file in &beside {
        let Some((task, own_time)) = samples_name(file) else { continue };
        let pairs = || results_of(file).is_some_and(|paired| paired.file_name() == results.file_name());
        let is_ours =
            if time.is_some() { own_time == time } else { *pairings.entry(own_time).or_insert_with(pairs) };
        // Of a file and its copies, the one with the plain name counts.
        let is_plainer = |known: &PathBuf| file.as_os_str().len() < known.as_os_str().len();
        if is_ours && found.get(task).is_none_or(is_plainer) {
            found.insert(task.to_owned(), file.clone());
        }
    }
    Ok(found)
}

pub(super) fn is_results(head: &[u8]) -> bool {
    let keys = key_paths(head);
    let is_figure = |key: &String| key.starts_with("results/") && key.contains("_stderr,");
    keys.iter().any(is_figure) || ["configs", "results", "versions"].iter().all(|key| keys.contains(*key))
}

pub(super) fn is_samples(head: &[u8]) -> bool {
    has_keys(head, &[&["doc_id", "filtered_resps"], &["doc_id", "arguments/gen_args_0"]])
}
