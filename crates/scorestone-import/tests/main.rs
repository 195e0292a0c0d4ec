//! Imports of made-up files into real ledgers.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod deepeval;
mod endings;
mod harbor;
mod harbor_counting;
mod harness;
mod inspect;
mod inspect_environments;
mod inspect_identity;
mod inspect_scorers;
mod limits;
mod lm_eval;
mod merging;
mod metadata;
mod pinned_ids;
mod pipeline;
mod promptfoo;
mod promptfoo_counting;
mod proofs;
mod support;
mod swe_bench;
mod table_evidence;
mod table_files;
mod table_keyed;
mod table_large_board;
mod table_listed;
mod table_parquet;
mod table_readings;
mod table_repeats;
mod table_rows;
mod table_runs;
mod table_spend;
mod tau;
mod terminal_bench;
mod verifiers;
