//! tau-bench and tau2-bench. Their makers publish no package, so these files follow their data classes.

use scorestone::record::{Ending, Fault, Outcome};
use scorestone_import::Options;
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, verdict, with, with_scorer};
use crate::support::{Bench, assert_has, columns};

const OWN_NAME: &str = "react-m-1.5-0.0_range_0--1_user-org/u-llm_0101120000.json";

fn result(domain: &str, task: u32, trial: u32, reward: f64) -> Value {
    let call = json!({"id": "c1", "type": "function", "function": {"name": "book", "arguments": "{}"}});
    json!({"task_id": task, "trial": trial, "reward": reward,
        "info": {"task": {"instruction": format!("{domain} {task}")}, "reward_info": {"info": {"r_actions": reward}}},
        "traj": [{"role": "system", "content": format!("# {domain} Agent Policy\n\nBe kind.")},
            {"role": "assistant", "content": null, "tool_calls": [call]}]})
}

fn raised(task: u32, error: &str) -> Value {
    json!({"task_id": task, "trial": 1, "reward": 0.0, "info": {"error": error, "traceback": "..."}, "traj": []})
}

#[test]
fn tau_takes_its_set_up_from_the_files_name_and_counts_a_checkpoint_once() {
    let bench = Bench::new();
    let stopped = with(result("Airline", 1, 0, 0.0), json!({"info": {"reward_info": null}}));
    let errors =
        [raised(0, "litellm.RateLimitError: slow down"), raised(1, "maximum context length is 8192")];
    bench.write(OWN_NAME, json!([errors[0], stopped]).to_string());
    bench.add(OWN_NAME);
    bench.write(OWN_NAME, json!([result("Airline", 0, 0, 1.0), stopped, errors[0], errors[1]]).to_string());
    assert_eq!(names(&bench.add(OWN_NAME)), ["m-1.5 (strategy=react, temperature=0, simulator=org/u)"]);
    assert_eq!(
        bench.outcomes(),
        [verdict(1.0), Outcome::Fault(Fault::RateLimit), verdict(0.0), verdict(0.0)]
    );
    let attempts = bench.attempts();
    let endings: Vec<_> = attempts.iter().map(|attempt| attempt.facts.ending).collect();
    assert_eq!(endings, [Some(Ending::Finished), None, Some(Ending::Limit), Some(Ending::Limit)]);
    assert_eq!(bench.transcript(&attempts[0]).unwrap()[1].tool_calls[0].name, "book");
    assert!(attempts[0].facts.checks["actions"]);

    bench.cut_short(OWN_NAME);
    assert_has(&bench.refused(OWN_NAME, &into_t()), &["cut short"]);
}

#[test]
fn taus_renamed_files_are_candidates_and_its_domains_benchmarks() {
    let bench = Bench::new();
    for (model, reward) in [("a", 1.0), ("b", 0.0)] {
        for domain in ["airline", "retail"] {
            bench.write(
                &format!("all/{model}-{domain}.json"),
                json!([result(domain, 0, 0, reward)]).to_string(),
            );
        }
    }
    let apart = bench.import("all", &Options::default()).experiments;
    assert_eq!(apart.iter().map(|one| one.name.as_str()).collect::<Vec<_>>(), ["tau-airline", "tau-retail"]);
    let together = bench.add("all");
    assert_eq!((names(&together), counts(&together)), (vec!["a", "b"], vec![[2, 0, 0]; 2]));
}

#[test]
fn tau_replaces_its_earlier_reading_as_a_table() {
    let bench = Bench::new();
    bench.write("m.json", json!([result("airline", 0, 0, 1.0), raised(0, "Error code: 429")]).to_string());
    let named = Options { candidate: Some("m".into()), ..into_t() };
    let as_table = Options { columns: columns(&["reward=reward"]).columns, ..named.clone() };
    assert_eq!(counts(&bench.import("m.json", &as_table).experiments[0]), [[2, 0, 0]]);
    assert_eq!(counts(&bench.import("m.json", &named).experiments[0]), [[1, 1, 0]]);
}

