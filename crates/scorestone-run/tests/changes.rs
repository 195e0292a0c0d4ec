//! The record of what a candidate has changed, and worlds of any depth.

use std::fs;
use std::path::Path;
use std::process::Command;

use rustix::fs::{Mode, OFlags, mkdirat, openat};
use scorestone::record::Attempt;
use scorestone_run::{Options, Reply, Suite, Task, Verdict};
use serde_json::{Value, json};

use crate::project::{PASS, Project, assert_has};

fn changes(project: &Project, attempt: &Attempt) -> Vec<Value> {
    let list = project.text(attempt, "scorestone/changes.jsonl");
    list.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_change_is_listed_and_text_has_a_diff() {
    let project = Project::new();
    for name in ["edited", "gone", "mode", "same", "sly", "touched"] {
        project.write(&format!("tasks/one/workspace/{name}"), "a\nb\n");
    }
    let candidate = r"printf 'a\nc' > edited; rm gone; chmod +x mode; touch touched; cp -p sly old; \
        printf 'x\nb\n' > sly; touch -r old sly; rm old; printf '\0' > binary; ln -s same link; mkfifo pipe; \
        seq 500000 > large; mkdir -p .git/a; touch .git/a/b .git/c; echo $MY_KEY > 'new file'";
    let candidate = format!("{}\nenv = ['MY_KEY=opensesame']", candidate.replace("\\\n", ""));
    project.define("", "touch by-the-verifier", &[&candidate, "true"]).run();
    let [busy, idle] = &project.attempts()[..] else { panic!() };
    assert_eq!(
        changes(&project, busy),
        [
            json!({"path": ".git", "change": "added", "kind": "repository", "no_diff": "not-a-file"}),
            json!({"path": "binary", "change": "added", "kind": "file", "no_diff": "binary"}),
            json!({"path": "edited", "change": "changed", "kind": "file"}),
            json!({"path": "gone", "change": "removed", "kind": "file"}),
            json!({"path": "large", "change": "added", "kind": "file", "no_diff": "too-large"}),
            json!({"path": "link", "change": "added", "kind": "link", "target": "same", "no_diff": "not-a-file"}),
            json!({"path": "mode", "change": "changed", "kind": "file", "no_diff": "same-text"}),
            json!({"path": "new file", "change": "added", "kind": "file"}),
            json!({"path": "pipe", "change": "added", "kind": "special", "no_diff": "not-a-file"}),
            json!({"path": "sly", "change": "changed", "kind": "file"}),
        ]
    );
    assert_eq!(
        project.text(busy, "scorestone/changes.diff"),
        "--- a/edited\n+++ b/edited\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n\
         --- a/gone\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-a\n-b\n\
         --- /dev/null\n+++ \"b/new file\"\n@@ -0,0 +1 @@\n+[redacted]\n\
         --- a/sly\n+++ b/sly\n@@ -1,2 +1,2 @@\n-a\n+x\n b\n"
    );
    assert_has(busy.facts.value.as_ref().unwrap().as_str(), ":changed 10");
    assert_has(idle.facts.value.as_ref().unwrap().as_str(), ":changed 0");
    assert!(idle.evidence.attachments.is_empty());
}

#[test]
fn the_diff_has_what_capture_leaves_and_edits_come_first() {
    let project = Project::new();
    project.write("tasks/one/workspace/own", "a\n");
    project.define("max_capture = 60\ncapture = ['own']", "true", &["echo b > own; echo b > added"]).run();
    let reasons: Vec<_> =
        changes(&project, &project.attempts()[0]).iter().map(|it| it["no_diff"].clone()).collect();
    assert_eq!(reasons, [json!("over-limit"), Value::Null]);
}

#[test]
fn git_turns_the_workspace_into_the_world_with_the_diff() {
    const NAMES: [&str; 6] = ["a", "b c", "d/e", "é\"", "f\n+++ g", "h\\"];
    let mut random = fastrand::Rng::with_seed(15);
    let mut text = || {
        let pieces = ["x\n", "y\n", "z\r\n", "\n", "-- a\n", "w", "\rv"];
        let count = random.usize(..40);
        (count > 5).then(|| (0..count).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>())
    };
    let project = Project::new();
    let mut wanted = Vec::new();
    for name in (0..10).flat_map(|folder| NAMES.map(|name| format!("{folder}/{name}"))) {
        text().inspect(|old| project.write(&format!("tasks/one/workspace/{name}"), old));
        wanted.push((name, text()));
    }
    wanted
        .iter()
        .for_each(|(name, new)| new.iter().for_each(|new| project.write(&format!("new/{name}"), new)));
    project.define("", "true", &["rm -r *; cp -r $SCORESTONE_PROJECT/new/* ."]).run();
    project.write("patch", project.bytes(&project.attempts()[0], "scorestone/changes.diff"));
    let workspace = project.path("tasks/one/workspace");
    let mut apply = Command::new("git");
    apply.args(["apply", "--whitespace=nowarn"]).arg(project.path("patch")).current_dir(&workspace);
    assert!(apply.status().unwrap().success());
    for (name, new) in wanted {
        assert_eq!(fs::read_to_string(workspace.join(&name)).ok(), new, "{name}");
    }
}

/// Nests 20,000 folders in `root`, with a file at the bottom.
fn nest(root: &Path) {
    fs::create_dir_all(root).unwrap();
    let mut folder = rustix::fs::open(root, OFlags::DIRECTORY, Mode::empty()).unwrap();
    for _ in 0..20_000 {
        mkdirat(&folder, "d", Mode::RWXU).unwrap();
        folder = openat(&folder, "d", OFlags::DIRECTORY, Mode::empty()).unwrap();
    }
    openat(&folder, "bottom", OFlags::CREATE, Mode::RUSR).unwrap();
}

/// A folder in memory if there is one: a disk may take a minute to remove that many.
fn quick_folder() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

#[test]
fn no_depth_stops_a_run_or_outlives_it() {
    let project = Project::new();
    let worlds = quick_folder();
    let root = worlds.path().join(format!("scorestone-{}", rustix::process::geteuid().as_raw()));
    nest(&root.join("run-killed"));
    fs::write(root.join("run-killed/.live"), "").unwrap();

    let suite =
        Suite::new("suite", "1", |cell, _| Ok(Verdict::passed(cell.world.join("z").exists()))).unwrap();
    let suite = suite.task(Task::new("one", "")).candidate("deep", "1", |cell| {
        nest(cell.world);
        Ok(fs::write(cell.world.join("z"), "after\n").map(|()| Reply::default())?)
    });
    let options = Options { worlds: Some(worlds.path().into()), ..Options::default() };
    suite.capture(["**"]).unwrap().submit(["**"]).unwrap().run(&project.room, &options).unwrap();
    let attempt = project.attempts().pop().unwrap();
    assert_eq!((attempt.facts.outcome, &*project.text(&attempt, "z")), (PASS, "after\n"));
    let kinds: Vec<_> = changes(&project, &attempt).iter().map(|change| change["kind"].clone()).collect();
    assert_eq!(kinds, ["folder", "file"]);
    assert_eq!(root.read_dir().unwrap().count(), 0);
}

#[test]
fn a_deep_folder_is_copied_whole() {
    let project = Project::new();
    let elsewhere = quick_folder();
    nest(&elsewhere.path().join("deep"));
    let candidate = format!("find ~ -name bottom | wc -l\nhome = ['{}/deep']", elsewhere.path().display());
    project.define("confine = false", "grep -qx ' *1' $SCORESTONE_OUTPUT", &[&candidate]);
    let options = Options { worlds: Some(elsewhere.path().into()), ..Options::default() };
    let report = Suite::load(project.path("experiment.toml")).unwrap().run(&project.room, &options).unwrap();
    // The standard library's removal would overflow the stack.
    Command::new("rm").arg("-rf").arg(elsewhere.path()).status().unwrap();
    assert_eq!((report.progress.passed, report.kept_worlds), (1, None));
}
