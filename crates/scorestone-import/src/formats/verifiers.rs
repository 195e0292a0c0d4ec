//! verifiers: `results.jsonl`, with `metadata.json` beside it.

use std::collections::HashSet;
use std::path::Path;

use scorestone::Digest;
use scorestone::record::{Ending, Fault};

use super::described::{
    Description, Figure, Header, Listing, Paths, Plan, Rows, Subject, Trial, read_beside,
};
use crate::base::{
    Claim, Format, Object, Out, Probe, Setup, Unreadable, folder_of, for_origin, has_keys, head_of,
    microseconds, stem,
};

const TOOL: &str = "verifiers";
const RESULTS: &str = "results.jsonl";
const TRACES: &str = "traces.jsonl";
const METADATA: &str = "metadata.json";

const OF_METADATA: &[&[&str]] = &[&["model", "rollouts_per_example"]];
const OF_ROLLOUT: &[&[&str]] =
    &[&["example_id", "prompt", "completion", "reward"], &["id", "prompt", "completion", "task", "reward"]];

/// What stays the same while a run grows. Only early runs have a date; later ones differ in their rollouts' timing.
const OF_RUN: [&str; 7] = ["env_id", "env", "env_args", "model", "sampling_args", "date", "time"];

/// The errors that the model itself causes. The reward stands after them.
const OWN_ERRORS: [&str; 3] = ["ToolError", "ToolParseError", "ToolCallError"];

pub(super) const FORMAT: Format = Format {
    name: TOOL,
    numbers_are_positions: true,
    is_table_too: true,
    claims_folder: |_| false,
    claims_file,
    read: |path, source| DESCRIPTION.read(path, source),
};

const DESCRIPTION: Description = Description {
    open,
    task: |row| row.get("example_id").or(row.get("id")).name(),
    repetition: None,
    paths: Paths {
        definition: &["prompt", "answer", "info"],
        identity: &["completion", "generation_ms", "timing"],
        reward: &["reward"],
        scores: &["metrics"],
        messages: &[("prompt", "user"), ("completion", "assistant")],
        input_tokens: &["token_usage.input_tokens"],
        output_tokens: &["token_usage.output_tokens"],
        seconds: &["timing.total"],
        metadata: &["info", "task"],
        ..Paths::NONE
    },
    particular,
};

fn claims_file(file: &Probe<'_>) -> Claim {
    if file.path.ends_with(RESULTS) {
        let has_metadata = has_keys(&head_of(&file.path.with_file_name(METADATA)), OF_METADATA);
        Claim::source_if(has_metadata || has_keys(file.head, OF_ROLLOUT))
    } else if file.path.ends_with(TRACES) {
        Claim::source_if(file.named && has_keys(file.head, &[&["env", "task/data"], &["verifiers/version"]]))
    } else if !file.path.ends_with(METADATA) || !has_keys(file.head, OF_METADATA) {
        Claim::No
    } else if file.named {
        Claim::Source
    } else {
        Claim::Companion
    }
}

