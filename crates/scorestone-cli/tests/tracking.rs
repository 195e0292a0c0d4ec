//! Labels, corrections against new runs, and `history`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

/// Imports one character an environment, for the candidate `a`: its reward, or `!` for a fault.
fn import(sandbox: &Sandbox, file: &str, marks: &str, flags: &[&str]) {
    let row = |(task, mark): (usize, char)| format!("a,t{task},{}\n", mark.to_string().replace('!', ""));
    sandbox.write(file, format!("model,task,reward\n{}", marks.char_indices().map(row).collect::<String>()));
    let name: &[&str] = if flags.contains(&"--name") { &[] } else { &["--name", "n"] };
    sandbox.ok(&[&["import", file], name, flags].concat());
}

/// The kind of change, both scores, the number of flips, and why the loosest gate fails.
fn change(sandbox: &Sandbox, old: &str, new: &str) -> Value {
    let change: Value =
        serde_json::from_str(&sandbox.run(&["compare", old, new, "--max-drop", "1", "--json"]).stdout)
            .unwrap();
    let one = &change["pairs"][0];
    let flips = one["flips"].as_array().unwrap().len();
    let reason = &change["gate"]["failures"][0]["reason"];
    json!([one["kind"], one["old_strict_reward_mean"], one["new_strict_reward_mean"], flips, reason])
}

#[test]
fn a_correction_is_compared_whole_and_is_no_run() {
    let sandbox = Sandbox::new();
    import(&sandbox, "r.csv", "1110", &[]);
    import(&sandbox, "r.csv", "1100", &["--replace"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["corrected", 0.75, 0.5, 1, "only_corrected"]));
    assert_has(&sandbox.ok(&["compare", "n~1", "n"]), "1 Attempt corrected or regraded");
    import(&sandbox, "r.csv", "0011", &["--replace"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["corrected", 0.5, 0.5, 4, "only_corrected"]));
    assert_eq!(change(&sandbox, "n", "n"), json!(["unchanged", 0.5, 0.5, 0, "nothing_new"]));

    import(&sandbox, "r.csv", "0011", &["--benchmark", "b"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["corrected", 0.5, 0.5, 0, "only_corrected"]));

    let log = sandbox.json(&["list", "n"]);
    let id = |back: usize| log[back]["id"].as_str().unwrap();
    assert_eq!(change(&sandbox, id(3), id(2))[0], "corrected");
}

#[test]
fn tables_are_two_runs_however_many_rows_are_equal() {
    let sandbox = Sandbox::new();
    for (name, marks) in [("n", "1110"), ("same", "1110"), ("worse", "1100")] {
        import(&sandbox, "r.csv", marks, &["--name", name]);
    }
    assert_eq!(change(&sandbox, "n", "same"), json!(["new_run", 0.75, 0.75, 0, null]));
    assert_eq!(change(&sandbox, "n", "worse"), json!(["new_run", 0.75, 0.5, 1, null]));
    for flags in [&["--fresh"][..], &["--fresh"], &["--append"], &["--label", "x"]] {
        import(&sandbox, &format!("{}.csv", flags[0].trim_start_matches('-')), "1110", flags);
        assert_eq!(change(&sandbox, "n~1", "n"), json!(["new_run", 0.75, 0.75, 0, null]), "{flags:?}");
    }

    for (name, marks) in [("main", "1110"), ("copy", "1110"), ("branch", "1100")] {
        import(&sandbox, "r.csv", marks, &["--name", name, "--label", "today"]);
    }
    assert_eq!(change(&sandbox, "main", "copy")[4], "nothing_new");
    assert_eq!(change(&sandbox, "main", "branch"), json!(["new_run", 0.75, 0.5, 1, null]));
}

