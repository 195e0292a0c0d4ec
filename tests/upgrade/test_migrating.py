"""The first write migrates a ledger, wholly or not at all."""

import random
import time

import pytest
from history import assert_includes, attempt_ids, experiments


def test_the_first_write_migrates_and_all_reads_as_before(main, original, ledger, answers, inputs):
    main(ledger, "import", inputs.later)
    assert ledger.layout() == original.new_layout
    assert original.new_layout.format > 1
    answers.assert_read_alike(main, ledger)
    assert experiments(main, ledger).keys() == {"later", *answers.experiments}


def test_the_release_refuses_a_migrated_ledger_and_leaves_it_untouched(main, released, ledger, inputs):
    main(ledger, "import", inputs.later)
    before = ledger.contents()
    for arguments in [["summary", "results"], ["verify"], ["import", inputs.removed], ["gc"]]:
        code, error = released.failure(ledger, *arguments)
        assert (code, error["tag"]) == (4, "ledger")
        assert "newer" in error["message"]
    assert ledger.contents() == before


def test_a_refused_write_does_not_migrate(main, released, original, ledger, answers, inputs):
    assert main.failure(ledger, "import", inputs.changed_scores)[0] == 1
    assert ledger.layout() == original.old_layout
    answers.assert_unchanged(released, ledger)


def test_a_first_write_killed_within_its_transaction_leaves_format_1(
    main, released, original, ledger, answers, inputs
):
    ledger.kill_within_transaction(main, "import", inputs.later)
    assert ledger.layout() == original.old_layout
    answers.assert_unchanged(released, ledger.clone())
    answers.assert_unchanged(main, ledger)

    main(ledger, "import", inputs.later)
    assert ledger.layout() == original.new_layout
    answers.assert_kept(main, ledger)


def test_a_first_write_killed_at_any_moment_leaves_one_format_or_the_other(
    main, released, original, ledger, answers, inputs
):
    started = time.monotonic()
    [undisturbed] = main(ledger, "import", inputs.later)
    duration = time.monotonic() - started

    draw = random.Random(2)
    moments = 6
    for moment in range(moments):
        ledger = original.ledger.clone()
        with main.killed(ledger, "import", inputs.later):
            time.sleep(duration * (moment + draw.random()) / moments)
        ledger.settle()

        listed = experiments(main, ledger)
        if "later" in listed:
            assert ledger.layout() == original.new_layout
        else:
            assert ledger.layout() == original.old_layout
            assert experiments(released, ledger) == answers.experiments
        assert main(ledger, "import", inputs.later) == [undisturbed]
        assert ledger.layout() == original.new_layout
        answers.assert_sound(main, ledger)
        assert_includes(experiments(main, ledger), answers.experiments)


@pytest.mark.parametrize("is_migrated", [False, True], ids=["as the first write", "after it"])
def test_gc_frees_what_the_release_would_and_nothing_else(
    main, released, original, ledger, answers, inputs, is_migrated
):
    garbage = released(ledger, "gc", "--dry-run")
    assert garbage["attempts"] == 1
    if is_migrated:
        main(ledger, "import", inputs.later)

    freed = main(ledger, "gc")
    assert_includes(freed, {key: garbage[key] for key in ["attempts", "scorecards_and_books", "payloads"]})
    assert ledger.layout() == original.new_layout
    answers.assert_kept(main, ledger)
    main(ledger, "publish", "interrupted")
    assert len(attempt_ids(main, ledger, "interrupted")) == 3


def test_a_copy_into_format_1_migrates_it_and_finds_its_records_present(main, original, ledger, answers):
    copied = main(
        original.ledger, "copy", "knapsack", "--as", "again", *ledger.flags("--to", "--to-artifacts")
    )
    assert (copied["id"], copied["copied"]) == (answers.experiments["knapsack"]["current"]["id"], 0)
    assert ledger.layout() == original.new_layout
    answers.assert_kept(main, ledger)
