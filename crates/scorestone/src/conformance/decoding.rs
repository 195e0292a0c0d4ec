//! What must hold for any bytes at all. The fuzzer and a seeded test both check it.

use crate::ContentId;
use crate::codec::{self, Encoded, Record};
use crate::edn::{Reader, Spelling, Value};
use crate::limits::Caps;
use crate::record::{Annex, Attempt, Messages, Scorecard, Tiling};
use crate::summary::Summary;

fn decoded<R: Record>(bytes: &[u8]) -> Option<R> {
    let record: R = codec::decode(bytes, &Caps::CEILINGS).ok()?;
    let encoded = Encoded::new(record).unwrap();
    assert_eq!(encoded.bytes, bytes);
    Some(encoded.record)
}

/// Decodes `bytes` as a value and as each kind of record. Whatever is accepted as canonical must encode back to
/// them, and a Scorecard must have a summary.
pub fn assert_decoding_is_exact(bytes: &[u8]) {
    let rewritten = Value::read(bytes).and_then(|value| value.canonical());
    let is_canonical = matches!(Reader::decode(bytes, Reader::verbatim), Ok((_, Spelling::Canonical)));
    assert_eq!(is_canonical, rewritten.is_ok_and(|text| text.as_bytes() == bytes));

    decoded::<Attempt>(bytes);
    decoded::<Messages>(bytes);
    decoded::<Annex>(bytes);
    decoded::<Tiling>(bytes);
    if let Some(card) = decoded::<Scorecard>(bytes) {
        card.entries.iter().for_each(|entry| drop(card.environment_of(entry)));
        for row in Summary::of_scorecard(ContentId::of(bytes), &card).candidates {
            let intervals = row.pass_interval.iter().chain(&row.reward_interval).chain(&row.strict_interval);
            assert!(intervals.flatten().chain([&row.strict_reward_mean]).all(|figure| figure.is_finite()));
        }
    }
}
