import io
import os
import pickle
import random
import uuid
from pathlib import Path

import numpy
import pandas
import pytest

import scorestone

ABSENT = str(uuid.UUID(int=7))
CEILINGS = {
    "scorecard_bounded": {"candidates": 32, "environments": 128, "repetitions": 128, "cells": 4096},
    "attempt_bounded": {"checks": 1024, "evidence_runs": 4096, "evidence_messages": 4096},
    "scorebook_bounded": {"cells": 4096, "scorecards": 65536, "models": 4096, "total_bytes": 4 << 30},
}


def refusal(kind, call, *arguments, **keywords):
    with pytest.raises(kind) as caught:
        call(*arguments, **keywords)
    error = caught.value
    assert isinstance(error, scorestone.Error)
    assert error.__cause__ is None and error.__context__ is None
    return error.tag, error.detail


def test_shapes_are_the_commands(room, book, command):
    attempt = room.attempt_bounded(book.cells()[0]["attempt"])
    assert book.summary().to_dict() == command("summary", "demo")
    assert book.cells() == command("cells", "demo")
    assert attempt.to_dict() == command("attempt", attempt.id)
    assert list(room.transcript(attempt)) == command("transcript", attempt.id)
    assert room.verify("demo").to_dict() == command("verify", "demo")
    assert book.compare().to_dict() == command("compare", "demo")
    assert book.details().to_dict() == command("details", "demo")
    assert book.power(0.1).to_dict() == command("power", "demo", "--detect", "0.1")
    for field in (
        "id",
        "content_id",
        "candidate",
        "environment",
        "passed",
        "reward",
        "fault",
        "checks",
        "spend",
    ):
        assert getattr(attempt, field) == attempt.to_dict()[field]


def test_the_summary_ranks_and_prints(book):
    summary = book.summary()
    assert [(row["name"], row["pass_rate"]) for row in summary.candidates] == [
        ("careful", 1),
        ("hasty", 1 / 8),
    ]
    assert (summary.id, summary.name) == (book.id, "demo")
    assert "12.5%" in str(summary) and "\x1b" not in str(summary)
    assert "<table" in summary._repr_html_()


def test_names_stay_text(room):
    with room.experiment("<i>x") as experiment:
        experiment.record(candidate="<img src=x>\x1b[2J", environment="t", reward=1)
    book = room.scorebook_bounded("<i>x")
    for page in (book.summary()._repr_html_(), book.report()):
        assert "<img" not in page and "<i>x" not in page and "&lt;img" in page
    assert "\x1b" not in str(book.summary())


def test_cells_make_a_data_frame(book):
    frame = pandas.DataFrame(book.cells())
    assert frame.shape == (32, 13)
    assert frame.groupby("candidate")["reward"].mean().to_dict() == {"careful": 1, "hasty": 1 / 8}


def test_a_book_of_many_scorecards_gives_every_cell(room):
    with room.experiment("wide") as experiment:
        ids = experiment.record_many(
            {"candidate": "a" * 2000, "environment": n, "reward": n} for n in range(700)
        )
    book = room.scorebook_bounded("wide")
    assert len(book.scorecards) > 1
    assert {cell["attempt"]: cell["reward"] for cell in book.cells()} == {id: n for n, id in enumerate(ids)}


@pytest.mark.parametrize("spell", [str, uuid.UUID, str.upper])
def test_ids_are_text_or_uuids(room, book, spell):
    card, attempt = book.scorecards[0], book.cells()[0]["attempt"]
    for read, id in [("scorebook", book.id), ("scorecard", card), ("attempt", attempt)]:
        assert getattr(room, read)(spell(id)).id == id
        assert getattr(room, f"{read}_bounded")(spell(id)).id == id
    assert room.scorecard_bounded(spell(card)).summary().candidates == book.summary().candidates
    assert room.find_attempt(attempt[:13]) == attempt


@pytest.mark.parametrize("read", ["scorecard_bounded", "attempt_bounded", "scorecard", "attempt", "content"])
@pytest.mark.parametrize("id", ["", "abcd", 7, None, b"0" * 32, "\ud800"])
def test_other_ids_are_refused(room, read, id):
    assert refusal(scorestone.UsageError, getattr(room, read), id) == ("invalid_id", None)


def test_absent_and_foreign_records_are_none(ledger, room, book):
    other = ledger.room("other")
    other.experiment("else").record(candidate="a", environment="t", reward=0)
    assert room.scorebook_bounded("nothing") is room.attempt_bounded(ABSENT) is room.content(ABSENT) is None
    assert other.scorebook_bounded(book.id) is other.scorecard_bounded(book.scorecards[0]) is None
    assert other.attempt_bounded(book.cells()[0]["attempt"]) is None
    assert sorted(ledger.rooms()) == ["default", "other"]


