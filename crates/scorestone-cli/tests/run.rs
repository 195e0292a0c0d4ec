//! `run` and `init`, and runs that end badly.

use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, assert_has};

fn command(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command(&[&["run"], arguments].concat());
    command.env("TMPDIR", sandbox.path("tmp")).env("PATH", std::env::var_os("PATH").unwrap());
    command
}

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    Ran::of(&mut command(sandbox, arguments))
}

/// Each candidate's name and passes, by rank.
fn passes(json: &str) -> Vec<String> {
    let summaries: Value = serde_json::from_str(json).unwrap();
    let rows = summaries[0]["candidates"].as_array().unwrap();
    rows.iter().map(|row| format!("{} {}", row["name"].as_str().unwrap(), row["passed"])).collect()
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let came = (0..6000).any(|_| {
        is_so() || {
            std::thread::sleep(Duration::from_millis(10));
            false
        }
    });
    assert!(came, "never: {what}");
}

fn lines(sandbox: &Sandbox, name: &str) -> Vec<String> {
    fs::read_to_string(sandbox.path(name)).unwrap_or_default().lines().map(String::from).collect()
}

fn worlds(sandbox: &Sandbox) -> usize {
    sandbox.path("tmp").read_dir().unwrap().map(|root| root.unwrap().path().read_dir().unwrap().count()).sum()
}

#[test]
fn the_example_ranks_its_programs_and_its_files_outlive_the_worlds() {
    let sandbox = Sandbox::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/knapsack/experiment.toml");
    let example = example.to_str().unwrap();
    assert_has(&run(&sandbox, &[example, "--dry-run"]).exits(0).stdout, "48 cells to run");
    assert!(!sandbox.path("scorestone.db").exists());
    let first = run(&sandbox, &[example, "--json"]).exits(0).stdout;
    assert_eq!(passes(&first), ["exact 12", "best-ratio-first 8", "dearest-first 8", "lightest-first 3"]);
    assert_eq!(worlds(&sandbox), 0);

    let cells = sandbox.ok(&["cells", "knapsack", "--format", "jsonl"]);
    let cell: Value = serde_json::from_str(cells.lines().next().unwrap()).unwrap();
    let attempt = sandbox.json(&["attempt", cell["attempt"].as_str().unwrap()]);
    let [packed, stdout] =
        [0, 1].map(|index| sandbox.ok(&["cat", attempt["attachments"][index]["id"].as_str().unwrap()]));
    assert_eq!(attempt["attachments"][0]["name"], "packed.txt");
    assert_eq!(stdout, format!("Packed: {}\n", packed.trim().replace('\n', " ")));

    let again = run(&sandbox, &[example, "--json"]).exits(0);
    assert_has(&again.stderr, "0 cells to run, 48 verdicts reused");
    assert_eq!(again.stdout, first);
    sandbox.ok(&["verify"]);
}

#[test]
fn init_writes_an_experiment_that_runs_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    assert_eq!(passes(&run(&sandbox, &["--json"]).exits(0).stdout), ["careful 2", "hasty 1"]);
    run(&sandbox, &["--check"]).exits(0);
    assert_has(&sandbox.fails(1, &["init"]), "exists already");
    for agent in ["claude-code", "codex", "gemini"] {
        sandbox.ok(&["init", agent, "--agent", agent]);
        // This keeps the test from asking an agent that happens to be installed for its version.
        let file = format!("{agent}/experiment.toml");
        sandbox.write(&file, std::fs::read_to_string(sandbox.path(&file)).unwrap() + "version = 'echo 1'\n");
        assert_has(&run(&sandbox, &[agent, "--dry-run"]).exits(0).stdout, agent);
    }
}

#[test]
fn shards_in_files_of_their_own_merge_into_the_whole() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init"]);
    for (shard, ledger) in [("1/3", "a.db"), ("2/3", "b.db"), ("3/3", "c.db")] {
        run(&sandbox, &["--shard", shard, "--ledger", ledger]).exits(0);
        sandbox.ok(&["copy", "first-steps", "--ledger", ledger, "--to", "scorestone.db", "--merge"]);
    }
    let whole = run(&sandbox, &["--json"]).exits(0);
    assert_has(&whole.stderr, "0 cells to run");
    assert_eq!(passes(&whole.stdout), ["careful 2", "hasty 1"]);
    assert_has(&sandbox.fails(2, &["run", "--shard", "0/3"]), "from 1 to N");
}

