//! Terminal-Bench 1: a run's folder, with `results.json`, `run_metadata.json` and `tb.lock`.

use std::path::{Path, PathBuf};

use scorestone::Digest;
use scorestone::record::{Ending, Fault, Usage};

use super::described::{
    Description, Figure, Header, Listing, Paths, Plan, Rows, Subject, Trial, is_submission, read_beside,
};
use crate::base::{
    Claim, FileScanner, Format, Json, Object, Out, Probe, Setup, Unreadable, entries, folder_of, has_keys,
    head_of, instant, stem,
};

const TOOL: &str = "Terminal-Bench";
const RESULTS: &str = "results.json";
const METADATA: &str = "run_metadata.json";
const LOCK: &str = "tb.lock";

const OF_RESULTS: &[&[&str]] = &[&["results/trial_name", "results/task_id"]];
const OF_METADATA: &[&[&str]] = &[&["run_id", "agent_name", "no_rebuild"]];
const OF_TRIAL: &[&[&str]] = &[&["trial_name", "task_id", "failure_mode"]];

pub(super) const FORMAT: Format = Format {
    name: TOOL,
    numbers_are_positions: false,
    is_table_too: true,
    claims_folder,
    claims_file,
    read: |path, source| DESCRIPTION.read(path, source),
};

const DESCRIPTION: Description = Description {
    open,
    task: |row| row.get("task_id").name(),
    repetition: Some(repetition),
    paths: Paths {
        definition: &["instruction", "task_description"],
        identity: &["id", "trial_name"],
        passed: &["is_resolved"],
        messages: &[("instruction", "user"), ("task_description", "user")],
        input_tokens: &["total_input_tokens"],
        output_tokens: &["total_output_tokens"],
        started: &["trial_started_at"],
        ended: &["trial_ended_at"],
        metadata: &["failure_mode"],
        ..Paths::NONE
    },
    particular,
};

fn claims_folder(folder: &Path) -> bool {
    has_keys(&head_of(&folder.join(METADATA)), OF_METADATA)
        || has_keys(&head_of(&folder.join(RESULTS)), OF_RESULTS)
}

fn claims_file(file: &Probe<'_>) -> Claim {
    let is_trial = file.path.ends_with(RESULTS) && has_keys(file.head, OF_TRIAL);
    Claim::source_if(is_trial || has_keys(file.head, OF_RESULTS) || has_keys(file.head, OF_METADATA))
}

/// From the trial's name, `TASK.1-of-5.RUN`.
fn repetition(row: &Object<'_>) -> Option<u64> {
    let name = row.get("trial_name").text();
    let number = name.strip_prefix(&*row.get("task_id").text())?.strip_prefix('.')?;
    number.split_once("-of-")?.0.parse::<u64>().ok()?.checked_sub(1)
}

fn open(path: &Path) -> Result<(Header, Listing), Unreadable> {
    let head = head_of(path);
    let is_trial = has_keys(&head, OF_TRIAL);
    let folder = match is_trial {
        true => folder_of(&folder_of(&folder_of(path))),
        false if path.is_dir() => path.to_owned(),
        false => folder_of(path),
    };
    let results = if has_keys(&head, OF_RESULTS) { path.to_owned() } else { folder.join(RESULTS) };
    let has_results = results.is_file() && !is_trial;
    let [metadata, lock] = [METADATA, LOCK].map(|name| read_beside(&folder.join(name)));
    let (metadata, lock) = (metadata?, lock?);
    let (metadata, lock) = (Object::parse(&metadata)?, Object::parse(&lock)?);
    let totals = if has_results {
        FileScanner::open(&results)?.fields_among(&["id", "accuracy"])?
    } else {
        b"{}".into()
    };
    let totals = Object::parse(&totals)?;

    let name = if results.ends_with(RESULTS) { stem(&folder) } else { stem(&results) };
    let mut subject = subject(&metadata, &lock).unwrap_or_else(|| Subject::unknown(TOOL, &name));
    let mut folders = [stem(&folder), stem(&folder_of(&folder))].into_iter();
    if let Some(submission) =
        folders.find(|name| is_submission(name) && *name != metadata.get("run_id").text())
    {
        subject = subject.submitted_as(&submission);
    }
    // Resuming a run keeps its lock, and draws the other ids anew.
    let key = lock.get("created_at").or(metadata.get("uuid")).or(totals.get("id")).name().unwrap_or(name);
    let [dataset, version] = ["dataset_name", "dataset_version"].map(|key| metadata.get(key).name());
    let accuracy = totals.get("accuracy").or(metadata.get("accuracy")).number().filter(|_| !is_trial);
    let header = Header {
        version: lock.at("harness.version").name(),
        started: instant(lock.get("created_at").or(metadata.get("start_time"))),
        has_own_folder: !path.is_dir() && results.ends_with(RESULTS),
        benchmark: dataset
            .map(|name| version.map_or(name.clone(), |version| format!("{name}@{version}")).into()),
        figure: accuracy.map(|value| Figure { metric: "accuracy", value }),
        ..Header::new(TOOL, "is_resolved", Digest::of([key]), subject)
    };

    let listing = match (is_trial, has_results) {
        (true, _) => Listing::of([Rows::File(path.into())], Plan::default()),
        (_, true) => Listing::of([Rows::Array(results, vec!["results"])], plan(&metadata)),
        (_, false) => Listing::of(trial_files(&folder).map(Rows::File), plan(&metadata)),
    };
    Ok((header, listing))
}

