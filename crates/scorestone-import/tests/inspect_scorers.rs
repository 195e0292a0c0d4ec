//! Which of Inspect's scores gives the reward, and what it means.

use scorestone_import::Options;
use serde_json::{Value, json};

use crate::harness::{counts, into_t, with_scorer};
use crate::inspect::{header, json_log, sample};
use crate::support::{Bench, assert_has};

/// A sample whose scores are written in the order given.
fn scored(id: &str, scores: &str) -> String {
    let sample = sample(id, json!(null), json!({"scores": "SCORES"}));
    sample.to_string().replace(r#""SCORES""#, scores)
}

fn log(changes: Value, samples: &[String]) -> String {
    json_log(&header(&[], changes), &[json!("SAMPLES")]).replace(r#""SAMPLES""#, &samples.join(","))
}

fn reported(scorer: &str, name: &str, metrics: Value) -> Value {
    json!({"scorer": scorer, "name": name, "metrics": metrics})
}

const TWO_SCORERS: &str = r#"{"tidy": {"value": "C"}, "right": {"value": 0.25}}"#;
const DICTIONARY: &str = r#"{"grade": {"value": {"steps": 30, "solved": 0.25}}}"#;

#[test]
fn the_declared_headline_gives_the_reward_and_the_stated_figure() {
    let scorers = json!([{"name": "tidy"}, {"name": "right", "metrics": [{"name": "inspect_ai/mean"}]}]);
    let scores = json!([
        reported("tidy", "tidy", json!({"accuracy": {"value": 1}})),
        reported("right", "right", json!({"accuracy": {"value": 0}, "mean": {"value": 0.25}})),
    ]);
    let eval = json!({"scorers": scorers, "headline_metric": {"metric": "mean"}});
    let resolved =
        json!({"scores": scores, "headline": {"scorer": "right", "score": "right", "metric": "mean"}});
    for (changes, figure) in [
        (json!({"eval": eval, "results": {"scores": scores}}), Some(0.25)),
        (json!({"eval": {"scorers": scorers}, "results": resolved}), Some(0.25)),
        (json!({"eval": eval, "status": "started"}), None),
    ] {
        let bench = Bench::new();
        bench.write("log.json", log(changes, &[scored("a", TWO_SCORERS)]));
        assert_eq!(bench.add("log.json").headlines.first().map(|it| it.theirs), figure);
        assert_eq!(bench.rewards(), [0.25]);
    }

    let bench = Bench::new();
    bench.write("log.json", log(json!({"eval": eval, "results": resolved}), &[scored("a", TWO_SCORERS)]));
    let other = bench.import("log.json", &with_scorer("tidy")).experiments.remove(0).headlines.remove(0);
    assert_eq!((&*other.metric, other.theirs, bench.rewards()), ("accuracy of tidy", 1.0, vec![1.0]));
}

#[test]
fn a_headline_that_matches_nothing_is_ignored_as_in_inspect() {
    let eval =
        json!({"scorers": [{"name": "tidy"}, {"name": "right"}], "headline_metric": {"scorer": "gone"}});
    let bench = Bench::new();
    bench.write("log.json", log(json!({"eval": eval}), &[scored("a", TWO_SCORERS)]));
    bench.add("log.json");
    assert_eq!(bench.rewards(), [1.0]);
}

#[test]
fn the_key_that_has_a_metric_gives_the_reward() {
    let declared = |metrics: Value| json!({"eval": {"scorers": [{"name": "grade", "metrics": metrics}]}});
    let mean = json!([{"name": "inspect_ai/mean"}]);
    let value = json!({"value": 0.25});
    let results = |scores: &[Value]| json!({"results": {"scores": scores}});
    for changes in [
        declared(json!({"solved": mean})),
        declared(json!([{"solved": mean}])),
        declared(json!([{"name": "inspect_ai/aggregate", "options": {"key": "solved"}}])),
        json!({"eval": {"metrics": {"solved": mean}}}),
        results(&[
            reported("grade", "grade", json!({})),
            reported("grade", "solved", json!({"mean": value})),
        ]),
        results(&[reported("grade", "grade", json!({"solved": value}))]),
        json!({"eval": {
            "scorers": [{"name": "grade", "metrics": [{"steps": mean}, {"solved": mean}]}],
            "headline_metric": {"score": "solved"},
        }}),
        json!({"eval": {"scorers": [{"name": "grade", "metrics": {"*": mean}}], "headline_metric": {"score": "solved"}}}),
    ] {
        let bench = Bench::new();
        bench.write("log.json", log(changes.clone(), &[scored("a", DICTIONARY)]));
        bench.add("log.json");
        assert_eq!(bench.rewards(), [0.25], "{changes}");
    }
}

#[test]
fn samples_that_list_their_scores_in_another_order_are_not_mixed() {
    let keys = [DICTIONARY, r#"{"grade": {"value": {"solved": 0.25, "steps": 30}}}"#];
    let scorers = [TWO_SCORERS, r#"{"right": {"value": 0.25}, "tidy": {"value": "C"}}"#];
    for ([one, other], wanted) in [(keys, "grade.solved"), (scorers, "right")] {
        let bench = Bench::new();
        let samples = [scored("a", one), scored("b", other)];
        bench.write("log.json", log(json!({"eval": {"scorers": null}}), &samples));
        assert_has(&bench.refused("log.json", &into_t()), &["--scorer"]);
        bench.import("log.json", &with_scorer(wanted));
        assert_eq!(bench.rewards(), [0.25, 0.25]);
    }
}

#[test]
fn each_task_can_have_its_own_scorer() {
    let bench = Bench::new();
    for task in ["one", "two"] {
        let eval = json!({"task": task, "scorers": [{"name": "tidy"}, {"name": "right"}]});
        bench.write(&format!("in/{task}.json"), log(json!({"eval": eval}), &[scored(task, TWO_SCORERS)]));
    }
    bench.import("in", &Options { scorers: [("two".into(), "right".into())].into(), ..into_t() });
    assert_eq!(bench.rewards(), [1.0, 0.25]);
}

#[test]
fn a_scorer_with_a_perplexity_metric_is_better_when_lower() {
    let bench = Bench::new();
    for (model, loss) in [("bad", 3.0), ("good", 0.5)] {
        let scorers = json!([{"name": "grade", "metrics": [{"name": "inspect_ai/perplexity_per_token"}]}]);
        let header = header(&[], json!({"eval": {"model": model, "scorers": scorers}}));
        bench.write(&format!("in/{model}.json"), json_log(&header, &[sample("a", json!(loss), json!({}))]));
    }
    assert_eq!(counts(&bench.add("in")), [[1, 0, 0]; 2]);
    assert!(bench.outcomes().iter().all(|outcome| outcome.is_lower_better()));
}

#[test]
fn a_grade_stays_a_verdict_beside_numbers_without_a_pass_mark() {
    let bench = Bench::new();
    let samples = [("a", json!("C")), ("b", json!(false)), ("c", json!(1)), ("d", json!(7))];
    let samples = samples.map(|(id, value)| sample(id, value, json!({})));
    bench.write("log.json", json_log(&header(&[], json!({})), &samples));
    bench.add("log.json");
    let passed: Vec<_> = bench.outcomes().iter().map(|outcome| outcome.has_passed()).collect();
    assert_eq!(passed, [Some(true), Some(false), None, None]);
}
