//! What the columns and rows of a table mean.

use std::num::NonZeroU32;

use scorestone::record::{Fault, Outcome};
use scorestone_import::{Field, Options};

use crate::support::{Bench, assert_has, assert_refused, columns, id_of};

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
        &["line 3", "--column environment=", "benchmark=task"],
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

#[test]
fn a_column_can_be_a_path_into_json() {
    let options = columns(&["reward=info.scores[1].f1", "environment=info.a.b"]);
    let info = r#"{"a.b": "t", "scores": [{}, {"f1": 0.25}]}"#;
    let lines =
        format!("{{\"model\": \"a\", \"info\": {info}}}\n{{\"model\": \"a\", \"info\": {{\"a.b\": \"u\"}}}}");
    for table in [lines, format!("model;info\na;{info}\na;{{\"a.b\": \"u\"}}\n")] {
        let bench = Bench::new();
        bench.table(table, &options);
        assert_eq!(names(&bench), ["a on t", "a on u"]);
        assert_eq!(
            bench.outcomes(),
            [Outcome::from_scores(None, Some(0.25)), Outcome::Fault(Fault::Unscored)]
        );
        let misspelt = columns(&["reward=info.scorse", "environment=info.a.b"]);
        assert_has(&bench.refused("t.csv", &misspelt), &["no column is called \"info.scorse\""]);
    }
}

#[test]
fn a_score_can_be_a_share_and_its_header_can_say_that_less_is_better() {
    let bench = Bench::new();
    bench.table("model,task,passed,score\na,t1,no,3/4\na,t2,yes,2/2\n", &Options::default());
    assert_eq!(bench.rewards(), [0.75, 1.0]);
    let table = "model,task,Word Perplexity\na,t,30\nb,t,12\n";
    let imported = Bench::new().table(table, &columns(&["reward=word_perplexity"]));
    assert_eq!(&*imported.summary.candidates[0].name, "b");
}

#[test]
fn ids_that_went_through_a_float_are_their_numbers() {
    let table =
        |ids: [&str; 3]| format!("model,task,reward\n{}", ids.map(|id| format!("a,{id},1\n")).concat());
    assert_eq!(id_of(table(["0.0", "7.0", "1e+05"])), id_of(table(["0", "7", "100000"])));
    let bench = Bench::new();
    bench.table(table(["007", "1.10", "12e3"]), &Options::default());
    assert_eq!(names(&bench), ["a on 007", "a on 1.10", "a on 12e3"]);
    assert_refused(table(["1", "2", "1.23457E+11"]), &["line 4", "lost its last digits"]);
}

#[test]
fn a_number_and_its_text_are_one_task_unless_a_candidate_has_both() {
    let table = |second| {
        format!(
            r#"[{{"model": "a", "task": 1, "reward": 1}}, {{"model": "{second}", "task": "1", "reward": 0}}]"#
        )
    };
    assert_eq!(id_of(table("b")), id_of("model,task,reward\na,1,1\nb,1,0\n"));
    assert_refused(table("a"), &["as a number and as text", "--column repetition=none"]);
    assert_eq!(Bench::new().table(table("a"), &columns(&["repetition=none"])).summary.repetitions, 2);
}

#[test]
fn removing_secrets_merges_no_names() {
    let bench = Bench::new();
    let [first, second] = ["a1B2", "c3D4"].map(|part| format!("sk-{}", part.repeat(6)));
    let imported =
        bench.table(format!("model,task,reward\na,{first},1\na,{second},0\n"), &Options::default());
    assert_eq!((imported.summary.environments, imported.summary.repetitions), (2, 1));
    assert!(names(&bench).iter().all(|name| name.starts_with("a on [redacted] #")));
    assert_refused("model,task,reward\na,ftp://u:one@h,1\na,ftp://u:two@h,0\n", &["line 3", "secret"]);
}

#[test]
fn no_flag_is_ignored() {
    let bench = Bench::new();
    bench.write("t.csv", "candidate,tool,task,reward\na,x,t,1\n");
    let named = Options { candidate: Some("mine".into()), ..Options::default() };
    assert_has(&bench.refused("t.csv", &named), &["each names its own", "--column candidate=none"]);
    assert_has(&bench.refused("t.csv", &columns(&["agent=tool"])), &["has no effect"]);
    let scored = Options { scorer: Some("judge".into()), ..Options::default() };
    assert_has(&bench.refused("t.csv", &scored), &["no column is called \"judge\""]);
    bench.import("t.csv", &Options { candidate: named.candidate, ..columns(&["candidate=none"]) });
    assert_eq!(names(&bench), ["mine on t"]);
}

#[test]
fn a_folder_names_the_one_candidate_of_its_table() {
    let bench = Bench::new();
    let options = Options { name: "t".parse().ok(), candidate_per_folder: true, ..Options::default() };
    bench.write("in/x/r.csv", "model,task,reward\na,t,1\n");
    bench.write("in/y/r.csv", "task,reward\nt,0\n");
    bench.import("in", &options);
    assert_eq!(names(&bench), ["x on t", "y on t"]);
    bench.write("in/z/r.csv", "model,task,reward\na,t,1\nb,t,1\n");
    assert_has(&bench.refused("in", &options), &["several candidates", "\"a\" and \"b\""]);
}
