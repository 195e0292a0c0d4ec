//! Credentials, all of them made up and in a made-up HOME, and `run --check`.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has};

fn run(sandbox: &Sandbox, experiment: &str, arguments: &[&str]) -> Ran {
    sandbox.write("p/experiment.toml", format!("name = 'x'\nenvironments = 'rows.csv'\n{experiment}"));
    let mut command = sandbox.command(&[&["run", "p", "--worlds", "worlds"], arguments].concat());
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", sandbox.path("home"));
    Ran::of(command.env("HF_HOME", sandbox.path("hub")).env("KUBECONFIG", sandbox.path("home/.kube/config")))
}

/// Prints every made-up file that it can read.
const SPY: &str = "cd $SCORESTONE_PROJECT/..; grep -rhs ^made-up- home hub dotfiles p .env; true";

fn with_credentials() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p/rows.csv", "id,prompt\none,x\n");
    for (path, word) in [
        ("home/.ssh/id", "ssh"),
        ("dotfiles/key", "linked"),
        ("home/.aws/credentials", "aws"),
        ("home/.kube/config", "kube"),
        ("home/.kube/other", "cluster"),
        ("home/.docker/config.json", "docker"),
        ("home/.config/gcloud/a/b", "gcloud"),
        ("home/.netrc", "netrc"),
        ("home/.git-credentials", "git"),
        ("home/.cache/huggingface/token", "hub"),
        ("hub/token", "moved"),
        ("home/.codex/auth.json", "codex"),
        ("p/.env", "env"),
        ("p/agent/.env.local", "nested"),
        (".env", "above"),
        ("home/.docker/bin/tool", "open"),
        ("p/.env.example", "open"),
    ] {
        sandbox.write(path, format!("made-up-{word}\n"));
    }
    symlink("../../dotfiles/key", sandbox.path("home/.ssh/linked")).unwrap();
    sandbox
}

/// The words that the only Attempt has in this Attachment, but for the files that are no credentials.
fn seen(sandbox: &Sandbox, attachment: &str) -> String {
    let cell: Value = serde_json::from_str(&sandbox.ok(&["cells", "x", "--format", "jsonl"])).unwrap();
    let attempt =
        sandbox.room().attempt(cell["attempt"].as_str().unwrap().parse().unwrap()).unwrap().unwrap();
    let attachment = attempt.evidence.attachments.iter().find(|it| it.name == attachment).unwrap();
    let printed = std::io::read_to_string(sandbox.room().attachment(attachment).unwrap()).unwrap();
    assert_eq!(printed.matches("made-up-open").count(), 2);
    let mut words: Vec<&str> = printed.lines().map(|line| &line[8..]).filter(|it| *it != "open").collect();
    words.sort_unstable();
    words.join(" ")
}

#[test]
fn a_candidate_reads_only_the_credentials_that_it_is_handed() {
    let sandbox = with_credentials();
    for (keys, expected) in [
        ("", ""),
        ("env = ['HF_HOME']", ""),
        ("env = ['HOME']", "codex"),
        ("env = ['KUBECONFIG']", "kube"),
        ("home = ['~/.aws']", "aws"),
        ("readable = ['.env', '~/.ssh']", "env linked ssh"),
        ("readable = ['~/.kube/other']", "cluster"),
    ] {
        let experiment = format!("verifier = 'true'\n[[candidates]]\nname = 'a'\ncommand = '{SPY}'\n{keys}");
        run(&sandbox, &experiment, &["--require-confinement", "--redo", "all"]).exits(0);
        assert_eq!(seen(&sandbox, "scorestone/candidate.stdout"), expected, "{keys}");
    }
    let experiment = "verifier = 'true'\n[[candidates]]\nname = 'a'\ncommand = ':'\nwritable = ['~/.cache']";
    assert_has(&run(&sandbox, experiment, &[]).exits(1).stderr, "hand that over with `readable`");
}

#[test]
fn nor_does_its_code_when_the_verifier_runs_it() {
    let sandbox = with_credentials();
    let candidate = format!("[[candidates]]\nname = 'a'\ncommand = \"echo '{SPY}' > solve\"");
    for (keys, expected) in [
        ("verifier = 'sh solve'", ""),
        ("verifier = 'sh solve'\nverifier_readable = ['~/.aws']", "aws"),
        ("verifier = 'test -r ~/.netrc && sh solve'", "netrc"),
    ] {
        run(&sandbox, &format!("{keys}\n{candidate}"), &["--redo", "all"]).exits(0);
        assert_eq!(seen(&sandbox, "scorestone/verifier.stdout"), expected, "{keys}");
    }
    let needy = run(&sandbox, &format!("verifier = 'cat ~/.net*'\n{candidate}"), &[]).exits(1);
    assert_has(&needy.stderr, "`verifier_readable`");
}

#[test]
fn check_names_the_unsound_environments_and_records_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("p/rows.csv", "id,prompt,answer\nsound,,42\neasy,,42\nwrong,,7\nunsolved,,42\nbroken,,42\n");
    sandbox.write(
        "p/check.sh",
        "case $SCORESTONE_TASK in easy) exit;; broken) no-such-tool; exit;; esac\n\
         grep -q 42 answer || { echo not 42 >&2; exit 1; }",
    );
    let experiment = "verifier = 'sh $SCORESTONE_PROJECT/check.sh'\nsubmit = ['answer']\n\
        reference = 'test $SCORESTONE_TASK != unsolved || exit 77; cp $SCORESTONE_ENVIRONMENT answer'\n\
        [[candidates]]\nname = 'a'\ncommand = 'exit 75'";
    let ran = run(&sandbox, experiment, &["--check"]).exits(6);
    assert_has(&ran.stdout, "easy: passes idle\nwrong: fails solved\n    not 42\nbroken: faults idle\n");
    assert_has(&ran.stdout, "Tried 5 environments idle, and 4 solved.\n");
    assert_has(&ran.stderr, "the check failed for 3 of 5 environments");

    sandbox.write("p/rows.csv", "id,prompt,answer\nsound,,42\n");
    let found: Value =
        serde_json::from_str(&run(&sandbox, experiment, &["--check", "--json"]).exits(0).stdout).unwrap();
    assert_eq!(found, json!({"environments": 1, "with_reference": 1, "problems": []}));
    let unmarked = "verifier = '''echo '{\"reward\": 7}' > $SCORESTONE_VERDICT'''\nreference = ':'\n\
        [[candidates]]\nname = 'a'\ncommand = ':'";
    assert_has(&run(&sandbox, unmarked, &["--check"]).exits(6).stdout, "doing nothing earns 7");
    assert!(!sandbox.path("scorestone.db").exists());
}
