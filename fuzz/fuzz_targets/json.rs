//! Splits any bytes with the importers' JSON scanner, and compares that with `serde_json`. The intended
//! differences are listed in `scorestone_import::conformance`. From the repository's root:
//!
//!     cargo +nightly fuzz run json -- -max_total_time=600
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| scorestone_import::conformance::assert_json_is_read_alike(bytes));
