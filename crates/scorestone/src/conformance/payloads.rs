//! The path from a payload's reference to its value.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use super::Fixture;
use super::probe::{Call, lends};
use super::samples::*;
use crate::store::sql::Value;
use crate::store::{Borrower, Handle, Uuid};
use crate::{AttemptLimits, Damage, Error, Field, Limit, Result, ScorecardLimits, Unsupported, edn};

const CAP: u64 = 2000;

/// The refusals of both bounded readers, under a byte cap of `CAP`, when the store lends through `lender`.
fn refusals(
    fixture: &Fixture,
    lender: impl Fn(Borrower<'_>) -> Result<()> + Send + Sync + 'static,
) -> [Option<Error>; 2] {
    let room = fixture.room();
    let (card, attempts) = scorecard(&room, vec![full(), plain(0, 1, 0), plain(0, 2, 0)]);
    fixture.probe.lending(lender, || {
        [
            room.attempt_bounded(attempts[0], &AttemptLimits::default().max_bytes(CAP).unwrap()).err(),
            room.scorecard_bounded(card, &ScorecardLimits::default().max_bytes(CAP).unwrap()).err(),
        ]
    })
}

fn streaming(bytes: Vec<u8>) -> impl Fn(Borrower<'_>) -> Result<()> + Send + Sync {
    move |borrower| borrower(Handle::Stream(&mut &bytes[..]))
}

/// Repeats its pattern for ever, and counts what is taken.
struct Endless(Vec<u8>, Arc<AtomicU64>);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.1.fetch_add(buffer.len() as u64, SeqCst) as usize;
        buffer.iter_mut().zip(start..).for_each(|(byte, index)| *byte = self.0[index % self.0.len()]);
        Ok(buffer.len())
    }
}

fn assert_cut(fixture: &Fixture, pattern: Vec<u8>) {
    let taken = Arc::new(AtomicU64::new(0));
    let counter = taken.clone();
    let endless = move |borrower: Borrower<'_>| {
        borrower(Handle::Stream(&mut Endless(pattern.clone(), counter.clone())))
    };
    assert_eq!(refusals(fixture, endless), [Some(Error::Over(Limit::Bytes)); 2]);
    assert_eq!(taken.load(SeqCst), 2 * (CAP + 1));
}

pub fn an_unmanaged_reference_or_unknown_codec_refuses_before_io(fixture: &Fixture) {
    let room = fixture.room();
    let (card, attempts) = scorecard(&room, grid(1, 3, 1));
    let unmanaged = Uuid::new_v4();
    fixture.tamper(
        "UPDATE payloads SET id = $1 WHERE id IN (SELECT content_id FROM attempts WHERE id = $2)",
        &[unmanaged.into(), attempts[0].0.into()],
    );
    fixture.tamper(
        "UPDATE attempts SET content_id = $1 WHERE id = $2",
        &[unmanaged.into(), attempts[0].0.into()],
    );
    fixture.tamper("UPDATE attempts SET codec = 2 WHERE id = $1", &[attempts[1].0.into()]);
    fixture.tamper("UPDATE payloads SET packing = 4", &[]);
    fixture.tamper("UPDATE matrices SET codec = 0", &[]);
    let (errors, calls) = fixture.probe.record(|| {
        let attempts =
            attempts.iter().map(|&id| room.attempt_bounded(id, &AttemptLimits::default()).unwrap_err());
        attempts.chain(fixture.card(card).err()).collect::<Vec<_>>()
    });
    let codec = Error::Unsupported(Unsupported::Codec);
    assert_eq!((errors, lends(&calls)), (vec![Damage::Reference.into(), codec, codec, codec], 0));
}

pub fn an_endless_stream_is_cut_one_past_the_cap(fixture: &Fixture) {
    assert_cut(fixture, vec![b' ']);
    // A declared size decides nothing, either way.
    for size in [1, i64::MAX] {
        fixture.tamper("UPDATE payloads SET size = $1", &[Value::Int(size)]);
        assert_cut(fixture, vec![b' ']);
        assert!(fixture.card(scorecard(&fixture.room(), vec![full()]).0).unwrap().is_some());
    }
}

