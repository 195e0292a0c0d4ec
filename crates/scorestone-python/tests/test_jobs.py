import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import scorestone


def table(rows, name="results.csv", header="model,task,passed"):
    Path(name).write_text("\n".join([header, *rows, ""]))
    return name


def test_an_import_has_the_commands_ids(room, repository, command):
    path = repository / "examples/results.csv"
    report = room.import_results(path, name="swe")
    theirs = command("import", str(path), "--name", "swe", "--ledger", "other.db")
    assert [summary.to_dict() for summary in report.summaries] == theirs
    assert str(report) == str(room.scorebook_bounded("swe").summary())
    again = room.import_results(iter([str(path)]), name="swe").to_dict()["experiments"][0]["merged"]
    assert again["added"] == 0 and again["id"] == theirs[0]["id"]


def test_import_options(room):
    def rewards():
        return [cell["reward"] for cell in room.scorebook("results").cells()]

    room.import_results(table(["a,t,yes"]))
    with pytest.raises(scorestone.InputError, match="replace=True") as caught:
        room.import_results(table(["a,t,no"]))
    assert (caught.value.tag, rewards()) == ("conflict", [1])
    room.import_results("results.csv", replace=True)
    assert rewards() == [0]
    room.import_results(table(["a,t,yes"]), append=True, label="again")
    assert rewards() == [0, 1]
    path = table(["t,0.5"], header="task,acc")
    room.import_results(path, fresh=True, candidate="b", columns={"reward": "acc"}, repetitions=2)
    assert rewards() == [0.5, None]
    for bad in ({"repetitions": True}, {"columns": {"x": "y"}}, {"replace": True, "append": True}):
        with pytest.raises(scorestone.UsageError):
            room.import_results(path, **bad)


def test_unreadable_results_are_refused_or_warned_of(room):
    path = table(["a,t,yes", "a,u,perhaps"])
    with pytest.raises(scorestone.InputError, match="line 3"):
        room.import_results(path)
    with pytest.raises(scorestone.InputError, match=r"absent\.csv"):
        room.import_results("absent.csv")
    assert room.experiments() == []
    with pytest.warns(scorestone.ResultsWarning, match="line 3") as warned:
        room.import_results(path, skip_unreadable=True)
    assert warned[0].filename == __file__
    assert len(room.scorebook("results").cells()) == 1


def test_compare_and_gate(room, book):
    [pair] = book.compare(baseline="hasty").pairs
    assert (pair["a"], pair["a_better"], pair["p"]) == ("careful", 7, pytest.approx(2 / 2**7))
    assert "careful" in str(book.compare()) and "tidy" in str(book.details())
    with pytest.raises(scorestone.NotFoundError):
        book.compare(baseline="nobody")

    with room.experiment("demo") as experiment:
        for name in ("careful", "hasty"):
            experiment.record_many(
                {
                    "candidate": name,
                    "environment": f"task-{n}",
                    "passed": n != 3 if name == "careful" else n == 0,
                }
                for n in range(8)
                for _ in range(2)
            )
    new = room.scorebook_bounded("demo")
    assert [new.change_from(book, max_drop=drop).passed for drop in (None, 0.12, 0.13)] == [None, False, True]
    assert new.change_from(book, gate=True).passed
    assert not new.change_from(book, gate=True, pair=("careful", "hasty")).passed
    assert new.change_from(book, gate=True, max_drop=0.9, pair=("careful", "hasty")).passed
    assert [rank["rank_range"] for rank in book.compare().ranks] == [[1, 1], [2, 2]]
    assert new.change_from(book, max_drop=0, candidates=["hasty"]).passed
    assert new.change_from(book, pair=("hasty", "careful")).pairs[0]["a_better"] == 7
    assert "task-3" in str(new.change_from(book))


def test_copy_purge_remove_and_gc(room, book):
    target = scorestone.open("other.db").room("team")
    assert room.copy("demo", target, scores_only=True)["copied"] == 32
    attempt = target.attempt_bounded(book.cells()[0]["attempt"])
    with pytest.raises(scorestone.RefusedError, match="omitted"):
        target.transcript(attempt)
    assert target.verify().sound and not target.verify().complete
    assert room.copy("demo", target)["filled"] == 32
    assert target.scorebook_bounded("demo").id == book.id and target.verify().complete

    assert target.purge(attempt.id, shared=True)["payloads"] == 2
    with pytest.raises(scorestone.RefusedError, match="purged"):
        target.attachment(attempt, "notes.txt")
    assert [version["id"] for version in target.experiment("demo").versions()] == [book.id]
    target.experiment("demo").remove()
    assert target.gc(dry_run=True)["attempts"] == target.gc()["attempts"] == 32
    assert target.attempt(attempt.id) is None


