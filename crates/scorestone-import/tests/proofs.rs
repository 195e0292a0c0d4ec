//! What only all sources together can tell: it is proved, stated or refused.

use scorestone::record::Outcome;
use scorestone_import::{Imported, Options};
use serde_json::{Value, json};

use crate::harness::{counts, into_t, names, warnings, with};
use crate::inspect::{header, json_log, sample};
use crate::support::{Bench, assert_has};

/// A Harbor job with one passed trial of each task, whose content is its name.
fn job(bench: &Bench, folder: &str, tasks: &[&str], changes: Value) {
    bench.write(
        &format!("{folder}/result.json"),
        json!({"n_total_trials": tasks.len(), "stats": {}}).to_string(),
    );
    for (index, task) in tasks.iter().enumerate() {
        let trial = json!({
            "id": format!("{folder}/{task}"), "task_name": task, "trial_name": format!("t{index}__1"),
            "task_checksum": task, "source": "bench", "config": {"agent": {"name": "coder"}},
            "agent_info": {"name": "coder", "version": "1"}, "verifier_result": {"rewards": {"reward": 1.0}},
        });
        bench.write(&format!("{folder}/t{index}__1/result.json"), with(trial, changes.clone()).to_string());
    }
}

fn of_model(model: &str, changes: Value) -> Value {
    with(json!({"agent_info": {"model_info": {"name": model}}}), changes)
}

/// An Inspect log with a sample for each question and its scores, numbered from 1.
fn log(bench: &Bench, model: &str, samples: &[(&str, Value)], changes: Value) {
    let numbered = (1..).zip(samples).map(|(id, (question, scores))| {
        let scores = scores.as_object().unwrap().iter().map(|(name, value)| (name, json!({"value": value})));
        let mut sample = sample("", json!(null), json!({"id": id, "input": question}));
        sample["scores"] = scores.map(|(name, score)| (name.clone(), score)).collect();
        sample
    });
    let changes = with(json!({"eval": {"model": model, "task_id": format!("Run-{model}")}}), changes);
    bench
        .write(&format!("logs/{model}.json"), json_log(&header(&[], changes), &numbered.collect::<Vec<_>>()));
}

fn import(bench: &Bench, path: &str, options: Options) -> Imported {
    bench.import(path, &options).experiments.remove(0)
}

fn scorers(order: [&str; 2]) -> Value {
    json!({"eval": {"scorers": order.map(|name| json!({"name": name}))}})
}

#[test]
fn jobs_without_a_model_are_one_candidate_only_in_one_folder() {
    let bench = Bench::new();
    for folder in ["in/red/first", "in/red/second", "in/blue/first"] {
        job(&bench, folder, &["add", "sort"], json!({}));
    }
    assert_has(&bench.refused("in", &into_t()), &["--candidate-per-folder", "--candidate NAME"]);
    assert!(bench.room.experiments().unwrap().is_empty());
    assert_eq!(counts(&bench.add("in/red")), [[4, 0, 0]]);
    assert_has(&bench.refused("in/blue", &into_t()), &["--candidate NAME"]);

    let apart = import(&bench, "in", Options { candidate_per_folder: true, ..into_t() });
    assert_eq!((names(&apart), apart.merged.replaced), (vec!["blue", "red"], 4));
    assert_has(&bench.attachment(&bench.attempts()[0], "candidate.json"), &["coder"]);
    let together = import(&bench, "in", Options { candidate: Some("Team".into()), ..into_t() });
    assert_eq!((names(&together), counts(&together)), (vec!["Team"], vec![[6, 0, 0]]));
}

