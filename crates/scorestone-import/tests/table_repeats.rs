//! Repeated rows: repetitions, or other tasks, benchmarks or variants.

use scorestone_import::{Imported, Options};

use crate::support::{Bench, assert_has, assert_refused, columns};

/// Two tasks under each of two values of a column. The first value passes.
fn table(header: &str, [first, second]: [&str; 2]) -> String {
    format!("model,task_id,{header},passed\nm,1,{first},1\nm,2,{first},1\nm,1,{second},0\nm,2,{second},0\n")
}

/// The numbers of candidates, environments and repetitions.
fn shape(table: &str, options: &Options) -> [u64; 3] {
    let Imported { summary, .. } = Bench::new().table(table, options);
    [summary.candidates.len() as u64, summary.environments, summary.repetitions]
}

#[test]
fn a_benchmark_column_is_the_environments_benchmark() {
    for header in ["benchmark", "Dataset"] {
        assert_eq!(shape(&table(header, ["math", "code"]), &Options::default()), [1, 4, 1]);
    }
    let bench = Bench::new();
    bench.write("t.csv", table("benchmark", ["math", "code"]));
    let one = Options { benchmark: Some("all".into()), ..Options::default() };
    assert_has(&bench.refused("t.csv", &one), &["\"benchmark\"", "leave out --benchmark"]);
}

#[test]
fn a_prompt_under_which_each_task_ran_is_a_variant() {
    let imported = Bench::new().table(table("prompt", ["short", "long"]), &Options::default());
    let rows: Vec<_> =
        imported.summary.candidates.iter().map(|row| (&*row.name, row.strict_reward_mean)).collect();
    assert_eq!(rows, [("m (prompt=short)", 1.0), ("m (prompt=long)", 0.0)]);
    let labelled = table("trial,prompt", ["1,short", "1,long"]);
    assert_eq!(shape(&labelled, &Options::default()), [2, 2, 1]);
}

#[test]
fn any_other_telling_column_is_refused_with_each_reading() {
    for header in ["temperature", "split", "flavour", "question_id"] {
        let table = table(header, ["0", "1"]);
        let [variant, benchmark, task] =
            ["variant", "benchmark", "environment"].map(|field| format!("{field}={header}"));
        assert_refused(&table, &[&variant, &benchmark, &task, "repetition=none"]);
        assert_eq!(shape(&table, &columns(&[&variant])), [2, 2, 1]);
        assert_eq!(shape(&table, &columns(&[&benchmark])), [1, 4, 1]);
        assert_eq!(shape(&table, &columns(&[&task, "benchmark=task_id"])), [1, 4, 1]);
        assert_eq!(shape(&table, &columns(&["repetition=none"])), [1, 2, 2]);
    }
    let two = table("effort,temperature", ["low,0", "high,1"]);
    assert_refused(&two, &["variant=effort,temperature"]);
    assert_eq!(shape(&two, &columns(&["variant=effort,temperature"])), [2, 2, 1]);
    assert_refused("model,task,id,passed\na,gsm,1,1\na,gsm,2,0\nb,gsm,1,0\nb,gsm,2,0\n", &["environment=id"]);
}

#[test]
fn values_that_differ_from_run_to_run_are_not_ambiguous() {
    for header in
        ["seed", "run_id", "sample_id", "id", "started_at", "model_output", "failure_mode", "Unnamed: 0"]
    {
        assert_eq!(shape(&table(header, ["1", "2"]), &Options::default()), [1, 2, 2], "{header}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    let rows = (0..80).map(|row| format!("m,{},1,{},{}\n", row / 2, random.bool(), random.u32(..)));
    let table = format!("model,task,passed,flaky,blob\n{}", rows.collect::<String>());
    assert_eq!(shape(&table, &Options::default()), [1, 40, 2]);
}

#[test]
fn one_environment_for_all_tasks_is_only_where_they_ran() {
    let table = "model,environment,task_name,passed\nm,docker,t1,1\nm,docker,t2,0\n";
    assert_eq!(shape(table, &Options::default()), [1, 2, 1]);
    assert_refused(
        format!("{table}m,modal,t1,1\n"),
        &["line 3", "environment=task_name", "benchmark=environment"],
    );
}

#[test]
fn a_variant_in_one_table_is_one_in_all() {
    let both = table("prompt", ["short", "long"]);
    let short = "model,task_id,prompt,passed\nm,3,short,1\n";
    let bench = Bench::new();
    bench.table(&both, &Options::default());
    assert_eq!(bench.table(short, &Options::default()).summary.candidates.len(), 2);

    let bench = Bench::new();
    let into_t = Options { name: Some("t".parse().unwrap()), ..Options::default() };
    bench.write("all/both.csv", both);
    bench.write("all/short.csv", short);
    bench.import("all/short.csv", &into_t);
    assert_has(&bench.refused("all/both.csv", &into_t), &["together", "variant=prompt"]);
    assert_eq!(bench.import("all", &into_t).experiments[0].summary.candidates.len(), 2);
}

#[test]
fn a_trial_number_that_runs_on_across_models_or_prompts_hides_nothing() {
    for header in ["model_name", "prompt"] {
        let table = table(&format!("trial,{header}"), ["1,x", "2,y"]);
        let variant = format!("variant={header}");
        assert_refused(&table, &[&variant]);
        assert_eq!(shape(&table, &columns(&[&variant])), [2, 2, 1]);
        assert_eq!(shape(&table, &columns(&["repetition=none"])), [1, 2, 2]);
    }
    assert_eq!(shape(&table("trial,prompt", ["1,x", "2,x"]), &Options::default()), [1, 2, 2]);
}

#[test]
fn a_column_that_restates_the_score_is_no_variant() {
    assert_eq!(shape(&table("grade,judge_verdict", ["C,yes", "I,no"]), &Options::default()), [1, 2, 2]);
    assert_refused("model,task,grade,score\nm,1,3,1\nm,1,4,0\nm,2,3,0\nm,2,4,0\n", &["variant=grade"]);
}

#[test]
fn item_and_model_ids_serve_where_nothing_else_does() {
    assert_eq!(shape("item_id,model_id,score\n1,a,1\n1,b,0\n", &Options::default()), [2, 1, 1]);
    let imported = Bench::new().table("task,agent,model_id,score\n1,x,a,1\n", &Options::default());
    assert_eq!(&*imported.summary.candidates[0].name, "x");
}
