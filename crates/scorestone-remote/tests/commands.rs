//! The `scorestone` command, as a cluster's jobs would call it. `$SCORESTONE` is its binary.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::support::*;

/// Its cells take long enough for a run to outlast two restarts.
const EXPERIMENT: &str = r#"
name = "board"
environments = "tasks"
verifier = 'test -s answer'

[[candidates]]
name = "answers"
command = 'echo ran; echo 1 > answer; sleep 0.5'

[[candidates]]
name = "silent"
command = 'echo ran; sleep 0.5'
"#;
const TASKS: usize = 12;

/// A folder with an experiment of made-up tasks.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("experiment.toml"), EXPERIMENT).unwrap();
        for task in 0..TASKS {
            let task = folder.path().join(format!("tasks/task-{task}"));
            fs::create_dir_all(&task).unwrap();
            fs::write(task.join("instruction.md"), "Answer.").unwrap();
        }
        Self(folder)
    }

    fn command(&self, ledger: &str, artifacts: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(variable("SCORESTONE"));
        command.current_dir(&self.0).env("SCORESTONE_LEDGER", ledger).env("SCORESTONE_ARTIFACTS", artifacts);
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, ledger: &str, artifacts: &str, options: &[&str]) -> Child {
        self.command(ledger, artifacts, &[&["run", "experiment.toml", "-j", "1"], options].concat())
            .spawn()
            .unwrap()
    }

    fn run_shards(&self, ledger: impl Fn(usize) -> String, artifacts: &str) {
        [1, 2, 3, 4]
            .map(|shard| self.start(&ledger(shard), artifacts, &["--shard", &format!("{shard}/4")]))
            .into_iter()
            .for_each(|run| drop(finish(run)));
    }

    /// Every cell has its right verdict, from its one and only Attempt.
    fn assert_complete(&self, ledger: &str, artifacts: &str) {
        let json = |arguments: &[&str]| -> Value {
            serde_json::from_str(&stdout(self.command(ledger, artifacts, arguments).arg("--json"))).unwrap()
        };
        let summary = json(&["summary", "board"]);
        let row = |rank: usize| {
            ["verdicts", "passed", "missing"]
                .map(|count| summary["candidates"][rank][count].as_u64().unwrap() as usize)
        };
        assert_eq!([row(0), row(1)], [[TASKS, TASKS, 0], [TASKS, 0, 0]], "{summary}");
        assert_eq!(json(&["verify"])["attempts"], 2 * TASKS);
    }
}

fn finish(run: Child) -> String {
    let output = run.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    said
}

#[test]
#[ignore = "needs servers"]
fn four_shards_at_once_fill_one_ledger() {
    let (project, ledger, folder) = (Project::new(), fresh_ledger(), fresh_folder());
    project.run_shards(|_| ledger.clone(), &folder);
    project.assert_complete(&ledger, &folder);
}

#[test]
#[ignore = "needs servers"]
fn four_shards_in_files_merge_into_one_ledger() {
    let (project, ledger, folder) = (Project::new(), fresh_ledger(), fresh_folder());
    project.run_shards(|shard| format!("{shard}.db"), "");
    let merge = ["copy", "board", "--merge", "--to", &ledger, "--to-artifacts", &folder];
    [1, 2, 3, 4]
        .map(|shard| project.command(&format!("{shard}.db"), "", &merge).spawn().unwrap())
        .into_iter()
        .for_each(|run| drop(finish(run)));
    project.assert_complete(&ledger, &folder);

    let said = stdout(&mut project.command("1.db", "", &merge));
    assert!(said.contains("postgres://admin@") && !said.contains("made-up-password"), "{said}");
    stdout(&mut project.command(&ledger, &folder, &["copy", "board", "--to", "mailed.db"]));
    project.assert_complete("mailed.db", "");
}

#[test]
#[ignore = "needs servers"]
fn a_run_loses_nothing_when_the_database_stops_or_crashes() {
    let (project, server, folder) = (Project::new(), OwnServer::start(), fresh_folder());
    let (mut run, watching) =
        (project.start(&server.ledger, &folder, &[]), room(&server.ledger, Some(&folder)));
    let mut certified = 0;
    for mode in ["fast", "immediate"] {
        let before = certified;
        while certified == before {
            assert_eq!(run.try_wait().unwrap(), None, "the run ended before the outage");
            std::thread::sleep(Duration::from_millis(20));
            certified = watching.verify_all().unwrap().attempts;
        }
        server.shell(&format!("control_postgres stop -m {mode} && sleep 1 && control_postgres start"));
    }
    assert!(finish(run).contains("out of reach"));
    project.assert_complete(&server.ledger, &folder);
}

#[test]
#[ignore = "needs servers"]
fn the_usual_variables_log_in_and_no_failure_shows_a_secret() {
    let (project, ledger, folder) = (Project::new(), fresh_ledger(), fresh_folder());
    publish(&room(&ledger, Some(&folder)), matrix(1, 1, 5)).unwrap();
    let port = reqwest::Url::parse(&ledger).unwrap().port().unwrap().to_string();
    let summary = |changed: &[(&str, &str)]| {
        let mut command = project.command(
            &format!("postgres://?schema={}", schema_of(&ledger)),
            &folder,
            &["summary", "board"],
        );
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &port),
            ("PGDATABASE", "postgres"),
            ("PGUSER", "admin"),
        ]);
        let output =
            command.env("PGPASSWORD", "made-up-password").envs(changed.iter().copied()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(summary(&[("PGSSLMODE", "require")]).0, 0);
    for (variable, value, cause) in [
        ("PGPASSWORD", "wrong-secret", "password authentication failed"),
        ("PGPASSWORD", "", "password missing"),
        ("SCORESTONE_LEDGER", &ledger.replace("made-up-password", "wrong-secret"), "postgres://admin@"),
        ("PGSSLMODE", "verify-full", "TLS"),
        ("AWS_SECRET_ACCESS_KEY", "wrong-secret", "SignatureDoesNotMatch"),
        ("SCORESTONE_ARTIFACTS", "", "--artifacts"),
    ] {
        let (code, said) = summary(&[(variable, value)]);
        assert!(code == 1 && said.contains(cause), "{variable}: {code} {said}");
        assert!(!said.contains("secret") && !said.contains("made-up"), "{said}");
    }
}