#[test]
fn a_submissions_folder_names_its_row_and_a_result_outside_any_is_refused() {
    let bench = Bench::new();
    for team in ["red", "blue"] {
        job(&bench, &format!("in/{team}/job"), &["add"], json!({}));
        bench.write(&format!("in/{team}/metadata.yaml"), "agent_url: https://example.org\n");
    }
    assert_eq!(names(&bench.add("in")), ["blue", "red"]);
    assert_eq!(bench.add("in/red/job").merged.present, 1);
    let per_folder = Options { candidate_per_folder: true, ..into_t() };
    assert_has(&bench.refused("in/red/job", &per_folder), &["no candidate's folder"]);
}

#[test]
fn a_named_candidate_takes_the_missing_cells_of_its_earlier_name_along() {
    let bench = Bench::new();
    log(&bench, "m", &[("q", json!({"grade": "C"}))], json!({}));
    import(&bench, "logs", Options { repetitions: 3.try_into().ok(), ..into_t() });
    let named = import(&bench, "logs", Options { candidate: Some("Mine".into()), ..into_t() });
    assert_eq!((names(&named), counts(&named)), (vec!["Mine"], vec![[1, 0, 2]]));
}

#[test]
fn labels_are_one_benchmark_if_content_proves_it_or_the_user_says_so() {
    let bench = Bench::new();
    job(&bench, "in/a", &["add", "sort"], of_model("a", json!({})));
    job(&bench, "in/b", &["add", "sort"], of_model("b", json!({"source": "bench-2.0"})));
    let together = bench.add("in");
    assert_eq!(counts(&together), [[2, 0, 0]; 2]);
    let one_by_one = Bench::new();
    let add = |job| scorestone_import::import(&one_by_one.room, &[bench.path(job)], &into_t()).unwrap();
    assert_eq!([add("in/a"), add("in/b")][1].experiments[0].merged.id, together.merged.id);

    job(&bench, "in/c", &["org/add", "org/sort"], of_model("c", json!({"source": "org/bench"})));
    assert_has(&bench.refused("in", &into_t()), &["share no environment", "--benchmark bench"]);
    let stated = import(&bench, "in", Options { benchmark: Some("bench".into()), ..into_t() });
    assert_eq!(counts(&stated), [[2, 0, 0]; 3]);
}