fn harbor_trial(
    sandbox: &Sandbox,
    job: &str,
    task: usize,
    version: &str,
    reward: u8,
    regrades: Option<&str>,
) {
    let hour = if regrades.is_some() { 11 } else { 10 };
    let source = regrades
        .map(|job| json!({"action": "regrade", "type": "local", "trial_id": format!("{job}-{task}")}));
    let result = json!({
        "id": format!("{job}-{task}"), "task_name": format!("t{task}"), "trial_name": format!("t{task}__{job}"),
        "agent_info": {"name": "agent", "version": version, "model_info": {"name": "m"}},
        "config": {"agent": {"name": "agent"}, "source_trial": source},
        "verifier_result": {"rewards": {"reward": reward}},
        "started_at": format!("2025-03-01T{hour}:00:00Z"), "finished_at": format!("2025-03-01T{hour}:00:05Z"),
    });
    sandbox.write(&format!("{job}/t{task}__{job}/result.json"), result.to_string());
}

#[test]
fn a_regrade_is_a_correction_and_a_new_version_is_the_same_agent() {
    let sandbox = Sandbox::new();
    for task in 0..4 {
        harbor_trial(&sandbox, "first", task, "1.0.0", 1, None);
        harbor_trial(&sandbox, "next", task, "1.1.0", u8::from(task == 0), None);
    }
    harbor_trial(&sandbox, "regrade", 0, "1.0.0", 0, Some("first"));
    sandbox.ok(&["import", "first", "--name", "n", "--label", "one"]);
    sandbox.ok(&["import", "first", "--name", "twin"]);
    assert_eq!(change(&sandbox, "twin", "n")[4], "nothing_new");
    assert_eq!(sandbox.json(&["list", "twin"])[0]["label"], Value::Null);

    sandbox.ok(&["import", "regrade", "--name", "n"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["corrected", 1.0, 0.75, 1, "only_corrected"]));
    sandbox.ok(&["import", "next", "--name", "n"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["new_run", 0.75, 0.25, 4, null]));
    assert_has(&sandbox.ok(&["compare", "n~1", "n", "--candidate", "agent 1.0.0 + m"]), "0 → 1.1.0 + m");
    assert_eq!(scores(&sandbox.json(&["history", "n"])), [0.75, 0.25]);
}

#[test]
fn a_cell_that_is_redone_amends_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("project/tasks.csv", "id,prompt\nt0,?\nt1,?\nt2,?\nt3,?\n");
    sandbox.write(
        "project/experiment.toml",
        "name = 'n'\nenvironments = 'tasks.csv'\nverifier = 'grep -q yes \"$SCORESTONE_OUTPUT\"'\n\
         [[candidates]]\nname = 'a'\ncommand = 'echo $ANSWER_KEY'\nenv = ['ANSWER_KEY']\n",
    );
    let run = |answer: &str, flags: &[&str]| {
        let mut command = sandbox.command(&[&["run", "project"], flags].concat());
        assert!(command.env("ANSWER_KEY", answer).output().unwrap().status.success());
    };
    run("yes", &["--label", "one"]);
    run("yes", &["--label", "two"]);
    assert_eq!(change(&sandbox, "n~1", "n")[4], "nothing_new");
    run("no", &["--redo", "t0"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["amended", 1.0, 0.75, 1, "mostly_ungraded"]));
    run("yes", &["--redo", "all", "--label", "three"]);
    assert_eq!(change(&sandbox, "n~1", "n"), json!(["new_run", 0.75, 1.0, 1, null]));

    let history = sandbox.json(&["history", "n"]);
    let labels: Vec<_> =
        history["versions"].as_array().unwrap().iter().map(|one| one["label"].clone()).collect();
    assert_eq!(json!(labels), json!(["three", null, "two", "one"]));
    assert_eq!(scores(&history), [1.0, 0.75, 1.0]);
}

fn scores(history: &Value) -> Vec<f64> {
    let runs = history["candidates"][0]["runs"].as_array().unwrap();
    runs.iter().map(|run| run["score"].as_f64().unwrap()).collect()
}