fn open(path: &Path) -> Result<(Header, Listing), Unreadable> {
    let results = path.with_file_name(RESULTS);
    if path.ends_with(TRACES) {
        return Err(
            format!("this is of the version 1 interface of verifiers, and only {RESULTS} is read").into()
        );
    } else if !results.is_file() {
        return Err(format!("the {RESULTS} of its run is not beside it").into());
    }
    let metadata = read_beside(&path.with_file_name(METADATA))?;
    let metadata = Object::parse(&metadata)?;
    let mut setup = Setup::default();
    setup.set_all("", metadata.get("sampling_args"), &["n"]);
    setup.set_all("", metadata.get("env_args"), &[]);
    if !metadata.get("base_url").text().starts_with("https://api.openai.com/") {
        setup.set("base_url", metadata.get("base_url"));
    }
    let subject = match metadata.get("model").name() {
        Some(model) => Subject::new(TOOL, &model.clone(), Some(model), &setup),
        None => Subject::unknown(TOOL, &stem(&folder_of(path))),
    };
    let environment = metadata.get("env_id").or(metadata.get("env")).text();
    let key = Digest::of(OF_RUN.map(|key| for_origin(metadata.get(key))));
    let averages = metadata.get("avg_metrics");
    let listed = metadata.keys().filter_map(|key| key.strip_prefix("avg_")).filter(|name| *name != "reward");
    let header = Header {
        version: metadata.at("version_info.vf_version").name(),
        has_own_folder: true,
        benchmark: Some(environment.as_ref().into()).filter(|_| !environment.is_empty()),
        scorers: match averages.is_object() {
            true => averages.object().keys().map(String::from).collect(),
            false => listed.map(String::from).collect(),
        },
        figure: metadata.get("avg_reward").number().map(|value| Figure { metric: "avg_reward", value }),
        ..Header::new(TOOL, "reward", key, subject)
    };
    let repetitions = metadata.get("rollouts_per_example").count().unwrap_or(0);
    let plan = Plan { size: metadata.get("num_examples").count(), repetitions, ..Plan::default() };
    let rows = Rows::Lines(results);
    Ok((header, Listing { tasks_in_turn: tasks_in_turn(&rows, plan.size)?, ..Listing::of([rows], plan) }))
}

/// Releases before 0.1.6 go through all examples once for each rollout, but number the rows as if each example's
/// rollouts came together. Returns the number of examples if the prompts agree with that.
fn tasks_in_turn(rows: &Rows, stated: Option<u64>) -> Result<Option<u64>, Unreadable> {
    let mut listed = Vec::new();
    let is_newer = rows.find(|row| {
        let id = row.get("id").count().filter(|_| row.get("example_id").is_null());
        listed.extend(id.map(|id| (id, Digest::of(["prompt", "answer"].map(|key| row.get(key).bytes())))));
        id.is_none().then_some(())
    })?;
    let Some(&(last, _)) = listed.last().filter(|_| is_newer.is_none()) else { return Ok(None) };
    let size = stated.filter(|size| *size > 0).unwrap_or(last + 1);
    let by_id: HashSet<_> = listed.iter().copied().collect();
    let in_turn: HashSet<_> = (0..size).cycle().zip(listed.iter().map(|(_, prompt)| prompt)).collect();
    Ok((listed.is_sorted_by_key(|(id, _)| id) && in_turn.len() <= by_id.len()).then_some(size))
}

fn particular(row: &Object<'_>, header: &Header, trial: &mut Trial, _: &mut Out<'_>) {
    if !row.get("metrics").is_object() {
        let names: HashSet<&str> = header.scorers.iter().map(String::as_str).collect();
        row.iter().filter(|(key, _)| names.contains(key)).for_each(|(name, value)| trial.score(name, value));
    }
    let milliseconds = row.get("total_ms").or(row.at("timing.total_ms")).number();
    trial.timing.duration_us =
        milliseconds.and_then(|ms| microseconds(ms / 1e3)).or(trial.timing.duration_us);
    trial.ending = match &*row.get("stop_condition").text() {
        _ if row.get("is_truncated").flag() == Some(true) => Some(Ending::Limit),
        "prompt_too_long" | "max_total_completion_tokens_reached" => Some(Ending::Limit),
        "timeout_reached" => Some(Ending::Timeout),
        "no_tools_called" | "has_final_env_response" => Some(Ending::Finished),
        // A rollout of one turn always ends at its limit of turns, so that tells nothing.
        _ => None,
    };
    let error = row.get("error");
    let Some(text) = error.get("error_chain_repr").or(error).name() else { return };
    let kind = text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default().to_owned();
    trial.raised(&kind, text);
    if OWN_ERRORS.contains(&&*kind) {
        trial.fault = None;
        trial.ending = Some(Ending::Crashed);
    } else if kind == "OverlongPromptError" {
        trial.fault = None;
        trial.ending = Some(Ending::Limit);
    } else if kind == "ModelError" && trial.fault == Some(Fault::Error) {
        trial.fault = Some(Fault::Api);
    }
}
