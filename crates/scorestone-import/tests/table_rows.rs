//! What the columns and rows of a table mean.

use std::num::NonZeroU32;

use scorestone::record::{Fault, Outcome};
use scorestone_import::{Field, Options};

use crate::support::{Bench, assert_has, assert_refused};

fn names(bench: &Bench) -> Vec<String> {
    let name =
        |facts: &scorestone::record::Facts| format!("{} on {}", facts.candidate.name, facts.environment.name);
    bench.attempts().iter().map(|attempt| name(&attempt.facts)).collect()
}

#[test]
fn a_reward_or_a_pass_makes_a_verdict_and_neither_a_fault() {
    let bench = Bench::new();
    let rows = "a,1,1,,\na,2,0.99,,\na,3,,yes,\na,4,0.2,yes,\na,5,NaN,,\na,6,,,rate limit\na,7,0,,timed out\na,8,,,None\n";
    bench.table(format!("model,task,reward,passed,error\n{rows}"), &Options::default());
    let verdict = |passed, reward| Outcome::Verdict { passed, reward };
    let [unscored, error] = [Fault::Unscored, Fault::RateLimit].map(Outcome::Fault);
    let verdicts = [verdict(true, 1.0), verdict(false, 0.99), verdict(true, 1.0), verdict(true, 0.2)];
    assert_eq!(bench.outcomes(), [verdicts, [unscored, error, verdict(false, 0.0), unscored]].concat());
    assert_eq!(bench.attachment(&bench.attempts()[5], "error.txt"), "rate limit");
}

#[test]
fn labels_only_order_the_rows() {
    for labels in [["2", "10", "11"], ["-1", "0", "1"], ["run-2", "run-10", "run-11"], ["a", "B", "c"]] {
        let bench = Bench::new();
        let [first, second, third] = labels;
        let table = format!("model,task,rep,reward\na,t,{third},3\na,t,{first},1\na,t,{second},2\n");
        assert_eq!(bench.table(table, &Options::default()).summary.repetitions, 3);
        assert_eq!(bench.rewards(), [1.0, 2.0, 3.0]);
    }
}

#[test]
fn repeated_rows_are_repetitions_and_a_repeated_label_is_ambiguous() {
    let bench = Bench::new();
    bench.table("model,task,reward\na,t,1\na,t,1\na,t,0\n", &Options::default());
    assert_eq!(bench.rewards(), [1.0, 1.0, 0.0]);
    assert_refused("model,task,rep,reward\na,t,1,1\nb,t,1,1\na,t,01,1\n", &["line 4", "also on line 2"]);
}

#[test]
fn uneven_repetitions_are_pointed_out_unless_planned() {
    let table = "model,task,reward\na,t1,1\na,t1,1\na,t2,1\nb,t1,0\nb,t1,0\n";
    let uneven = Bench::new().table(table, &Options::default()).uneven.unwrap();
    assert_eq!((uneven.fewest, uneven.most, uneven.short_pairs), (1, 2, 1));

    let (bench, planned) = (Bench::new(), Options { repetitions: NonZeroU32::new(3), ..Options::default() });
    let imported = bench.table(table, &planned);
    let missing: Vec<u64> = imported.summary.candidates.iter().map(|row| row.missing).collect();
    assert_eq!((missing, imported.uneven), (vec![3, 4], None));
    assert_eq!(imported.summary.candidates[0].strict_reward_mean, 0.5);
    let huge = Options { repetitions: Some(NonZeroU32::MAX), ..Options::default() };
    assert_has(&bench.refused("t.csv", &huge), &["would plan more than"]);
}

#[test]
fn columns_and_the_candidate_can_be_named() {
    let bench = Bench::new();
    let columns = [(Field::Environment, "Question".into()), (Field::Reward, "f1".into())].into();
    let options = Options { columns, candidate: Some("mine".into()), ..Options::default() };
    bench.table("question,task,F1,score\nq,qa,0.5,9\n", &options);
    assert_eq!((names(&bench), bench.rewards()), (vec!["mine on q".into()], vec![0.5]));
    for table in ["question,score\nq,1\n", r#"{"question": "q", "score": 1}"#] {
        bench.write("t.csv", table);
        assert_has(&bench.refused("t.csv", &options), &["no column is called \"f1\""]);
    }
}

#[test]
fn another_scorer_supersedes_and_decides_what_passes() {
    let (bench, table) = (Bench::new(), "model,task,passed,judge\na,t,yes,0.5\n");
    bench.table(table, &Options::default());
    let imported = bench.table(table, &Options { scorer: Some("judge".into()), ..Options::default() });
    assert_eq!((imported.merged.replaced, imported.scorers), (1, ["judge".into()].into()));
    assert_eq!(bench.outcomes(), [Outcome::Verdict { passed: false, reward: 0.5 }]);
}

#[test]
fn columns_that_compete_never_merge_different_things() {
    let bench = Bench::new();
    bench.table("agent,model,task,task_id,reward\nx,m,Add,1,1\ny,m,Add,1,0\n", &Options::default());
    assert_eq!(names(&bench), ["x (m) on 1", "y (m) on 1"]);
    assert_refused(
        "model,task,task_id,reward\na,gsm,1,1\na,mmlu,1,0\n",
        &["line 3", "--column environment="],
    );
    assert_refused(
        "model,task,success,resolved\na,t,1,0\n",
        &["\"success\" and \"resolved\"", "--column passed="],
    );
    assert_refused("model,task,reward,Reward\na,t,1,0\n", &["two columns are called"]);
}

#[test]
fn names_that_look_alike_are_pointed_out() {
    let bench = Bench::new();
    bench.write("t.csv", "model,task,reward\nGPT x,t,1\ngpt\u{a0}x,t,1\n");
    let report = bench.import("t.csv", &Options::default());
    assert_has(&report.warnings[0].to_string(), &["line 3", "\"GPT x\"", "are kept apart"]);
}
