//! What differs on a terminal, tested on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios;
use scorestone::record::Outcome;
use scorestone::{ContentId, Draft, NewAttachment};

use crate::sandbox::{Sandbox, assert_has, draft};

/// The exit code, and all that the terminal was sent.
fn on_terminal(sandbox: &Sandbox, arguments: &[&str], typed: &str) -> (Option<i32>, String) {
    on_terminal_after(sandbox, arguments, "", typed)
}

/// The same, but with a `prompt` it types only once that is shown and the terminal no longer echoes.
fn on_terminal_after(
    sandbox: &Sandbox,
    arguments: &[&str],
    prompt: &str,
    typed: &str,
) -> (Option<i32>, String) {
    let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::grantpt(&controller).and_then(|()| pty::unlockpt(&controller)).unwrap();
    let name = pty::ptsname(&controller, []).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let side = || rustix::fs::open(&name, flags, Mode::empty()).unwrap();
    let mut command = sandbox.command(arguments);
    let mut child = command.env("TERM", "xterm").stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
    drop(command);
    let (mut terminal, mut shown) = (File::from(controller), Vec::new());
    while !shown.ends_with(prompt.as_bytes()) {
        let mut byte = [0];
        terminal.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    let echoes = || termios::tcgetattr(&terminal).unwrap().local_modes.contains(termios::LocalModes::ECHO);
    while !prompt.is_empty() && echoes() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    if !typed.is_empty() {
        terminal.write_all(typed.as_bytes()).unwrap();
    }
    // The end of a terminal is an error, not an empty read.
    let _ = terminal.read_to_end(&mut shown);
    (child.wait().unwrap().code(), String::from_utf8_lossy(&shown).into_owned())
}

fn ledger() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let attachments = vec![NewAttachment::bytes("log", "one\u{1b}[2J\ntwo")];
    let id =
        sandbox.publish("demo", [Draft { attachments, ..draft("agent", "task", Outcome::passed(true)) }])[0];
    (sandbox, id.to_string())
}

#[test]
fn removal_asks_and_takes_only_yes() {
    let (sandbox, id) = ledger();
    for arguments in [["purge", &id], ["rm", "demo"]] {
        for answer in ["\n", "n\n"] {
            let (code, shown) = on_terminal(&sandbox, &arguments, answer);
            assert_has(&shown, "Go ahead? [y/N]");
            assert_eq!(code, Some(1));
        }
    }
    sandbox.ok(&["verify", "demo", "--complete"]);
    assert_eq!(on_terminal(&sandbox, &["rm", "demo"], "y\n").0, Some(0));
    sandbox.fails(3, &["summary", "demo"]);
}

#[test]
fn purge_asks_again_for_what_others_share() {
    let (sandbox, id) = ledger();
    let attachments = vec![NewAttachment::bytes("log", "one\u{1b}[2J\ntwo")];
    sandbox.publish("demo", [Draft { attachments, ..draft("other", "task", Outcome::passed(true)) }]);
    for (answers, purged) in [("y\nn\n", 0), ("y\ny\n", 2)] {
        assert_has(&on_terminal(&sandbox, &["purge", &id], answers).1, "which 1 other Attempt would lose?");
        assert_eq!(sandbox.json(&["verify"])["purged"], purged);
    }
}

#[test]
fn a_terminal_gets_tables_colour_progress_and_no_raw_controls() {
    let (sandbox, _) = ledger();
    let shown = |arguments: &[&str]| on_terminal(&sandbox, arguments, "").1;
    assert_has(&shown(&["cells", "demo"]), "\u{1b}[32mpassed, reward 1.000");
    assert_has(&shown(&["verify"]), "verifying");
    assert_eq!(shown(&["cat", &ContentId::of(b"one\x1b[2J\ntwo").to_string()]), "one\\u{1b}[2J\r\ntwo");
}

#[test]
fn a_keys_passphrase_is_asked_for_and_not_shown() {
    let (sandbox, _) = ledger();
    crate::signing::new_key(&sandbox, "key", &["-N", "open sesame", "-a", "1"]);
    for (typed, code, message) in [("wrong\n", 1, "the passphrase is wrong"), ("open sesame\n", 0, "Signed ")]
    {
        let (exit, shown) = on_terminal_after(&sandbox, &["sign", "demo", "--key", "key"], "key: ", typed);
        assert_has(&shown, message);
        assert!(exit == Some(code) && !shown.contains("sesame"), "{shown}");
    }
}
