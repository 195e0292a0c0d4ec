//! The trajectories of mini-swe-agent and SWE-agent.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use scorestone::record::{Ending, Fault, Usage};

use crate::base::{FileScanner, Json, Object, Setup, Unreadable, canonical_object, file_name, nanodollars};
use crate::formats::described::{Subject, Trial, conversation, tokens};

pub(super) const TOOL: &str = "SWE-bench";

/// The instance that a file is the trajectory of.
pub(super) fn instance_of(file: &Path) -> Option<String> {
    let name = file_name(file);
    name.strip_suffix(".traj.json").or(name.strip_suffix(".traj")).map(str::to_owned)
}

/// The subjects of a run's trajectories. Most repeat one long set-up, which is then worked out once.
#[derive(Default)]
pub(super) struct Subjects {
    latest: Mutex<Option<Known>>,
}

/// A set-up as it was written, with what it gave.
struct Known {
    texts: [Vec<u8>; 4],
    subject: Option<Subject>,
}

impl Subjects {
    /// That of a file, without reading more of it than that takes.
    pub(super) fn in_file(&self, file: &Path) -> Option<Subject> {
        let mut fields = b"{".to_vec();
        let mut scanner = FileScanner::open(file).ok()?;
        // mini-swe-agent's messages follow its set-up. An error is the way to stop at them.
        let read = scanner.fields(|json, key| match key {
            "info" | "replay_config" => json.take_into(&mut fields, key),
            "messages" if fields.len() > 1 => Err("".into()),
            _ => json.skip(),
        });
        drop(read);
        fields.push(b'}');
        self.of(&Object::parse(&fields).ok()?)
    }

    pub(super) fn of(&self, trajectory: &Object<'_>) -> Option<Subject> {
        let info = trajectory.get("info").object();
        let written = [
            info.get("config"),
            info.get("mini_version"),
            trajectory.get("replay_config"),
            info.get("swe_agent_version"),
        ];
        let texts = written.map(Json::bytes);
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = latest().as_ref().filter(|known| known.texts == texts) {
            return known.subject.clone();
        }
        let subject = subject(written);
        *latest() = Some(Known { texts: texts.map(Vec::from), subject: subject.clone() });
        subject
    }
}

fn subject([config, mini_version, replay, swe_agent_version]: [Json<'_>; 4]) -> Option<Subject> {
    let config = config.object();
    let replay = replay.text();
    let replay = Json::parse(replay.as_bytes()).unwrap_or(Json::NULL);
    let mut setup = Setup::default();
    let (agent, version, model) = if replay.is_null() {
        let model = config.get("model");
        setup.set_all("", model.get("model_kwargs"), &["drop_params"]);
        setup.set_unnamed_text("agent", &lasting(config.get("agent"), &["output_path"]));
        ("mini-swe-agent", mini_version, model.get("model_name").name()?)
    } else {
        let model = replay.get("agent").get("model");
        setup.set("temperature", model.get("temperature"));
        setup.set_all("", model.get("completion_kwargs"), &[]);
        for limit in ["top_p", "per_instance_cost_limit", "per_instance_call_limit"] {
            setup.set_unnamed(limit, model.get(limit));
        }
        setup.set_unnamed_text("agent", &lasting(replay.get("agent"), &["model"]));
        ("SWE-agent", swe_agent_version, model.get("name").name()?)
    };
    for limit in ["step_limit", "cost_limit"] {
        setup.set_unnamed(limit, config.get("agent").get(limit));
    }
    let name = format!("{} + {model}", format!("{agent} {}", version.text()).trim_end());
    Some(Subject::new(TOOL, &name, Some(model), &setup))
}

/// An agent's prompts, tools and limits in one spelling.
fn lasting(agent: Json<'_>, left_out: &[&str]) -> String {
    canonical_object(agent.object().iter().filter(|(key, _)| !left_out.contains(key)))
}

/// What a trajectory tells that bears on the verdict.
#[derive(Default)]
pub(super) struct Exit {
    pub(super) status: Option<String>,
    /// Empty if the agent ended without one.
    pub(super) patch: Option<String>,
    /// Set if the provider stopped the agent.
    pub(super) fault: Option<Fault>,
}

/// Adds the transcript, the spend and the ending.
pub(super) fn read(
    trajectory: &Object<'_>,
    source_bytes: usize,
    trial: &mut Trial,
) -> Result<Exit, Unreadable> {
    let turns = trajectory.get("messages").or(trajectory.get("history"));
    if !turns.is_array() {
        return Err("it has no messages, and may be of an unknown version".into());
    }
    let turns: Vec<_> = turns.objects().collect();
    let counted = tokens(turns.iter().map(|turn| turn.at("extra.response.usage").or(turn.get("usage"))));
    trial.messages = conversation(turns, source_bytes);
    let info = trajectory.get("info").object();
    let stats = info.get("model_stats").object();
    trial.usage = Usage {
        nanodollars: nanodollars(stats.get("instance_cost")),
        input: counted.input.or(stats.get("tokens_sent").count()),
        output: counted.output.or(stats.get("tokens_received").count()),
        ..counted
    };

    let Some(status) = info.get("exit_status").name() else { return Ok(Exit::default()) };
    // SWE-agent submits what there is when it must stop.
    let reason = status.strip_prefix("submitted (").map_or(&*status, |reason| reason.trim_end_matches(')'));
    let ending = match reason {
        "Submitted" | "submitted" | "exit_command" | "exit_forfeit" | "skipped" => Ending::Finished,
        "LimitsExceeded" | "ContextWindowExceededError" | "exit_cost" | "exit_context" => Ending::Limit,
        "TimeExceeded" | "exit_total_execution_time" | "exit_command_timeout" => Ending::Timeout,
        _ => Ending::Crashed,
    };
    trial.ending = Some(ending);
    let fault = if reason == "exit_api" { Fault::Api } else { Fault::of_error(reason) };
    let is_providers =
        matches!(fault, Fault::Api | Fault::RateLimit | Fault::Authentication) && reason == status;
    // Early releases of mini-swe-agent put the text of an exception where the patch would be.
    let submission = info.get("submission").text();
    let is_patch =
        ending == Ending::Finished || reason != status || submission.trim_start().starts_with("diff ");
    if !is_patch && !submission.is_empty() {
        trial.error = Some(format!("{status}: {submission}"));
    }
    let patch = Some(if is_patch { submission.into() } else { String::new() });
    Ok(Exit { fault: is_providers.then_some(fault), patch, status: Some(status) })
}
