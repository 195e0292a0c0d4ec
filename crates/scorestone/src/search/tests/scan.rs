//! Random transcripts and patterns.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::*;
use crate::record::{ToolCall, ToolResult};

/// What is stored escaped, what looks like an escape or like the stored form, and what folds oddly.
const PIECES: [&str; 26] = [
    "a", "b", "r", "n", "K", "k", "\u{212a}", "é", "É", "ß", "語", "😀", " ", " ", "\n", "\n", "\r\n", "\r",
    "\t", "\"", "\\", "\\n", "\\u00e9", ":text", ".", "\u{1b}",
];
const ATOMS: [&str; 12] =
    [".", r"\w", r"\W", r"\s", "[^a]", "[a-é]", "^", "$", r"\b", r"\B", r"\A", "(?-u:\\b)"];
const ROLES: [&str; 3] = ["user", "assistant", "tool"];

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn text(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| pick(rng, &PIECES)).collect()
}

fn one_line(rng: &mut Rng, most: usize) -> String {
    text(rng, most).replace('\n', "")
}

fn pattern(rng: &mut Rng, depth: usize) -> String {
    match rng.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => pick(rng, &ATOMS).into(),
        1 => regex_syntax::escape(&one_line(rng, 2)),
        2 => format!("({}|{})", pattern(rng, depth - 1), pattern(rng, depth - 1)),
        3 => format!("({}){}", pattern(rng, depth - 1), pick(rng, &["*", "+", "?", "{2}", "+?"])),
        _ => pattern(rng, depth - 1) + &pattern(rng, depth - 1),
    }
}

fn query(rng: &mut Rng) -> Query {
    let fixed = rng.u8(..4) == 0;
    let parts = [Part::Reasoning, Part::Text, Part::ToolCall, Part::ToolResult];
    Query {
        pattern: if fixed { one_line(rng, 3) } else { pattern(rng, 3) },
        fixed,
        ignore_case: rng.bool(),
        before: rng.usize(..3),
        after: rng.usize(..3),
        roles: ROLES.into_iter().filter(|_| rng.u8(..5) == 0).map(String::from).collect(),
        parts: parts.into_iter().filter(|_| rng.u8(..5) == 0).collect(),
        attachments: rng.bool(),
        limit: None,
    }
}

/// A JSON string with its characters escaped at random.
fn json(rng: &mut Rng, text: &str) -> String {
    let spell = |character: char| {
        if rng.bool() {
            return character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
        }
        let quoted = serde_json::to_string(&character).unwrap();
        quoted[1..quoted.len() - 1].to_owned()
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}

/// A draft, and each of its texts as the user sees it.
fn attempt(rng: &mut Rng, task: usize) -> (Draft, Vec<(Place, String)>) {
    let mut draft = draft(task, Vec::new());
    let mut seen = Vec::new();
    for index in 0..rng.usize(..4) {
        // No two Attempts share a payload, so a purge takes all.
        let mut message = Message::new(pick(rng, &ROLES), format!("{}{task}", text(rng, 20)));
        let role = message.role.clone();
        let mut see = |part, item, text: &str| {
            seen.push((
                Place::Message { index, overflow_line: None, role: role.clone(), part, item },
                text.into(),
            ));
        };
        message.reasoning = text(rng, 6);
        see(Part::Reasoning, 0, &message.reasoning);
        see(Part::Text, 0, &message.text);
        for item in 0..rng.usize(..3) {
            let value = text(rng, 10);
            let arguments = format!("{{{}: {}}}", json(rng, "é"), json(rng, &value));
            let below: String = value.lines().flat_map(|line| [line, "\n"]).collect();
            let entry = if value.contains('\n') { format!("é:\n{below}") } else { format!("é: {value}\n") };
            see(Part::ToolCall, item, &format!("bank\n{entry}"));
            message.tool_calls.push(ToolCall { id: "a".into(), name: "bank".into(), arguments });
        }
        for item in 0..rng.usize(..3) {
            message.tool_results.push(ToolResult { text: text(rng, 20), ..ToolResult::default() });
            see(Part::ToolResult, item, &message.tool_results[item].text);
        }
        draft.messages.push(message);
    }
    if rng.bool() {
        let log = format!("{task}{}", text(rng, 40));
        draft.attachments.push(NewAttachment::bytes("log", log.clone()));
        seen.push((Place::Attachment("log".into()), log));
    }
    (draft, seen)
}

fn is_asked_for(query: &Query, place: &Place) -> bool {
    match place {
        Place::Attachment(_) => query.attachments,
        Place::Message { role, part, .. } => {
            query.covers(*part) && (query.roles.is_empty() || query.roles.contains(role))
        }
    }
}

/// Each line to show by its number, with its matches that are not empty if it has any match.
type Shown = BTreeMap<u64, (String, Option<Vec<Range<usize>>>)>;

fn plain_scan(regex: &Regex, query: &Query, text: &str) -> Shown {
    let lines: Vec<&str> = text.lines().collect();
    let mut shown = Shown::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| regex.is_match(**line)) {
        for (number, &near) in
            (1..).zip(&lines).take(at + query.after + 1).skip(at.saturating_sub(query.before))
        {
            shown.entry(number).or_insert((near.into(), None));
        }
        let ranges = regex.find_iter(*line).map(|found| found.range()).filter(|range| !range.is_empty());
        shown.insert(at as u64 + 1, ((*line).into(), Some(ranges.collect())));
    }
    shown
}

