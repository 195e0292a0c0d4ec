//! SWE-bench's runs and submissions.

use scorestone::record::{Ending, Fault, Outcome};
use scorestone_import::{Imported, Options};
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, stated, verdict, warnings};
use crate::support::{Bench, assert_has};

const REPORT: &str = "run/mock__m-1.5.first.try.json";
const LOGS: &str = "swe_bench/logs/run_evaluation/first.try/mock__m-1.5";

fn written() -> Bench {
    let bench = Bench::new();
    bench.copy_written("swe_bench", "run");
    bench
}

fn ids(numbers: impl IntoIterator<Item = u32>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("acme__sums-{number}")).collect()
}

/// A submission as the leaderboard keeps it, of 10 instances. The tenth has no prediction.
fn submit(bench: &Bench, name: &str, resolved: impl IntoIterator<Item = u32>) {
    let results = json!({"no_generation": ids([10]), "no_logs": [], "resolved": ids(resolved)});
    bench.write(&format!("{name}/results/results.json"), results.to_string());
    bench.write(
        &format!("{name}/results/resolved_by_repo.json"),
        r#"{"a/b": {"total": 4}, "c/d": {"total": 6}}"#,
    );
}

fn scores(imported: &Imported) -> Vec<f64> {
    imported.summary.candidates.iter().map(|row| (row.strict_reward_mean * 1e6).round() / 1e6).collect()
}

#[test]
fn a_run_joins_its_reports_patches_and_trajectories() {
    let bench = written();
    let imported = bench.add("run");
    assert_eq!(names(&imported), ["mini-swe-agent 2.4.6 + deterministic"]);
    assert_eq!((counts(&imported), stated(&imported).0), (vec![[4, 1, 1]], 1.0 / 6.0));
    // Resolved; failed; an empty patch; one that does not apply; an error of the harness.
    let failed = verdict(0.0);
    assert_eq!(bench.outcomes(), [verdict(1.0), failed, failed, failed, Outcome::Fault(Fault::Verifier)]);
    let attempt = &bench.attempts()[1];
    let checks: Vec<_> = attempt.facts.checks.iter().map(|(name, passed)| (&**name, *passed)).collect();
    assert_eq!(checks, [("FAIL_TO_PASS test_add", false), ("PASS_TO_PASS test_zero", true)]);
    assert_eq!(
        (attempt.facts.spend.nanodollars(), attempt.facts.ending),
        (Some(250_000_000), Some(Ending::Finished))
    );
    assert_eq!(
        bench.attachment(attempt, "metadata.json"),
        r#"{"repo":"acme/sums","exit_status":"Submitted"}"#
    );
    assert_has(&bench.attachment(attempt, "agent/patch.diff"), &["+return a + b"]);
    assert_eq!(bench.transcript(attempt).unwrap()[2].text, "I mend it.");

    bench.copy_written("swe_bench", "copy");
    for again in ["copy", REPORT, "run/logs"] {
        assert_eq!(bench.add(again).merged.id, imported.merged.id);
    }
}

#[test]
fn the_harnesss_own_folder_counts_once_whichever_part_is_given() {
    let bench = Bench::new();
    bench.copy_written("swe_bench/mock__m-1.5.first.try.json", REPORT);
    let alone = bench.add(REPORT);
    assert_eq!((names(&alone), counts(&alone)), (vec!["mock__m-1.5.first.try"], vec![[3, 2, 1]]));
    bench.copy_written("swe_bench/logs", "run/logs");
    let whole = bench.add("run");
    assert_eq!((counts(&whole), whole.headlines.len()), (vec![[4, 1, 1]], 1));
    for part in [REPORT, "run/logs"] {
        assert_eq!(bench.add(part).merged.id, whole.merged.id);
    }
}

#[test]
fn folders_of_one_name_are_different_runs() {
    let bench = Bench::new();
    bench.copy_written(LOGS, "all/a/out/logs");
    bench.copy_written(LOGS, "all/b/out/logs");
    bench.edit("all/b/out/logs/acme__sums-2/report.json", r#""resolved": false"#, r#""resolved": true"#);
    assert_has(&bench.refused("all", &into_t()), &["state no model"]);
    let named = |name: &str| Options { candidate: Some(name.into()), ..into_t() };
    assert_eq!(names(&bench.add("all/a")), ["out"]);
    bench.import("all/a", &named("A"));
    let both = bench.import("all/b", &named("B")).experiments.remove(0);
    assert_eq!((names(&both), scores(&both)), (vec!["A", "B"], vec![0.5, 0.25]));
    let pooled = bench.import("all", &Options { fresh: true, ..named("one") }).experiments.remove(0);
    assert_eq!(counts(&pooled), [[6, 2, 0]]);
}

#[test]
fn submissions_without_logs_keep_their_published_scores_on_one_board() {
    let bench = Bench::new();
    submit(&bench, "all/20250101_a", 1..=3);
    submit(&bench, "all/20250102_b", 3..=7);
    let first = bench.add("all/20250101_a");
    assert_eq!((scores(&first), counts(&first)), (vec![0.3], vec![[9, 0, 1]]));

    let later = bench.import("all/20250102_b", &into_t());
    assert_eq!(
        (later.experiments[0].summary.environments, scores(&later.experiments[0])),
        (10, vec![0.5, 0.3])
    );
    assert_has(&warnings(&later), &["20250101_a", "importing their files again"]);
    let together = bench.add("all");
    assert_eq!((scores(&together), counts(&together)), (vec![0.5, 0.3], vec![[9, 0, 1]; 2]));
    let anew = bench.import("all", &Options { fresh: true, ..into_t() });
    assert_eq!(anew.experiments[0].merged.id, together.merged.id);

    submit(&bench, "other/20250103_c", 11..=19);
    assert_has(&bench.refused("other", &into_t()), &["17 named tasks", "10 in all"]);
}

#[test]
fn any_order_of_submissions_gives_each_its_own_score() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..8 {
        let bench = Bench::new();
        let mut expected = Vec::new();
        for day in 1..=3 {
            let resolved: Vec<u32> = (1..10).filter(|_| random.u8(..3) == 0).collect();
            expected.push(resolved.len() as f64 / 10.0);
            expected.sort_by(|one, other| other.total_cmp(one));
            submit(&bench, &format!("2025010{day}_a"), resolved);
            assert_eq!(scores(&bench.add(&format!("2025010{day}_a"))), expected);
        }
    }
}

