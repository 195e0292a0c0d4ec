"""Taking submissions, and checking a board's rules."""

from pathlib import Path

import pytest

import scorestone


def recorded(path, repetition, **config):
    room = scorestone.open(path).room()
    with room.experiment("board") as experiment:
        experiment.record(
            candidate="agent", environment="task", repetition=repetition, reward=1, config=config
        )
    return room


def names(room):
    return sorted(row["name"] for row in room.scorebook_bounded("board").summary().candidates)


def test_a_submission_joins_on_the_keepers_terms():
    board, theirs = (
        recorded("board.db", 0, limits={"turns": 5.0}),
        recorded("theirs.db", 1, limits={"turns": 9}),
    )
    Path("rules.toml").write_text("[settings]\nturns = 5\n", "utf-8")
    with pytest.raises(scorestone.InputError, match=r'"agent".*allow=\["repetitions"\]') as refusal:
        theirs.copy("board", board, merge=True)
    assert refusal.value.tag == "not_allowed"
    with pytest.raises(scorestone.InputError, match="turns is 9, not 5"):
        theirs.copy("board", board, merge=True, candidate="team", rules="rules.toml")
    preview = theirs.copy("board", board, merge=True, allow="repetitions", dry_run=True)
    assert len(preview["board"]["candidates"]) == 2
    assert names(board) == ["agent"]

    theirs.copy("board", board, merge=True, candidate="team", author="kim")
    assert names(board) == ["agent", "team"]
    checked = board.scorebook_bounded("board").check(Path("rules.toml"))
    assert [len(row["violations"]) for row in checked["candidates"]] == [0, 1]


@pytest.mark.parametrize("keywords", [{"dry_run": True}, {"merge": True, "allow": ["all"]}])
def test_keywords_that_make_no_sense_are_refused(keywords):
    room = recorded("board.db", 0)
    with pytest.raises(scorestone.UsageError):
        room.copy("board", room, name="other", **keywords)