@pytest.mark.skipif(os.name != "posix", reason="the example needs sh")
def test_run(room, repository):
    shutil.copytree(repository / "examples/knapsack", "knapsack")
    report = room.run("knapsack/experiment.toml", jobs=2)
    best = report.summary.candidates[0]
    assert (best["name"], best["pass_rate"]) == ("exact", 1)
    assert report.summary.to_dict() == room.scorebook_bounded("knapsack").summary().to_dict()
    assert room.run("knapsack").to_dict()["progress"]["ran"] == 0
    with pytest.raises(scorestone.InputError, match=r"absent\.toml"):
        room.run("absent.toml")


def test_open_follows_the_commands_defaults(monkeypatch, command):
    monkeypatch.setenv("SCORESTONE_LEDGER", "mine.db")
    monkeypatch.setenv("SCORESTONE_ARTIFACTS", "payloads")
    report = scorestone.open().room().import_results(table(["a,t,yes"]))
    assert command("summary", "results")["id"] == report.summaries[0].id
    with pytest.raises(scorestone.StorageError) as caught:
        scorestone.open("mine.db").room().scorebook_bounded("results")
    assert caught.value.detail == "artifact_store_needed"


def test_a_copy_writes_to_a_shared_folder_only_once_it_has_taken_over():
    with scorestone.open("live.db", artifacts="payloads") as live:
        live.room().import_results(table(["a,t,yes"]))
    shutil.copy("live.db", "backup.db")
    backup = scorestone.open("backup.db", artifacts="payloads")
    with pytest.raises(scorestone.RefusedError, match="takes over") as caught:
        backup.room().gc()
    assert caught.value.detail == "not_owner"
    assert [backup.take_over(), backup.take_over()] == [True, False]
    assert backup.take_over(discard_others=True)
    backup.room().gc()
    with pytest.raises(scorestone.RefusedError):
        live.room().experiment("x").record(candidate="a", environment="t", reward=1)


def test_what_is_no_ledger_is_refused():
    with pytest.raises(scorestone.StorageError, match=r"results\.csv: that is not a Scorestone ledger"):
        scorestone.open(table(["a,t,yes"]))
    with pytest.raises(scorestone.UsageError) as caught:
        scorestone.open("nonsense://user:opensesame@/x")
    assert "opensesame" not in str(caught.value)


def test_the_file_alone_is_the_ledger_once_it_is_closed(ledger, book, python):
    ledger.close()
    assert os.listdir() == ["scorestone.db"]
    leak = "import ctypes, scorestone; room = scorestone.open().room(); room.verify()\n"
    assert python(leak + "ctypes.pythonapi.Py_IncRef(ctypes.py_object(room))").wait() == 0
    assert os.listdir() == ["scorestone.db"]
    assert len(book.cells()) == 32


def test_the_command_keeps_its_exit_codes(book):
    def code(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "scorestone", *arguments], capture_output=True, check=False
        ).returncode

    limited = code("summary", "demo", "--max-cells", "1")
    assert [code("summary", "demo"), code("nonsense"), code("summary", "absent"), limited] == [0, 2, 3, 4]


def test_importing_the_package_loads_nothing_else(python):
    script = "import os, sys; old = {*sys.modules}; import scorestone; print(*{*sys.modules} - old)"
    loaded = python(script).stdout.read().split()
    assert {name.split(".")[0] for name in loaded} - {"atexit"} == {"scorestone"}


def test_an_ambiguous_import_names_the_keyword_that_settles_it(tmp_path):
    room = scorestone.open(tmp_path / "stated.db").room()
    table = tmp_path / "scores.csv"
    table.write_text("model,task,score,passed\nbad,a,9,no\ngood,a,2,yes\n")
    with pytest.raises(scorestone.InputError, match="lower_is_better=True") as refusal:
        room.import_results(table)
    assert refusal.value.tag == "ambiguous"
    [board] = room.import_results(table, lower_is_better=True, pass_at=10, dry_run=True).summaries
    assert [(row["name"], row["passed"]) for row in board.candidates] == [("good", 1), ("bad", 1)]
    assert room.experiments() == []
