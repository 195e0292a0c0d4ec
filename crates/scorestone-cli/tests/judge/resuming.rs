//! Runs that are interrupted, killed, or started twice.

use std::fs;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::{board, command, report, scores, versions};
use crate::sandbox::{Ran, Sandbox};

/// Notes each call in a folder that the judge may write in.
const COUNT: &str = r#"echo $SCORESTONE_CELL >> "$SCORESTONE_PROJECT/out/calls""#;

fn calls(sandbox: &Sandbox) -> usize {
    fs::read_to_string(sandbox.path("out/calls")).unwrap().lines().count()
}

fn start(sandbox: &Sandbox, text: &str, more: &[&str], until_calls: usize) -> Child {
    let child = command(sandbox, text, more).spawn().unwrap();
    let started = Instant::now();
    while calls(sandbox) < until_calls {
        assert!(started.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn no_attempt_is_paid_for_twice_however_a_run_ends() {
    let (sandbox, _) = board(30);
    let text =
        format!(r#"{COUNT}; sleep 0.1; echo '{{"usd": 1}}' > $SCORESTONE_USAGE; echo wait >&2; echo 1"#);
    for (signal, until_calls) in [("-KILL", 2), ("-INT", 7), ("-KILL", 12), ("-TERM", 17), ("-KILL", 22)] {
        let mut child = start(&sandbox, &text, &["-j2"], until_calls);
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        child.wait().unwrap();
    }
    let copies = [0, 1].map(|_| start(&sandbox, &text, &["-j2"], 0));
    copies.into_iter().for_each(|copy| drop(Ran::from(copy.wait_with_output().unwrap()).exits(0)));
    assert_eq!((calls(&sandbox), scores(&sandbox).len()), (30, 30));
    assert_eq!(report(&sandbox, &text, &["--dry-run"])["spent_usd"], 30.0);
    sandbox.ok(&["verify"]);
}

#[test]
fn a_redo_that_was_interrupted_goes_on() {
    let (sandbox, _) = board(8);
    let text = format!("{COUNT}; sleep 0.05; echo 1");
    report(&sandbox, &text, &[]);
    let mut child = start(&sandbox, &text, &["-j1", "--redo"], 10);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    if !child.wait().unwrap().success() {
        report(&sandbox, &text, &["--redo"]);
    }
    assert_eq!((calls(&sandbox), versions(&sandbox)), (16, 3));
}
