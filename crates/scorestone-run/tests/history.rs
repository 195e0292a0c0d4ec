//! A workspace's git history.

use std::process::Command;

use crate::project::{FAIL, PASS, Project, assert_has};

/// Makes a repository that has the word `needle` in every place but its last commit.
const PRELUDE: &str = r#"set -e
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    commit() { echo "$1" > file; git add file; git commit -qm "$1"; }
    one() { git init -q -b trunk $2 "$1"; cd "$1"; git config user.name A; git config user.email a@example.com; commit first; }
    make() (
        one "$@"; commit needle; git tag -am needle needle-tag
        git checkout -qb needle-branch; commit needle2; git checkout -q trunk; commit last; git gc -q
        echo needle3 > file; git stash -q; commit needle4; git reset -q --hard HEAD~; git notes add -m needle5
        git remote add origin /needle; echo needle6 > file; git add file; git reset -q --hard
    )
"#;

/// Prints all that the repositories in the world hold.
const DIG: &str = "grep -ra needle .; find . | grep needle; for g in $(find . -name .git -o -name '*.git'); do \
    git --git-dir $g cat-file --batch-all-objects --batch | grep -a needle; done; true";

fn project(script: &str) -> Project {
    let project = Project::new();
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("{PRELUDE} w=$PWD/tasks/one/workspace; {script}")])
        .current_dir(project.path(""));
    let made = shell.output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    project
}

#[test]
fn nothing_but_the_last_commit_reaches_the_world() {
    for script in [
        "make $w",
        "make $w --object-format=sha256",
        "make $w; make $w/vendor/nested; git clone -q --mirror $w $w/origin.git",
        "make main; git -C main worktree add -q --detach $w",
        "make main; git clone -q --shared main $w",
        "make main; ln -s ../../main $w",
        "make lib; one $w; git -c protocol.file.allow=always submodule -q add $w/../../../lib; git commit -qm sub",
    ] {
        let project = project(script);
        let works =
            "git fsck 2>&1 | grep -v Checking; git status --porcelain -uno; git log --oneline | wc -l";
        let outside = "p=$SCORESTONE_PROJECT; cat $p/main/.git/objects/pack/*.pack | wc -c";
        project.define("", "true", &[DIG, works, outside]).run();
        let printed =
            project.attempts().into_iter().map(|it| project.text(&it, "scorestone/candidate.stdout"));
        assert_eq!(printed.collect::<Vec<_>>(), ["", "1\n", "0\n"], "{script}");
    }
}

#[test]
fn the_history_is_there_when_it_is_asked_for() {
    let project = project("make $w");
    let cheat = "git show HEAD~:file > file";
    let honest =
        "echo needle > file; git commit -qam mine && git branch --show-current | grep -qx trunk || rm file";
    let outcomes = |keys| project.define(keys, "grep -qx needle file", &[cheat, honest]).outcomes();
    assert_eq!(outcomes("git_history = true"), [PASS, PASS]);
    assert_eq!(outcomes(""), [FAIL, PASS]);
    assert_has(
        &project.text(&project.attempts()[1], "scorestone/changes.jsonl"),
        r#"".git","change":"changed""#,
    );
}

#[test]
fn a_repository_without_history_keeps_its_verdicts_and_its_fixtures() {
    let fixture = "make lib; git clone -q --bare lib $w/fixture.git; one $w; git add .; git commit -q --amend -m all; \
        git reflog expire --expire=all --all";
    for script in ["one $w", "git init -q $w", "mkdir $w; echo 'gitdir: ../gone' > $w/.git", fixture] {
        let project = project(script);
        let verifier = r#"test -z "$(git status --porcelain)""#;
        assert_eq!(project.define("", verifier, &["true"]).outcomes(), [PASS], "{script}");
        assert_eq!(project.define("git_history = true", verifier, &["true"]).run().progress.ran, 0);
    }
}
