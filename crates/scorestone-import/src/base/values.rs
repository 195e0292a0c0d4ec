//! Rewards, times and revisions, as sources state them and as Attempts store them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use scorestone::Digest;
use scorestone::record::{MAX_REWARD, Outcome};

use super::Json;

/// Whether a figure can be a reward or a score.
pub(crate) fn is_score(figure: &f64) -> bool {
    figure.abs() <= MAX_REWARD
}

/// A verdict, or a fault if the reward is absent, NaN or infinite.
pub(crate) fn outcome_of(passed: Option<bool>, reward: Option<f64>) -> Outcome {
    Outcome::from_scores(passed, reward.filter(is_score))
}

/// A time with a zone, in microseconds since 1970.
pub(crate) fn instant(time: Json<'_>) -> Option<i64> {
    Some(time.string()?.parse::<Timestamp>().ok()?.as_microsecond())
}

/// A time that can be compared with its source's others, even if that writes local time without a zone.
pub(crate) fn clock(time: Json<'_>) -> Option<i64> {
    instant(time).or_else(|| {
        let local = time.string()?.parse::<DateTime>().ok()?;
        Some(TimeZone::UTC.to_timestamp(local).ok()?.as_microsecond())
    })
}

pub(crate) fn microseconds(seconds: f64) -> Option<u64> {
    (0.0..1e12).contains(&seconds).then(|| (seconds * 1e6).round() as u64)
}

/// The first `bits` bits of a digest, of which there may be 48.
pub(crate) fn leading_bits(digest: Digest, bits: u32) -> i64 {
    (digest.0.as_u64_pair().0 >> (64 - bits)).cast_signed()
}

/// A revision as it is stored: a number that sorts by `first`, and then by each of the `rest`. Each of those
/// comes with its width in bits, and is capped to fit.
pub(crate) fn pack_revision(first: i64, rest: &[(i64, u32)]) -> i64 {
    rest.iter().fold(first, |packed, &(value, bits)| packed << bits | value.min((1 << bits) - 1))
}
