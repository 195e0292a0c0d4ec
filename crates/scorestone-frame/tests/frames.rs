//! Tables against a plain reading of what was recorded.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

use std::collections::BTreeMap;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use scorestone::record::{Candidate, Environment, Facts, Fault, Message, Outcome, Spend, Usage};
use scorestone::{Draft, Ledger, NewAttachment, OnConflict, Scorebook, Selection};
use scorestone_frame::{Columns, Frame, FrameError, Kind, MAX_NAMED_COLUMNS, MessageTable, Value};
use serde_json::{Value as Json, json};

fn draft(number: usize, metadata: &Json) -> Draft {
    let environment = Environment::named(&format!("task-{number:04}"));
    let mut draft = Draft::new(Facts::new(Candidate::named("agent"), environment, Outcome::passed(true)));
    draft.attachments.push(NewAttachment::bytes("metadata.json", metadata.to_string()));
    draft
}

fn book(drafts: impl IntoIterator<Item = Draft>) -> Scorebook {
    let room = Ledger::in_memory().unwrap().room("default").unwrap();
    let experiment = room.experiment("demo").unwrap();
    experiment.record(drafts).unwrap();
    experiment.publish(OnConflict::Refuse).unwrap();
    room.scorebook_bounded(experiment.current(), &Default::default()).unwrap().unwrap()
}

fn frame(book: &Scorebook, names: &[&str]) -> Result<Frame, FrameError> {
    Frame::new(Selection::all(book), &Columns::named(names))
}

fn rows(frame: &Frame) -> Vec<Json> {
    let mut rows = Vec::new();
    let visit = frame.for_each_row(|row| {
        rows.push(json!(row));
        Ok::<_, FrameError>(())
    });
    visit.map(|()| rows).unwrap()
}

#[test]
fn metadata_has_a_type_only_where_that_loses_nothing() {
    let cases = [
        (json!(["1", "-20", "", "NaN"]), Kind::Integer, json!([1, -20, null, null])),
        (json!(["1", 2.5, "1e-05", "3.0"]), Kind::Float, json!([1.0, 2.5, 1e-5, 3.0])),
        (json!(["0.50", "1.25"]), Kind::Float, json!([0.5, 1.25])),
        (json!(["0.30000000000000004"]), Kind::Float, json!([0.1 + 0.2])),
        (json!(["True", false, "N/A"]), Kind::Flag, json!([true, false, null])),
        (json!([[1], ["a"], null]), Kind::Json, json!([[1], ["a"], null])),
        (json!(["3.9", "3.10"]), Kind::Text, json!(["3.9", "3.10"])),
        (json!(["007", "8"]), Kind::Text, json!(["007", "8"])),
        (json!(["12e45", "+1"]), Kind::Text, json!(["12e45", "+1"])),
        (json!(["0.10000000000000000001"]), Kind::Text, json!(["0.10000000000000000001"])),
        (json!(["123456789012345678901"]), Kind::Text, json!(["123456789012345678901"])),
        (json!([9007199254740993_u64, 0.5]), Kind::Text, json!(["9007199254740993", "0.5"])),
        (json!([u64::MAX]), Kind::Text, json!([u64::MAX.to_string()])),
        (json!([1, true, "None", [2]]), Kind::Text, json!(["1", "true", "None", "[2]"])),
        (json!(["NA", null]), Kind::Text, json!(["NA", null])),
    ];
    for (given, kind, expected) in cases {
        let values = given.as_array().unwrap().iter().enumerate();
        let book = book(values.map(|(number, value)| draft(number, &json!({ "key": value }))));
        let frame = frame(&book, &["key"]).unwrap();
        let found: Json = rows(&frame).iter().map(|row| row["metadata.key"].clone()).collect();
        assert_eq!((frame.columns().last().unwrap().kind(), found), (kind, expected), "{given}");
    }
}

#[test]
fn the_last_row_counts_for_a_type_as_the_first_does() {
    let value = |number| if number == 599 { json!("many") } else { json!(number) };
    let book = book((0..600).map(|number| draft(number, &json!({ "size": value(number) }))));
    assert_eq!(rows(&frame(&book, &["metadata"]).unwrap())[0]["metadata.size"], "0");
}

#[test]
fn the_limit_on_columns_is_exact_and_leaves_ways_round() {
    let with_checks = |count: usize| {
        let mut draft = draft(0, &json!({}));
        draft.facts.checks = (0..count).map(|number| (format!("test_{number}"), true)).collect();
        book([draft])
    };
    let named = |frame: Frame| frame.columns().iter().filter(|column| column.is_asked_for()).count();
    assert_eq!(named(frame(&with_checks(MAX_NAMED_COLUMNS), &["checks"]).unwrap()), MAX_NAMED_COLUMNS);
    let over = with_checks(MAX_NAMED_COLUMNS + 1);
    assert!(matches!(frame(&over, &["checks"]), Err(FrameError::TooManyColumns { .. })));
    assert_eq!(named(frame(&over, &["check.test_99*"]).unwrap()), 11);
    let all = rows(&frame(&over, &["all"]).unwrap());
    assert_eq!(all[0]["checks"].as_object().unwrap().len(), MAX_NAMED_COLUMNS + 1);
}

