//! Tables that list a board's cells.

use scorestone::record::{Fault, Outcome};

use crate::harness::{counts, into_t, names, verdict};
use crate::support::{Bench, assert_refused};

const HEADER: &str = "candidate,environment,repetition,attempt,passed,reward,fault";

#[test]
fn faults_keep_their_kind_and_missing_cells_stay_missing() {
    let bench = Bench::new();
    let rows = "'=a;'-b,7.0,0,x,true,1.0,\n'=a;'-b,7.0,1,y,,,rate-limit\n'=a;'-b,total,0,,,,";
    let imported = bench.table(format!("{HEADER}\n{rows}"), &into_t());
    assert_eq!((names(&imported), imported.summary.candidates[0].faults), (vec!["=a;-b"], 1));
    assert_eq!(imported.summary.environments, 2);
    assert_eq!(bench.outcomes(), [verdict(1.0), Outcome::Fault(Fault::RateLimit)]);
    assert_eq!(&*bench.attempts()[0].facts.environment.name, "7.0");
    assert_eq!(bench.add("t.csv").merged.id, imported.merged.id);
    assert_refused(format!("{HEADER}\na,b,0,x,,,broken"), &[r#""broken" in the column "fault""#]);
}

#[test]
fn the_scale_is_as_listed() {
    let bench = Bench::new();
    bench.table(format!("{HEADER},lower_is_better\na,b,0,x,,1.0,,true\na,c,0,y,,0.5,,true"), &into_t());
    assert_eq!(bench.outcomes(), [1.0, 0.5].map(|reward| Outcome::graded(reward, None, true)));
    let bench = Bench::new();
    bench.table(format!("{HEADER}\na,b,0,x,,1.0,"), &into_t());
    assert_eq!(bench.outcomes(), [Outcome::graded(1.0, None, false)]);
}

#[test]
fn only_several_benchmarks_are_a_part_of_the_names() {
    for (second, expected) in
        [("maps/b,0,y,true,1.0,,maps", ["b", "a"]), ("sums/b,0,y,true,1.0,,sums", ["sums/a", "sums/b"])]
    {
        let bench = Bench::new();
        bench.table(format!("{HEADER},benchmark\nm,sums/a,0,x,true,1.0,,sums\nm,{second}"), &into_t());
        let attempts = bench.attempts();
        assert_eq!([0, 1].map(|index| &*attempts[index].facts.environment.name), expected);
    }
}

#[test]
fn the_messages_beside_the_cells_are_no_results() {
    let bench = Bench::new();
    bench.write("export/cells.csv", format!("{HEADER}\na,b,0,x,true,1.0,"));
    let message =
        r#"{"attempt": "x", "candidate": "a", "environment": "b", "message": 0, "role": "user", "text": ""#;
    bench.write("export/messages.jsonl", format!("{message}{}\"}}\n", "long ".repeat(100_000)));
    assert_eq!(counts(&bench.add("export")), [[1, 0, 0]]);
}
