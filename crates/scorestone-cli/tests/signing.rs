//! Signatures, made with keys from the real `ssh-keygen` and checked by it too.

use std::fs::File;
use std::process::{Command, Stdio};

use scorestone::edn::Value;
use scorestone::record::{Action, Annex, Author, Message, Outcome};
use scorestone::{AttemptId, ContentId, Draft, NewAssessment, NewAttachment};
use serde_json::json;

use crate::sandbox::{Ran, Sandbox, assert_has, draft};

const VERIFY: [&str; 4] = ["verify", "board", "--signers", "signers"];

fn ssh_keygen(sandbox: &Sandbox, arguments: &[&str], input: Option<&str>) -> Ran {
    let input = input.map_or(Stdio::null(), |name| File::open(sandbox.path(name)).unwrap().into());
    let mut command = Command::new("ssh-keygen");
    command.env_remove("SSH_AUTH_SOCK").env("TZ", "UTC").current_dir(sandbox.path(""));
    Ran::of(command.args(arguments).stdin(input))
}

/// Makes a key, and returns its public half.
pub(crate) fn new_key(sandbox: &Sandbox, name: &str, options: &[&str]) -> String {
    let arguments = [&["-q", "-t", "ed25519", "-N", "", "-C", "a comment", "-f", name], options].concat();
    ssh_keygen(sandbox, &arguments, None).exits(0);
    std::fs::read_to_string(sandbox.path(&format!("{name}.pub"))).unwrap()
}

fn overrule(sandbox: &Sandbox, id: AttemptId, reason: &str) -> ContentId {
    let room = sandbox.room();
    let assessment = NewAssessment {
        subject: room.attempt_subjects(&[id]).unwrap().remove(0),
        action: Action::Overrule(Outcome::passed(false)),
        author: Author::Person("keeper".into()),
        reason: reason.into(),
        cites: Vec::new(),
    };
    room.experiment("board").unwrap().assess(vec![assessment]).unwrap().assessments[0]
}

/// A reviewed board with seven payloads of evidence, and a key that the file `signers` allows.
fn board() -> (Sandbox, Vec<AttemptId>) {
    let sandbox = Sandbox::new();
    let attempt = |task| Draft {
        messages: vec![Message::new("user", format!("do {task}"))],
        attachments: vec![NewAttachment::bytes("log", format!("did {task}"))],
        ..draft("agent", task, Outcome::passed(true))
    };
    let ids = sandbox.publish("board", ["one", "two", "three"].map(attempt));
    overrule(&sandbox, ids[0], "it read the answers");
    sandbox.write("signers", format!("keeper@example.org {}", new_key(&sandbox, "key", &[])));
    (sandbox, ids)
}

fn sign(sandbox: &Sandbox, key: &str) -> serde_json::Value {
    sandbox.json(&["sign", "board", "--key", key])
}

fn attach(sandbox: &Sandbox, statement: &str, signature: &str) {
    let version: ContentId = sandbox.json(&["verify", "board"])["id"].as_str().unwrap().parse().unwrap();
    let value = Value::Vector([statement, signature].map(|text| Value::String(text.into())).into());
    sandbox
        .room()
        .attach(Annex::new(version.0, "signature".parse().unwrap(), value.canonical().unwrap()))
        .unwrap();
}

/// Signs any text with `ssh-keygen`, and attaches that.
fn attach_signed(sandbox: &Sandbox, statement: &str, namespace: &str) {
    sandbox.write("text", statement);
    let signed = ssh_keygen(sandbox, &["-Y", "sign", "-f", "key", "-n", namespace], Some("text")).exits(0);
    attach(sandbox, statement, &signed.stdout);
}

/// The text of a statement about the board, which is left unsigned.
fn statement_and_signature(sandbox: &Sandbox) -> (String, String) {
    let _ = std::fs::remove_file(sandbox.path("other.db"));
    sandbox.ok(&["copy", "board", "--to", "other.db"]);
    let signed = sandbox.json(&["sign", "board", "--key", "key", "--ledger", "other.db"]);
    (signed["statement"].as_str().unwrap().into(), signed["signature"].as_str().unwrap().into())
}

fn openssh_accepts(sandbox: &Sandbox, signed: &serde_json::Value) -> bool {
    sandbox.ok(&["signatures", "board", "--export", "out"]);
    let statement = format!("out/{}.txt", signed["id"].as_str().unwrap());
    let signature = format!("{statement}.sig");
    let who = "keeper@example.org";
    let arguments = ["-Y", "verify", "-n", "scorestone", "-f", "signers", "-I", who, "-s", &signature];
    ssh_keygen(sandbox, &arguments, Some(&statement)).code == Some(0)
}

fn cover(sandbox: &Sandbox, ledger: &str) -> serde_json::Value {
    sandbox.json(&[&VERIFY[..], &["--ledger", ledger]].concat())["checked_signatures"][0]["evidence"].clone()
}

#[track_caller]
fn refuses(sandbox: &Sandbox, code: i32, message: &str) {
    assert_has(&sandbox.run(&VERIFY).exits(code).stderr, message);
}