#[test]
fn history_says_the_same_of_fresh_nights_and_of_appended_ones() {
    for mode in ["--fresh", "--append"] {
        let sandbox = Sandbox::new();
        for (label, marks) in [("mon", "1111"), ("tue", "101!"), ("wed", "1101"), ("thu", "0101")] {
            import(&sandbox, "r.csv", marks, &[mode, "--label", label]);
        }
        import(&sandbox, "r.csv", "1101", &["--replace", "--label", "thu"]);
        let history = sandbox.json(&["history", "n"]);
        assert_eq!(scores(&history), [1.0, 0.5, 0.75, 0.75], "{mode}");
        let brief =
            |one: &Value| json!([one["environment"], one["last_flip"]["label"], one["flips"], one["flaky"]]);
        let environments: Vec<_> =
            history["candidates"][0]["environments"].as_array().unwrap().iter().map(brief).collect();
        assert_eq!(json!(environments), json!([["t2", "wed", 1, false], ["t1", "wed", 2, true]]), "{mode}");
        let board = &history["versions"][0]["candidates"][0]["strict_reward_mean"];
        assert_eq!(*board, sandbox.json(&["summary", "n"])["candidates"][0]["strict_reward_mean"]);

        let text = sandbox.ok(&["history", "n"]);
        ["█▅▆▆", "n~2 (wed)", "corrected", "2 flipped, 1 flaky"]
            .iter()
            .for_each(|part| assert_has(&text, part));
        sandbox.fails(4, &["history", "n", "--max-cells", "3"]);
        sandbox.fails(3, &["history", "other"]);
    }
}

#[test]
fn a_label_stays_text_and_travels_with_a_copy() {
    let sandbox = Sandbox::new();
    let label = "@team|[x](y) \u{202e}";
    import(&sandbox, "r.csv", "10", &["--label", label]);
    assert_has(&sandbox.ok(&["history", "n", "--format", "markdown"]), "| `@team\\|[x](y) \\u{202e}` |");
    assert!(!sandbox.ok(&["list", "n"]).contains('\u{202e}'));
    for flags in [&["--as", "plain"][..], &["--as", "merged", "--merge"]] {
        sandbox.ok(&[&["copy", "n", "--to", "other.db"], flags].concat());
        assert_eq!(sandbox.json(&["list", flags[1], "--ledger", "other.db"])[0]["label"], label);
    }
    for bad in ["", "a\nb", &"x".repeat(201), "postgres://me:hunter2hunter2@host/db"] {
        sandbox.fails(2, &["import", "r.csv", "--label", bad]);
    }
}

fn table(sandbox: &Sandbox, rows: &str, flags: &[&str]) {
    sandbox.write("r.csv", rows.replace(' ', "\n").replace('_', " "));
    sandbox.ok(&[&["import", "r.csv", "--name", "n"], flags].concat());
}

fn labelled_scores(history: &Value) -> Value {
    let runs = history["candidates"][0]["runs"].as_array().unwrap();
    runs.iter().map(|run| json!([run["label"], run["score"]])).collect()
}

#[test]
fn a_gap_never_improves_a_score_in_history() {
    for (sign, flags) in [(-1.0, &["--fresh"][..]), (1.0, &["--fresh", "--lower-is-better"])] {
        let sandbox = Sandbox::new();
        for rest in ["a,t1,".into(), format!("a,t1,{}", sign * 9.0), String::new()] {
            table(&sandbox, &format!("model,task,reward a,t0,{sign} {rest}"), flags);
        }
        let history = sandbox.json(&["history", "n"]);
        assert_eq!(scores(&history), [sign * 5.0; 3]);
        assert_eq!(history["versions"][2]["candidates"][0]["run_score"], sign * 5.0);
    }
}

