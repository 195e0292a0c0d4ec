//! Which of Harbor's trials count, for whom, and by which reward key.

use itertools::Itertools;
use scorestone_import::Options;
use serde_json::{Value, json};

use crate::harbor::{config, job, raised, trial};
use crate::harness::{counts, into_t, names, with, with_scorer};
use crate::support::{Bench, assert_has};

fn put(bench: &Bench, folder: &str, name: &str, changes: Value) {
    bench.write(&format!("{folder}/{name}/result.json"), trial(name, changes).to_string());
}

fn rewarded(rewards: Value) -> Value {
    json!({"verifier_result": {"rewards": rewards}})
}

/// A trial with these rewards alone, in this order.
fn put_keys(bench: &Bench, folder: &str, name: &str, rewards: &str) {
    let json = trial(name, json!({"verifier_result": {"rewards": "REWARDS"}})).to_string();
    bench.write(&format!("{folder}/{name}/result.json"), json.replace("\"REWARDS\"", rewards));
}

fn regrade(of: &str, reward: f64) -> Value {
    with(rewarded(json!({"reward": reward})), json!({"config": {"source_trial": {"trial_id": of}}}))
}

fn named(candidate: &str) -> Options {
    Options { candidate: Some(candidate.into()), ..into_t() }
}

fn tasks(bench: &Bench) -> Vec<String> {
    bench.attempts().iter().map(|attempt| attempt.facts.environment.name.to_string()).collect()
}

#[test]
fn trials_that_were_run_again_are_not_missing() {
    let errors = json!({"exception_stats": {"RuntimeError": ["a__gone", "c__gone"]}});
    let stats =
        |total: u32| json!({"n_total_trials": total, "stats": {"evals": {"coder__small__adhoc": errors}}});
    let bench = job(3, &[("a__1", json!({})), ("b__1", json!({}))]);
    bench.write("job/result.json", stats(3).to_string());
    bench.write("job/b__0/config.json", config("b").to_string());
    assert_eq!(counts(&bench.add("job")), [[2, 0, 1]]);
    bench.write("job/config.json", json!({"n_attempts": 1}).to_string());
    assert_eq!(counts(&bench.add("job")), [[2, 0, 1]]);
    put(&bench, "job", "c__1", json!({}));
    assert_eq!(counts(&bench.add("job")), [[3, 0, 0]]);
}

#[test]
fn a_named_candidate_lacks_what_any_of_its_agents_lacks() {
    let other = json!({"config": {"agent": {"kwargs": {"turns": 9}}}});
    let bench = job(4, &[("a__1", json!({})), ("a__2", other), ("b__1", json!({}))]);
    bench.write("job/config.json", json!({"agents": [{}, {}]}).to_string());
    assert_eq!(counts(&bench.import("job", &named("team")).experiments[0]), [[3, 0, 1]]);
}

#[test]
fn the_last_regrade_stands_under_the_first_candidate_in_any_order() {
    let write = || {
        let bench = Bench::new();
        let slow = with(rewarded(json!({"reward": 0})), json!({"config": {"timeout_multiplier": 2}}));
        put(&bench, "in/0", "a__1", slow);
        put(&bench, "in/1", "a__2", regrade("a__1", 0.25));
        put(&bench, "in/2", "a__3", regrade("a__2", 0.5));
        put(&bench, "in/3", "a__4", regrade("a__3", 1.0));
        bench
    };
    let together = write().add("in");
    assert_eq!(names(&together), ["coder 1.2 + mock/small (timeout_multiplier=2)"]);
    for order in (0..4).permutations(4) {
        let bench = write();
        for _ in 0..2 {
            let last = order.iter().map(|step| bench.add(&format!("in/{step}"))).collect_vec().pop().unwrap();
            assert_eq!((names(&last), bench.rewards()), (names(&together), vec![1.0]), "{order:?}");
        }
        bench.add("in");
        assert_eq!(bench.rewards(), [1.0], "{order:?}");
        assert_has(&bench.attachment(&bench.attempts()[0], "source.json"), &["a__4"]);
    }
}

