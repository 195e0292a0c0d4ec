//! Which of Inspect's samples are the same task.

use scorestone::record::Environment;
use serde_json::{Value, json};

use crate::harness::{ZSTD, counts, text, zip};
use crate::inspect::{header, json_log, sample};
use crate::support::Bench;

fn environments(bench: &Bench) -> Vec<Environment> {
    bench.attempts().iter().map(|attempt| attempt.facts.environment.clone()).collect()
}

fn environment(eval: Value, changes: Value) -> Environment {
    let bench = Bench::new();
    bench.write("log.json", json_log(&header(&[], json!({"eval": eval})), &[sample("a", json!(1), changes)]));
    bench.add("log.json");
    environments(&bench).remove(0)
}

#[test]
fn a_tasks_version_is_part_of_its_definition() {
    let of = |version: Value| environment(json!({"task_version": version}), json!({})).digest;
    assert_eq!(of(json!(0)), of(json!(null)));
    assert_eq!(of(json!(2)), of(json!("2")));
    assert_ne!(of(json!(1)), of(json!(0)));
    assert_ne!(of(json!("1-A")), of(json!("2-A")));
}

#[test]
fn the_order_of_choices_is_not() {
    let of = |target: Value, choices: [&str; 3]| {
        environment(json!({}), json!({"target": target, "choices": choices}))
    };
    assert_eq!(of(json!("A"), ["4", "3", "5"]), of(json!("C"), ["5", "3", "4"]));
    assert_eq!(of(json!(["A", "B"]), ["4", "3", "5"]), of(json!(["B", "C"]), ["5", "3", "4"]));
    assert_ne!(of(json!("A"), ["4", "3", "5"]), of(json!("A"), ["5", "3", "4"]));
    assert_ne!(of(json!("1"), ["4", "3", "5"]), of(json!("1"), ["4", "5", "3"]));
}

#[test]
fn whole_numbers_that_went_through_a_float_are_those_numbers() {
    for (ids, names) in [
        (json!([1.0, 2.0]), ["1", "2"]),
        (json!(["1.0", "2.0"]), ["1", "2"]),
        (json!(["1.0", "1.1"]), ["1.0", "1.1"]),
        (json!(["1", "1.0"]), ["1", "1.0"]),
    ] {
        let samples = [0, 1].map(|at| sample("", json!(1), json!({"id": ids[at], "input": names[at]})));
        let bench = Bench::new();
        bench.write("log.json", json_log(&header(&[], json!({})), &samples));
        bench.add("log.json");
        assert_eq!(environments(&bench).iter().map(|it| &*it.name).collect::<Vec<_>>(), names);
    }
}

#[test]
fn a_number_and_its_text_are_two_samples() {
    let header = header(&[], json!({"eval": {"dataset": {"sample_ids": [1, "1", 2, "2"]}}}));
    let samples = [(json!(1), 0.25), (json!("1"), 0.75), (json!("2"), 0.5)]
        .map(|(id, value)| sample("", json!(value), json!({"input": id.to_string(), "id": id})));
    let members = [
        ("samples/1_epoch_1.json", text(&samples[0])),
        ("samples/1_epoch_1.json", text(&samples[1])),
        ("samples/2_epoch_1.json", text(&samples[2])),
        ("header.json", text(&header)),
    ];
    for (name, content) in
        [("log.json", json_log(&header, &samples).into()), ("log.eval", zip(ZSTD, &members))]
    {
        let bench = Bench::new();
        bench.write(name, content);
        assert_eq!(counts(&bench.add(name)), [[3, 0, 1]]);
        let names = environments(&bench).into_iter().map(|it| it.name.to_string());
        let mut found: Vec<_> =
            names.zip(bench.rewards()).map(|(name, reward)| format!("{name} {reward}")).collect();
        found.sort();
        assert_eq!(found, [r#""1" 0.75"#, r#""2" 0.5"#, "1 0.25"]);
    }
}