#[test]
fn runs_that_arrive_together_stay_apart() {
    let nights = json!([["mon", 1.0], ["tue", 1.0], ["wed", 0.0]]);
    let sandbox = Sandbox::new();
    table(&sandbox, "run,model,task,reward mon,a,t,1 tue,a,t,1 wed,a,t,0", &[]);
    let history = sandbox.json(&["history", "n"]);
    assert_eq!(labelled_scores(&history), nights);
    let environment = &history["candidates"][0]["environments"][0];
    assert_eq!(json!([environment["flips"], environment["flaky"]]), json!([1, false]));

    let sandbox = Sandbox::new();
    table(&sandbox, "run,model,task,reward b10,a,t,0 b9,a,t,1", &[]);
    assert_eq!(labelled_scores(&sandbox.json(&["history", "n"])), json!([["b9", 1.0], ["b10", 0.0]]));

    let sandbox = Sandbox::new();
    for (label, marks) in [("mon", "11"), ("tue", "11"), ("wed", "00")] {
        import(&sandbox, "r.csv", marks, &["--label", label]);
    }
    assert_eq!(change(&sandbox, "n~2", "n"), json!(["new_run", 1.0, 0.0, 2, null]));
    sandbox.ok(&["copy", "n", "--to", "other.db"]);
    assert_eq!(labelled_scores(&sandbox.json(&["history", "n", "--ledger", "other.db"])), nights);
    sandbox.ok(&["rm", "n~1", "--yes"]);
    assert_eq!(labelled_scores(&sandbox.json(&["history", "n"])), nights);
}

#[test]
fn the_version_that_ran_last_is_matched_where_nights_add_up() {
    for is_labelled in [true, false] {
        let sandbox = Sandbox::new();
        let night = |version: &str, label: &str| {
            let flags: &[&str] = if is_labelled { &["--label", label] } else { &["--append"] };
            table(&sandbox, &format!("model,task,reward agent_{version},t,1"), flags);
        };
        let pairs = |old: &str| -> Value {
            let change = sandbox.json(&["compare", old, "n", "--gate"]);
            change["pairs"].as_array().unwrap().iter().map(|pair| json!([pair["b"], pair["a"]])).collect()
        };
        [("v2", "mon"), ("v1", "tue"), ("v3", "wed")]
            .iter()
            .for_each(|(version, label)| night(version, label));
        assert_eq!(pairs("n~1"), json!([["agent v1", "agent v3"]]));
        assert_eq!(pairs("n~2"), json!([["agent v2", "agent v3"]]));
        sandbox.run(&["compare", "n~1", "n", "--gate", "--candidate", "agent v2"]).exits(6);
        sandbox.run(&["compare", "n", "n", "--gate"]).exits(6);
    }

    // Versions that run side by side supersede nothing.
    let sandbox = Sandbox::new();
    for (version, label) in [("v1", "mon"), ("v2", "mon"), ("v2", "tue")] {
        table(&sandbox, &format!("model,task,reward agent_{version},t,1"), &["--label", label]);
    }
    sandbox.run(&["compare", "n~1", "n", "--gate"]).exits(6);
}

#[test]
fn a_correction_is_no_run_in_another_experiment_either() {
    let sandbox = Sandbox::new();
    for name in ["n", "m"] {
        import(&sandbox, "r.csv", "1111", &["--name", name, "--label", "mon"]);
    }
    import(&sandbox, "r.csv", "1110", &["--name", "m", "--label", "mon", "--replace"]);
    assert_eq!(change(&sandbox, "n", "m"), json!(["corrected", 1.0, 0.75, 1, "only_corrected"]));
    assert_eq!(change(&sandbox, "m", "n")[4], "only_corrected");
}

#[test]
fn an_imported_namesake_does_not_stand_for_a_candidate_that_was_run() {
    let sandbox = Sandbox::new();
    sandbox.write("project/tasks.csv", "id,prompt\nt0,?\n");
    sandbox.write(
        "project/experiment.toml",
        "name = 'n'\nenvironments = 'tasks.csv'\nverifier = 'true'\n[[candidates]]\nname = 'a'\ncommand = 'cat'\n",
    );
    sandbox.ok(&["run", "project"]);
    import(&sandbox, "r.csv", "0", &[]);
    let history = sandbox.json(&["history", "n"]);
    assert_eq!((scores(&history), history["candidates"].as_array().unwrap().len()), (vec![1.0], 2));
    assert_eq!(change(&sandbox, "n~1", "n")[4], "nothing_new");
}
