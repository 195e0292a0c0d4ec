"""What the release imported or ran counts once when it is done again."""

from history import attempt_ids, experiments


def entries(summary):
    return sum(row["verdicts"] + row["faults"] for row in summary["candidates"])


def test_importing_the_same_files_counts_nothing_twice(main, ledger, answers, inputs):
    # Later rules may read a result differently, which gives it another id and perhaps another outcome.
    for arguments in inputs.made_up + inputs.real:
        [summary] = main(ledger, "import", *arguments)
        before = answers.beneath[summary["name"]]["summary", summary["name"]]["output"]
        assert entries(summary) == entries(before), summary["name"]
    assert experiments(main, ledger).keys() == answers.experiments.keys()
    assert main(ledger, "verify")["sound"]


def test_tables_that_are_read_as_before_keep_their_ids_and_what_is_withheld(main, ledger, answers, inputs):
    for arguments in inputs.made_up:
        main(ledger, "import", *arguments)
    answers.assert_unchanged(main, ledger)


def test_a_changed_score_is_refused_without_replace(main, ledger, answers, inputs):
    main(ledger, "import", inputs.later)
    code, error = main.failure(ledger, "import", inputs.changed_scores)
    assert code == 1
    assert "--replace" in str(error)
    answers.assert_kept(main, ledger)

    before = attempt_ids(main, ledger, "scores")
    main(ledger, "import", inputs.changed_scores, "--replace")
    after = attempt_ids(main, ledger, "scores")
    assert len(after) == len(before)
    [corrected] = set(after) - set(before)
    assert main(ledger, "attempt", corrected)["reward"] == 0.75


def test_running_a_finished_experiment_runs_no_cell(main, ledger, answers, inputs):
    # Each execution of a cell is an Attempt with an id of its own.
    [summary] = main(ledger, "run", inputs.knapsack)
    assert summary["id"] == answers.experiments["knapsack"]["current"]["id"]
    answers.assert_unchanged(main, ledger)


def test_a_killed_run_resumes_with_its_last_cell_alone(main, released, original, ledger, answers, inputs):
    published = original.ledger.clone()
    released(published, "publish", "interrupted")
    pending = attempt_ids(released, published, "interrupted")

    [summary] = main(ledger, "run", inputs.interrupted)
    [row] = summary["candidates"]
    assert (row["verdicts"], row["passed"], row["missing"], summary["pending"]) == (4, 3, 0, 0)
    assert attempt_ids(main, ledger, "interrupted")[:3] == pending
    assert main(ledger, "verify")["attempts"] == answers.room["verify",]["output"]["attempts"] + 1
    assert ledger.layout() == original.new_layout


def test_a_table_that_the_release_appended_counts_once_without_the_flag(main, ledger, answers, inputs):
    main(ledger, "import", inputs.folder / "more.csv", "--name", "scores")
    answers.assert_unchanged(main, ledger)


def test_a_table_that_the_release_took_plainly_counts_once_with_append(main, ledger, answers, inputs):
    main(ledger, "import", inputs.scores, "--append")
    answers.assert_unchanged(main, ledger)