#[test]
fn a_regrade_can_name_its_source_by_path_and_needs_no_model() {
    let bench = Bench::new();
    let unnamed = json!({"agent_info": {"model_info": null}, "config": {"agent": {"model_name": null}}});
    let by_path = json!({"config": {"source_trial": {"trial_id": null, "path": "/jobs/old/a__1"}}});
    put(&bench, "in/old", "a__1", unnamed.clone());
    put(&bench, "in/old", "b__1", unnamed.clone());
    put(&bench, "in/again", "a__2", with(with(regrade("", 0.5), by_path), unnamed));
    assert_eq!(counts(&bench.add("in")), [[2, 0, 0]]);
    assert_eq!(bench.rewards(), [0.5, 1.0]);
}

#[test]
fn regrades_in_a_circle_are_refused() {
    let bench = job(2, &[("a__1", regrade("a__2", 1.0)), ("a__2", regrade("a__1", 1.0))]);
    assert_has(&bench.refused("job", &into_t()), &["a__1", "a__2"]);
}

#[test]
fn different_trials_with_one_id_all_count() {
    let bench = job(3, &["a__1", "a__2", "b__1"].map(|name| (name, json!({"id": "same"}))));
    bench.add("job/a__2");
    for path in ["job", "job/a__1", "job"] {
        assert_eq!(counts(&bench.add(path)), [[3, 0, 0]]);
    }
}

#[test]
fn a_trial_in_the_folders_of_two_candidates_counts_once_for_each() {
    let bench = Bench::new();
    ["in/red", "in/blue"].iter().for_each(|folder| put(&bench, folder, "a__1", json!({})));
    let report = bench.import("in", &Options { candidate_per_folder: true, ..into_t() });
    assert_eq!(counts(&report.experiments[0]), [[1, 0, 0]; 2]);
    assert_has(&report.warnings[0].message, &["count for both"]);
    let alone = bench.import("in/red", &Options { candidate: Some("red".into()), ..into_t() });
    assert_eq!(alone.experiments[0].merged.id, report.experiments[0].merged.id);
}

