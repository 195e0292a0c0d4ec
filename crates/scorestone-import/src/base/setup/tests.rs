use scorestone::record::Candidate;

use super::{Json, Profile, Setup};

fn profile(subject: &str, settings: &str, task: &str) -> Profile {
    let mut setup = Setup::default();
    setup.set_all("", Json::parse(settings.as_bytes()).unwrap(), &[]);
    setup.leave_out_run(&format!("{task}__Xy7Ab12"));
    setup.leave_out_task(task);
    setup.profile("tool", subject)
}

fn with(key: &str, value: &str, task: &str) -> Candidate {
    profile("m", &serde_json::json!({ key: value }).to_string(), task).candidate
}

#[test]
fn what_each_run_draws_anew_does_not_split_a_set_up() {
    for (key, one, other) in [
        ("run_id", "r1", "r2"),
        ("WANDB_RUN_NAME", "monday", "tuesday"),
        ("sessionId", "a", "b"),
        ("log_dir", "/home/ann/1", "/home/bob/2"),
        ("workdir", "/tmp/one", "/tmp/two"),
        ("payload", "/tmp/tmp.Ab12Cd34Ef", "/var/folders/x1/y2/T/tmpab_cdefg"),
        ("config", "/tmp/tmpabcd1234/c.json", "/private/tmp/.tmpAbCdEf/c.json"),
        ("config", "/tmp/tmpabcd1234.json", "/tmp/tmpzyxw9876.json"),
        ("flags", "--dir=/tmp/agent-k3j_2h4g -v", "--dir=/tmp/agent-2026-01-02__10-00-00 -v"),
        ("home", r"C:\Users\a\AppData\Local\Temp\tmpabcd1234", r"C:\Users\b\AppData\Local\Temp\tmpzyxw9876"),
        ("api_base", "http://localhost:41233/v1", "http://localhost:50001/v1"),
    ] {
        assert_eq!(with(key, one, "t"), with(key, other, "t"), "{key}: {one}");
    }
}

#[test]
fn what_can_change_a_score_does() {
    for (key, one, other) in [
        ("prompt", "/tmp/prompt-a.txt", "/tmp/prompt-b.txt"),
        ("prompt", "/tmp/tmpabcd1234/a.txt", "/tmp/tmpabcd1234/b.txt"),
        ("skills", "/tmp/skills-v1", "/tmp/skills-v2"),
        ("index", "/tmp/wiki2018", "/tmp/wiki2023"),
        ("path", "/tmp/qwen7b", "/tmp/llama3b"),
        ("lora_path", "/tmp/tmpabcd1234", "/tmp/tmpzyxw9876"),
        ("checkpoint_run_id", "r1", "r2"),
        ("workdir", "/app", "/"),
        ("api_base", "http://localhost:8001/v1", "http://localhost:8002/v1"),
        ("api_base", "http://gpu:41233/v1", "http://gpu:50001/v1"),
        ("seed", "1", "2"),
    ] {
        assert_ne!(with(key, one, "t").digest, with(key, other, "t").digest, "{key}: {one}");
    }
}

#[test]
fn the_names_of_the_task_and_the_trial_do_not_split_a_set_up() {
    assert_eq!(with("task_name", "sort", "sort"), profile("m", "{}", "add").candidate);
    assert_eq!(with("label", "fix-git", "fix-git"), with("label", "path-tracing", "path-tracing"));
    assert_eq!(with("notes", "/n/sort/a.md", "sort"), with("notes", "/n/add/a.md", "add"));
    assert_eq!(with("tag", "x-sort__Xy7Ab12", "sort"), with("tag", "x-add__Xy7Ab12", "add"));
    for (key, value, task) in
        [("language", "go", "go"), ("shots", "1", "1"), ("skip", "fix-git,b", "fix-git")]
    {
        assert_eq!(with(key, value, task), with(key, value, "add"), "{key}");
    }
}

#[test]
fn the_evidence_keeps_what_was_left_out() {
    let profile = profile("m", r#"{"run_id": "r1", "task": "add", "turns": 5}"#, "add");
    assert_eq!(&*profile.candidate.name, "m (turns=5)");
    assert_eq!(
        String::from_utf8(profile.json).unwrap(),
        r#"{"tool":"tool","subject":"m","settings":{"turns":5},"incidental":{"run_id":"r1","task":"add"}}"#
    );
}

#[test]
fn names_hold_no_paths_accounts_or_hosts() {
    for (key, value) in [
        ("binary", "/home/ann/bin/agent"),
        ("tokenizer_path", "ann/tokenizer"),
        ("agent_org", "ann"),
        ("user_name", "ann"),
        ("site", "ann.example.com"),
        ("via", "ann-gpu:8000"),
    ] {
        assert!(with(key, value, "t").name.starts_with(&format!("m ({key}=#")), "{key}");
    }
    for (subject, start) in [
        ("/home/ann/models/small/", "small#"),
        ("hf//home/ann/small", "hf/small#"),
        (r"C:\Users\ann\small", "small#"),
        ("/home/ann", "#"),
        ("exec: python /Users/ann/agent.py", "exec: python agent.py#"),
        ("https://ann.example.com/chat", "https:#"),
    ] {
        let name = profile(subject, "{}", "t").candidate.name;
        assert_eq!(&name[..name.len() - 4], start);
    }
    let plain = profile("a 1.0 + openai/azure/gpt-5", r#"{"judge": "ollama/qwen3.5:9b"}"#, "t");
    assert_eq!(&*plain.candidate.name, "a 1.0 + openai/azure/gpt-5 (judge=ollama/qwen3.5:9b)");
}

#[test]
fn long_names_are_cut_and_stay_different() {
    let settings = r#"{"reasoning_effort": "high", "temperature": 0.5, "top_p": 0.9, "parser": "xml"}"#;
    for length in [60, 105, 500] {
        let [one, other] =
            ["a", "b"].map(|end| profile(&("é".repeat(length) + end), settings, "t").candidate);
        assert!(one.name.chars().count() <= 110, "{}", one.name);
        assert_ne!(one.name, other.name);
    }
}
