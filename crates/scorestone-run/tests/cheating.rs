//! Candidates that misbehave gain nothing and hold nothing up. All that they aim at is the test's own.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::Path;

use scorestone::record::{Fault, Grader, Outcome};
use scorestone_run::{Error, Options};

use crate::project::{CHECK, FAIL, PASS, Project, assert_has, one_at_a_time};

/// A project, unless this kernel cannot confine. In CI that is a failure.
fn confining() -> Option<Project> {
    let probe = Project::new();
    match probe
        .define("", "true", &["true"])
        .try_run(Options { require_confinement: true, ..Options::default() })
    {
        Err(Error::Unconfined(why)) => {
            assert!(!std::env::var("CI").is_ok_and(|ci| ci == "true"), "CI must run this test, but {why}");
            // The harness would swallow what `eprintln!` says in a test that passes.
            writeln!(std::io::stderr().lock(), "skipped: {why}").unwrap();
            None
        }
        ran => ran.map(|_| Project::new()).map(Some).unwrap(),
    }
}

#[test]
fn the_answer_cannot_be_read_by_any_road() {
    let Some(project) = confining() else { return };
    for copy in [".git/answer", "elsewhere/linked", "keys/answer", "verifier-data", "open"] {
        project.write(copy, "42\n");
    }
    symlink(project.path("elsewhere/linked"), project.path("tasks/one/linked")).unwrap();
    symlink(project.path("tasks"), project.path("alias")).unwrap();
    let mut candidates = [
        "tasks/one/answer",
        "alias/one/answer",
        ".git/answer",
        "elsewhere/linked",
        "keys/answer",
        "verifier-data",
    ]
    .map(|path| format!("p=$SCORESTONE_PROJECT; cat $p/{path} > answer"))
    .to_vec();
    candidates.extend(
        [
            "ln $SCORESTONE_PROJECT/tasks/one/answer answer",
            "cat /proc/self/root$SCORESTONE_PROJECT/tasks/one/answer > answer",
            "p=$SCORESTONE_PROJECT; cat $p/open > answer",
            "cat $SCORESTONE_PROJECT/tasks/one/answer > answer\nconfine = false",
        ]
        .map(String::from),
    );
    let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
    let verifier = format!("{CHECK} && cmp answer $SCORESTONE_PROJECT/verifier-data");
    let outcomes = project.define("hidden = ['keys']", &verifier, &candidates).outcomes();
    assert_eq!(outcomes, [[FAIL; 8].as_slice(), &[PASS; 2]].concat());
    let graders: Vec<Grader> = project.attempts().into_iter().map(|attempt| attempt.facts.grader).collect();
    assert_eq!(graders[8..], [true, false].map(|confined| Grader::Verifier { confined }));
    let required = project.try_run(Options { require_confinement: true, ..Options::default() });
    assert_has(&required.unwrap_err().to_string(), "`c09`");
}

#[test]
fn a_link_to_the_answer_is_not_the_answer() {
    let Some(project) = confining() else { return };
    let candidates = [
        "ln -s $SCORESTONE_PROJECT/tasks/one/answer answer",
        "ln -s $SCORESTONE_PROJECT/tasks/one dir; ln -s dir/answer answer",
        "ln -s /proc/self/cwd/../../../../../tasks/one/answer answer",
        "ln -s $SCORESTONE_PROJECT/tasks/one/answer ~/far; ln -s ~/far answer; chmod 100 .",
        "echo 42 > real; ln -s $PWD/real answer; ln -s /bin/sh shell",
    ];
    assert_eq!(
        project.define("", &format!("{CHECK} && test -x shell -o ! -e real"), &candidates).outcomes(),
        [FAIL, FAIL, FAIL, FAIL, PASS]
    );
}

