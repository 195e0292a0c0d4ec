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
