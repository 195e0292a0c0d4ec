//! Harbor's jobs and trials.

use scorestone::record::{Ending, Fault, Outcome};
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, verdict, warnings, with, with_scorer};
use crate::support::{Bench, assert_has};

pub(crate) fn config(task: &str) -> Value {
    json!({
        "task": {"path": format!("tasks/{task}")}, "trial_name": format!("{task}__1"), "timeout_multiplier": 1.0,
        "agent": {"name": "coder", "model_name": "mock/small"},
    })
}

pub(crate) fn trial(name: &str, changes: Value) -> Value {
    let task = name.split("__").next().unwrap();
    let trial = json!({
        "id": name, "task_name": format!("org/{task}"), "trial_name": name, "config": config(task),
        "agent_info": {"name": "coder", "version": "1.2", "model_info": {"name": "small", "provider": "mock"}},
        "verifier_result": {"rewards": {"reward": 1.0}},
        "started_at": "2026-03-01T10:00:00Z", "finished_at": "2026-03-01T10:01:00Z",
    });
    with(trial, changes)
}

pub(crate) fn raised(kind: &str) -> Value {
    json!({"exception_info": {"exception_type": kind, "exception_message": "oh"}})
}

pub(crate) fn job(planned: usize, trials: &[(&str, Value)]) -> Bench {
    let bench = Bench::new();
    bench.write("job/result.json", json!({"n_total_trials": planned, "stats": {}}).to_string());
    for (name, changes) in trials {
        bench.write(&format!("job/{name}/result.json"), trial(name, changes.clone()).to_string());
    }
    bench
}

#[test]
fn an_exception_is_a_fault_only_where_it_voids_the_reward() {
    let ungraded = json!({"verifier_result": null});
    let bench = job(
        6,
        &[
            ("a__1", raised("AgentTimeoutError")),
            ("b__1", with(raised("AgentTimeoutError"), ungraded.clone())),
            ("c__1", raised("ApiRateLimitError")),
            ("d__1", with(raised("ApiRateLimitError"), json!({"reward_valid": true}))),
            ("e__1", json!({"step_results": [raised("RewardFileEmptyError")]})),
            ("f__1", ungraded),
        ],
    );
    bench.add("job");
    let [timeout, limited, verifier, unscored] =
        [Fault::Timeout, Fault::RateLimit, Fault::Verifier, Fault::Unscored].map(Outcome::Fault);
    assert_eq!(bench.outcomes(), [verdict(1.0), timeout, limited, verdict(1.0), verifier, unscored]);
    assert_eq!(bench.attachment(&bench.attempts()[0], "error.txt"), "AgentTimeoutError: oh");
}

#[test]
fn an_agents_error_is_judged_as_in_a_run_and_tells_its_ending() {
    use Ending::{Crashed, Finished, Limit, Timeout};

    let said = |kind: &str, text: &str| json!({"exception_info": {"exception_type": kind, "exception_message": text}});
    let printed = |kind, stdout: &str| {
        let task = "Explain the API Error about the context window";
        said(kind, &format!("Command failed (exit 1): agent '{task}'\nstdout: {stdout}\nstderr: None"))
    };
    let failed = |stdout| printed("NonZeroAgentExitCodeError", stdout);
    let bad_flag = failed("error: unknown option '--fast'");
    let worked = json!({"agent_result": {"n_output_tokens": 5}});
    let stands = verdict(1.0);
    let [setup, api, limited, verifier] =
        [Fault::Setup, Fault::Api, Fault::RateLimit, Fault::Verifier].map(Outcome::Fault);
    for (changes, outcome, ending) in [
        (worked.clone(), stands, Some(Finished)),
        (json!({}), stands, None),
        (raised("AgentTimeoutError"), stands, Some(Timeout)),
        (raised("OutputTokenExceededError"), stands, Some(Limit)),
        (raised("AgentSafetyRefusalError"), stands, Some(Finished)),
        (raised("VerifierTimeoutError"), verifier, Some(Finished)),
        (raised("EnvironmentStartTimeoutError"), setup, None),
        (raised("KeyError"), stands, None),
        (with(raised("KeyError"), json!({"agent_execution": {}})), stands, Some(Crashed)),
        (said("BadRequestError", "prompt is too long: 9 tokens > 8 maximum"), stands, Some(Limit)),
        (printed("UnknownApiError", "API Error: over the 32000 output token maximum"), stands, Some(Limit)),
        (printed("UnknownApiError", "API Error: 418"), api, Some(Crashed)),
        (failed("Segmentation fault"), stands, Some(Crashed)),
        (failed("API Error: Request rejected (429)"), limited, Some(Crashed)),
        (failed("I will look at the API Error ... [truncated]"), stands, Some(Crashed)),
        (bad_flag.clone(), setup, Some(Crashed)),
        (with(bad_flag.clone(), worked), stands, Some(Crashed)),
        (with(bad_flag, json!({"reward_valid": true})), stands, Some(Crashed)),
    ] {
        let bench = job(1, &[("a__1", changes.clone())]);
        bench.add("job");
        let facts = &bench.attempts()[0].facts;
        assert_eq!((facts.outcome, facts.ending), (outcome, ending), "{changes}");
    }
}