fn subject(metadata: &Object<'_>, lock: &Object<'_>) -> Option<Subject> {
    let agent = metadata.get("agent_name").or(lock.at("agent.name")).name()?;
    let arguments = lock.at("agent.extra_kwargs").or(metadata.get("agent_kwargs"));
    let model =
        metadata.get("model_name").or(lock.at("agent.model_name")).or(arguments.get("model_name")).name();
    let mut setup = Setup::default();
    setup.set_all("", arguments, &["model_name", "no_rebuild"]);
    for key in ["timeout_multiplier", "agent_timeout_sec", "test_timeout_sec"] {
        let value = lock.get("run_config").get(&format!("global_{key}"));
        if key != "timeout_multiplier" || value.number() != Some(1.0) {
            setup.set(key, value);
        }
    }
    let name = model.as_ref().map_or(agent.clone(), |model| format!("{agent} + {model}"));
    Some(Subject::new(TOOL, &name, model, &setup))
}

fn plan(metadata: &Object<'_>) -> Plan {
    // Early releases list the patterns that chose the tasks.
    let tasks = metadata
        .get("task_ids")
        .items()
        .filter_map(Json::name)
        .filter(|task| !task.contains(['*', '?', '[']));
    let repetitions = metadata.get("n_attempts").count().unwrap_or(1);
    Plan { tasks: tasks.map(|task| (task, None)).collect(), size: None, repetitions }
}

/// Each trial has its result in `TASK/TRIAL/`.
fn trial_files(run: &Path) -> impl Iterator<Item = PathBuf> {
    let inside = |folder: PathBuf| entries(&folder).unwrap_or_default();
    inside(run.into())
        .into_iter()
        .flat_map(inside)
        .map(|trial| trial.join(RESULTS))
        .filter(|file| file.is_file())
}

fn particular(row: &Object<'_>, _: &Header, trial: &mut Trial, out: &mut Out<'_>) {
    for (test, status) in row.get("parser_results").object().iter() {
        trial.check(test, status.text() == "passed");
    }
    // Agents that run inside the container count no tokens.
    if trial.usage.input.max(trial.usage.output) == Some(0) {
        trial.usage = Usage::default();
    }
    let mode = row.get("failure_mode").text();
    let (ending, fault) = match &*mode {
        "unset" | "none" => (Some(Ending::Finished), Some(Fault::Unscored)),
        "agent_timeout" => (Some(Ending::Timeout), Some(Fault::Timeout)),
        "context_length_exceeded" | "output_length_exceeded" => (Some(Ending::Limit), None),
        "fatal_llm_parse_error" => (Some(Ending::Crashed), None),
        // The harness gives this mode to its own errors too, and runs no test after those.
        "unknown_agent_error" => (trial.passed.map(|_| Ending::Crashed), Some(Fault::Error)),
        "test_timeout" => (Some(Ending::Finished), Some(Fault::Verifier)),
        "parse_error" => (None, Some(Fault::Verifier)),
        "agent_installation_failed" => (None, Some(Fault::Setup)),
        _ => (None, Some(Fault::Error)),
    };
    trial.ending = ending;
    // A verdict stands, unless the tests ran on a task that no agent has touched.
    if trial.passed.is_none() || (trial.passed == Some(false) && fault == Some(Fault::Setup)) {
        trial.fault = fault;
        trial.passed = Some(false);
    }
    if !row.get("recording_path").is_null() {
        out.left_behind("agents' own logs and recordings");
    }
}
