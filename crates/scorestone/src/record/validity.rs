//! What the records' validators share.

use crate::Field;

/// The most bytes in the name of a candidate, an environment, a benchmark or a model.
pub const MAX_NAME_BYTES: usize = 4096;

/// The largest size of a reward or score. It keeps every sum of squares finite.
pub const MAX_REWARD: f64 = 1e100;

/// A record's rules hold, or this field breaks one.
pub(crate) type Validity = Result<(), Field>;

pub(crate) fn require(holds: bool, field: Field) -> Validity {
    if holds { Ok(()) } else { Err(field) }
}

/// Whether a count can be stored. Validators ask, so that writing one never wraps.
pub(crate) fn is_count(count: u64) -> bool {
    i64::try_from(count).is_ok()
}

pub(super) fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
}
