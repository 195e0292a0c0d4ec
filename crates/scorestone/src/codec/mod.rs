//! Records as payloads. Each kind of record has its own versions, and a released version never changes.

mod envelope;
mod kinds;
mod parts;
mod review_kinds;
mod v1;
mod v2;

#[cfg(any(test, feature = "conformance"))]
pub(crate) use envelope::write;
pub(crate) use envelope::{Encoded, Record, decode};
pub(crate) use v1::fingerprint;