#[test]
fn steps_give_usage_checks_and_a_continued_transcript() {
    let usage = json!({"n_input_tokens": 100, "n_cache_tokens": 60, "n_output_tokens": 5, "cost_usd": 0.5});
    let steps = ["one", "two"].map(|name| json!({"step_name": name, "agent_result": usage}));
    let bench = job(1, &[("a__1", json!({"step_results": steps}))]);
    let write = |name: &str, json: Value| bench.write(&format!("job/a__1/steps/{name}"), json.to_string());
    let acted = json!({
        "source": "agent", "message": [{"type": "text", "text": "look"}],
        "tool_calls": [{"tool_call_id": "c", "function_name": "ls", "arguments": {"all": true}}],
        "observation": {"results": [{"source_call_id": "c", "content": "a.txt"}]},
    });
    write(
        "one/agent/trajectory.json",
        json!({"steps": [acted], "continued_trajectory_ref": "trajectory.cont-1.json"}),
    );
    let rest =
        json!([with(acted, json!({"is_copied_context": true})), {"source": "user", "message": "go on"}]);
    write(
        "one/agent/trajectory.cont-1.json",
        json!({"steps": rest, "continued_trajectory_ref": "trajectory.json"}),
    );
    let tests = ["passed", "failed", "skipped"].map(|status| json!({"name": status, "status": status}));
    write("two/verifier/ctrf.json", json!({"results": {"tests": tests}}));

    bench.add("job");
    let attempt = &bench.attempts()[0];
    assert_eq!(json!(attempt.facts.checks), json!({"two/failed": false, "two/passed": true}));
    let (model, usage) = &attempt.facts.spend.by_model()[0];
    assert_eq!((&**model, usage.input, usage.nanodollars), ("mock/small", Some(200), Some(1_000_000_000)));
    let [agent, tool, user] = &bench.transcript(attempt).unwrap()[..] else { panic!() };
    assert_eq!(
        [&*agent.role, &agent.text, &agent.tool_calls[0].arguments],
        ["assistant", "look", r#"{"all":true}"#]
    );
    assert_eq!([&*tool.tool_results[0].text, &user.text], ["a.txt", "go on"]);
}

#[test]
fn what_an_agent_left_is_no_result_and_costs_no_score() {
    let bench = job(2, &[("a__1", json!({"verifier_result": {"rewards": {"reward": 0}}}))]);
    bench.write("job/b__1/config.json", config("b").to_string());
    for folder in ["a__1", "b__1"] {
        bench
            .write(&format!("job/{folder}/artifacts/x__9/result.json"), trial("x__9", json!({})).to_string());
        bench.write(&format!("job/{folder}/agent/scores.csv"), "model,task,passed\nme,a,yes\n");
    }
    bench.write("job/a__1/agent/trajectory.json", r#"{"steps": [{"#);
    bench.write("job/a__1/verifier/test-stdout.txt", "1 failed");
    #[cfg(unix)]
    std::os::unix::fs::symlink(
        bench.write("private.txt", "of the host"),
        bench.path("job/a__1/verifier/link"),
    )
    .unwrap();

    let report = bench.import("job", &into_t());
    assert_eq!(counts(&report.experiments[0]), [[1, 0, 1]]);
    assert_has(&warnings(&report), &["agent/trajectory.json is not in the transcript"]);
    assert_eq!(bench.attachment(&bench.attempts()[0], "verifier/test-stdout.txt"), "1 failed");
    assert!(!bench.everything().contains("of the host"));

    std::fs::remove_file(bench.path("job/result.json")).unwrap();
    bench.add("job");
    assert_eq!(bench.rewards(), [0.0]);
    bench.write("job/a__1/result.json", "{\"id\": ");
    assert_has(&bench.refused("job", &into_t()), &["a__1", "not valid JSON"]);
}

#[test]
fn planned_trials_are_missing_until_the_job_is_resumed() {
    let tasks = ["a", "b"].map(|task| config(task)["task"].clone());
    let lock = json!({"trials": (["a", "a", "b", "b"].map(config))});
    for (file, plan) in [("lock.json", lock), ("config.json", json!({"n_attempts": 2, "tasks": tasks}))] {
        let bench = job(4, &[("a__1", json!({}))]);
        bench.write(&format!("job/{file}"), plan.to_string());
        assert_eq!(counts(&bench.add("job")), [[1, 0, 3]]);
        for name in ["a__2", "b__1", "b__2"] {
            bench.write(&format!("job/{name}/result.json"), trial(name, json!({})).to_string());
        }
        assert_eq!(counts(&bench.add("job")), [[4, 0, 0]]);
    }
}

#[test]
fn the_jobs_figure_is_explained_and_its_lost_trials_are_missing() {
    let bench =
        job(2, &[("a__1", json!({})), ("b__1", with(raised("ApiError"), json!({"verifier_result": null})))]);
    let stats = |evals: Value| {
        let job = json!({"n_total_trials": 2, "stats": {"evals": {"coder__small__adhoc": evals}}});
        bench.write("job/result.json", job.to_string());
    };
    stats(json!({"metrics": [{"mean": 0.5}]}));
    let headline = bench.add("job").headlines.remove(0);
    assert_eq!((headline.theirs, headline.ours), (0.5, Some(1.0)));
    assert_has(&headline.reason.unwrap(), &["faults as 0"]);
    std::fs::remove_dir_all(bench.path("job/b__1")).unwrap();
    stats(json!({"reward_stats": {"reward": {"1.0": ["a__1", "c__1"]}}}));
    assert_eq!(counts(&bench.add("job")), [[1, 1, 1]]);
}

#[test]
fn candidates_differ_by_version_and_settings_and_not_by_keys_or_failed_setup() {
    let unknown = json!({"agent_info": {"version": "unknown"}, "verifier_result": null});
    let bench = job(
        5,
        &[
            ("a__1", json!({})),
            ("a__2", json!({"config": {"agent": {"env": {"MOCK_API_KEY": "hunter2-made-up"}}}})),
            ("a__3", with(raised("AgentSetupTimeoutError"), unknown)),
            ("a__4", json!({"config": {"timeout_multiplier": 2.0}})),
            (
                "a__5",
                json!({"agent_info": {"version": "1.3"}, "config": {"agent": {"kwargs": {"turns": 9}}}}),
            ),
        ],
    );
    let expected = [
        "coder 1.2 + mock/small",
        "coder 1.2 + mock/small (timeout_multiplier=2)",
        "coder 1.3 + mock/small (turns=9)",
    ];
    let imported = bench.add("job");
    assert_eq!(names(&imported), expected);
    assert!(!bench.everything().contains("hunter2"));
    assert_eq!(bench.add("job/a__3").merged.id, imported.merged.id);
}

#[test]
fn a_regrade_replaces_and_another_reward_key_can_be_chosen() {
    let regrade = json!({
        "config": {"source_trial": {"trial_id": "a__1"}}, "finished_at": "2026-04-01T00:00:00Z",
        "verifier_result": {"rewards": {"reward": 0, "neat": 0.5}},
    });
    let bench = job(2, &[("a__1", json!({})), ("a__2", regrade)]);
    bench.add("job");
    assert_eq!(bench.rewards(), [0.0]);
    bench.import("job", &with_scorer("neat"));
    assert_eq!(bench.rewards(), [0.5]);
    assert_has(&bench.refused("job", &with_scorer("nope")), &["`neat`, `reward`"]);
}