fn simulation(task: &str, trial: u32, reason: &str, reward: f64) -> Value {
    let call = json!({"id": "c1", "name": "book", "arguments": {"seat": 1}, "requestor": "assistant"});
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 2});
    json!({"id": format!("{task}-{trial}-{reason}"), "task_id": task, "trial": trial, "duration": 2.5,
        "termination_reason": reason, "agent_cost": 0.25, "user_cost": 0.5,
        "reward_info": {"reward": reward, "db_check": {"db_match": true}, "reward_breakdown": {"DB": 1.0, "COMMUNICATE": reward},
            "communicate_checks": [{"info": "4", "met": reward == 1.0}]},
        "messages": [{"role": "user", "content": "Hi", "usage": usage}, {"role": "assistant", "tool_calls": [call], "usage": usage},
            {"role": "tool", "id": "c1", "content": "full", "error": true}, {"role": "assistant", "content": "Sorry", "usage": usage}]})
}

fn run(domain: &str, simulations: &[Value]) -> String {
    let info = json!({"num_trials": 2, "max_steps": 200, "environment_info": {"domain_name": domain},
        "agent_info": {"implementation": "llm_agent", "llm": "m", "llm_args": {"temperature": 0.0}},
        "user_info": {"implementation": "user_simulator", "llm": "u"}});
    let tasks = ["0", "1"].map(|id| json!({"id": id, "user_scenario": {"instructions": id}}));
    json!({"timestamp": "2025-06-05T14:00:00.123456", "info": info, "tasks": tasks, "simulations": simulations}).to_string()
}

#[test]
fn tau2_keeps_the_agents_spend_and_a_resumed_run_replaces_its_faults() {
    let bench = Bench::new();
    let done = [simulation("0", 0, "user_stop", 1.0), simulation("0", 1, "max_steps", 0.0)];
    bench.write(
        "run.json",
        run("airline", &[&done[..], &[simulation("1", 0, "infrastructure_error", 0.0)]].concat()),
    );
    let imported = bench.add("run.json");
    assert_eq!(
        (names(&imported), counts(&imported)),
        (vec!["m (temperature=0, simulator=u)"], vec![[2, 1, 1]])
    );
    let attempt = &bench.attempts()[1];
    let (model, usage) = &attempt.facts.spend.by_model()[0];
    assert_eq!((&**model, usage.nanodollars, usage.input), ("m", Some(250_000_000), Some(20)));
    let checks = &attempt.facts.checks;
    assert_eq!(
        (checks["database"], checks["communicate: 4"], attempt.facts.ending),
        (true, false, Some(Ending::Limit))
    );
    let messages = bench.transcript(attempt).unwrap();
    let result = &messages[2].tool_results[0];
    assert_eq!(
        (&*messages[1].tool_calls[0].arguments, &*result.call, result.failed),
        (r#"{"seat":1}"#, "c1", true)
    );

    let resumed = [simulation("1", 0, "user_stop", 1.0), simulation("1", 1, "user_stop", 1.0)];
    bench.write("run.json", run("airline", &[done, resumed].concat()));
    assert_eq!(counts(&bench.add("run.json")), [[4, 0, 0]]);
    bench.import("run.json", &with_scorer("DB"));
    assert_eq!(bench.rewards(), [1.0; 4]);
}

#[test]
fn tau2_reads_simulations_beside_its_index_and_keeps_domains_apart() {
    let bench = Bench::new();
    bench.write("all/voice/results.json", run("telecom", &[]));
    bench.write("all/voice/simulations/a.json", simulation("0", 0, "user_stop", 1.0).to_string());
    bench.write("all/text.json", run("telecom-workflow", &[simulation("0", 0, "user_stop", 0.0)]));
    let imported = bench.add("all");
    assert_eq!((imported.summary.environments, counts(&imported)), (4, vec![[2, 0, 6]]));
}