#[test]
fn trials_count_at_any_depth_of_a_job() {
    let bench = job(1, &[("a__1", json!({}))]);
    put(&bench, "job/reruns", "b__1", json!({}));
    put(&bench, "job/part-2", "c__1", json!({}));
    bench.write("job/part-2/result.json", json!({"n_total_trials": 1, "stats": {}}).to_string());
    put(&bench, "job/d__1", "d__1", json!({}));
    bench.write("job/d__1/config.json", config("d").to_string());
    put(&bench, "job/e__1/artifacts", "planted__1", json!({}));
    put(&bench, "job/.sources/id", "cached__1", json!({}));
    ["job/a.json", "job/reruns/b.csv"].iter().for_each(|stray| _ = bench.write(stray, "{}"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(bench.path("job"), bench.path("job/reruns/up")).unwrap();

    let report = bench.import("job", &into_t());
    assert_eq!(tasks(&bench), ["org/a", "org/b", "org/c", "org/d"]);
    assert_eq!(report.warnings.iter().map(|warning| warning.count).collect_vec(), [2]);
}

#[test]
fn a_benchmark_drops_the_prefixes_that_tell_no_tasks_apart() {
    let task = |name: &str| json!({"task_name": name, "task_checksum": name});
    let bench = job(4, &[("a__1", json!({})), ("b__1", task("red/b")), ("b__2", task("blue/b"))]);
    let tasks_planned = json!({"tasks": [{"name": "org/c"}]});
    bench.write("job/config.json", tasks_planned.to_string());
    put(&bench, "later", "b__3", task("red/b"));
    put(&bench, "later", "c__1", json!({}));
    let options = Options { benchmark: Some("bench".into()), ..into_t() };
    bench.import("job", &options);
    assert_eq!(counts(&bench.import("later", &options).experiments[0]), [[5, 0, 0]]);
    assert_eq!(tasks(&bench), ["a", "blue/b", "c", "red/b", "red/b"]);
}

#[test]
fn a_tasks_name_and_a_jobs_id_split_no_candidate() {
    let own = |task: &str| {
        let kwargs = json!({"task_name": task, "notes": format!("/notes/{task}/job-123456.md")});
        json!({"config": {"job_id": "job-123456", "agent": {"kwargs": kwargs}}})
    };
    let bench = job(2, &[("sort__1", own("sort")), ("parse__1", own("parse"))]);
    assert_eq!(counts(&bench.add("job")), [[2, 0, 0]]);
}

#[test]
fn all_trials_have_one_reward_key() {
    let bench = job(2, &[]);
    put_keys(&bench, "job", "a__1", r#"{"speed": 0.1, "accuracy": 0.9}"#);
    put_keys(&bench, "job", "b__1", r#"{"accuracy": 0.7, "speed": 0.3}"#);
    assert_has(&bench.refused("job", &into_t()), &["`accuracy`", "`speed`"]);
    let metrics = json!({"metrics": [{"accuracy": 0.8, "speed": 0.2}]});
    let result = json!({"n_total_trials": 2, "stats": {"evals": {"coder__small__adhoc": metrics}}});
    bench.write("job/result.json", result.to_string());
    let headline = bench.import("job", &with_scorer("speed")).experiments.remove(0).headlines.remove(0);
    assert_eq!((&*headline.metric, headline.theirs, headline.reason), ("speed", 0.2, None));

    put_keys(&bench, "later", "c__1", r#"{"accuracy": 1, "speed": 0.5}"#);
    bench.add("later");
    assert_eq!(bench.rewards(), [0.1, 0.3, 0.5]);
}

#[test]
fn a_trial_without_the_jobs_key_is_not_scored_by_another() {
    let bench = job(2, &[("a__1", json!({}))]);
    put_keys(&bench, "job", "b__1", r#"{"lines": 1}"#);
    assert_eq!(counts(&bench.add("job")), [[1, 1, 0]]);
}

#[test]
fn a_plan_that_counted_a_retried_trial_gives_way() {
    let bench = job(2, &[("a__1", json!({}))]);
    bench.write("job/a__0/config.json", config("a").to_string());
    assert_eq!(counts(&bench.add("job")), [[1, 0, 1]]);
    put(&bench, "job", "b__1", json!({}));
    assert_eq!(counts(&bench.add("job")), [[2, 0, 0]]);
}

#[test]
fn a_submission_is_its_trials_whatever_lies_beside_them() {
    let bench = Bench::new();
    bench.write("team/metadata.yaml", "agent_display_name: Coder\n");
    put(&bench, "team", "a__1", json!({"agent_info": null}));
    put(&bench, "team/runs/one", "b__1", json!({}));
    bench.write("team/runs/one/result.json", r#"{"id": "j", "started_at": "", "finished_at": ""}"#);
    bench.write("team/scores.csv", "task,reward\norg/a,1\norg/b,1\n");
    let summary = json!({"n_total_trials": 2, "stats": {"evals": {"coder__small__adhoc": {}}}});
    bench.write("team/summary.json", summary.to_string());
    let report = bench.import("team", &into_t());
    let imported = &report.experiments[0];
    assert_eq!((names(imported), counts(imported), report.ignored.len()), (vec!["team"], vec![[2, 0, 0]], 1));
}

#[test]
fn a_trial_that_a_resumed_job_ran_again_gives_way() {
    let bench = Bench::new();
    let write = |name: &str, changes| {
        bench.write(&format!("job/{name}/result.json"), trial(name, changes).to_string())
    };
    let cancelled = || with(raised("CancelledError"), json!({"verifier_result": null}));
    bench.write("job/result.json", json!({"id": "job-1", "n_total_trials": 3, "stats": {}}).to_string());
    write("a__1", json!({}));
    write("b__1", cancelled());
    write("c__1", cancelled());
    assert_eq!(counts(&bench.add("job")), [[1, 2, 0]]);
    for name in ["b__1", "c__1"] {
        std::fs::remove_dir_all(bench.path(&format!("job/{name}"))).unwrap();
    }
    write("b__2", json!({}));
    assert_eq!([(); 2].map(|()| counts(&bench.add("job"))), [[[2, 1, 0]]; 2]);
}