#[test]
fn openssh_verifies_what_each_kind_of_key_signs() {
    let (sandbox, _) = board();
    for (kind, bits) in
        [("ed25519", "256"), ("ecdsa", "256"), ("ecdsa", "384"), ("ecdsa", "521"), ("rsa", "2048")]
    {
        let name = format!("{kind}-{bits}");
        sandbox.write(
            "signers",
            format!("keeper@example.org {}", new_key(&sandbox, &name, &["-t", kind, "-b", bits])),
        );
        assert!(openssh_accepts(&sandbox, &sign(&sandbox, &name)), "{name}");
        let shown = sandbox.ok(&VERIFY);
        assert_has(&shown, "Signed by keeper@example.org as \"board\" at 20");
        assert_has(&shown, "So does all the evidence.");
    }
    let unchecked = sandbox.ok(&["verify", "board"]);
    assert_has(&unchecked, "Checked 1 Review, 1 Scorebook");
    assert_has(&unchecked, "5 signatures, not checked");
}

#[test]
fn a_signature_travels_and_all_evidence_that_is_present_is_checked() {
    let (sandbox, ids) = board();
    sign(&sandbox, "key");
    sandbox.ok(&["copy", "board", "--to", "whole.db"]);
    sandbox.ok(&["copy", "board", "--to", "scores.db", "--scores-only"]);
    assert_eq!(cover(&sandbox, "whole.db"), json!({"checked": 7, "withheld": 0, "unsigned": 0}));
    let shown = sandbox.ok(&[&VERIFY[..], &["--ledger", "scores.db"]].concat());
    assert_has(
        &shown,
        "The records match the signed digest. The evidence is withheld, so its digest cannot be checked.",
    );

    sandbox.ok(&["purge", &ids[0].to_string()]);
    sandbox.ok(&["gc"]);
    sandbox.ok(&["copy", "board", "--to", "scores.db"]);
    for ledger in ["scorestone.db", "scores.db"] {
        assert_eq!(cover(&sandbox, ledger), json!({"checked": 4, "withheld": 3, "unsigned": 0}));
    }
}

#[test]
fn evidence_that_the_signer_lacked_is_not_vouched_for() {
    let (sandbox, ids) = board();
    sandbox.ok(&["copy", "board", "--to", "whole.db"]);
    sandbox.ok(&["purge", &ids[1].to_string()]);
    assert_has(&sandbox.ok(&["sign", "board", "--key", "key"]), "the 2 withheld");
    sandbox.ok(&["copy", "board", "--to", "whole.db"]);
    assert_eq!(cover(&sandbox, "whole.db"), json!({"checked": 5, "withheld": 0, "unsigned": 2}));
    let complete = sandbox.run(&[&VERIFY[..], &["--ledger", "whole.db", "--complete"]].concat());
    assert_has(&complete.exits(4).stderr, "withheld at signing");
}

#[test]
fn each_failure_has_its_own_message_and_none_hides_a_good_signature() {
    let (sandbox, ids) = board();
    let earlier = statement_and_signature(&sandbox);
    refuses(&sandbox, 4, "this version has no signature\n");
    sign(&sandbox, "key");
    overrule(&sandbox, ids[1], "so did this");
    refuses(&sandbox, 4, "another version has one");

    let (statement, signature) = statement_and_signature(&sandbox);
    attach(&sandbox, "junk", "\u{1b}[2J");
    refuses(&sandbox, 5, "not in OpenSSH's format");
    new_key(&sandbox, "stranger", &[]);
    sign(&sandbox, "stranger");
    refuses(&sandbox, 4, "not in the signers file, SHA256:");
    attach(&sandbox, &statement.replace("time: 20", "time: 19"), &signature);
    refuses(&sandbox, 5, "one of them was changed");
    attach_signed(&sandbox, &statement, "git");
    refuses(&sandbox, 5, "another purpose");
    attach_signed(&sandbox, &format!("{statement}more: text\n"), "scorestone");
    refuses(&sandbox, 4, "not a statement");
    attach(&sandbox, &earlier.0, &earlier.1);
    refuses(&sandbox, 5, "over another version");

    attach_signed(&sandbox, &statement, "scorestone");
    assert_has(&sandbox.ok(&VERIFY), "Signed by keeper@example.org");

    // What the signer would have signed, had other records had the same ids.
    let digest = statement.lines().find_map(|line| line.strip_prefix("records: ")).unwrap();
    attach_signed(&sandbox, &statement.replace(digest, &"0".repeat(64)), "scorestone");
    refuses(&sandbox, 5, "not the records that were signed");
}

