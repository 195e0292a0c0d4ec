//! tau2-bench: one file with a run's set-up, its tasks and its simulations, which may also be files beside it.

use std::path::Path;

use scorestone::Digest;
use scorestone::record::{Ending, Fault, Usage};

use super::described::{Description, Header, Listing, Paths, Plan, Rows, Subject, Trial, tokens};
use crate::base::{
    Claim, FileScanner, Format, Json, Object, Out, Probe, Setup, Unreadable, clock, entries, extension_of,
    has_keys, head_of,
};

const TOOL: &str = "tau2-bench";
const INDEX: &str = "results.json";
const SIMULATIONS: &str = "simulations";

/// The parts that a reward can be the product of.
const PARTS: [&str; 5] = ["DB", "ENV_ASSERTION", "NL_ASSERTION", "ACTION", "COMMUNICATE"];

/// For each kind of check: its list, its name's start, the rest of its name, and its verdict.
const CHECKS: [[&str; 4]; 4] = [
    ["action_checks", "action", "action.action_id", "action_match"],
    ["communicate_checks", "communicate", "info", "met"],
    ["env_assertions", "environment", "env_assertion.func_name", "met"],
    ["nl_assertions", "assertion", "nl_assertion", "met"],
];

pub(super) const FORMAT: Format = Format {
    name: TOOL,
    numbers_are_positions: false,
    is_table_too: true,
    claims_folder: |folder| folder.join(SIMULATIONS).is_dir() && is_run(&head_of(&folder.join(INDEX))),
    claims_file: |file: &Probe<'_>| Claim::source_if(is_run(file.head)),
    read: |path, source| DESCRIPTION.read(path, source),
};

const DESCRIPTION: Description = Description {
    open,
    task: |row| row.get("task_id").name(),
    repetition: Some(|row| row.get("trial").count()),
    paths: Paths {
        identity: &["id"],
        reward: &["reward_info.reward"],
        scores: &["reward_info.reward_breakdown"],
        messages: &[("messages", "user")],
        cost: &["agent_cost"],
        seconds: &["duration"],
        metadata: &["termination_reason"],
        ..Paths::NONE
    },
    particular,
};

fn is_run(head: &[u8]) -> bool {
    has_keys(head, &[&["info/num_trials", "info/user_info"], &["info/agent_info", "info/environment_info"]])
}

fn open(path: &Path) -> Result<(Header, Listing), Unreadable> {
    let file = if path.is_dir() { path.join(INDEX) } else { path.to_owned() };
    let run = FileScanner::open(&file)?.fields_among(&["timestamp", "info", "tasks"])?;
    let run = Object::parse(&run)?;
    let info = run.get("info").object();
    let domain = info.at("environment_info.domain_name").text();
    let subject = subject(&info);
    let key =
        Digest::of([run.get("timestamp").bytes(), domain.as_bytes(), info.at("agent_info.llm").bytes()]);
    let header = Header {
        started: clock(run.get("timestamp")),
        benchmark: Some(format!("tau2-{domain}").into()).filter(|_| !domain.is_empty()),
        scorers: PARTS.map(String::from).into(),
        ..Header::new(TOOL, "reward", key, subject)
    };

    // Two domains can put the same scenarios under different policies.
    let definition = |task: Json<'_>| Digest::of([&*domain, &task.get("user_scenario").canonical()]);
    let tasks =
        run.get("tasks").items().filter_map(|task| Some((task.get("id").name()?, Some(definition(task)))));
    let plan =
        Plan { tasks: tasks.collect(), size: None, repetitions: info.get("num_trials").count().unwrap_or(0) };
    let beside = entries(&file.with_file_name(SIMULATIONS)).ok().filter(|_| file.ends_with(INDEX));
    let beside = beside.into_iter().flatten().filter(|file| extension_of(file) == "json").map(Rows::File);
    Ok((header, Listing::of(beside.chain([Rows::Array(file.clone(), vec![SIMULATIONS])]), plan)))
}

fn subject(info: &Object<'_>) -> Subject {
    let [agent, user] = ["agent_info", "user_info"].map(|key| info.get(key).object());
    let model = agent.get("llm").name();
    let mut setup = Setup::default();
    for (key, side, usual) in [("agent", &agent, "llm_agent"), ("simulator_kind", &user, "user_simulator")] {
        if side.get("implementation").text() != usual {
            setup.set(key, side.get("implementation"));
        }
    }
    setup.set_all("", agent.get("llm_args"), &[]);
    setup.set("simulator", user.get("llm"));
    setup.set("retrieval", info.get("retrieval_config"));
    setup.set_unnamed("simulator_args", user.get("llm_args"));
    for key in
        ["max_steps", "max_errors", "retrieval_config_kwargs", "speech_complexity", "audio_native_config"]
    {
        setup.set_unnamed(key, info.get(key));
    }
    Subject::new(TOOL, model.as_deref().unwrap_or("agent"), model.clone(), &setup)
}

fn particular(row: &Object<'_>, _: &Header, trial: &mut Trial, out: &mut Out<'_>) {
    match &*row.get("termination_reason").text() {
        "user_stop" | "agent_stop" => trial.ending = Some(Ending::Finished),
        "max_steps" | "too_many_errors" | "context_window_exceeded" => trial.ending = Some(Ending::Limit),
        "timeout" => trial.ending = Some(Ending::Timeout),
        "agent_error" => trial.ending = Some(Ending::Crashed),
        reason @ ("infrastructure_error" | "unexpected_error" | "user_error") => {
            let error = format!("{} {}", row.at("info.error_type").text(), row.at("info.error").text());
            trial.fault = Some(Fault::of_error(&error));
            trial.error = Some(format!("{reason}: {}", error.trim()));
        }
        _ => {}
    }
    let grading = row.get("reward_info").object();
    grading.at("db_check.db_match").flag().into_iter().for_each(|passed| trial.check("database", passed));
    for [list, kind, name, verdict] in CHECKS {
        for check in grading.get(list).items().map(Json::object) {
            trial
                .check(format!("{kind}: {}", check.at(name).text()), check.get(verdict).flag() == Some(true));
        }
    }
    let turns = row.get("messages").items().filter(|turn| turn.get("role").text() == "assistant");
    trial.usage =
        Usage { nanodollars: trial.usage.nanodollars, ..tokens(turns.map(|turn| turn.get("usage"))) };
    if row.get("user_cost").number() > Some(0.0) {
        out.left_behind("the cost of simulated users, which only the source records have");
    }
}
