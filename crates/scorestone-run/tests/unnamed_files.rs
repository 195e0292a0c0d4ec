//! Project files that commands read without naming them.

use scorestone::Ledger;
use scorestone_run::Options;

use crate::project::{FAIL, PASS, Project, assert_has, one_at_a_time};

const CHECK: &str = "sh $SCORESTONE_PROJECT/check.sh";

/// How many cells run after `file` is written.
fn reruns(project: &Project, file: &str) -> u64 {
    project.write(file, format!("true # {}", fastrand::u64(..)));
    project.run().progress.ran
}

#[test]
fn an_edited_helper_leaves_no_old_verdict_standing() {
    let project = Project::new();
    project.write("check.sh", r#". "$(dirname "$0")/$(echo ru)les.sh""#);
    project.write("rules.sh", "exit 0");
    assert_eq!(project.define("", CHECK, &["true"]).outcomes(), [PASS]);
    project.write("rules.sh", "exit 1");
    assert_eq!(project.outcomes(), [FAIL]);
    project.write("rules.sh", "exit 0");
    assert_eq!((project.run().progress.ran, project.attempts()[0].facts.outcome), (0, PASS));
}

#[test]
fn code_always_counts_and_a_document_once_it_is_hinted_at() {
    let project = Project::new();
    project.write(
        "check.sh",
        r#": "$d/$SCORESTONE_TASK.json" "$d"/answers/* "$d/threshold" "$d/$SCORESTONE_TASK""#,
    );
    project.write("index.json", r#"["more.tsv"]"#);
    project.define("ignore = ['notebooks', '*.ps1']", CHECK, &["true"]).run();
    for file in ["conftest.py", "lib/deep/x.rb", ".env", "tasks/common.sh", "one.json", "answers/a/1.txt"] {
        assert_eq!(reruns(&project, file), 1, "{file}");
    }
    for file in ["threshold", "one", "more.tsv", "requirements.txt"] {
        assert_eq!(reruns(&project, file), 1, "{file}");
    }
    project.write(".venv/pyvenv.cfg", "home = x");
    for file in ["results.csv", "reports/a.html", "run.log", "err", "README.md", "check.sh~", ".venv/a.py"] {
        assert_eq!(reruns(&project, file), 0, "{file}");
    }
    for file in ["notebooks/plot.py", "tools/a.ps1", "node_modules/a/index.js"] {
        assert_eq!(reruns(&project, file), 0, "{file}");
    }
}

#[test]
fn what_the_verifier_spells_in_part_or_in_whole_counts() {
    let project = Project::new();
    project.write("check.sh", ": $d/answer* $d/README.md $d/strict $d/checks/*");
    project.write("lib/instruction.md", "for people");
    project.write("checks/a.sh", "true");
    project.define("", CHECK, &["true\ninputs = ['checks']", "true"]).run();
    for file in ["answers.tsv", "README.md", "lib/rules.sh", "checks/a.sh"] {
        assert_eq!(reruns(&project, file), 2, "{file}");
    }
    for (empty, cells) in [("piped.md", 0), ("strict", 2), ("lib/__init__.py", 2)] {
        project.write(empty, "");
        assert_eq!(project.run().progress.ran, cells, "{empty}");
    }
}

#[test]
fn a_ledger_never_counts() {
    let project = Project::new();
    project.write("check.sh", ": answers.db");
    project.define("", CHECK, &["true"]).run();
    let copy = Ledger::open(project.path("shard.db")).unwrap().room("default").unwrap();
    let suite = scorestone_run::Suite::load(project.path("experiment.toml")).unwrap();
    suite.run(&copy, &Options { worlds: Some(project.path("worlds")), ..Options::default() }).unwrap();
    drop(copy);
    assert_eq!((project.run().progress.ran, reruns(&project, "answers.db")), (0, 1));
}

#[test]
fn one_candidates_files_redo_no_other_unless_that_reads_them() {
    let project = Project::new();
    for file in ["check.sh", "a.sh", "b.sh", "shared.py"] {
        project.write(file, "true");
    }
    let [a, b] = ["sh $SCORESTONE_PROJECT/a.sh\ninputs = ['shared.py']", "sh $SCORESTONE_PROJECT/b.sh"];
    project.define("", CHECK, &[a, b]).run();
    assert_eq!(["a.sh", "shared.py"].map(|file| reruns(&project, file)), [1, 1]);

    project.define("# command = 'sh $SCORESTONE_PROJECT/b.sh'", CHECK, &[a]);
    assert_eq!(project.run().progress.ran, 0);

    project.write("check.sh", "python3 -c 'from shared import grade'");
    project.write("b.sh", ": prompt.md");
    project.define("", CHECK, &[a, b]).run();
    assert_eq!(["shared.py", "prompt.md"].map(|file| reruns(&project, file)), [2, 1]);
}

#[test]
fn a_verifier_reaches_the_project_through_an_environment_or_not_at_all() {
    let project = Project::new();
    project.define("", "sh test.sh", &["true"]);
    project.write("tasks/one/workspace/test.sh", "true");
    project.run();
    assert_eq!(reruns(&project, "lib.sh"), 0);
    project.write("tasks/one/workspace/test.sh", ". $SCORESTONE_PROJECT/lib.sh");
    project.run();
    assert_eq!(reruns(&project, "lib.sh"), 1);
    assert_has(&project.notes.lock().unwrap().join("\n"), "cells run again because lib.sh changed");
}

#[test]
fn a_helper_that_changes_during_the_run_stops_it() {
    let project = Project::new();
    project.write("check.sh", "true");
    project.write("rules.sh", "true");
    project.write("agent.sh", "echo >> $(dirname $0)/rules.sh");
    project.define("repetitions = 3", CHECK, &["sh $SCORESTONE_PROJECT/agent.sh\nconfine = false"]);
    let report = project.try_run(one_at_a_time()).unwrap();
    assert_eq!(report.progress.ran, 1);
    assert_has(&report.stopped[0].reason, "rules.sh changed during the run; if no command reads it");
}
