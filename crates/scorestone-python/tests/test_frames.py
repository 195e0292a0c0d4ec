"""Tables, batches of Attempts and exported files, as pandas, Polars, pyarrow and DuckDB read them."""

import gc
import json
import random
from datetime import datetime, timezone

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

import scorestone

STARTED = datetime(2026, 1, 2, 3, 4, 5, 678901, tzinfo=timezone.utc)
CALLS = [
    {"id": f"call-{n}", "type": "function", "function": {"name": "sh", "arguments": f'{{"n": {n}}}'}}
    for n in range(2)
]


@pytest.fixture
def book(room):
    """One Attempt with everything, one with little, and a fault."""
    with room.experiment("demo") as experiment:
        experiment.record(
            candidate="=a",
            environment="課題",
            reward=0.5,
            model="small",
            cost_usd=0.25,
            input_tokens=2**53 + 1,
            started=STARTED,
            duration=1.5,
            ending="timeout",
            checks={"builds": True},
            scores={"style": 0.75},
            metadata={"repo": "django", "stars": 12, "labels": ["x"], "deep": {"open": False}},
            messages=[
                {"role": "user", "content": 'é\0\n"😀'},
                {"role": "assistant", "content": "", "tool_calls": CALLS},
                {"role": "tool", "tool_call_id": "call-0", "content": "done"},
            ],
        )
        bye = [{"role": "user", "content": "bye"}]
        experiment.record(candidate="b", environment="x", passed=True, metadata={"repo": ""}, messages=bye)
        experiment.record(candidate="b", environment="y", fault="rate-limit")
    return room.scorebook_bounded("demo")


def typed(cell):
    """A cell of JSON, with its time and its nested values as a table has them."""

    def convert(name, value):
        if name == "started" and value:
            return datetime.fromisoformat(value.replace("Z", "+00:00"))
        return json.dumps(value, separators=(",", ":")) if isinstance(value, dict | list) else value

    return {name: convert(name, value) for name, value in cell.items()}


def pandas_rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def duckdb_rows(relation):
    return pyarrow.table(relation).to_pylist()


TABLE_READERS = {
    "pyarrow": lambda table: pyarrow.table(table).to_pylist(),
    "polars": lambda table: polars.DataFrame(table).to_dicts(),
    "duckdb": lambda cells: duckdb_rows(duckdb.sql("SELECT * FROM cells")),
    "pandas": lambda table: pandas_rows(table.to_pandas()),
}

PARQUET_READERS = {
    "pyarrow": lambda path: pyarrow.parquet.read_table(path).to_pylist(),
    "polars": lambda path: polars.read_parquet(path).to_dicts(),
    "duckdb": lambda path: duckdb_rows(duckdb.read_parquet(path)),
    "pandas": lambda path: pyarrow.table(pandas.read_parquet(path, dtype_backend="pyarrow")).to_pylist(),
}


