//! A verifier that breaks down is a fault, unless the candidate made it.

use scorestone::record::{Fault, Outcome};

use crate::project::{CHECK, FAIL, PASS, Project, assert_has};

const FAULT: Outcome = Outcome::Fault(Fault::Verifier);

#[test]
fn a_verifier_that_is_killed_or_lacks_a_program_is_a_fault() {
    let project = Project::new();
    for (script, reason) in [
        ("kill -9 $$", "killed by signal 9"),
        ("sh -c 'kill $$'; exit", "killed by signal 15"),
        ("kill -SEGV $$", "crashed with signal 11"),
        ("no-such-tool", "could not start `no-such-tool`"),
        ("test -f answer || exit 1; env no-such-tool", "could not start `no-such-tool`"),
        ("no-such-tool 2> /dev/null", "could not start a program"),
        ("echo '/usr/bin/python3: No module named pytest' >&2; exit 1", "could not start `pytest`"),
    ] {
        project.write("check.sh", script);
        let outcomes = project.define("", "sh $SCORESTONE_PROJECT/check.sh", &["touch answer"]).outcomes();
        assert_eq!(outcomes, [FAULT], "{script}");
        assert_has(&project.text(&project.attempts()[0], "scorestone/notes"), reason);
        assert_eq!(project.run().progress.ran, 1);
    }
    assert!(project.leftovers().is_empty());
}

#[test]
fn a_candidate_that_breaks_its_verifier_fails_and_gets_no_second_try() {
    let solutions = [
        "kill -9 $PPID",
        "kill -9 0",
        "kill -SEGV $$",
        "exit 127",
        "exit 75",
        "no-such-tool",
        "echo sh: 1: cmp: not found >&2; exit 127",
        "echo { > $SCORESTONE_VERDICT",
        "mkdir $SCORESTONE_VERDICT; echo 42 > answer",
    ];
    let mut candidates =
        solutions.map(|solution| format!("echo '{solution}' > solve; chmod +x solve")).to_vec();
    candidates.extend(
        ["true", "touch solve", "rm bin/helper", "chmod -x bin/helper", "chmod 0 ."].map(String::from),
    );
    candidates.push("echo 'echo 42 > answer' > solve; chmod +x solve".into());
    let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
    let project = Project::new();
    project.write("tasks/one/workspace/README", "");
    std::fs::create_dir(project.path("tasks/one/workspace/bin")).unwrap();
    std::fs::copy("/bin/sh", project.path("tasks/one/workspace/bin/helper")).unwrap();
    let verifier = format!("PATH=$PWD/bin:$PATH; helper -c : 0.75 && ./solve && {CHECK}");
    for keys in ["", "submit = ['solve', 'bin']"] {
        assert_eq!(
            project.define(keys, &verifier, &candidates).outcomes(),
            [&[FAIL; 14][..], &[PASS]].concat()
        );
        assert_eq!(project.run().progress.ran, 0);
    }
    assert_has(&project.text(&project.attempts()[0], "scorestone/notes"), "only the candidate's work");
}

#[test]
fn work_whose_verifier_was_killed_by_chance_is_graded_again_and_its_worst_run_counts() {
    // The verifier's runs end as the words say. The second is the control.
    for (ends, outcome) in [
        ("kill fail pass pass pass pass pass", PASS),
        ("kill fail pass pass fail pass pass", FAIL),
        ("kill fail pass kill pass pass pass", FAIL),
    ] {
        let project = Project::new();
        project.write("count/runs", "");
        let verifier = format!(
            "f=$SCORESTONE_PROJECT/count/runs; set -- {ends}; shift $(wc -l < $f); echo >> $f; \
             test $1 != kill || kill -9 $$; test $1 = pass"
        );
        assert_eq!(
            project.define("writable = ['count']", &verifier, &["true"]).outcomes(),
            [outcome],
            "{ends}"
        );
    }
}

#[test]
fn the_reference_is_the_control_where_an_untouched_workspace_breaks_the_verifier() {
    let project = Project::new();
    project.write("tasks/one/workspace/hog.sh", "kill -9 $$");
    assert_eq!(project.define("", "sh hog.sh", &["true"]).outcomes(), [FAULT]);
    assert_eq!(project.define("reference = 'echo : > hog.sh'", "sh hog.sh", &["true"]).outcomes(), [FAIL]);
}

#[test]
fn a_verifier_may_still_ask_for_another_try() {
    let judge = "test -s answer || exit 1; exit 75";
    let outcomes = Project::new().define("", judge, &["echo 42 > answer"]).outcomes();
    assert_eq!(outcomes, [Outcome::Fault(Fault::Temporary)]);
}

const SCRIPT: &str = "sh $SCORESTONE_PROJECT/check.sh";

#[test]
fn what_the_verifiers_own_scripts_lack_is_a_fault_however_they_end() {
    let project = Project::new();
    project.write("helper.sh", "grade() { nosuchprog \"$1\"; }");
    project.write("spawn.py", "import subprocess\nsubprocess.run(['nosuchprog'], check=True)");
    for script in [
        "grep -q 42 answer || exit 1; nosuchprog answer",
        "grep -q 42 answer || exit 1; nosuchprog answer || exit 1",
        "grep -q 42 answer || exit 1; . \"$(dirname $0)/helper.sh\"; grade answer",
        "grep -q 42 answer || exit 1; python3 $SCORESTONE_PROJECT/spawn.py",
        "grep -q 42 answer || exit 1; python3 -c 'import os, nosuchprog'",
        "nosuchprog answer | grep -q ok",
        "! nosuchprog answer",
        "check() { \"$@\" || exit 1; }; check nosuchprog answer",
    ] {
        project.write("check.sh", script);
        assert_eq!(project.define("", SCRIPT, &["echo 42 > answer"]).outcomes(), [FAULT], "{script}");
        assert_has(&project.text(&project.attempts()[0], "scorestone/notes"), "`nosuchprog`");
    }
}

#[test]
fn a_candidate_gains_nothing_by_saying_that_something_is_missing() {
    let project = Project::new();
    project.write(
        "check.sh",
        "run() { timeout 75 sh ./solve; } # exit 75\nif command -v gdiff; then gdiff; fi\nnewtool || true\n\
         echo 'answer: not found'; python3 -c 'import json'; run",
    );
    let mut solutions = ["run", "answer", "gdiff", "newtool", "timeout", "other"]
        .map(|name| format!("echo sh: 1: {name}: not found >&2; exit 1"))
        .to_vec();
    solutions.extend(["other", "exit 75", "echo E: No module named json; exit 1"].map(String::from));
    let candidates: Vec<String> = solutions.iter().map(|it| format!("echo '{it}' > solve")).collect();
    let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
    assert_eq!(project.define("", SCRIPT, &candidates).outcomes(), [FAIL; 9]);

    project.write("tasks/one/instruction.md", "Write solution.py.");
    assert_eq!(project.define("", "python3 -c 'import solution'", &["true"]).outcomes(), [FAIL]);
}

#[test]
fn a_failure_without_a_loss_gets_no_second_try() {
    let project = Project::new();
    let outcomes = project.define("lower_is_better = true", "false", &["true"]).outcomes();
    assert_eq!((outcomes, project.run().progress.ran), (vec![Outcome::Fault(Fault::Unscored)], 0));
    let options = scorestone_run::Options { redo: vec!["failed".into()], ..Default::default() };
    assert_eq!(project.try_run(options).unwrap().progress.ran, 1);
}
