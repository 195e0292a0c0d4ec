//! The suite that every store must pass. [`conformance_suite!`](crate::conformance_suite) makes a test of
//! each case, and each case takes a fresh [`Fixture`].
#![allow(missing_docs, clippy::unwrap_used, reason = "these are tests, named for what they show")]

pub mod annexes;
pub(crate) mod assessments;
pub mod batches;
pub mod books;
pub mod care;
pub mod ceilings;
mod decoding;
pub mod experiments;
pub mod failures;
mod fixture;
pub mod growth;
pub mod losses;
pub mod order;
pub mod payloads;
mod probe;
pub mod projection;
pub mod records;
pub mod reviews;
pub mod rules;
pub(crate) mod samples;
pub mod submissions;
pub mod turns;

pub use decoding::assert_decoding_is_exact;
pub use fixture::Fixture;

/// Declares a module of tests that run every case on the [`Fixture`] that an expression makes. Attributes,
/// such as `#[ignore]`, go on each test.
#[macro_export]
macro_rules! conformance_suite {
    ($(#[$attribute:meta])* $name:ident => $fixture:expr) => {
        mod $name {
            #[allow(unused_imports)]
            use super::*;

            $crate::conformance_suite!(@all [$(#[$attribute])*] $fixture;
                ceilings::each_lowered_scorecard_limit_is_exact,
                ceilings::each_lowered_attempt_limit_is_exact,
                ceilings::scorecards_at_each_ceiling_are_read_and_one_more_is_refused,
                ceilings::attempts_at_each_ceiling_are_read_and_one_more_is_refused,
                ceilings::a_fitted_draft_stays_below_the_ceilings_and_loses_nothing,
                order::a_store_without_a_capability_refuses_and_never_falls_back,
                order::absent_and_foreign_ids_give_none_without_a_payload,
                order::one_snapshot_holds_while_a_writer_commits,
                order::relations_come_before_children_and_children_before_the_payload,
                order::a_relation_over_its_cap_stops_one_past_it,
                order::reads_change_nothing_and_call_no_watcher,
                payloads::an_unmanaged_reference_or_unknown_codec_refuses_before_io,
                payloads::an_endless_stream_is_cut_one_past_the_cap,
                payloads::a_bomb_a_huge_window_and_endless_empty_frames_are_refused,
                payloads::a_blob_is_measured_and_any_other_handle_refused,
                payloads::checks_come_in_order_before_parsing,
                payloads::exactly_one_canonical_value_is_required,
                payloads::counts_come_before_canonical_validation,
                payloads::a_vanished_payload_is_an_error,
                projection::every_altered_field_refuses_in_both_readers_and_verify,
                projection::children_must_be_sound_and_in_the_room,
                projection::a_scorecard_is_stored_only_if_its_entries_are_certified,
                projection::a_rehashed_scorecard_is_caught_by_verify,
                batches::statements_follow_the_batches_and_not_the_attempts,
                batches::reasons_and_corrections_are_read_in_batches_too,
                batches::a_batch_gives_the_answers_of_single_reads,
                batches::a_batch_is_bounded_before_it_is_fetched,
                batches::a_batch_takes_only_the_start_of_a_long_relation,
                records::an_attempt_and_its_evidence_read_back_exactly,
                records::certifying_is_idempotent_and_never_overwrites,
                records::runs_only_move_forward,
                records::withheld_evidence_is_told_from_lost,
                records::listings_filter_and_page,
                books::any_exact_tiling_gives_the_summary_of_one_scorecard,
                books::any_exact_tiling_gives_the_same_summary_of_losses,
                books::a_board_has_one_direction,
                books::overlaps_gaps_and_misfits_are_refused,
                books::a_history_reads_each_scorecard_once,
                books::each_book_limit_is_exact,
                books::a_new_candidate_reuses_the_other_scorecards,
                books::the_writer_cuts_for_bytes,
                growth::many_repetitions_are_stacked_and_read_as_one,
                growth::layers_that_do_not_go_together_are_refused,
                growth::a_small_write_reads_little_of_a_large_board,
                growth::a_book_that_is_cut_otherwise_changes_only_with_its_results,
                growth::a_long_log_of_tables_is_shared_copied_and_kept,
                growth::a_history_reads_each_layer_once,
                growth::the_budget_of_a_book_is_exact_however_far_ahead_it_is_read,
                experiments::the_merge_keeps_one_entry_for_each_origin,
                experiments::the_order_of_arrival_does_not_matter,
                experiments::planned_cells_are_missing_until_filled,
                experiments::a_declared_plan_survives_a_crash_and_recalls_old_work,
                experiments::environments_are_qualified_and_namesakes_told_apart,
                experiments::concurrent_writers_end_with_the_union,
                rules::newer_rules_replace_a_reading_once_and_explain_no_other_figures,
                rules::a_reading_under_other_names_counts_once_wherever_it_is_copied,
                rules::rules_that_outlived_their_attempt_pass_to_no_other,
                annexes::an_annex_needs_a_subject_that_retention_follows,
                annexes::a_copy_repairs_annexes_and_keeps_them_readable,
                annexes::an_annex_is_copied_and_kept_with_its_subject,
                annexes::a_damaged_annex_is_refused_listed_and_never_collected,
                annexes::the_annexes_of_a_record_stay_within_their_ceilings,
                reviews::a_review_changes_only_its_own_tiles_and_is_no_scorecard,
                reviews::an_edited_dropped_or_reordered_assessment_is_an_error,
                reviews::altered_rows_of_a_review_refuse,
                reviews::a_rehashed_board_is_caught_by_verify_and_copy,
                reviews::a_review_is_copied_and_kept_and_never_merged,
                reviews::a_purge_takes_reasons_and_keeps_what_others_have,
                reviews::digests_are_those_of_the_format_on_every_store,
                reviews::pending_assessments_last_until_they_join_the_log,
                care::a_copy_keeps_ids_fills_in_and_repairs,
                care::a_copy_respects_the_names_of_its_target,
                care::a_copy_mends_a_merged_board_and_leaves_the_targets_choices,
                care::care_takes_nothing_that_damaged_rows_hide,
                care::damage_harms_only_what_depends_on_it,
                care::gc_frees_exactly_what_nothing_reaches,
                care::gc_deletes_nothing_if_it_cannot_mark,
                care::purge_names_sharers_and_is_not_undone_unasked,
                losses::purge_keeps_what_others_share,
                losses::lost_evidence_stays_lost_until_its_bytes_come_back,
                losses::a_restore_goes_back_and_loses_no_version,
                losses::care_keeps_to_the_ceilings_unless_it_is_unbounded,
                losses::a_bomb_in_any_payload_stops_at_its_ceiling,
                submissions::an_equal_row_that_a_ledger_never_sent_gives_it_no_say,
                submissions::a_ledger_revises_what_it_sent_to_a_board_of_others,
                submissions::a_shorter_log_gives_a_copy_of_the_board_no_say,
                submissions::a_task_that_was_taken_out_leaves_and_another_benchmark_stays,
                submissions::only_its_own_ledger_revises_a_cell,
                submissions::an_execution_with_an_id_is_revised_by_its_tool_alone,
                submissions::newer_rules_give_a_strangers_row_no_say,
                submissions::shards_join_only_under_one_definition,
                turns::a_long_write_gives_way_and_a_collection_waits_for_its_end,
                turns::a_write_that_fails_after_giving_way_is_collected,
                failures::an_import_survives_a_failure_at_every_call,
                failures::a_copy_survives_a_failure_at_every_call,
                failures::gc_survives_a_failure_at_every_call,
                failures::a_cause_is_kept_by_all_but_the_bounded_readers,
            );
        }
    };
    (@all $attributes:tt $fixture:expr; $($module:ident::$case:ident,)*) => {
        $($crate::conformance_suite!(@one $attributes $fixture; $module::$case);)*
    };
    (@one [$(#[$attribute:meta])*] $fixture:expr; $module:ident::$case:ident) => {
        #[test]
        $(#[$attribute])*
        fn $case() {
            $crate::conformance::$module::$case(&$fixture);
        }
    };
}

#[cfg(test)]
mod tests {
    use super::Fixture;
    use crate::store::{Directory, Memory, Sqlite};

    fn file() -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        Fixture::new(Sqlite::file(&folder.path().join("ledger.db")).unwrap()).keeping(folder)
    }

    fn file_and_directory() -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        file().with_artifacts(Directory::new(folder.path().join("payloads")).unwrap()).keeping(folder)
    }

    fn memory() -> Fixture {
        Fixture::new(Sqlite::memory().unwrap()).taking_turns()
    }

    conformance_suite!(sqlite_file => file());
    conformance_suite!(sqlite_file_and_directory => file_and_directory());
    conformance_suite!(sqlite_memory => memory());
    conformance_suite!(sqlite_memory_and_memory => memory().with_artifacts(Memory::default()));
}
