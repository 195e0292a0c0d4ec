"""What copying, purging and going back must not lose."""

import os

import pytest

import scorestone


def recorded(path, reward, candidate="agent", repetitions=1, **fields):
    room = scorestone.open(path).room()
    with room.experiment("board") as experiment:
        for repetition in range(repetitions):
            experiment.record(
                candidate=candidate, environment="task", repetition=repetition, reward=reward, **fields
            )
    return room


def pass_rate(room):
    return room.scorebook_bounded("board").summary().candidates[0]["pass_rate"]


def test_a_strangers_record_replaces_nothing_unasked():
    board, stranger = recorded("board.db", 1), recorded("theirs.db", 0)
    with pytest.raises(scorestone.InputError, match="same execution"):
        stranger.copy("board", board, merge=True)
    assert pass_rate(board) == 1
    stranger.copy("board", board, merge=True, replace=True)
    assert pass_rate(board) == 0


def test_purge_keeps_what_others_share_unless_told():
    room = scorestone.open("ledger.db").room()
    experiment = room.experiment("board")
    messages = [{"role": "user", "content": "alike"}]
    first, second = (
        experiment.record(
            candidate=name, environment="t", reward=1, messages=messages, attachments={"log": name.encode()}
        )
        for name in "ab"
    )
    shared = {"messages": True, "attachments": [], "reasons": 0, "attempts": [second], "assessments": []}
    assert room.shared_evidence(first) == shared
    with pytest.warns(scorestone.ResultsWarning, match="its Messages with 1 other Attempt"):
        purged = room.purge(first)
    assert (purged["payloads"], purged["kept"]) == (1, shared)
    assert room.purge(first, shared=True)["shared_with"] == [second]


def test_restore_goes_back_where_a_copy_does_not():
    recorded("board.db", 1)
    room = recorded("board.db", 0, candidate="other")
    old = room.scorebook_bounded("board~1").id
    with pytest.warns(scorestone.ResultsWarning, match="was not changed"):
        room.copy("board~1", room)
    assert room.experiment("board").restore("board~1") == old == room.scorebook_bounded("board").id


def test_care_keeps_to_the_ceilings():
    usage = {f"{model:04000}": {"input_tokens": 1} for model in range(400)}
    room, target = recorded("board.db", 1, repetitions=3, usage=usage), scorestone.open("new.db").room()
    found = room.verify()
    assert not found and not found.damaged and [record["kind"] for record in found.over] == ["scorecard"]
    for refused in room.gc, lambda: room.copy("board", target):
        with pytest.raises(scorestone.RefusedError, match="unbounded=True"):
            refused()
    assert not os.path.exists("new.db")
    assert room.gc(unbounded=True)["attempts"] == 0
    room.copy("board", target, unbounded=True)
    assert target.verify(unbounded=True).complete
