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