fn by_place(hits: Hits) -> Vec<(AttemptId, Place, Shown)> {
    let mut all: Vec<(AttemptId, Place, Shown)> = Vec::new();
    for (id, place, Passage { line, mut ranges, before, after, .. }) in hits {
        if all.last().is_none_or(|last| (last.0, &last.1) != (id, &place)) {
            all.push((id, place, Shown::new()));
        }
        let shown = &mut all.last_mut().unwrap().2;
        ranges.retain(|range| !range.is_empty());
        let context = before.into_iter().chain(after).map(|line| (line, None));
        for (line, ranges) in context.chain([(line, Some(ranges))]) {
            assert_eq!(shown.insert(line.number, (line.text, ranges)), None, "a line came twice");
        }
    }
    all
}

#[test]
fn hits_context_and_coverage_are_those_of_a_plain_scan() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        // The first board has more than one batch.
        let size = if seed == 0 { 70 } else { 12 };
        let (drafts, seen): (Vec<_>, Vec<_>) = (0..size).map(|task| attempt(rng, task)).unzip();
        let board = Board::of(drafts);
        let is_purged = |task: usize| task % 5 == 4;
        for task in (0..size).filter(|task| is_purged(*task)) {
            board.room.purge(board.ids[task]).unwrap();
        }
        for _ in 0..40 {
            let query = query(rng);
            let source =
                if query.fixed { regex_syntax::escape(&query.pattern) } else { query.pattern.clone() };
            let syntax = syntax::Config::new().case_insensitive(query.ignore_case);
            let regex = Regex::builder().syntax(syntax).build(&source).unwrap();

            let mut expected = Vec::new();
            let [mut withheld, mut empty] = [0; 2];
            // Attempts and passes, without and with a match.
            let mut fared = [(0, 0); 2];
            for (task, texts) in seen.iter().enumerate() {
                if !texts.iter().any(|(place, _)| query.attachments || matches!(place, Place::Message { .. }))
                {
                    empty += 1;
                } else if is_purged(task) {
                    withheld += 1;
                } else {
                    let earlier = expected.len();
                    for (place, text) in texts.iter().filter(|(place, _)| is_asked_for(&query, place)) {
                        expected.push((board.ids[task], place.clone(), plain_scan(&regex, &query, text)));
                    }
                    expected.retain(|(.., shown)| !shown.is_empty());
                    let (attempts, passes) = &mut fared[usize::from(expected.len() > earlier)];
                    *attempts += 1;
                    *passes += u64::from(task.is_multiple_of(3));
                }
            }

            let (hits, coverage) = board.search(&query).unwrap();
            let found = by_place(hits);
            assert_eq!(found.iter().zip(&expected).find(|(left, right)| left != right), None, "{query:?}");
            assert_eq!(found.len(), expected.len(), "{query:?}");
            let counts = (coverage.searched, coverage.matching, coverage.withheld, coverage.empty);
            assert_eq!(counts, (size as u64 - withheld, fared[1].0, withheld, empty), "{query:?}");
            let sides = [coverage.without_match, coverage.with_match];
            assert_eq!(sides.map(|side| (side.attempts, side.passed)), fared, "{query:?}");
        }
    }
}

#[test]
fn every_match_of_a_long_line_is_in_one_short_excerpt() {
    let rng = &mut Rng::with_seed(1);
    let line: String = (0..300).map(|number| format!("{}<{number}>", one_line(rng, 400))).collect();
    let board = Board::of([saying(&line)]);
    assert_eq!(board.matches(r"<\d+>"), Vec::from_iter((0..300).map(|number| (1, format!("<{number}>")))));
    let (hits, _) = board.search(&Query::new(r"<\d+>")).unwrap();
    assert!(
        hits.iter().all(|(.., passage)| passage.line.text.len() <= 400 && line.contains(&passage.line.text))
    );
}

#[test]
fn arguments_are_unescaped_at_any_depth_and_lose_nothing() {
    let cases = [
        (
            r#"{"edits": [{"old": "say \"hi\"\n\u00e9"}], "n": [1,2]}"#,
            "edits:\n -\n  old:\n   say \"hi\"\n   é\nn: [1,2]\n",
        ),
        (
            r#"{"a": "first", "a": "second", "big": 123456789012345678901}"#,
            "a: first\na: second\nbig: 123456789012345678901\n",
        ),
        (r#"{"half": "\ud800", "whole": "\u00e9"}"#, "half: \"\\ud800\"\nwhole: é\n"),
        (r#"["\u00e9"]"#, "- é\n"),
        (r#""\u00e9""#, "é"),
        (r#"{"cut": "\n"#, r#"{"cut": "\n"#),
    ];
    for (arguments, readable) in cases {
        let call = ToolCall { arguments: arguments.into(), ..ToolCall::default() };
        assert_eq!(call.readable_arguments(" "), readable);
    }
}
