//! How candidates are stopped, and what is kept of agents. The agents here are scripts that print made-up events.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use scorestone::record::{Attempt, Ending, Fault, Outcome};

use crate::project::{CHECK, FAIL, PASS, Project, assert_has, one_at_a_time};

const SAYS: &str = r#"echo '{"type":"item.completed","item":{"type":"agent_message","text":"Hello"}}'"#;
const COMPLETES: &str = r#"echo '{"type":"turn.completed","usage":{"input_tokens":7,"output_tokens":1}}'"#;

fn codex(command: &str) -> String {
    format!("{command}\nusage = 'codex'")
}

fn ended(attempts: &[Attempt]) -> Vec<(Outcome, Option<Ending>)> {
    attempts.iter().map(|attempt| (attempt.facts.outcome, attempt.facts.ending)).collect()
}

/// Installs a program called `codex`, outside the project, and returns the key that puts it on the PATH.
fn install(folder: &tempfile::TempDir, version: &str, work: &str) -> String {
    let path = folder.path().join("codex");
    let script = format!("#!/bin/sh\n[ \"$1\" = --version ] && exec echo codex-cli {version}\n{work}\n");
    fs::write(&path, script).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    format!("env = ['PATH={}:/usr/bin:/bin']", folder.path().display())
}

#[test]
fn a_candidate_is_interrupted_at_its_timeout_and_then_killed() {
    let project = Project::new();
    let reports = r#"sh -c 'report() { sleep 0.3; echo {\"usd\":1} > $SCORESTONE_USAGE; exit; }; trap report INT; sleep 60' | cat"#;
    let ignores = "trap '' INT; sleep 60; echo 42 > answer";
    let started = Instant::now();
    project.define("timeout = 1", CHECK, &[reports, ignores, "echo 42 > answer; exit 3", "true"]).run();
    assert!(started.elapsed() < Duration::from_secs(30));
    let attempts = project.attempts();
    let [timeout, crashed, finished] = [Ending::Timeout, Ending::Crashed, Ending::Finished].map(Some);
    assert_eq!(ended(&attempts), [(FAIL, timeout), (FAIL, timeout), (PASS, crashed), (FAIL, finished)]);
    assert_eq!(attempts[0].facts.spend.nanodollars(), Some(1_000_000_000));
}

#[test]
fn an_agent_is_stopped_soon_after_its_final_result() {
    let project = Project::new();
    let lingers = codex(&format!("echo 42 > answer; {SAYS}; {COMPLETES}; sleep 300"));
    let goes_on = codex(&format!("{COMPLETES}; sleep 0.2; {SAYS}; sleep 6; echo 42 > answer"));
    let programs = tempfile::tempdir().unwrap();
    let builds =
        format!("{}\n{}", codex("codex exec; sleep 6; echo 42 > answer"), install(&programs, "1", COMPLETES));
    let started = Instant::now();
    project.define("", CHECK, &[&lingers, &goes_on, &builds]).run();
    assert!(started.elapsed() < Duration::from_secs(60));
    assert_eq!(ended(&project.attempts()), [(PASS, Some(Ending::Finished)); 3]);
}

#[test]
fn a_transcript_is_whole_and_free_of_secrets_past_the_cap_on_output() {
    let project = Project::new();
    let call = r#"printf '{"type":"item.completed","item":{"id":"%s","type":"command_execution","aggregated_output":"%s"}}\n'"#;
    let command = codex(&format!("for n in $(seq 100); do {call} $n $API_KEY; done; {COMPLETES}"));
    project
        .define("max_output = 100", "true", &[&format!("{command}\nenv = ['API_KEY=sesame-sesame']")])
        .run();
    let attempt = &project.attempts()[0];
    assert_eq!(attempt.facts.spend.by_model()[0].1.input, Some(7));
    let messages: Vec<_> = project
        .room
        .transcript(&project.room.attempt(attempt.id).unwrap().unwrap())
        .unwrap()
        .map(Result::unwrap)
        .collect();
    let results: Vec<_> =
        messages.iter().flat_map(|message| &message.tool_results).map(|it| &*it.text).collect();
    assert_eq!((messages.len(), results), (201, vec!["[redacted]"; 100]));
}

#[test]
fn an_agent_that_never_started_is_a_fault_in_its_own_words() {
    let project = Project::new();
    project.define(
        "",
        "true",
        &[&codex("echo 'The folder is not trusted.' >&2; exit 55"), &codex("exit 75")],
    );
    assert_eq!(project.outcomes(), [Fault::Setup, Fault::Temporary].map(Outcome::Fault));
    let notes = project.text(&project.attempts()[0], "scorestone/notes");
    assert_has(&notes, "the agent never started: The folder is not trusted.");
}

#[test]
fn an_upgraded_agent_is_another_candidate() {
    let project = Project::new();
    let programs = tempfile::tempdir().unwrap();
    project.write("wrapper.sh", "set -e\nexec codex exec --model \"$SCORESTONE_MODEL\"\n");
    let ran_with = |version| {
        let keys = install(&programs, version, r#"echo "$3" > answer"#) + "\nusage = 'codex'\nmodel = '42'";
        let commands = ["A=1 codex exec --model $SCORESTONE_MODEL", "sh $SCORESTONE_PROJECT/wrapper.sh"];
        let [direct, wrapped] = commands.map(|command| format!("{command}\n{keys}"));
        project.define("", CHECK, &[&direct, &wrapped]).run().progress.passed
    };
    assert_eq!(["1.0", "1.0", "1.1", "1.0"].map(ran_with), [2, 0, 2, 0]);
    assert_has(project.attempts()[0].facts.value.as_ref().unwrap().as_str(), r#":version "codex-cli 1.0""#);
}

#[test]
fn an_agent_that_is_upgraded_during_a_run_gets_no_more_verdicts() {
    let project = Project::new();
    let programs = tempfile::tempdir().unwrap();
    let path = install(&programs, "1.0", r##"echo "#" >> "$0""##);
    let candidate = format!("{}\n{path}\nconfine = false", codex("codex"));
    let report = project.define("repetitions = 2", "true", &[&candidate]).try_run(one_at_a_time()).unwrap();
    assert_eq!((report.progress.passed, report.progress.faults), (1, 1));
}

#[test]
fn a_version_that_cannot_be_found_is_asked_of_the_experiment() {
    let project = Project::new();
    project.define("", "true", &["true\nversion = 'echo broken >&2; false'"]);
    assert_has(&project.refusal(), "the `version` of the candidate `c00` failed: broken");
    project.define("", "true", &[&codex("true")]).run();
    assert_has(&project.notes.lock().unwrap().join("\n"), "set `version` to a command");
    let ran_with = |version| {
        project.define("", "true", &[&format!("true\nversion = 'echo {version}'")]).run().progress.ran
    };
    assert_eq!([1, 1, 2].map(ran_with), [1, 0, 1]);
}

#[test]
fn no_exit_code_makes_a_fault_of_work_that_has_begun() {
    let [missing, retry] = [127, 75].map(|code| codex(&format!("{SAYS}; {COMPLETES}; exit {code}")));
    assert_eq!(Project::new().define("", CHECK, &[&missing, &retry]).outcomes(), [FAIL; 2]);
}
