//! Attempts that are fetched together: few statements, bounded bytes, and the answers of single reads.

use super::Fixture;
use super::assessments::{assess, attempts, judged};
use super::probe::{Call, lends};
use super::samples::*;
use crate::compare::{AttemptReads, Change, Matching, Matrix};
use crate::limits::Caps;
use crate::read::{Access, RecordReader};
use crate::record::{Grader, Outcome};
use crate::search::{Query, Search};
use crate::selection::Condition;
use crate::store::AttemptRows;
use crate::{
    AttemptId, AttemptLimits, Draft, Error, Filter, Ledger, Limit, NewAssessment, NewAttachment, Result,
    Room, Selection,
};

/// The bytes of an Attempt and of each piece of its evidence, or their refusals.
type Answer = Result<Option<Vec<Result<Vec<u8>>>>>;

fn answer(reader: &RecordReader<'_, dyn AttemptRows + '_>, id: AttemptId) -> Answer {
    let Some((attempt, bytes)) = reader.attempt_with_bytes(id)? else { return Ok(None) };
    let messages = attempt.evidence.messages.iter().map(|&part| Ok(reader.messages(part)?.1));
    let attachments = attempt.evidence.attachments.iter().map(|one| reader.whole(one.id, one.size));
    Ok(Some([Ok(bytes)].into_iter().chain(messages).chain(attachments).collect()))
}

/// Reads `wanted` after announcing `expected`.
fn answers(room: &Room, caps: Caps, expected: &[AttemptId], wanted: &[AttemptId]) -> Vec<Answer> {
    let answers = room.reading_attempts(&Access::Bounded(caps), expected, |reader| {
        Ok(wanted.iter().map(|&id| answer(&reader, id)).collect())
    });
    answers.unwrap()
}

fn with_attachment(environment: usize, name: &str, bytes: Vec<u8>) -> Draft {
    let mut draft = with_evidence(0, environment);
    draft.attachments.push(NewAttachment::bytes(name, bytes));
    draft
}

/// The calls of a job that reads about this many payloads, but for its loans. It returns whether it did its work.
fn count_statements(fixture: &Fixture, payloads: usize, job: &dyn Fn() -> bool) -> usize {
    let (is_right, calls) = fixture.probe.record(job);
    assert!(is_right && lends(&calls) > payloads / 2);
    calls.len() - lends(&calls)
}

fn assert_alike<const JOBS: usize>(few: [usize; JOBS], many: [usize; JOBS]) {
    assert!(few.iter().zip(many).all(|(few, many)| many < few + 4), "{few:?} {many:?}");
}

pub fn statements_follow_the_batches_and_not_the_attempts(fixture: &Fixture) {
    let statements = |environments: usize| {
        let room = fixture.room_called(&environments.to_string());
        let metadata = |environment| format!("{{\"number\": {environment}}}").into_bytes();
        let drafts: Vec<Draft> =
            (0..environments).map(|one| with_attachment(one, "metadata.json", metadata(one))).collect();
        room.certify_all((0..environments).map(|environment| plain(1, environment, 0))).unwrap();
        import(&room, "board", drafts);
        let book = room.scorebook_bounded(named("board"), &Default::default()).unwrap().unwrap();
        let search = Search::new(&Query { attachments: true, ..Query::new("said") }).unwrap();
        let filter =
            Filter { conditions: vec![Condition::equal("number", "1").unwrap()], ..Filter::default() };
        let elsewhere = Ledger::in_memory().unwrap().room("elsewhere").unwrap();
        let jobs: [&dyn Fn() -> bool; 8] = [
            &|| room.verify(book.id()).unwrap().evidence == 3 * environments as u64,
            &|| room.verify_all().unwrap().attempts == 2 * environments as u64,
            &|| Matrix::read(&book).unwrap().details(AttemptReads::Bounded(Default::default())).is_ok(),
            &|| search.count(&Selection::all(&book)).unwrap().matching == environments as u64,
            &|| Selection::new(&book, &filter).unwrap().attempts().unwrap().len() == 1,
            &|| book.check(&"transcripts = \"all\"".parse().unwrap()).unwrap().offenders().count() == 0,
            &|| room.attempts(&Default::default(), 500).unwrap().len() == 2 * environments,
            &|| {
                room.copy_to(book.id(), &elsewhere, &Default::default()).unwrap().copied
                    == environments as u64
            },
        ];
        jobs.map(|job| count_statements(fixture, environments, job))
    };
    assert_alike(statements(6), statements(60));
}

