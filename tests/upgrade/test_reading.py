"""A ledger of format 1 is read as it is."""

from history import assert_answers, assert_includes


def test_the_release_left_one_of_everything(original, answers):
    verified = answers.room["verify",]["output"]
    assert original.old_layout.format == 1
    assert verified["sound"]
    assert min(verified["purged"], verified["omitted"], verified["missing"]) > 0
    assert answers.experiments["interrupted"]["pending"] == 3
    assert answers.experiments["scores"]["versions"] == 2
    for name, beneath in answers.beneath.items():
        exits = {answer["exit"] for answer in beneath.values()}
        assert exits == ({0, 4} if name in ("chats", "omitted") else {0}), name


def test_reads_give_the_same_figures_ids_and_bytes_and_change_nothing(main, ledger, answers):
    before = ledger.contents()
    answers.assert_read_alike(main, ledger)
    answers.assert_unchanged(main, ledger)
    assert ledger.contents() == before


def test_dry_runs_change_nothing(main, released, ledger, inputs):
    before = ledger.contents()
    former = released(ledger, "gc", "--dry-run")
    # The release recorded no owner, so its objects stay until a take-over.
    left = {"objects": 0, "objects_left": former["objects"]}
    assert_includes(main(ledger, "gc", "--dry-run"), former | left)
    main(ledger, "run", inputs.interrupted, "--dry-run")
    assert ledger.contents() == before


def test_copies_have_the_same_ids_and_bytes(main, released, original, ledger, answers):
    before = ledger.contents()
    target = ledger.empty()
    # One real experiment of each tool. `chats` is first, since purge marks arrive as such only in a new Room.
    tools = {name.partition("-")[0]: name for name in answers.beneath if "-" in name}
    for name in ["chats", "omitted", "styled", "scores", "knapsack", *tools.values()]:
        copied = main(ledger, "copy", name, *target.flags("--to", "--to-artifacts"))
        assert copied["id"] == answers.experiments[name]["current"]["id"]
        assert_answers(main, target, answers.beneath[name])
        assert_includes(main(target, "verify", name), released(ledger, "verify", name))
    assert target.layout() == original.new_layout
    assert ledger.contents() == before