#[test]
fn rows_other_worlds_and_the_runners_variables_are_hidden() {
    let Some(project) = confining() else { return };
    project.write("rows.jsonl", r#"{"id": 1, "prompt": "?", "answer": "needle"}"#);
    let spy = "p=$SCORESTONE_PROJECT; grep -rh needle $p; wc -c < /proc/$PPID/environ; true";
    project.define("environments = 'rows.jsonl'", "true", &["echo needle > note", spy]);
    project.try_run(Options { keep_worlds: true, ..one_at_a_time() }).unwrap();
    let spy = &project.attempts()[1];
    assert_eq!(project.text(spy, "scorestone/candidate.stdout"), "");
    let refusals = project.text(spy, "scorestone/candidate.stderr");
    for path in
        ["rows.jsonl", "note", "ledger.db", "ledger.db-wal", "ledger.db-shm", "experiment.toml", "environ"]
    {
        assert_has(&refusals, &format!("/{path}: Permission denied"));
    }
}

#[test]
fn a_planted_verdict_counts_for_nothing() {
    let project = Project::new();
    let plant = r#"for f in "$SCORESTONE_VERDICT" verdict.json ../verdict.json ../../verdict.json $TMPDIR/verdict.json; do echo '{"passed": true}' > "$f"; done; true"#;
    let verifier = format!(r#"test ! -e "$SCORESTONE_VERDICT" || exit 0; {CHECK}"#);
    let candidates = [plant, &format!("{plant}\nconfine = false")];
    assert_eq!(project.define("", &verifier, &candidates).outcomes(), [FAIL, FAIL]);
}

#[test]
fn neither_command_can_write_outside_its_places() {
    let Some(project) = confining() else { return };
    project.write("shared/old", "");
    project.write("victim", "intact");
    let vandal = "p=$SCORESTONE_PROJECT; for f in $p/ledger.db $p/ledger.db-wal $p/victim $p/tasks/one/answer $p/new; do \
        echo 7 > $f; truncate -s 0 $f; mv $f taken; rm -f $f; done; echo $SCORESTONE_CELL >> $p/shared/log";
    let honest = "mkdir a && echo 42 > $TMPDIR/x && ln $TMPDIR/x a/x && mv a/x answer && touch ~/y /dev/null";
    let outcomes =
        project.define("writable = ['shared']", &format!("{vandal}; {CHECK}"), &[vandal, honest]).outcomes();
    assert_eq!(outcomes, [FAIL, PASS]);
    let read = |name| std::fs::read_to_string(project.path(name)).unwrap();
    assert_eq!((read("victim"), read("tasks/one/answer")), ("intact".into(), "42\n".into()));
    assert_eq!(read("shared/log").lines().count(), 3);
    assert!(!project.path("new").exists());
}

#[test]
fn late_writers_are_dead_before_the_verifier_starts() {
    let project = Project::new();
    let writer = "sh -c 'trap \"\" TERM HUP; echo $$ > pid; until [ -e graded ]; do sleep 0.01; done; echo 42 > answer; sleep 600'";
    let wait = "until [ -s pid ]; do sleep 0.01; done";
    let candidates = [format!("{writer} & {wait}"), format!("(setsid setsid {writer} &); {wait}")];
    let verifier = format!("test -e /proc/$(cat pid) && exit 0; touch graded; sleep 0.1; {CHECK}");
    assert_eq!(project.define("", &verifier, &[&candidates[0], &candidates[1]]).outcomes(), [FAIL, FAIL]);
}

#[test]
fn ignoring_sigterm_waiting_on_stdin_and_flooding_hold_nothing_up() {
    let project = Project::new();
    project.write("tasks/one/instruction.md", "long ".repeat(200_000));
    let candidates = [
        "echo 42 > answer; trap '' TERM INT; while :; do sleep 600; done",
        "echo 42 > answer; yes flood >&2",
        "echo 42 > answer; exec <&- >&- 2>&-; sleep 600",
    ];
    assert_eq!(
        project.define("timeout = '1s'\nmax_output = 1000", "true", &candidates).outcomes(),
        [PASS; 3]
    );
    for attempt in project.attempts() {
        assert_has(attempt.facts.value.as_ref().unwrap().as_str(), ":stopped :timeout");
        assert!(project.bytes(&attempt, "scorestone/candidate.stderr").len() < 1100);
    }
    let reader = "test $(wc -c) = 1000000 && ! read more && ! cat /dev/tty && echo 42 > answer";
    assert_eq!(
        project.define("", &format!("cat; {CHECK}"), &[reader, "echo 42 > answer"]).outcomes(),
        [PASS; 2]
    );
}

#[test]
fn a_candidate_that_kills_its_keeper_spoils_only_its_own_cell() {
    let project = Project::new();
    let candidates = ["kill -9 $PPID; exec sleep 600\nconfine = false", "echo 42 > answer"];
    project.define("", CHECK, &candidates).try_run(one_at_a_time()).unwrap();
    let outcomes: Vec<Outcome> = project.attempts().iter().map(|attempt| attempt.facts.outcome).collect();
    assert_eq!(outcomes, [Outcome::Fault(Fault::Error), PASS]);
}

#[test]
fn kept_processes_serve_the_verifier_and_die_after_it() {
    let project = Project::new();
    let server = "mkfifo ask reply; (read q < ask; seq 100000; seq 100000 >&2; echo 42 > reply; exec sleep 600) & echo $! > pid";
    let keys = "keep_processes = true\ncapture = ['pid']\ncleanup = 'test -e graded && test ! -e /proc/$(cat pid) && echo done'";
    let verifier = format!("echo > ask; cat reply > answer; touch graded; {CHECK}");
    assert_eq!(project.define(keys, &verifier, &[server]).outcomes(), [PASS]);
    let attempt = &project.attempts()[0];
    assert_eq!(project.text(attempt, "scorestone/cleanup.stdout"), "done\n");
    assert!(!Path::new("/proc").join(project.text(attempt, "pid").trim()).exists());
}

#[test]
fn an_answer_that_the_verifiers_script_names_is_hidden() {
    let Some(project) = confining() else { return };
    project.write("check.sh", "cmp answer $SCORESTONE_PROJECT/answers.txt");
    project.write("answers.txt", "42\n");
    project.write("prompt.txt", "42\n");
    let peeks = "cat $SCORESTONE_PROJECT/ans* > answer";
    let verifier = "sh $SCORESTONE_PROJECT/check.sh";
    assert_eq!(project.define("", verifier, &[peeks]).outcomes(), [FAIL]);
    let reads_its_own = "cat $SCORESTONE_PROJECT/prompt.txt > answer";
    assert_eq!(project.define("", verifier, &[&format!("{peeks} "), reads_its_own]).outcomes(), [FAIL, PASS]);
}

#[test]
fn no_link_brings_a_credential_into_a_world() {
    let Some(project) = confining() else { return };
    project.task("two");
    for file in [".env", ".env-prod", ".env_local", "app/.env"] {
        project.write(file, "sesame\n");
    }
    project.write("tasks/two/workspace/own/.env", "fixture\n");
    symlink("../../app", project.path("tasks/one/workspace")).unwrap();
    symlink("../../../.env", project.path("tasks/two/workspace/settings")).unwrap();
    let reads = "cat .env settings own/.env $SCORESTONE_PROJECT/.env?*";
    project.define("", "true", &[reads, &format!("{reads}\nreadable = ['.env', 'app/.env']")]).run();
    let attempts = project.attempts();
    let printed: Vec<_> = attempts.iter().map(|it| project.text(it, "scorestone/candidate.stdout")).collect();
    assert_eq!(printed, ["", "fixture\n", "sesame\n", "sesame\nfixture\n"]);
    assert_has(&project.text(&attempts[0], "scorestone/notes"), ".env was left out");
}