#[test]
fn results_that_do_not_tell_their_size_are_refused() {
    let bench = Bench::new();
    let results = json!({"no_generation": ids([6]), "no_logs": ids([5]), "resolved": ids([1])}).to_string();
    bench.write("20250101_a/results/results.json", &results);
    assert_has(&bench.refused("20250101_a", &into_t()), &["nor how many there are", "resolved_by_repo.json"]);
    bench.copy_written("swe_bench/preds.json", "20250101_a/preds.json");
    assert_eq!(counts(&bench.add("20250101_a")), [[4, 1, 1]]);

    bench.write("lite/20250101_a/results/results.json", results);
    let lite = bench.import("lite", &Options::default()).experiments.remove(0);
    assert_eq!((lite.name.as_str(), counts(&lite)), ("swe-bench-lite", vec![[298, 1, 1]]));
}

#[test]
fn the_first_results_and_the_details_name_every_instance() {
    let bench = Bench::new();
    let results = json!({"no_generation": ids([5]), "generated": ids([1, 1, 2, 3, 4]), "with_logs": ids(1..=4),
        "install_fail": ids([4]), "no_apply": ids([3]), "applied": ids([1, 2]), "resolved": ids([1])});
    bench.write("all/20240101_a/results/results.json", results.to_string());
    let details: Value = ids(1..=5)
        .into_iter()
        .map(|id| (id.clone(), json!({"resolved": id.ends_with(['1', '2']), "cost": 0.5})))
        .collect();
    bench.write("all/20250101_b/per_instance_details.json", details.to_string());
    let imported = bench.add("all");
    assert_eq!((scores(&imported), counts(&imported)), (vec![0.4, 0.2], vec![[5, 0, 0], [3, 1, 1]]));
    assert_eq!(imported.summary.candidates[0].usd_per_attempt, Some(0.5));
}

#[test]
fn swe_agents_trajectories_give_spend_endings_and_faults() {
    let bench = Bench::new();
    bench.copy_written(&format!("{LOGS}/acme__sums-1"), "run/logs/acme__sums-1");
    for (number, status, patch) in
        [(1, "submitted (exit_cost)", "diff"), (2, "exit_api", ""), (3, "exit_context", "")]
    {
        let config =
            json!({"agent": {"model": {"name": "m", "temperature": 0.0, "api_key": "k3j9x2k3j9x2k3j9x2"}}});
        let stats = json!({"instance_cost": 1.5, "tokens_sent": 70, "tokens_received": 5});
        let trajectory = json!({"trajectory": [], "replay_config": config.to_string(),
            "history": [{"role": "tool", "content": "done", "tool_call_ids": ["c1"]}],
            "info": {"exit_status": status, "submission": patch, "model_stats": stats, "swe_agent_version": "1.1.0"}});
        bench.write(&format!("run/trajs/acme__sums-{number}.traj"), trajectory.to_string());
    }
    assert_eq!(names(&bench.add("run")), ["SWE-agent 1.1.0 + m (temperature=0)"]);
    assert_eq!(bench.outcomes(), [verdict(1.0), Outcome::Fault(Fault::Api), verdict(0.0)]);
    let attempt = &bench.attempts()[0];
    assert_eq!(
        (attempt.facts.ending, attempt.facts.spend.by_model()[0].1.input),
        (Some(Ending::Limit), Some(70))
    );
    assert_eq!(bench.transcript(attempt).unwrap()[0].tool_results[0].call, "c1");
    assert!(!bench.everything().contains("k3j9x2"));
}

#[test]
fn damage_and_unknown_versions_are_named() {
    let bench = written();
    bench.cut_short("run/acme__sums-1/acme__sums-1.traj.json");
    assert_has(&warnings(&bench.import("run", &into_t())), &["a trajectory is not in the transcript"]);
    bench.cut_short("run/logs/run_evaluation/first.try/mock__m-1.5/acme__sums-2/report.json");
    assert_has(&bench.refused("run", &into_t()), &["acme__sums-2/report.json", "not valid JSON"]);
    bench.edit(REPORT, r#""schema_version": 2"#, r#""schema_version": 3"#);
    assert_has(&bench.refused("run", &into_t()), &["schema_version above 2"]);
    bench.copy_written("swe_bench/preds.json", "alone/preds.json");
    assert_has(&bench.refused("alone/preds.json", &into_t()), &["have no verdicts"]);
}
