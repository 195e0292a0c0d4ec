//! What commands get, and what their endings mean.

use scorestone::record::{Fault, Outcome};

use crate::project::{CHECK, FAIL, PASS, Project, assert_has, one_at_a_time};

#[test]
fn a_candidate_that_fails_is_graded_unless_it_is_a_fault() {
    let ends = ["exit 1", "kill -9 $$", "exit 75", "exit 125", "exit 126", "no-such-agent"];
    let candidates = ends.map(|end| format!("echo 42 > answer; {end}"));
    let [temporary, setup] = [Fault::Temporary, Fault::Setup].map(Outcome::Fault);
    let outcomes = Project::new().define("", CHECK, &candidates.each_ref().map(String::as_str)).outcomes();
    assert_eq!(outcomes, [PASS, PASS, temporary, setup, setup, setup]);
}

#[test]
fn a_candidate_that_removes_its_world_is_graded() {
    let candidates = ["rm -r $PWD\nconfine = false", "mkdir -p a/b; chmod 0 a/b a"];
    let project = Project::new();
    assert_eq!(project.define("", CHECK, &candidates).outcomes(), [FAIL, FAIL]);
    assert!(project.leftovers().is_empty());
}

#[test]
fn the_verdict_comes_from_the_exit_and_the_file() {
    let (malformed, partly) =
        (Outcome::Fault(Fault::Verifier), Outcome::Verdict { passed: false, reward: 0.5 });
    let cases = [
        (r#"{"passed": false}"#, 0, FAIL),
        (
            r#"{"passed": true, "reward": 0.5, "why": "close"}"#,
            0,
            Outcome::Verdict { passed: true, reward: 0.5 },
        ),
        (r#"{"reward": 0.5}"#, 0, partly),
        (r#"{"reward": 0.5}"#, 1, partly),
        (r#"{"passed": true, "reward": 1}"#, 1, FAIL),
        (r#"{"checks": {"a": true, "b": false}}"#, 0, FAIL),
        ("{}", 0, PASS),
        ("{}", 127, FAIL),
        ("{}", 75, FAIL),
        (r#"{"pass": false}"#, 0, malformed),
        (r#"{"passed": "no"}"#, 0, malformed),
        (r#"{"reward": 1e200}"#, 0, malformed),
        ("[true]", 0, malformed),
        ("", 0, malformed),
    ];
    let candidates = cases.map(|(json, code, _)| format!("echo '{json}'; echo {code} > code"));
    let verifier = "cp $SCORESTONE_OUTPUT $SCORESTONE_VERDICT; exit $(cat code)";
    let project = Project::new();
    let outcomes = project.define("", verifier, &candidates.each_ref().map(String::as_str)).outcomes();
    assert_eq!(outcomes, cases.map(|(.., outcome)| outcome));
    assert_eq!(project.attempts()[5].facts.checks, [("a".into(), true), ("b".into(), false)].into());
    assert_eq!(project.define("", "mkfifo $SCORESTONE_VERDICT", &["true"]).outcomes(), [malformed]);
    let late = r#"echo '{"passed": true}' > $SCORESTONE_VERDICT; sleep 600"#;
    assert_eq!(project.define("timeout = 0.3", late, &["true"]).outcomes(), [FAIL]);
}

#[test]
fn a_reward_is_read_on_the_experiments_scale() {
    let candidates = [(7, 0), (3, 0), (3, 1)]
        .map(|(reward, code)| format!(r#"echo '{{"reward": {reward}}}'; echo {code} > code"#));
    let verifier = "cp $SCORESTONE_OUTPUT $SCORESTONE_VERDICT; exit $(cat code)";
    let project = Project::new();
    let outcomes =
        |keys| project.define(keys, verifier, &candidates.each_ref().map(String::as_str)).outcomes();
    let gain = |reward, passed| Outcome::graded(reward, passed, false);
    let loss = |reward, passed| Outcome::graded(reward, passed, true);
    let unscored = Outcome::Fault(Fault::Unscored);
    assert_eq!(outcomes(""), [gain(7.0, None), gain(3.0, None), FAIL]);
    assert_eq!(
        outcomes("pass_at = 5"),
        [gain(7.0, Some(true)), gain(3.0, Some(false)), gain(3.0, Some(false))]
    );
    assert_eq!(outcomes("lower_is_better = true"), [loss(7.0, None), loss(3.0, None), unscored]);
    assert_eq!(
        outcomes("lower_is_better = true\npass_at = 5"),
        [loss(7.0, Some(false)), loss(3.0, Some(true)), unscored]
    );
}

#[test]
fn each_cell_gets_a_fresh_workspace_and_home_and_few_variables() {
    let project = Project::new();
    project.write("tasks/one/workspace/deep/start", "begin\n");
    project.write("tasks/common", "common\n");
    project.write("login/.agent/settings", "settings\n");
    std::os::unix::fs::symlink("../../common", project.path("tasks/one/workspace/linked")).unwrap();
    let candidate = "cat - deep/start linked ~/.agent/settings; ls -A $TMPDIR; test $PWD = $SCORESTONE_WORLD && env >&2; \
        for f in deep/start linked ~/.agent/settings $TMPDIR/x; do echo changed >> $f; done\n\
        home = ['login/.agent']\nenv = ['CARGO_PKG_NAME', 'FIXED=1', 'NEVER_SET']";
    project.define("repetitions = 2", "env", &[candidate]).try_run(one_at_a_time()).unwrap();
    for attempt in project.attempts() {
        let text = |name| project.text(&attempt, name);
        assert_eq!(text("scorestone/candidate.stdout"), "What is it?\nbegin\ncommon\nsettings\n");
        let (candidate, verifier) = (text("scorestone/candidate.stderr"), text("scorestone/verifier.stdout"));
        assert_has(&candidate, &format!("SCORESTONE_CELL={}\n", attempt.id));
        for name in ["CARGO_PKG_NAME=scorestone-run", "FIXED=1", "SCORESTONE_USAGE="] {
            assert!(candidate.contains(name) && !verifier.contains(name), "{name}");
        }
        for name in ["SCORESTONE_ENVIRONMENT=", "SCORESTONE_OUTPUT=", "SCORESTONE_VERDICT="] {
            assert!(verifier.contains(name) && !candidate.contains(name), "{name}");
        }
        assert!(!(candidate + &verifier).contains("CARGO_MANIFEST_DIR"));
    }
    assert_has(&project.notes.lock().unwrap().join("\n"), "NEVER_SET is not set");
}

#[test]
fn nothing_of_one_cell_reaches_the_next_through_its_private_folders() {
    let project = Project::new();
    project.write("victim", "intact");
    let fresh = "test -z \"$(ls -A ~)$(ls -A $TMPDIR)\" && test $(ls -ld ~ | cut -c3) = w && echo ok";
    let marks = [
        ":",
        "echo long output",
        ":",
        "touch ~/x $TMPDIR/y",
        "chmod 500 ~",
        "touch swap",
        ":",
        "touch note",
        ":",
    ];
    let candidates = marks.map(|mark| format!("{fresh}; {mark}"));
    let verifier = "test $(ls $TMPDIR | wc -l) = 2 || exit; cat $SCORESTONE_OUTPUT; \
        if [ -e note ]; then echo {} > $SCORESTONE_VERDICT; fi; \
        if [ -e swap ]; then p=$SCORESTONE_PROJECT; ln -sf $p/victim $SCORESTONE_OUTPUT; fi";
    project
        .define("", verifier, &candidates.each_ref().map(String::as_str))
        .try_run(one_at_a_time())
        .unwrap();
    for (mark, attempt) in marks.iter().zip(project.attempts()) {
        let expected = if mark.starts_with("echo") { "ok\nlong output\n" } else { "ok\n" };
        assert_eq!(project.text(&attempt, "scorestone/verifier.stdout"), expected, "{mark}");
    }
    assert_eq!(std::fs::read(project.path("victim")).unwrap(), b"intact");
}

#[test]
fn cleanup_runs_before_the_verifier_and_after_a_fault() {
    let project = Project::new();
    let outcomes = project.define("cleanup = 'echo 42 | tee answer'", CHECK, &["true", "exit 75"]).outcomes();
    assert_eq!(outcomes, [PASS, Outcome::Fault(Fault::Temporary)]);
    assert_eq!(project.text(&project.attempts()[1], "scorestone/cleanup.stdout"), "42\n");
}

#[test]
fn five_faults_in_a_row_stop_that_candidate_alone() {
    let project = Project::new();
    let candidates = ["echo no key >&2; exit 75", "test $SCORESTONE_REPETITION = 4 || exit 75", "true"];
    let report = project.define("repetitions = 9", "true", &candidates).try_run(one_at_a_time()).unwrap();
    assert_eq!((report.progress.ran, report.progress.faults, report.stopped.len()), (23, 13, 1));
    assert_eq!(report.stopped[0].candidate, "c00");
    assert_has(&report.stopped[0].stderr, "no key");
}

#[test]
fn rows_read_alike_however_they_were_saved() {
    let csv = "id,prompt,answer\r\n7,\"a, \"\"é\"\"\",42\r\n,,\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{csv}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let jsonl = "\u{feff}{\"n\": 7, \"q\": \"a, \\\"é\\\"\",\"answer\":\"42\"}\r\n\r\n";
    for (file, content, keys) in [
        ("r.csv", csv.as_bytes(), "'r.csv'"),
        ("r.CSV", &utf16, "'r.CSV'"),
        ("r.jsonl", jsonl.as_bytes(), "{ path = 'r.jsonl', id = 'n', prompt = 'q' }"),
    ] {
        let project = Project::new();
        project.write(file, content);
        let verifier = r#"grep -q '"answer":"42"' $SCORESTONE_ENVIRONMENT"#;
        assert_eq!(project.define(&format!("environments = {keys}"), verifier, &["cat"]).outcomes(), [PASS]);
        let attempt = &project.attempts()[0];
        assert_eq!(&*attempt.facts.environment.name, "7");
        assert_eq!(project.text(attempt, "scorestone/candidate.stdout"), "a, \"é\"");
    }
}
