//! A board's rules: the file, and what each rule finds.

use crate::conformance::assessments::*;
use crate::conformance::samples::*;
use crate::record::{Action, Fault, Grader, Outcome};
use crate::rules::{Rules, RulesError};
use crate::{CopyOptions, Draft, Ledger, NewAttachment, Room, ScorebookLimits};

fn room(drafts: Vec<Draft>) -> Room {
    let room = Ledger::in_memory().unwrap().room("default").unwrap();
    import(&room, "board", drafts);
    room
}

/// Each violation, after the last digit of its candidate's name.
fn check(room: &Room, rules: &str) -> Vec<String> {
    let book = room.scorebook_bounded(named("board"), &ScorebookLimits::default()).unwrap().unwrap();
    let mut found = Vec::new();
    for candidate in book.check(&rules.parse().unwrap()).unwrap().candidates {
        for violation in candidate.violations {
            let detail = violation.detail.split(", such as").next().unwrap();
            found.push(format!("{} {}: {detail}", &candidate.name[9..], violation.rule));
        }
    }
    found
}

fn with_outcome(mut draft: Draft, outcome: Outcome) -> Draft {
    draft.facts.outcome = outcome;
    draft
}

fn scores_only(room: &Room) -> Room {
    let copy = Ledger::in_memory().unwrap().room("default").unwrap();
    room.copy_to(named("board"), &copy, &CopyOptions { scores_only: true, ..Default::default() }).unwrap();
    copy
}

#[test]
fn a_mistake_in_the_file_has_its_line() {
    let mistakes = [
        "min_repetition = 5",
        "min_repetitions = '5'",
        "min_repetitions = 0",
        "environments = []",
        "environments = [1]",
        "max_faults = 10",
        "max_faults = nan",
        "transcripts = true",
        "settings = 1",
        "settings = { 'a[' = 1 }",
        "settings.day = 2020-01-01",
        "environments 5",
    ];
    for mistake in mistakes {
        let parsed = format!("# rules\n\n{mistake}\n").parse::<Rules>();
        assert!(matches!(parsed, Err(RulesError::Invalid { line: 3, .. })), "{mistake}: {parsed:?}");
    }
    let misplaced = "[settings]\nmin_repetitions = 5".parse::<Rules>().unwrap_err();
    assert_eq!(misplaced.to_string(), "line 2: `min_repetitions` must come before [settings]");
}

#[test]
fn environments_are_those_that_most_candidates_have() {
    let board = room(
        [grid(2, 2, 1), vec![plain(2, 0, 0), plain(2, 7, 0), plain(3, 0, 0)]].into_iter().flatten().collect(),
    );
    let swapped = r#"2 environments: it lacks "task-0001"; it also has "task-0007""#;
    let short = r#"3 environments: it has 1 environment, not 2; it lacks "task-0001""#;
    assert_eq!(check(&board, "environments = 2"), [swapped, short]);
    assert_eq!(check(&board, "environments = ['task-0000', 'task-0001']")[0], swapped);
    assert_eq!(check(&board, "environments = 4").len(), 4);
    assess(&board, [said(environment("task-0007"), rename("task-0001"))]);
    assert_eq!(check(&board, "environments = 2\nmin_repetitions = 1"), [short]);
    let lacking = r#"3 min_repetitions: fewer than 1 Attempt on 1 environment (as few as 0): "task-0001""#;
    assert_eq!(check(&board, "min_repetitions = 1"), [lacking]);
    assert_eq!(check(&room(vec![plain(0, 0, 0), plain(1, 1, 0)]), "environments = 1").len(), 2);
}

#[test]
fn faults_count_as_repetitions_and_up_to_their_share() {
    let outcome = |at| if at == 0 { Outcome::Fault(Fault::Error) } else { Outcome::passed(true) };
    let board = room((0..10).map(|at| with_outcome(plain(0, 0, at), outcome(at))).collect());
    assert!(check(&board, "min_repetitions = 10\nmax_faults = 0.1").is_empty());
    assert_eq!(check(&board, "min_repetitions = 11\nmax_faults = 0").len(), 2);
    assess(&board, [said(attempts(&board)[0].clone(), Action::Exclude)]);
    assert_eq!(check(&board, "min_repetitions = 10\nmax_faults = 0").len(), 1);
}

#[test]
fn a_pass_needs_a_transcript_that_is_there() {
    let passed = with_outcome(with_evidence(0, 0), Outcome::passed(true));
    let board = room(vec![passed, with_outcome(plain(1, 0, 0), Outcome::passed(false))]);
    let absent = "1 transcripts: there is no transcript (1 Attempt";
    assert!(check(&board, "transcripts = 'passes'").is_empty());
    assert_eq!(check(&board, "transcripts = 'all'"), [absent]);
    assert_eq!(
        check(&scores_only(&board), "transcripts = 'passes'"),
        ["0 transcripts: the transcript is withheld (1 Attempt"]
    );
    assess(&board, [said(attempts(&board)[1].clone(), Action::Overrule(Outcome::passed(true)))]);
    assert_eq!(check(&board, "transcripts = 'passes'"), [absent]);
}

#[test]
fn settings_are_found_wherever_a_source_keeps_them() {
    let rules = "[settings]\n'*timeout_multiplier' = 1\nlimits.turns = 5\ntools = ['bash']";
    let board = |tool: &str, file: &str, json: &str| {
        let mut draft = Draft { attachments: vec![NewAttachment::bytes(file, json)], ..plain(0, 0, 0) };
        draft.facts.grader = Grader::Tool { name: tool.into(), version: None, scorer: None };
        room(vec![draft])
    };
    let imported = ("harbor", "candidate.json");
    let recorded = ("python", "config.json");
    let table = ("table", "columns.json");
    let cases = [
        (imported, r#"{"settings": {"timeout_multiplier": 1.0, "a.limits.turns": 5, "turns": 9}}"#, ""),
        (
            imported,
            r#"{"settings": {"agent_timeout_multiplier": 9.0}}"#,
            "agent_timeout_multiplier is 9.0, not 1",
        ),
        (imported, r#"{"settings": {}, "incidental": {"x.limits.turns": 6}}"#, "x.limits.turns is 6, not 5"),
        (imported, "{", "the set-up, candidate.json, is not JSON"),
        (recorded, r#"{"timeout_multiplier": null, "tools": ["bash"]}"#, ""),
        (recorded, r#"{"agents": [{"limits": {"turns": true}}]}"#, "agents.limits.turns is true, not 5"),
        (recorded, r#"{"tools": {"web": 1}}"#, r#"tools.web is 1, not ["bash"]"#),
        (table, r#"{"timeout_multiplier": "1.0"}"#, ""),
        (table, r#"{"limits": "{\"turns\": 7}"}"#, "limits.turns is 7, not 5"),
    ];
    for ((tool, file), json, finding) in cases {
        let expected = (!finding.is_empty()).then(|| format!("0 settings: {finding} (1 Attempt"));
        assert_eq!(check(&board(tool, file, json), rules), Vec::from_iter(expected), "{json}");
    }
    let withheld = scores_only(&board("harbor", "candidate.json", "{}"));
    assert_eq!(check(&withheld, rules), ["0 settings: the set-up is withheld (1 Attempt"]);
}
