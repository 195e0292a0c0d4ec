//! What is captured, and what must not be.

use std::io::Read;

use scorestone::RunId;
use scorestone::record::{Attempt, RunStatus, World};
use scorestone_run::Options;

use crate::project::{PASS, Project, assert_has};

fn captured(attempt: &Attempt) -> Vec<&str> {
    let names = attempt.evidence.attachments.iter().map(|attachment| &*attachment.name);
    names.filter(|name| !name.starts_with("scorestone/")).collect()
}

#[test]
fn files_are_captured_before_the_verifier_and_outlive_their_world() {
    let project = Project::new();
    let candidate =
        "mkdir -p out/deep src/a; echo 1 | tee a.py b.txt out/deep/c src/d.py src/a/e.rs; seq 700000 > big";
    project
        .define("capture = ['*.py', './out/', '**/*.rs', 'big']", "echo 2 | tee a.py big", &[candidate])
        .run();
    assert!(project.leftovers().is_empty());
    let attempt = &project.attempts()[0];
    assert_eq!(captured(attempt), ["a.py", "big", "out/deep/c", "src/a/e.rs"]);
    assert_eq!(project.text(attempt, "a.py"), "1\n");
    assert!(project.text(attempt, "big").lines().eq((1..=700_000).map(|number| number.to_string())));
    let root = project.room.run(RunId(attempt.id.0)).unwrap().unwrap();
    assert_eq!((root.status, root.world), (RunStatus::Completed, World::Discarded));
    assert_eq!(project.room.child_runs(root.id).unwrap().len(), 2);
}

#[test]
fn kept_worlds_are_named_by_their_attempts_and_survive_later_runs() {
    let project = Project::new();
    let report = project
        .define("", "true", &["touch made"])
        .try_run(Options { keep_worlds: true, ..Options::default() });
    project.run();
    let (folder, id) = (report.unwrap().kept_worlds.unwrap(), project.attempts()[0].id);
    assert!(folder.join(id.to_string()).join("made").exists());
    assert_eq!(folder.read_dir().unwrap().count(), 1);
    assert_eq!(project.room.run(RunId(id.0)).unwrap().unwrap().world, World::Kept);
}

#[test]
fn capture_follows_no_link_out_blocks_on_no_pipe_and_has_a_cap() {
    let project = Project::new();
    let candidate = "t=$SCORESTONE_PROJECT/tasks/one; ln -s $t/answer out; ln -s $t dir; mkfifo pipe; ln -s loop loop; \
        echo 1 > real; ln -s real inner; dd of=sparse bs=1 seek=2000000000 count=0";
    assert_eq!(project.define("capture = ['**', 'dir/answer']", "true", &[candidate]).outcomes(), [PASS]);
    let attempt = &project.attempts()[0];
    assert_eq!(captured(attempt), ["inner", "real"]);
    assert_has(attempt.facts.value.as_ref().unwrap().as_str(), ":uncaptured 5");
    assert_has(
        &project.text(attempt, "scorestone/notes"),
        "sparse was not captured: it is over `max_capture`",
    );
}