pub fn reasons_and_corrections_are_read_in_batches_too(fixture: &Fixture) {
    let statements = |environments: usize| {
        let room = fixture.room_called(&environments.to_string());
        let read = || room.scorebook_bounded(named("board"), &Default::default()).unwrap().unwrap();
        let [old, new] = [0, 1].map(|revision| {
            let mut drafts = grid(1, environments, 1);
            for draft in &mut drafts {
                draft.facts.grader = Grader::Tool { name: "harness".into(), version: None, scorer: None };
                draft.facts.provenance.revision = revision;
                draft.facts.outcome = Outcome::passed(revision == 1);
            }
            import(&room, "board", drafts);
            read()
        });
        let scored = attempts(&room).into_iter().enumerate();
        let scored =
            scored.map(|(place, one)| NewAssessment { reason: place.to_string(), ..judged(one, 0.5) });
        assess(&room, Vec::from_iter(scored));
        let (reviewed, elsewhere) = (read(), Ledger::in_memory().unwrap().room("elsewhere").unwrap());
        let reasons = || {
            let mut reasons = Vec::new();
            let listed = reviewed.for_each_log_entry(0, |entry| -> Result<()> {
                reasons.extend(entry.reason);
                Ok(())
            });
            listed.map(|()| reasons).unwrap()
        };
        let jobs: [&dyn Fn() -> bool; 4] = [
            &|| Change::between(&old, &new, Matching::ByName).is_ok(),
            &|| reasons().into_iter().eq((0..environments).map(|place| place.to_string())),
            &|| room.verify(named("board")).unwrap().evidence == environments as u64,
            &|| room.copy_to(named("board"), &elsewhere, &Default::default()).is_ok(),
        ];
        jobs.map(|job| count_statements(fixture, environments, job))
    };
    assert_alike(statements(20), statements(60));
}

pub fn a_batch_gives_the_answers_of_single_reads(fixture: &Fixture) {
    let payload = "id IN (SELECT content_id FROM attempts WHERE id = $1)";
    let evidence =
        "id IN (SELECT target FROM links, attempts WHERE attempt = attempts.key AND attempts.id = $1)";
    let links = "attempt IN (SELECT key FROM attempts WHERE id = $1)";
    let extra_link = |relation, place| {
        format!("INSERT INTO links SELECT key, {relation}, {place}, id, 1 FROM attempts WHERE id = $1")
    };
    // Each with whether the Attempt or its evidence is then refused.
    let edits = [
        ("UPDATE attempts SET outcome = 99 WHERE id = $1".into(), true),
        ("UPDATE attempts SET codec = 2 WHERE id = $1".into(), true),
        ("UPDATE attempts SET room = room + 1000 WHERE id = $1".into(), true),
        ("UPDATE runs SET status = 99 WHERE id = $1".into(), true),
        ("DELETE FROM runs WHERE id = $1".into(), true),
        (format!("DELETE FROM links WHERE {links}"), true),
        (format!("UPDATE links SET amount = -1 WHERE {links}"), true),
        (extra_link(1, -1), true),
        (extra_link(1, 5000), true),
        (extra_link(7, 0), false),
        (format!("DELETE FROM payloads WHERE {payload}"), true),
        (format!("UPDATE payloads SET packing = 99 WHERE {payload}"), true),
        (format!("UPDATE payloads SET size = 1 WHERE {payload}"), false),
        (format!("UPDATE payloads SET size = size + 1 WHERE {evidence}"), false),
        (format!("UPDATE payloads SET bytes = NULL, object = NULL WHERE {payload}"), true),
        (format!("UPDATE payloads SET object = $1 WHERE {evidence}"), true),
        (format!("UPDATE payloads SET packing = 20, size = 0, object = NULL WHERE {evidence}"), true),
    ];
    for (number, (edit, is_refused)) in edits.iter().enumerate() {
        let room = fixture.room_called(&number.to_string());
        let mut ids = room.certify_all((0..5).map(|environment| with_evidence(number, environment))).unwrap();
        fixture.tamper(edit, &[ids[2].0.into()]);
        ids.extend([room.certify(full()).unwrap(), ids[0]]);
        let limits = AttemptLimits::default();
        for limits in [limits.max_checks(1).unwrap(), limits.max_bytes(600).unwrap()] {
            assert_eq!(answers(&room, limits.0, &ids, &ids), answers(&room, limits.0, &[], &ids), "{edit}");
        }
        let together = answers(&room, limits.0, &ids, &ids);
        assert_eq!(together, answers(&room, limits.0, &[], &ids), "{edit}");
        let is_sound =
            |answer: &Answer| matches!(answer, Ok(Some(pieces)) if pieces.iter().all(Result::is_ok));
        let sound: Vec<bool> = together.iter().map(is_sound).collect();
        assert_eq!(sound, [true, true, !is_refused, true, true, true, true], "{edit}");
    }
}