pub fn a_bomb_a_huge_window_and_endless_empty_frames_are_refused(fixture: &Fixture) {
    let frame = |bytes: &[u8]| zstd::bulk::compress(bytes, 1).unwrap();
    let zeros = vec![0; 16 << 20];
    let over = [Some(Error::Over(Limit::Bytes)); 2];
    for bomb in [frame(&zeros), zstd::encode_all(&zeros[..], 1).unwrap(), frame(&[0; 900]).repeat(3)] {
        assert!((bomb.len() as u64) < CAP);
        assert_eq!(refusals(fixture, streaming(bomb)), over);
    }
    assert_eq!(refusals(fixture, streaming(frame(&[0; CAP as usize + 1]))), over);
    assert_eq!(refusals(fixture, streaming(frame(&[0; CAP as usize]))), [Some(Damage::ContentId.into()); 2]);
    assert_cut(fixture, frame(b""));

    // A frame of one raw byte whose header asks for a window of 8 MiB.
    let wide = vec![0x28, 0xb5, 0x2f, 0xfd, 0x00, 13 << 3, 0x09, 0x00, 0x00, b'x'];
    assert_eq!(zstd::decode_all(&wide[..]).unwrap(), b"x");
    let whole = frame(&[7; 100]);
    for damaged in [wide, whole[..whole.len() - 1].to_vec(), [&whole[..], b"junk"].concat(), Vec::new()] {
        assert_eq!(refusals(fixture, streaming(damaged)), [Some(Damage::Compression.into()); 2]);
    }
}

pub fn a_blob_is_measured_and_any_other_handle_refused(fixture: &Fixture) {
    let blob = |borrower: Borrower<'_>| borrower(Handle::Blob(&[0; CAP as usize + 1]));
    assert_eq!(refusals(fixture, blob), [Some(Error::Over(Limit::Bytes)); 2]);
    let refused = [Some(Error::Unsupported(Unsupported::Handle)); 2];
    assert_eq!(refusals(fixture, |borrower| borrower(Handle::Other)), refused);
    assert_eq!(refusals(fixture, |_| Ok(())), refused);
}

fn refusal_of(fixture: &Fixture, bytes: impl AsRef<[u8]>) -> Error {
    let id = fixture.forge(bytes.as_ref());
    fixture.card(id).unwrap_err()
}

fn malformed(error: edn::Error) -> Error {
    Damage::Encoding(error).into()
}

pub fn checks_come_in_order_before_parsing(fixture: &Fixture) {
    // Each of these has every fault of the next, and one more.
    let deep = format!("oops {}", "[".repeat(65)).into_bytes();
    let not_text = [&deep[..], &[0xff]].concat();
    let id = fixture.forge(&not_text);
    let other = zstd::bulk::compress(&[&not_text[..], b" "].concat(), 1).unwrap();
    let read = |bytes: usize| {
        let limits = ScorecardLimits::default().max_bytes(bytes).unwrap();
        fixture
            .probe
            .lending(streaming(other.clone()), || fixture.room().scorecard_bounded(id, &limits).unwrap_err())
    };
    assert_eq!(read(not_text.len()), Error::Over(Limit::Bytes));
    assert_eq!(read(not_text.len() + 1), Damage::ContentId.into());
    assert_eq!(refusal_of(fixture, not_text), malformed(edn::Error::Utf8));
    assert_eq!(refusal_of(fixture, &deep), Error::Over(Limit::Depth));
    assert_eq!(refusal_of(fixture, &deep[..deep.len() - 1]), malformed(edn::Error::Shape));
}

fn sound_text(fixture: &Fixture) -> String {
    let room = fixture.room_called("source");
    String::from_utf8(bytes_of(&room, scorecard(&room, grid(2, 2, 2)).0).unwrap()).unwrap()
}

