//! JSON objects whose keys are tasks.

use scorestone_import::Options;

use crate::harness::{counts, into_t};
use crate::support::{Bench, assert_has, id_of};

fn of_m() -> Options {
    Options { candidate: Some("m".into()), ..into_t() }
}

#[test]
fn each_form_gives_the_board_of_the_same_rows() {
    let expected = id_of("model,task,passed\nm,a,true\nm,b,false");
    for json in [
        r#"{"a": {"model": "m", "passed": true}, "b": {"model": "m", "passed": false}}"#,
        "{\n\"model\": \"m\",\n\"config\": {\"top_p\": 1, \"n\": 2},\n\"results\": {\"a\": {\"passed\": true}, \"b\": {\"passed\": false}}\n}",
    ] {
        assert_eq!(id_of(json), expected, "{json}");
    }
    for (json, rewards) in [
        (r#"{"a": true, "b": false}"#, &[1.0, 0.0][..]),
        (r#"{"a": 0.5, "b": 1}"#, &[0.5, 1.0]),
        (r#"{"a": [1, 0], "b": [0, 0]}"#, &[1.0, 0.0, 0.0, 0.0]),
        (
            r#"{"eval": {"a": [{"passed": true}, {"passed": false}], "b": [{"passed": true}]}}"#,
            &[1.0, 0.0, 1.0],
        ),
        (r#"{"0": {"task": "a", "reward": 1}, "1": {"task": "b", "reward": 0}}"#, &[1.0, 0.0]),
    ] {
        let bench = Bench::new();
        bench.write("t.json", json);
        bench.import("t.json", &of_m());
        assert_eq!(bench.rewards(), rewards, "{json}");
        assert_eq!(&*bench.attempts()[0].facts.environment.name, "a");
    }
}

#[test]
fn summaries_are_not_taken_for_results() {
    let bench = Bench::new();
    bench.write("in/figures.json", r#"{"accuracy": 0.5, "stderr": 0.1}"#);
    assert_has(&bench.refused("in/figures.json", &of_m()), &["no column holds the environment"]);
    bench.write(
        "in/by_benchmark.json",
        r#"{"model": "m", "results": {"sums": {"score": 0.5}, "maps": {"score": 1}}}"#,
    );
    bench.write(
        "in/tasks.json",
        r#"{"model": "m", "results": {"a": {"passed": true}, "b": {"passed": true}}}"#,
    );
    let report = bench.import("in", &into_t());
    assert_eq!((counts(&report.experiments[0]), report.ignored.len()), (vec![[2, 0, 0]], 2));
}

#[test]
fn a_damaged_value_is_refused_with_its_line() {
    let bench = Bench::new();
    bench.write("t.json", "{\n\"a\": {\"passed\": true},\n\"b\": {\"passed\": \"maybe\"}\n}");
    assert_has(&bench.refused("t.json", &of_m()), &["3", "maybe"]);
    bench.write("t.json", "{\n\"a\": {\"passed\": true},\n\"b\": {\"passed\": true},\n\"c\": {\"pass");
    assert_has(&bench.refused("t.json", &of_m()), &["cut short"]);
}
