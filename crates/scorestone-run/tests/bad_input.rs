//! Experiments that are refused before anything is paid for.

use crate::project::{Project, assert_has};

#[test]
fn a_bad_key_is_named_with_its_line() {
    let project = Project::new();
    for (keys, candidate, message) in [
        ("repetition = 3", "true", "line 3: unknown field `repetition`"),
        ("", "true\nmodle = 'm'", "line 8: unknown field `modle`"),
        ("environments = { path = 'r.csv', promt = 'q' }", "true", "line 3: unknown field `promt`"),
        ("timeout = 'soon'", "true", "line 3: expected a time"),
        ("repetitions = 0", "true", "line 3"),
        ("", "true\nusage = 'other'", "line 8: unknown variant `other`"),
        ("", "true\nenv = ['SCORESTONE_LEDGER']", "line 8: variables that begin with SCORESTONE_"),
        ("repetitions = 4000000000", "true", "at most"),
        ("capture = ['../x']", "true", "within the world"),
        ("capture = ['[']", "true", "`capture`"),
        ("inputs = ['absent']", "true", "`inputs` names"),
        ("writable = ['.']", "true", "would expose"),
        ("", "true\n[[candidates]]\nname = 'c00'\ncommand = ':'", "two candidates are called `c00`"),
        ("", "python3 $SCORESTONE_PROJECT/agnet.py", "agnet.py, which does not exist"),
    ] {
        assert_has(&project.define(keys, "true", &[candidate]).refusal(), message);
    }
}

#[test]
fn a_verifier_that_cannot_start_stops_the_run() {
    let project = Project::new();
    project.write("check", "true");
    for (verifier, message) in [
        ("no-such-grader -q", "no-such-grader is not installed"),
        ("$SCORESTONE_PROJECT/check", "not executable"),
        ("sh $SCORESTONE_PROJECT/chekc.sh", "chekc.sh, which does not exist"),
        ("echo 'open", "the verifier cannot run"),
    ] {
        assert_has(&project.define("", verifier, &["true"]).refusal(), message);
    }
}

#[test]
fn bad_environments_are_named() {
    let project = Project::new();
    for (file, content, message) in [
        (
            "r.jsonl",
            &b"{\"id\": 1, \"prompt\": \"a\"}\n\n{\"id\": \"1\", \"prompt\": \"b\"}"[..],
            "line 3: line 1 has the id `1`",
        ),
        ("r.jsonl", b"{\"id\": 1, \"question\": \"a\"}", "no value for `prompt`, among `id`, `question`"),
        ("r.jsonl", b"[\n{}\n]", "line 1: each line must be one JSON object"),
        ("r.jsonl", b"", "no environment"),
        ("r.csv", b"id;prompt\n1;a", "among `id;prompt`"),
        ("r.csv", b"id,prompt\n1,a,b", "line 2"),
        ("r.csv", b"id,prompt\n1,\xe9", "UTF-8"),
        ("r.txt", b"", ".jsonl, .csv or .tsv"),
    ] {
        project.write(file, content);
        assert_has(
            &project.define(&format!("environments = '{file}'"), "true", &["true"]).refusal(),
            message,
        );
    }
    project.write("tasks/two/README", "");
    assert_has(&project.define("", "true", &["true"]).refusal(), "two has no instruction.md");
}

#[test]
fn a_path_that_is_too_long_is_shortened_in_its_refusal() {
    let project = Project::new();
    let path = format!("workspace{}", format!("/{}", "n".repeat(200)).repeat(25));
    let mut mkdir = std::process::Command::new("mkdir");
    assert!(mkdir.args(["-p", &path]).current_dir(project.path("tasks/one")).status().unwrap().success());
    let refusal = project.define("", "true", &["true"]).refusal();
    assert!(refusal.contains("too long") && refusal.len() < 400, "{refusal}");
}
