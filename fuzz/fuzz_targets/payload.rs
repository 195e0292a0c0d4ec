//! Decodes any bytes as a payload. From the repository's root, with the pinned payloads as seeds:
//!
//!     mkdir -p fuzz/corpus/payload
//!     cargo +nightly fuzz run payload fuzz/corpus/payload crates/scorestone/tests/payloads -- -max_total_time=600
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| scorestone::conformance::assert_decoding_is_exact(bytes));