pub fn exactly_one_canonical_value_is_required(fixture: &Fixture) {
    let text = sound_text(fixture);
    for (bytes, expected) in [
        (String::new(), malformed(edn::Error::NoValue)),
        (" ; nothing".into(), malformed(edn::Error::NoValue)),
        (format!("{text} {text}"), malformed(edn::Error::Trailing)),
        (format!("{text} :eof"), malformed(edn::Error::Trailing)),
        (format!("{text}\n"), Damage::NotCanonical.into()),
        (text.replacen(" :entries", ", :entries", 1), Damage::NotCanonical.into()),
        (text.replacen("agent", "\\u0061gent", 1), Damage::NotCanonical.into()),
        (text.replacen("scorecard 1", "scorecard 2", 1), Damage::NotCanonical.into()),
        (text.replacen("scorecard 1", "scorecard 3", 1), Error::Unsupported(Unsupported::Format)),
        (text.replacen("scorecard", "attempt", 1), Damage::Invalid(Field::Kind).into()),
        (text.replacen(":missing 0", ":missing 1", 1), Damage::Invalid(Field::Tallies).into()),
        (text.replacen("[0 0 1 0 ", "[0 0 0 0 ", 1), Damage::Invalid(Field::Repetitions).into()),
        (text.replacen("[0 0 0 0 ", "[0 7 0 0 ", 1), Damage::Invalid(Field::Entries).into()),
        (text.replacen("agent-0000", "agent-0009", 1), Damage::Invalid(Field::Candidate).into()),
    ] {
        let id = fixture.forge(bytes.as_bytes());
        assert_eq!((fixture.card(id), fixture.room().scorecard(id)), (Err(expected), Err(expected)));
        let shown = format!("{expected} {expected:?}");
        assert!(!shown.contains("agent") && std::error::Error::source(&expected).is_none());
    }
}

pub fn counts_come_before_canonical_validation(fixture: &Fixture) {
    // It is not canonical, its tallies are wrong, and its rows say that it is empty.
    let text = sound_text(fixture).replacen(":missing 0", ":missing  1", 1).replacen(
        "scorecard 1",
        "scorecard  1",
        1,
    );
    let (id, limits) = (fixture.forge(text.as_bytes()), ScorecardLimits::default());
    for (limits, limit) in [
        (limits.max_candidates(1), Limit::Candidates),
        (limits.max_environments(1), Limit::Environments),
        (limits.max_repetitions(1), Limit::Repetitions),
        (limits.max_cells(7), Limit::Cells),
    ] {
        assert_eq!(fixture.room().scorecard_bounded(id, &limits.unwrap()), Err(Error::Over(limit)));
    }
    assert_eq!(fixture.card(id), Err(Damage::NotCanonical.into()));
    let huge = fixture.forge(text.replacen("[0 0 1 0 ", "[0 0 4294967295 0 ", 1).as_bytes());
    assert_eq!(fixture.card(huge), Err(Error::Over(Limit::Repetitions)));
}

pub fn a_vanished_payload_is_an_error(fixture: &Fixture) {
    let room = fixture.room();
    let (card, attempts) = scorecard(&room, grid(1, 2, 1));
    let missing = Some(Damage::PayloadMissing.into());
    fixture.tamper("DELETE FROM payloads WHERE id = $1", &[card.0.into()]);
    assert_eq!(fixture.card(card).err(), missing);
    if fixture.artifacts.is_none() || fixture.takes_turns {
        return;
    }
    // A collection runs to its end between the reader's snapshot and its read.
    let collector = fixture.room();
    let collect = move |call: &Call| match call {
        Call::Lend(_) => collector.remove_all().and_then(|()| collector.gc(false)).map(drop),
        _ => Ok(()),
    };
    let read = || room.attempt_bounded(attempts[0], &AttemptLimits::default());
    assert_eq!(fixture.probe.intercept(collect, read).err(), missing);
    assert_eq!(read(), Ok(None));
}
