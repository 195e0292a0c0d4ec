//! `submit` and `junit`. The Python package's tests try them with pytest.

use std::os::unix::fs::symlink;

use crate::project::{FAIL, PASS, Project, assert_has};

/// What the verifier finds, after a candidate with these globs.
fn graded(project: &Project, globs: &str, candidate: &str) -> String {
    let verifier =
        "find . -type l | sed 's/$/@/'; grep -r ^ . | sort; find . -type f -perm -100 | sed 's/$/*/'";
    project.define(&format!("submit = {globs}"), verifier, &[candidate]).run();
    let found = project.text(&project.attempts()[0], "scorestone/verifier.stdout");
    found.replace("./", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn only_the_files_that_match_are_graded() {
    let project = Project::new();
    for name in ["src/a", "src/gone", "src/file", "tests/t", "tests/u"] {
        project.write(&format!("tasks/one/workspace/{name}"), "old\n");
    }
    let candidate = "rm src/gone src/file tests/u; mkdir src/file src/.git; \
        echo new | tee src/a src/b src/file/c src/.git/config tests/t other; chmod 4755 src/b";
    assert_eq!(
        graded(&project, "['src']", candidate),
        "src/a:new src/b:new src/file/c:new tests/t:old tests/u:old src/b*"
    );
    assert_eq!(
        graded(&project, "[]", candidate),
        "src/a:old src/file:old src/gone:old tests/t:old tests/u:old"
    );
    assert!(project.leftovers().is_empty());
}

#[test]
fn links_pipes_and_hooks_smuggle_nothing() {
    let project = Project::new();
    project.write("tasks/one/workspace/tests/t.py", "old\n");
    symlink("tests", project.path("tasks/one/workspace/lib")).unwrap();
    symlink("tests/t.py", project.path("tasks/one/workspace/main.py")).unwrap();
    let globs = "['*.py', 'lib/*.py', 'src']";
    let untouched = "tests/t.py:old";
    for candidate in [
        "ln -s $SCORESTONE_PROJECT/tasks/one/answer a.py",
        "mkdir real; echo new > real/a; ln -s real src",
        "mkfifo a.py",
        "rm lib; mkdir lib; echo new > lib/t.py",
        "echo new > main.py",
        "mkdir src; echo new | tee conftest.py pytest.py src/conftest.py",
    ] {
        let found = graded(&project, globs, candidate);
        assert_eq!(
            found.split(' ').filter(|it| !["lib@", "main.py@"].contains(it)).collect::<Vec<_>>(),
            [untouched]
        );
    }
    assert_has(&project.text(&project.attempts()[0], "scorestone/notes"), "conftest.py was not submitted");
    assert_eq!(graded(&project, globs, "rm main.py; echo new > main.py"), "lib@ main.py:new tests/t.py:old");
    assert_has(&graded(&project, "['conftest.py']", "echo new > conftest.py"), "conftest.py:new");
}

#[test]
fn the_expected_tests_must_have_run_and_become_checks() {
    let case =
        |name: &str, inner: &str| format!(r#"<testcase classname="m" name="{name}">{inner}</testcase>"#);
    let (a, b) = (case("a", ""), case("b", ""));
    let reports = [
        format!("<testsuite>{a}{b}{}</testsuite>", case("c", "<skipped/>")),
        format!("<testsuite>{a}{}</testsuite>", case("b", "<failure/>")),
        format!("<testsuite>{a}{}</testsuite>", case("b", "<skipped/>")),
        format!("<testsuite>{a}{b}{}</testsuite>", case("c", "<error/>")),
        format!("<testsuite>{a}{a}</testsuite>"),
        format!("<testsuite>{a}{b}"),
    ];
    let mut candidates = reports.map(|report| format!("echo '{report}' > report")).to_vec();
    candidates.push("true".into());
    let candidates: Vec<&str> = candidates.iter().map(String::as_str).collect();
    let verifier = r#"cp report $SCORESTONE_JUNIT; echo '{"passed": true}' > $SCORESTONE_VERDICT"#;
    let project = Project::new();
    project.write("tasks/one/tests.txt", "# these two\nm.a\r\n\nb\n");
    project.write("rows.jsonl", r#"{"id": 1, "prompt": "", "tests": ["m.a", "b"]}"#);
    for keys in
        ["junit = ['m.a', 'b']", "junit = 'tests.txt'", "junit = 'tests'\nenvironments = 'rows.jsonl'"]
    {
        assert_eq!(
            project.define(keys, verifier, &candidates).outcomes(),
            [&[PASS][..], &[FAIL; 6]].concat()
        );
        let attempts = project.attempts();
        assert_eq!(attempts[1].facts.checks, [("b".into(), false), ("m.a".into(), true)].into());
        assert_has(&project.text(&attempts[4], "scorestone/notes"), "1 of 2 expected tests did not run: b");
        assert_has(&project.text(&attempts[0], "scorestone/junit.xml"), "<skipped/>");
    }
}

#[test]
fn each_setting_redoes_the_verdicts_that_it_could_change() {
    let project = Project::new();
    let ran = |keys| project.define(keys, ": $SCORESTONE_JUNIT", &["true"]).run().progress.ran;
    let keys = ["", "submit = []", "submit = ['a']", "junit = ['a']", "junit = ['b']", "git_history = true"];
    assert_eq!(keys.map(ran), [1, 1, 1, 1, 1, 0]);
}

#[test]
fn settings_that_could_never_work_are_refused() {
    let project = Project::new();
    for (keys, verifier, message) in [
        ("submit = ['../a']", "true", "`submit` takes paths within the world"),
        ("junit = true", "true", "line 3: expected a list of tests"),
        ("junit = ['a']", "true", "must name $SCORESTONE_JUNIT"),
        ("junit = []", ": $SCORESTONE_JUNIT", "lists no test for the environment `one`"),
        ("junit = 'tests.txt'", ": $SCORESTONE_JUNIT", "tests.txt, which does not exist"),
        ("readable = ['absent']", "true", "`readable` names"),
    ] {
        assert_has(&project.define(keys, verifier, &["true"]).refusal(), message);
    }
}