#[test]
fn a_signature_for_one_name_does_not_pass_as_anothers() {
    let (sandbox, _) = board();
    let version = sign(&sandbox, "key")["version"].as_str().unwrap().to_owned();
    sandbox.ok(&["copy", "board", "--to", "other.db", "--as", "final"]);
    let verify = |name| sandbox.run(&["verify", name, "--signers", "signers", "--ledger", "other.db"]);
    assert_has(&verify("final").exits(4).stderr, "signed as \"board\", not as \"final\"");
    assert_has(&verify(&version).exits(0).stdout, "as \"board\"");
    assert_eq!(
        sandbox.json(&["sign", &version, "--key", "key", "--ledger", "other.db"])["experiment"],
        "final"
    );
    verify("final").exits(0);
}

#[test]
fn the_signers_file_means_what_it_does_to_openssh() {
    let (sandbox, _) = board();
    let signed = sign(&sandbox, "key");
    let key = std::fs::read_to_string(sandbox.path("key.pub")).unwrap();
    for (start, is_allowed) in [
        ("# a comment\n\n  other@example.org,keeper@example.org\t", true),
        ("\"k??per@*\"", true),
        ("*@example.org,!keeper@*", false),
        ("other@example.org", false),
        ("* namespaces=\"git,score*\"", true),
        ("* NAMESPACES=\"git\"", false),
        ("* namespaces=\"*,!scorestone\"", false),
        ("* valid-after=\"20200101\",valid-before=\"999912312359Z\"", true),
        ("* valid-after=\"22000101000000Z\"", false),
        ("* valid-before=\"20200101\"", false),
    ] {
        sandbox.write("signers", format!("{start} {key}"));
        let ran = sandbox.run(&[&VERIFY[..], &["--identity", "keeper@example.org"]].concat());
        assert_eq!(ran.code, Some(if is_allowed { 0 } else { 4 }), "{start}: {ran:?}");
        assert_eq!(openssh_accepts(&sandbox, &signed), is_allowed, "{start}");
    }
    refuses(&sandbox, 4, "it expired at 2020-01-01");
    sandbox.ok(&[&VERIFY[..], &["--at", "20191231"]].concat());

    for (line, message) in [
        (format!("* cert-authority {key}"), "line 2: the option \"cert-authority\" is not supported"),
        (format!("* namespaces=git {key}"), "double quotes"),
        (format!("* valid-before=\"2020\" {key}"), "\"2020\" is not a time"),
        ("* ssh-dss AAAAB3NzaC1kc3M=".into(), "\"ssh-dss\" is not supported"),
        (key.clone(), "needs a principal"),
    ] {
        sandbox.write("signers", format!("* {key}{line}"));
        assert_has(&sandbox.fails(1, &VERIFY), message);
    }
}

#[test]
fn nothing_is_signed_without_a_private_key_and_a_sound_version() {
    let (sandbox, _) = board();
    new_key(&sandbox, "locked", &["-N", "open sesame"]);
    new_key(&sandbox, "old", &["-t", "ecdsa", "-m", "PEM"]);
    for (key, message) in
        [("key.pub", "a public key"), ("locked", "has a passphrase"), ("old", "PEM"), ("absent", "absent: ")]
    {
        assert_has(&sandbox.fails(1, &["sign", "board", "--key", key]), message);
    }
    sandbox.fails(3, &["sign", "other", "--key", "key"]);
    let database = rusqlite::Connection::open(sandbox.path("scorestone.db")).unwrap();
    database
        .execute("DELETE FROM payloads WHERE id = ?1", [ContentId::of(b"it read the answers").0.as_bytes()])
        .unwrap();
    drop(database);
    let refusal = sandbox.fails(5, &["sign", "board", "--key", "key"]);
    assert_has(&refusal, "nothing was signed");
    assert_has(&refusal, "An Assessment's reason");
    assert_eq!(sandbox.json(&["signatures", "board"]), json!([]));
}

#[test]
fn purge_erases_a_reason_by_its_assessment() {
    let (sandbox, ids) = board();
    let [first, second] =
        [ids[1], ids[2]].map(|id| overrule(&sandbox, id, "the key is plum-tree").to_string());
    let is_in_file = || {
        memchr::memmem::find(&std::fs::read(sandbox.path("scorestone.db")).unwrap(), b"plum-tree").is_some()
    };
    assert_has(&sandbox.ok(&["purge", &first[..8]]), "it shares 1 reason with 1 other Assessment");
    assert!(is_in_file());
    assert_eq!(sandbox.json(&["purge", &first, "--yes"])["shared_with_assessments"], json!([second]));
    assert!(!is_in_file());
    assert_has(&sandbox.ok(&["purge", &ids[0].to_string()]), "with 1 reason of Assessments");
    assert_eq!(sandbox.json(&["verify"])["purged"], 4);
}

#[test]
fn the_signature_in_the_frozen_ledger_of_format_2_holds() {
    let sandbox = Sandbox::new();
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/../scorestone/tests/ledgers/format-2");
    std::fs::copy(format!("{frozen}.db"), sandbox.path("scorestone.db")).unwrap();
    std::fs::copy(format!("{frozen}.signers"), sandbox.path("signers")).unwrap();
    let shown = sandbox.ok(&[&VERIFY[..], &["--room", "reviewed"]].concat());
    assert_has(&shown, "The records match the signed digest. So does all the evidence.");
}