def test_reading_creates_nothing(room):
    assert room.scorebook_bounded("demo") is None
    with room.experiment("empty") as experiment:
        assert experiment.record_many([]) == []
    assert room.experiments() == []
    assert refusal(scorestone.NotFoundError, room.verify) == ("ledger", "absent")
    assert os.listdir() == []


@pytest.mark.parametrize("reader", CEILINGS)
def test_limits_are_closed(room, reader):
    read = getattr(room, reader)
    for name, ceiling in {"bytes": 4 << 20, **CEILINGS[reader]}.items():
        name = f"max_{name}"
        for value in (1, ceiling, numpy.int64(1)):
            assert read(ABSENT, **{name: value}) is None
        for value in (0, -1, ceiling + 1, 2**64 + 1, True, numpy.True_, 1.5, 1.0, "1", None):
            assert refusal(scorestone.UsageError, read, ABSENT, **{name: value}) == ("invalid_limit", name)
    for name in ("max_depth", "maxbytes", "max_cells" if reader == "attempt_bounded" else "max_checks"):
        assert refusal(scorestone.UsageError, read, ABSENT, **{name: 1}) == ("unknown_limit", None)
    with pytest.raises(TypeError):
        read(ABSENT, 1024)


def test_limits_are_exact(room, book):
    card, attempt = room.scorecard(book.scorecards[0]), book.cells()[0]["attempt"]
    for read, id, name, cap in [
        (room.scorecard_bounded, card.id, "max_bytes", card.size),
        (room.scorecard_bounded, card.id, "max_cells", 32),
        (room.scorebook_bounded, book.id, "max_environments", 8),
        (room.attempt_bounded, attempt, "max_checks", 2),
        (room.attempt_bounded, attempt, "max_evidence_messages", 2),
    ]:
        assert read(id, **{name: cap}).id == id
        assert refusal(scorestone.RefusedError, read, id, **{name: cap - 1}) == ("over", name)


def test_only_the_ordinary_reader_goes_past_the_ceilings(room):
    usage = {f"{model:04000}": {"input_tokens": 1} for model in range(400)}
    with room.experiment("vast") as experiment:
        experiment.record_many([{"candidate": "a", "environment": "t", "reward": 1, "usage": usage}] * 3)
    assert refusal(scorestone.RefusedError, room.scorebook_bounded, "vast") == ("over", "max_bytes")
    assert len(room.scorebook("vast").cells()) == 3


def test_a_pair_may_have_more_repetitions_than_a_scorecard(room):
    with room.experiment("deep") as experiment:
        experiment.record_many([{"candidate": "a", "environment": "t", "reward": 1}] * 300)
    assert [cell["repetition"] for cell in room.scorebook_bounded("deep").cells()] == list(range(300))


def test_damage_is_an_error_without_the_payloads_text(python):
    room = scorestone.open("split.db", artifacts="payloads").room()
    id = room.experiment("x").record(candidate="private-name", environment="t", reward=1)
    edit = "import sqlite3; db = sqlite3.connect('split.db'); db.execute('UPDATE attempts SET candidate = 1')"
    assert python(f"{edit}; db.commit()").wait() == 0
    with pytest.raises(scorestone.CorruptError) as caught:
        room.attempt_bounded(id)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.tag, copy.detail) == (scorestone.CorruptError, "corrupt", "projection")
    assert "private" not in repr(caught.value)
    found = room.verify()
    assert not found and [damaged["id"] for damaged in found.damaged] == [id]


def test_attachments_stream(room, stored):
    noise = random.Random(1).randbytes(9 << 20)
    Path("noise.bin").write_bytes(noise)
    attempt = stored(attachments={"noise": Path("noise.bin"), "log": "é\nb\n", "empty": bytearray()})
    with room.attachment(attempt, "noise") as stream:
        assert stream.read(5) == noise[:5]
        assert stream.read(3 << 20) + stream.read() == noise[5:]
    assert list(io.TextIOWrapper(room.attachment(attempt, "log"), encoding="utf-8")) == ["é\n", "b\n"]
    assert room.attachment(attempt, "empty").read() == b""
    assert room.content(attempt.attachments[1]["id"]).read() == "é\nb\n".encode()
    assert room.content(attempt.content_id).read().startswith(b"[:scorestone/attempt")
    assert refusal(scorestone.NotFoundError, room.attachment, attempt, "other") == ("not_found", None)


def test_a_long_transcript_comes_back_whole(room, stored):
    texts = [f"{n} " + "word " * 300_000 for n in range(7)]
    attempt = stored(messages=[{"role": "user", "content": text} for text in texts])
    assert [message["text"] for message in room.transcript(attempt)] == texts