#[test]
fn a_stopped_candidate_shows_its_stderr_as_text_and_gets_no_ledger_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", "id,prompt\na,b\n");
    let experiment = r#"name = "x"
        environments = "rows.csv"
        repetitions = 7
        verifier = "true"
        [[candidates]]
        name = "broken"
        command = 'printf "\033[2Jno key <$SCORESTONE_LEDGER$PGPASSWORD>" >&2; exit 75'"#;
    sandbox.write("experiment.toml", experiment);
    let variables = [("SCORESTONE_LEDGER", "other.db"), ("PGPASSWORD", "made-up")];
    let ran = Ran::of(command(&sandbox, &["-j1"]).envs(variables)).exits(1);
    assert_has(&ran.stderr, "no key <>");
    assert_has(&ran.stderr, "2 cells did not start");
    assert!(!ran.stderr.contains('\x1b') && ran.stdout.contains("broken"));
}

/// Starts a run of four cells, and returns once two are certified and the third waits for `state/go`.
fn stalled() -> (Sandbox, Child) {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", "id,prompt\n1,a\n2,a\n3,a\n4,a\n");
    sandbox.write("state/paid", "");
    let experiment = r#"name = "x"
        environments = "rows.csv"
        writable = ["state"]
        verifier = "true"
        cleanup = "echo $SCORESTONE_TASK >> $SCORESTONE_PROJECT/state/cleaned"
        [[candidates]]
        name = "slow"
        command = '''
            cd $SCORESTONE_PROJECT/state; echo $SCORESTONE_TASK >> paid; trap '' INT TERM HUP
            [ $SCORESTONE_TASK = 3 ] || exit 0
            sleep 600 & printf '%s\n' $$ $! > pids
            until [ -e go ]; do sleep 0.02; done'''"#;
    sandbox.write("experiment.toml", experiment);
    let child = command(&sandbox, &["-j1"]).spawn().unwrap();
    wait_until("the third cell starts", || lines(&sandbox, "state/pids").len() == 2);
    wait_until("two cells are certified", || {
        sandbox.room().experiments().unwrap().iter().any(|it| it.pending == 2)
    });
    (sandbox, child)
}

#[test]
fn a_run_that_is_interrupted_or_killed_leaves_no_process_and_resumes() {
    for (signal, code) in [(Signal::INT, Some(1)), (Signal::TERM, Some(1)), (Signal::KILL, None)] {
        let (sandbox, child) = stalled();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).code, code);
        for pid in lines(&sandbox, "state/pids") {
            let pid = Pid::from_raw(pid.parse().unwrap()).unwrap();
            wait_until("the cell's processes end", || test_kill_process(pid).is_err());
        }
        wait_until("the cleanup runs", || lines(&sandbox, "state/cleaned") == ["1", "2", "3"]);
        if code.is_some() {
            assert_eq!(sandbox.json(&["summary", "x"])["candidates"][0]["passed"], 2);
        }
        sandbox.write("state/go", "");
        assert_eq!(passes(&run(&sandbox, &["-j1", "--json"]).exits(0).stdout), ["slow 4"]);
        assert_eq!(lines(&sandbox, "state/paid"), ["1", "2", "3", "3", "4"]);
        assert_eq!(worlds(&sandbox), 0);
    }
}

#[test]
fn a_second_copy_waits_and_pays_for_nothing() {
    let (sandbox, first) = stalled();
    let second = command(&sandbox, &["--json"])
        .stderr(fs::File::create(sandbox.path("log")).unwrap())
        .spawn()
        .unwrap();
    wait_until("it waits", || lines(&sandbox, "log").concat().contains("another run of this experiment"));
    sandbox.write("state/go", "");
    Ran::from(first.wait_with_output().unwrap()).exits(0);
    assert_eq!(passes(&Ran::from(second.wait_with_output().unwrap()).exits(0).stdout), ["slow 4"]);
    assert_eq!(lines(&sandbox, "state/paid"), ["1", "2", "3", "4"]);
}