#[test]
fn files_beyond_the_ceiling_or_with_taken_names_go_whole_into_an_archive() {
    let project = Project::new();
    let candidate =
        "mkdir scorestone; echo forged > scorestone/notes; for n in $(seq 4100); do echo $n > z$n; done";
    project.define("capture = ['.']", "true", &[candidate]).run();
    let attempt = &project.attempts()[0];
    let bytes = project.bytes(attempt, "scorestone/more-files.tar");
    let mut archived = Vec::new();
    for entry in tar::Archive::new(&*bytes).entries().unwrap() {
        let (mut entry, mut text) = (entry.unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        archived.push((entry.path().unwrap().display().to_string(), text));
    }
    assert_eq!(captured(attempt).len() + archived.len(), 4101);
    assert_eq!(archived[0], ("scorestone/notes".into(), "forged\n".into()));
    assert!(archived[1..].iter().all(|(name, text)| *name == format!("z{}", text.trim())));
}

#[test]
fn a_cut_keeps_head_and_tail_and_is_recorded() {
    let project = Project::new();
    let verifier = "tail -n 1 $SCORESTONE_OUTPUT | grep -qx 100000";
    assert_eq!(project.define("max_output = 14", verifier, &["seq 100000"]).outcomes(), [PASS]);
    let attempt = &project.attempts()[0];
    let stdout = project.text(attempt, "scorestone/candidate.stdout");
    assert_eq!(stdout, "1\n2\n3\n4\n[588881 bytes are cut here]\n100000\n");
    assert_has(attempt.facts.value.as_ref().unwrap().as_str(), ":stream-cuts [588881 0]");
}

#[test]
fn credentials_reach_the_verifier_and_never_the_ledger() {
    let project = Project::new();
    let candidate = r#"k="$MY_API_KEY $(printf 'gh%s_' p)a1B2c3D4e5F6g7H8a1B2c3D4e5F6g7H8a1B2 $PLAIN"; echo $k; echo $k >&2; "#
        .to_owned()
        + r#"echo $k > file; echo $k > $MY_API_KEY; (seq 700000; echo $k) > big; echo "{\"model\": \"$k\"}" > $SCORESTONE_USAGE"#
        + "\nenv = ['MY_API_KEY=opensesame', 'PLAIN=ordinary']";
    let verifier = r#"grep opensesame $SCORESTONE_OUTPUT && echo "{\"checks\": {\"$(cat file)\": true}}" > $SCORESTONE_VERDICT"#;
    assert_eq!(project.define("capture = ['*']", verifier, &[&candidate]).outcomes(), [PASS]);
    let attempt = &project.attempts()[0];
    assert_eq!(project.text(attempt, "file"), "[redacted] [redacted] ordinary\n");
    let transcript = project.room.transcript(&project.room.attempt(attempt.id).unwrap().unwrap()).unwrap();
    let mut all = format!("{attempt:?} {:?}", transcript.collect::<Vec<_>>());
    attempt
        .evidence
        .attachments
        .iter()
        .for_each(|it| all += &String::from_utf8_lossy(&project.bytes(attempt, &it.name)));
    assert!(!all.contains("opensesame") && !all.contains("a1B2c3D4"));
}

#[test]
fn a_packed_file_loses_its_secrets_or_is_not_captured() {
    let project = Project::new();
    let candidate = "echo DB_PASSWORD=swordfish > .env; tar czf env.tgz .env; echo harmless | gzip > a.gz; \
        (head -c 10 a.gz; echo gibberish) > broken.gz; cksum < a.gz";
    assert_eq!(project.define("capture = ['*gz']", "true", &[candidate]).outcomes(), [PASS]);
    let attempt = &project.attempts()[0];
    assert_eq!(captured(attempt), ["a.gz", "env.tgz"]);
    assert_has(&project.text(attempt, "scorestone/notes"), "cannot be searched for secrets");

    let output = |script: &str, name: &str| {
        std::fs::write(project.path("copy"), project.bytes(attempt, name)).unwrap();
        let copy = std::fs::File::open(project.path("copy")).unwrap();
        let done = std::process::Command::new("sh").args(["-c", script]).stdin(copy).output().unwrap();
        String::from_utf8(done.stdout).unwrap()
    };
    assert_eq!(output("tar xzOf - .env", "env.tgz"), "DB_PASSWORD=[redacted]\n");
    assert_eq!(output("cksum", "a.gz"), project.text(attempt, "scorestone/candidate.stdout"));
}

#[test]
fn a_variable_counts_with_what_stands_around_its_secret() {
    let project = Project::new();
    for (model, key, cells) in [("a", "a1b2c3d4e5", 1), ("a", "f6g7h8i9j0", 0), ("b", "f6g7h8i9j0", 1)] {
        let candidate = format!("echo $ARGS\nenv = ['ARGS=--model {model} --api-key {key}']");
        assert_eq!(project.define("", "true", &[&candidate]).run().progress.ran, cells);
    }
}

#[test]
fn values_are_redacted_by_their_names_and_settings_are_not() {
    let project = Project::new();
    let secrets = "'X_TOKEN2=first-one', 'X_PWD=second-one', 'X_CREDS=third-one', 'X_DSN=host=x password=y', \
        'DB_PASS=654321', 'API_KEY_2=7654321', 'X_PASSWORD=pä\u{1f511}ss\"word'";
    project.write("printed.json", r#""p\u00e4\ud83d\udd11ss\"word""#);
    let candidate = format!(
        "echo $X_TOKEN2 $X_PWD $X_CREDS $X_DSN $DB_PASS $API_KEY_2 $TOKEN_BUDGET /first/dir /other/dir; \
         cat $SCORESTONE_PROJECT/printed.json\n\
         env = [{secrets}, 'TOKEN_BUDGET=100000', 'PWD=/first/dir', 'OLDPWD=/other/dir']"
    );
    project.define("", "true", &[&candidate]).run();
    assert_eq!(
        project.text(&project.attempts()[0], "scorestone/candidate.stdout"),
        "[redacted] ".repeat(6) + "100000 /first/dir /other/dir\n\"[redacted]\""
    );
}

#[test]
fn what_cannot_be_searched_for_secrets_is_left_out_and_still_graded() {
    let project = Project::new();
    let candidate = "(seq 1000 | gzip | head -c 20; seq 3000) | tee damaged.gz";
    assert_eq!(project.define("capture = ['*']", "true", &[candidate]).outcomes(), [PASS]);
    let notes = project.text(&project.attempts()[0], "scorestone/notes");
    assert_has(&notes, "damaged.gz was not captured: its packed data is damaged");
    assert_has(&notes, "candidate.stdout was not kept");
}