#[test]
fn different_benchmarks_stay_apart_and_two_spellings_are_named() {
    let bench = Bench::new();
    job(&bench, "in/a", &["add", "sort", "py-3.11"], of_model("a", json!({})));
    job(&bench, "in/b", &["add", "sort", "py-3-11"], of_model("b", json!({})));
    job(&bench, "in/c", &["draw"], of_model("c", json!({"source": "art"})));
    let report = bench.import("in", &into_t());
    assert_eq!(report.experiments[0].summary.environments, 5);
    assert_has(&warnings(&report), &[r#""py-3-11" and "py-3.11""#]);
}

#[test]
fn a_tables_prefixes_go_under_a_stated_benchmark_unless_they_tell_tasks_apart() {
    let stated = || Options { benchmark: Some("b".into()), ..into_t() };
    let bench = Bench::new();
    bench.write("in/a.csv", "model,task,passed\na,add,1\na,sort,1\n");
    bench.write("in/b.csv", "model,task,passed\nb,org/add,1\nb,org/sort,0\n");
    assert_has(&bench.refused("in", &into_t()), &["--benchmark"]);
    assert_eq!(counts(&import(&bench, "in", stated())), [[2, 0, 0]; 2]);

    let bench = Bench::new();
    bench.write("t.csv", "model,task,passed\na,left/add,1\na,right/add,0\na,Set/1,1\n");
    assert_eq!(import(&bench, "t.csv", stated()).summary.environments, 3);
}

#[test]
fn numbered_tasks_pair_by_content_after_any_shuffle() {
    let mut random = fastrand::Rng::with_seed(13);
    for round in 0..20 {
        let bench = Bench::new();
        let mut questions: Vec<String> = (0..8).map(|number| format!("question {number}")).collect();
        for model in ["a", "b", "c"] {
            random.shuffle(&mut questions);
            let grade = |question: &str| json!({"grade": if question < "question 3" { "C" } else { "I" }});
            let samples: Vec<_> = questions.iter().map(|question| (&**question, grade(question))).collect();
            log(&bench, model, &samples, json!({}));
            if round % 2 == 0 {
                bench.add(&format!("logs/{model}.json"));
            }
        }
        assert_eq!(counts(&bench.add("logs")), [[8, 0, 0]; 3]);
        let outcomes = bench.outcomes();
        assert!(outcomes.chunks(8).all(|row| row == &outcomes[..8]), "round {round}");
    }
}

#[test]
fn equal_numbers_with_other_content_are_other_tasks_unless_the_user_says_so() {
    let pass = || json!({"grade": "C"});
    let bench = Bench::new();
    log(&bench, "a", &[("one", pass()), ("two", pass())], json!({}));
    log(&bench, "b", &[("three", pass()), ("four", pass())], json!({}));
    assert_has(&bench.refused("logs", &into_t()), &["content", "--benchmark sums"]);
    assert_eq!(
        import(&bench, "logs", Options { benchmark: Some("sums".into()), ..into_t() }).summary.environments,
        2
    );

    let bench = Bench::new();
    log(&bench, "a", &[("one", pass()), ("two", pass())], json!({}));
    log(&bench, "b", &[("one", pass()), ("four", pass())], json!({}));
    assert_eq!(counts(&bench.add("logs")), [[2, 0, 1]; 2]);
}

#[test]
fn a_benchmark_has_one_scorer_across_files_and_imports() {
    let bench = Bench::new();
    let samples = [("q", json!({"exact": "I", "loose": "C"}))];
    log(&bench, "a", &samples, scorers(["exact", "loose"]));
    log(&bench, "b", &samples, scorers(["loose", "exact"]));
    assert_has(&bench.refused("logs", &into_t()), &["--scorer exact", "--scorer loose"]);

    bench.add("logs/a.json");
    bench.add("logs/b.json");
    assert_eq!(bench.rewards(), [0.0, 0.0]);
    let loose = || Options { scorer: Some("loose".into()), ..into_t() };
    assert_has(&bench.refused("logs/b.json", &loose()), &["mix", "--scorer exact"]);
    assert_eq!(import(&bench, "logs", loose()).merged.replaced, 2);
    assert_eq!(bench.rewards(), [1.0, 1.0]);

    let for_task = |task: &str| Options { scorers: [(task.into(), "exact".into())].into(), ..into_t() };
    assert_has(&bench.refused("logs", &for_task("sum")), &[r#""sum""#, r#""sums""#]);
    import(&bench, "logs", for_task("sums"));
    assert_eq!(bench.rewards(), [0.0, 0.0]);
}

#[test]
fn on_another_scale_nothing_passes_until_the_user_says_what_does() {
    let bench = Bench::new();
    log(&bench, "a", &[("one", json!({"grade": 1})), ("two", json!({"grade": 1}))], json!({}));
    log(&bench, "b", &[("one", json!({"grade": 1})), ("two", json!({"grade": 7}))], json!({}));
    let passes = || bench.outcomes().into_iter().map(Outcome::has_passed).collect::<Vec<_>>();
    assert_eq!(bench.add("logs").summary.candidates[1].pass_rate, None);
    assert_eq!(passes(), [None; 4]);

    let marked = |mark, lower_is_better| Options { pass_at: Some(mark), lower_is_better, ..into_t() };
    import(&bench, "logs", marked(5.0, false));
    assert_eq!(passes(), [false, false, false, true].map(Some));
    assert_has(&bench.refused("logs/a.json", &marked(1.0, false)), &["--pass-at 5"]);
    assert_eq!(import(&bench, "logs", marked(5.0, true)).summary.candidates[0].name, "a");
    assert_eq!(passes(), [true, true, true, false].map(Some));
}

#[test]
fn less_is_better_by_a_metrics_name_or_by_what_passes_and_one_board_has_one_direction() {
    let bench = Bench::new();
    let perplexity = json!({"eval": {"scorers": [{"name": "word_perplexity"}]}});
    log(&bench, "bad", &[("q", json!({"word_perplexity": 30}))], perplexity.clone());
    log(&bench, "good", &[("q", json!({"word_perplexity": 3}))], perplexity);
    assert_eq!(bench.add("logs").summary.candidates[0].name, "good");
    job(&bench, "job", &["add"], of_model("a", json!({})));
    assert_has(&bench.refused("job", &into_t()), &["rank by less", "--name"]);

    let rows = "model,task,score,passed\nbad,a,9,no\ngood,a,2,yes\n";
    let bench = Bench::new();
    bench.write("t.csv", rows);
    assert_has(&bench.refused("t.csv", &into_t()), &["--lower-is-better"]);
    let proved = bench.table(format!("{rows}bad,b,8,no\ngood,b,1,yes\n"), &into_t());
    assert_eq!(proved.summary.candidates[0].name, "good");
}

#[test]
fn a_dry_run_shows_what_the_import_gives_and_writes_nothing() {
    let bench = Bench::new();
    let dry = || Options { dry_run: true, ..into_t() };
    for model in ["a", "b"] {
        job(&bench, model, &["add", "sort"], of_model(model, json!({})));
        let before = bench.room.experiments().unwrap();
        let shown = import(&bench, model, dry());
        assert_eq!(bench.room.experiments().unwrap(), before);
        let done = bench.add(model);
        assert_eq!((shown.merged, shown.summary), (done.merged, done.summary));
    }
    assert_eq!(bench.room.gc(true).unwrap().attempts, 0);
}

#[test]
fn a_flag_for_tables_is_refused_where_there_is_none() {
    let bench = Bench::new();
    job(&bench, "job", &["add"], json!({}));
    let columns = [("reward".parse().unwrap(), "score".into())].into();
    assert_has(&bench.refused("job", &Options { columns, ..into_t() }), &["for tables"]);
}

#[test]
fn one_dataset_is_two_benchmarks_for_a_model_that_ran_both_and_else_one_in_any_order() {
    let samples = ["one", "two", "three"].map(|question| (question, json!({"grade": "C"})));
    let as_task = |task: &str, model: &str| json!({"eval": {"task": task, "task_id": task, "model": model}});
    let bench = Bench::new();
    log(&bench, "first", &samples, as_task("sums", "a"));
    log(&bench, "second", &samples, as_task("sums_reasoned", "a"));
    assert_eq!(bench.add("logs").summary.environments, 6);

    let bench = Bench::new();
    log(&bench, "first", &samples, as_task("sums", "a"));
    let reversed: Vec<_> = samples.iter().rev().cloned().collect();
    log(&bench, "second", &reversed, as_task("lab/sums", "b"));
    assert_eq!(counts(&bench.add("logs")), [[3, 0, 0]; 2]);
}

#[test]
fn a_model_called_unknown_is_no_model() {
    let bench = Bench::new();
    for folder in ["in/red/first", "in/blue/first"] {
        job(&bench, folder, &["add"], of_model("unknown", json!({})));
    }
    assert_has(&bench.refused("in", &into_t()), &["--candidate-per-folder"]);
}

#[test]
fn a_refusal_names_the_label_that_the_experiment_has() {
    let bench = Bench::new();
    job(&bench, "in/a", &["add", "sort"], of_model("a", json!({})));
    bench.add("in/a");
    job(&bench, "in/b", &["org/add", "org/sort", "org/draw"], of_model("b", json!({"source": "org/bench"})));
    assert_has(&bench.refused("in/b", &into_t()), &["--benchmark bench", "their files again"]);
    assert_eq!(
        import(&bench, "in/b", Options { benchmark: Some("bench".into()), ..into_t() }).summary.environments,
        3
    );
}