pub fn a_batch_is_bounded_before_it_is_fetched(fixture: &Fixture) {
    let room = fixture.room();
    let drafts =
        (0..40).map(|environment| with_attachment(environment, "noise", noise(200_000 + environment)));
    let ids = room.certify_all(drafts).unwrap();
    let expected = answers(&room, Caps::CEILINGS, &[], &ids);
    // The bytes that the store may send for the first two Attempts, beyond what it may for the first.
    let asked_ahead = || {
        let [first, both] = [1, 2].map(|count| {
            let (_, calls) = fixture.probe.record(|| answers(&room, Caps::CEILINGS, &ids, &ids[..count]));
            calls.iter().map(|call| if let Call::Lend(at_most) = call { *at_most } else { 0 }).sum::<u64>()
        });
        both - first
    };
    assert!((3 << 20..=4 << 20).contains(&asked_ahead()));
    assert_eq!(answers(&room, Caps::CEILINGS, &ids, &ids), expected);

    // Sizes that understate get no more than they declare, and the four payloads are then read on their own.
    fixture.tamper("UPDATE payloads SET size = 9", &[]);
    assert_eq!(asked_ahead(), 39 * 4 * 10 + 2 * ((4 << 20) + 1) + 2 * ((1 << 20) + 1));
    assert_eq!(answers(&room, Caps::CEILINGS, &ids, &ids), expected);
}

pub fn a_batch_takes_only_the_start_of_a_long_relation(fixture: &Fixture) {
    let room = fixture.room();
    let mut long = plain(0, 0, 0);
    long.facts.checks = (0..2000).map(|index| (index.to_string(), true)).collect();
    let sealed = seal_all([long, plain(0, 1, 0)]).unwrap();
    let ids: Vec<AttemptId> = sealed.iter().map(|one| one.id()).collect();
    room.writing(|batch| batch.certify(sealed)).unwrap();

    let (bounded, calls) = fixture.probe.record(|| answers(&room, Caps::CEILINGS, &ids, &ids));
    assert_eq!((&bounded[0], lends(&calls)), (&Err(Error::Over(Limit::Checks)), 1));
    let links = calls
        .iter()
        .filter_map(|call| if let Call::Query("links", rows) = call { Some(*rows) } else { None });
    assert_eq!(links.max(), Some(1025 + 1));
    assert_eq!(answers(&room, Caps::ORDINARY, &ids, &ids), answers(&room, Caps::ORDINARY, &[], &ids));
}