#[test]
fn a_board_of_losses_says_so() {
    let mut loss = draft(0, &json!({}));
    loss.facts.outcome = Outcome::graded(0.5, None, true);
    assert_eq!(rows(&frame(&book([loss]), &[]).unwrap())[0]["lower_is_better"], true);
    assert_eq!(rows(&frame(&book([draft(0, &json!({}))]), &[]).unwrap())[0].get("lower_is_better"), None);
}

fn random_draft(number: usize, random: &mut fastrand::Rng) -> Draft {
    let values =
        [json!(1), json!("2"), json!(0.5), json!("true"), json!("é\0"), json!([1]), json!(""), json!(null)];
    // Names that fixed columns and other families have too. Each has its own few kinds of value.
    let names = ["reward", "candidate", "score.style", "", "a\0b"];
    let metadata: BTreeMap<_, _> = (0..)
        .zip(names)
        .map(|(start, name)| (name, &values[random.usize(start..start + 2) * 3 % 8]))
        .collect();
    let mut draft = draft(number % 150, &json!(metadata));
    let mut count = || random.bool().then(|| random.u64(..1 << 40));
    let mut usage = || Usage { nanodollars: count(), input: count(), reasoning: count(), ..Usage::default() };
    let spent = [("m", usage()), ("", usage())];
    draft.facts.spend = Spend::from_iter(spent.into_iter().take(random.usize(..3)));
    draft.facts.timing.started_us = random.bool().then(|| random.i64(..));
    draft.facts.scores.extend(random.bool().then(|| ("style".to_owned(), random.f64())));
    draft.facts.checks.extend(random.bool().then(|| ("reward".to_owned(), random.bool())));
    if random.u8(..5) == 0 {
        draft.facts.outcome = Outcome::Fault(Fault::RateLimit);
    }
    draft
}

fn parquet_rows(frame: &Frame) -> Vec<Json> {
    let file = tempfile::tempfile().unwrap();
    frame.write_parquet(&file).unwrap();
    let value = |kind, field: &Field| match field {
        Field::Null => Json::Null,
        Field::Bool(flag) => json!(flag),
        Field::Long(number) => json!(number),
        Field::Double(number) => json!(number),
        Field::TimestampMicros(time) => json!(Value::Time(*time)),
        Field::Str(json) if kind == Kind::Json => serde_json::from_str(json).unwrap(),
        Field::Str(text) => json!(text),
        other => panic!("{other:?}"),
    };
    let object = |row: parquet::record::Row| {
        let fields = row.get_column_iter().zip(frame.columns());
        fields.map(|((name, field), column)| (name, value(column.kind(), field))).collect()
    };
    let reader = SerializedFileReader::new(file).unwrap();
    reader.get_row_iter(None).unwrap().map(|row| object(row.unwrap())).collect()
}

#[test]
fn parquet_has_the_rows_and_the_rows_have_the_cells() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let book = book((0..random.usize(1..400)).map(|number| random_draft(number, &mut random)));
        let mut cells = Vec::new();
        let visit = book.for_each_cell(|cell| {
            cells.push(json!(cell));
            Ok::<_, FrameError>(())
        });
        visit.unwrap();
        assert_eq!(rows(&frame(&book, &[]).unwrap()), cells, "seed {seed}");

        let frame = frame(&book, &["all", "checks"]).unwrap();
        let found = parquet_rows(&frame);
        assert_eq!(found, rows(&frame), "seed {seed}");
        assert_eq!(found[0].as_object().unwrap().len(), frame.columns().len(), "no two share a name");
    }
}

#[test]
fn an_attachment_fills_the_cuts_of_a_transcript_and_hides_nothing() {
    let texts = |stored: &[&str], uncut: &[&str]| {
        let mut draft = draft(0, &json!({}));
        draft.messages = stored.iter().map(|&text| Message::new("note", text)).collect();
        let lines: String =
            uncut.iter().map(|&text| format!("{}\n", json!(Message::new("note", text)))).collect();
        draft.attachments.push(NewAttachment::bytes("overflow/transcript.jsonl", lines));
        let mut texts = Vec::new();
        let visit = MessageTable(&Selection::all(&book([draft]))).for_each_row(|row| {
            texts.push(row.content.text);
            Ok::<_, FrameError>(())
        });
        visit.map(|_| texts)
    };
    let gap = "[2 messages are left out here; all are in overflow/transcript.jsonl]";
    assert_eq!(texts(&["cheat", gap, "d"], &["a", "b", "c", "d"]).unwrap(), ["cheat", "b", "c", "d"]);
    assert!(matches!(texts(&["a", gap], &["a", "b"]), Err(FrameError::NoMessage { line: 3, .. })));
}