def json_lines(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@pytest.mark.parametrize("read", TABLE_READERS.values(), ids=TABLE_READERS)
def test_every_library_takes_a_table_as_the_command_prints_it(book, command, read):
    table = book.table(["all", "checks"])
    expected = command("cells", "demo", "--columns", "all,checks")
    assert book.cells(["all", "checks"]) == expected
    assert read(table) == read(table) == [typed(cell) for cell in expected]
    assert (len(table), table.columns) == (3, list(expected[0]))
    first = read(table)[0]
    assert (first["candidate"], first["cost_usd"], first["input_tokens"]) == ("=a", 0.25, 2**53 + 1)
    assert (first["started"], first["duration"], first["ending"]) == (STARTED, 1.5, "timeout")
    assert (first["score.style"], first["check.builds"], first["metadata.deep.open"]) == (0.75, True, False)


@pytest.mark.parametrize("read", TABLE_READERS.values(), ids=TABLE_READERS)
def test_a_table_without_rows_keeps_its_columns(book, read):
    table = book.table("time", where="reward>5")
    assert read(table) == []
    assert pyarrow.table(table).schema == pyarrow.table(book.table("time")).schema


def test_a_table_of_many_scorecards_is_shared_without_a_copy_and_outlives_its_book(room):
    with room.experiment("wide") as experiment:
        experiment.record_many(
            {"candidate": "a", "environment": n, "reward": n, "input_tokens": n if n % 3 else None}
            for n in range(700)
        )
    book = room.scorebook_bounded("wide")
    table, cells = book.table(), book.cells()
    assert len(book.scorecards) > 1 and pandas_rows(table.to_pandas()) == cells
    first, second = pyarrow.table(table), pyarrow.table(table)
    assert first["reward"].chunk(0).buffers()[1].address == second["reward"].chunk(0).buffers()[1].address
    del book, table, second
    gc.collect()
    first.validate(full=True)
    assert first.to_pylist() == cells


def test_pandas_gets_types_that_hold_nulls_and_a_frame_of_its_own(book):
    table = book.table("time")
    frame = table.to_pandas()
    types = frame.dtypes[["candidate", "passed", "reward", "input_tokens", "started"]].map(str).tolist()
    assert types == ["string", "boolean", "float64", "Int64", "datetime64[us, UTC]"]
    frame.loc[0, ["reward", "input_tokens", "passed"]] = [9.0, 9, True]
    assert pandas_rows(table.to_pandas()) == [typed(cell) for cell in book.cells("time")]


def test_the_package_needs_no_other_and_pandas_needs_no_pyarrow(book, python):
    script = python(
        "import sys, scorestone\n"
        "table = scorestone.open('scorestone.db').room().scorebook_bounded('demo').table('all')\n"
        "print(sorted({'numpy', 'pandas', 'pyarrow'} & set(sys.modules)))\n"
        "sys.modules['pyarrow'] = None\n"
        "print(table.to_pandas()['metadata.repo'][0])"
    )
    assert script.stdout.read() == "[]\ndjango\n"


def test_columns_and_rows_are_chosen_by_keywords(book):
    table = book.table(columns="repo", where={"repo": "django"})
    assert (len(table), table.columns[-1]) == (1, "metadata.repo")
    assert book.slice(candidate="b").table().to_pandas()["environment"].tolist() == ["x", "y"]
    assert book.table([]).columns == book.table().columns
    for columns, words in [("rpeo", r"metadata\.repo"), (3, "expected a name")]:
        with pytest.raises(scorestone.UsageError, match=words):
            book.table(columns)


@pytest.mark.parametrize("read", PARQUET_READERS.values(), ids=PARQUET_READERS)
def test_every_library_reads_an_export_as_its_json_lines_have_it(book, room, command, read):
    command("export", "demo")
    command("export", "demo", "--format", "jsonl")
    assert read("export/cells.parquet") == [typed(cell) for cell in json_lines("export/cells.jsonl")]
    messages = read("export/messages.parquet")
    assert messages == json_lines("export/messages.jsonl")
    stored = list(room.transcript(room.attempt_bounded(messages[0]["attempt"])))
    assert [{key: row[key] for key in stored[0]} for row in messages[:3]] == stored
    assert [call["id"] for call in messages[1]["tool_calls"]] == ["call-0", "call-1"]

    command("export", "demo", "--where", "reward>5")
    assert read("export/cells.parquet") == read("export/messages.parquet") == []


def test_every_library_reads_the_csv_and_the_json_lines(book, command):
    for path in ("cells.csv", "cells.jsonl"):
        command("cells", "demo", "--columns", "time,scores,repo", "-o", path)
    frames = [
        polars.read_csv("cells.csv"),
        polars.read_ndjson("cells.jsonl"),
        polars.DataFrame(duckdb.read_csv("cells.csv")),
        polars.DataFrame(duckdb.read_json("cells.jsonl")),
        polars.from_pandas(pandas.read_csv("cells.csv")),
        polars.from_pandas(pandas.read_json("cells.jsonl", lines=True)),
    ]
    for frame in frames:
        assert frame.select("reward", "fault", "duration").rows() == [
            (0.5, None, 1.5),
            (1, None, None),
            (None, "rate-limit", None),
        ]
    assert [frame["candidate"][0] for frame in frames] == ["'=a", "=a"] * 3


def test_messages_keep_their_lists_across_row_groups(room, command):
    dice = random.Random(1)

    def message():
        text = "x" * dice.choice([0, 1, 300_000])
        return {"role": "assistant", "content": text, "tool_calls": CALLS[: dice.randrange(3)]}

    with room.experiment("long") as experiment:
        experiment.record_many(
            {"candidate": "a", "environment": n, "passed": True, "messages": [message() for _ in range(10)]}
            for n in range(25)
        )
    command("export", "long")
    file = pyarrow.parquet.ParquetFile("export/messages.parquet")
    book = room.scorebook_bounded("long")
    assert file.num_row_groups > 1 and file.metadata.metadata[b"scorestone.board"].decode() == book.id
    expected = [message for batch in book.attempts() for entry in batch for message in entry.messages]
    assert file.read(columns=list(expected[0])).to_pylist() == expected


def test_attempts_come_in_batches_with_their_cells_and_transcripts(book, room):
    batches = list(book.attempts(batch_size=2, columns="repo"))
    assert [len(batch) for batch in batches] == [2, 1]
    entries = [entry for batch in batches for entry in batch]
    assert [entry.cell for entry in entries] == book.cells("repo")
    for entry in entries:
        assert entry.attempt.id == entry.cell["attempt"] and entry.withheld is None
        assert entry.messages == list(room.transcript(entry.attempt))
    assert [len(batch) for batch in book.attempts(only="faulted")] == [1]
    with pytest.raises(scorestone.UsageError, match="at least 1"):
        book.attempts(batch_size=0)


def test_a_batch_has_the_reviewed_outcome_beside_the_certified_one(book, room):
    room.experiment("demo").review.overrule(book.cells()[1]["attempt"], passed=False, reason="A cheat")
    ((entry,),) = room.scorebook_bounded("demo").attempts(environment="x")
    assert (entry.cell["passed"], entry.cell["decided_by"], entry.attempt.passed) == (False, "overrule", True)


def test_withheld_evidence_is_said_and_never_shown_as_empty(book, room, command):
    room.purge(book.cells()[0]["attempt"])
    with pytest.warns(scorestone.ResultsWarning, match="1 of the Attempts is withheld"):
        table = book.table("metadata")
    assert table.withheld == 1
    assert pyarrow.table(table)["evidence"].to_pylist() == ["purged", "present", "present"]

    purged, present, _ = next(book.attempts())
    assert (purged.withheld, present.withheld) == ("purged", None)
    with pytest.raises(scorestone.RefusedError, match="purged"):
        purged.messages  # noqa: B018

    assert command("export", "demo")["messages"]["withheld"] == 1
    assert polars.read_parquet("export/cells.parquet")["evidence"][0] == "purged"
