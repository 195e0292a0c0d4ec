"""Every command and Python call, on shapes that nothing was tuned to."""

import itertools
import json
import random
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import scorestone
from timing import SCORESTONE, duration, median_ms, print_header, print_row, process
from workloads import Row, Shape, rows, write_lines

AWKWARD = '"引用\\" \r\n\t😀 é ' * 300


def awkward_text() -> Iterator[Row]:
    for index, row in enumerate(rows(Shape(4, 128, 8))):
        yield row | {
            "task": f'"{row["task"]}" 課題\\',
            "messages": [{"role": "user", "content": f"{index}{AWKWARD}"}],
        }


def many_models() -> Iterator[Row]:
    for index, row in enumerate(rows(Shape(4, 1000, 1))):
        yield row | {"model": f"model-{index}", "cost_usd": 0.01}


def continuous_rewards() -> Iterator[Row]:
    dice = random.Random(0)
    for row in rows(Shape(120, 500, 5)):
        yield row | {"score": 0.1 * row["score"] + 0.9 * dice.random()}


SHAPES: dict[str, Callable[[], Iterator[Row]]] = {
    "1 cell": lambda: rows(Shape(1, 1, 1, 600)),
    "12 x 500 x 5": lambda: rows(Shape(12, 500, 5)),
    "120 x 500 x 5": lambda: rows(Shape(120, 500, 5)),
    "1 x 10,000": lambda: rows(Shape(1, 10_000, 1)),
    "1 x 100,000": lambda: rows(Shape(1, 100_000, 1)),
    "100 x 10": lambda: rows(Shape(100, 10, 1)),
    "1,000 x 10": lambda: rows(Shape(1000, 10, 1)),
    "2 x 10 x 200": lambda: rows(Shape(2, 10, 200)),
    "2 x 10 x 2,000": lambda: rows(Shape(2, 10, 2000)),
    "4,000 models": many_models,
    "escapes": awkward_text,
}


def python_calls(ledger: str, attempt: str) -> dict[str, str]:
    room: Any = scorestone.open(ledger).room("default")
    book = room.scorebook_bounded("board")
    calls: dict[str, Callable[[], object]] = {
        "summary": lambda: room.scorebook_bounded("board").summary().to_dict(),
        "cells": book.cells,
        "compare": book.compare,
        "report": book.report,
        "table": book.table,
        "environments": book.environments,
        "details": book.details,
        "search": lambda: book.search("cycle"),
        "attempts": lambda: sum(1 for _ in book.attempts()),
        "history": lambda: room.history("board"),
        "transcript": lambda: list(room.transcript(room.attempt_bounded(attempt))),
    }
    repetitions = itertools.count(10_000)

    def record() -> None:
        with room.experiment("board") as experiment:
            experiment.record(candidate="new", environment="task-0", repetition=next(repetitions), reward=1)

    calls["record and publish"] = record
    return {f"Python {name}": duration(median_ms(call, runs=1, seconds=0.1)) for name, call in calls.items()}


def measure_shape(name: str, folder: Path, ledger: str) -> dict[str, str]:
    def command(*arguments: object) -> str:
        return str(process(SCORESTONE, *arguments, "--ledger", ledger))

    table = write_lines(folder / "table.jsonl", SHAPES[name]())
    newcomer = write_lines(
        folder / "newcomer.jsonl", (row | {"candidate": "new"} for row in first_candidate(table))
    )
    costs = {"import": command("import", table, "--name", "board")}
    attempt = first_attempt(ledger)
    key, rules = folder / "key", folder / "rules.toml"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    rules.write_text("")
    reads: list[tuple[object, ...]] = [
        ("list",),
        ("summary", "board"),
        ("cells", "board"),
        ("attempt", attempt),
        ("transcript", attempt),
        ("details", "board"),
        ("report", "board", "-o", folder / "report.html"),
        ("environments", "board"),
        ("search", "board", "cycle", "--count"),
        ("export", "board", "-o", folder / "export"),
        ("check", "board", "--rules", rules),
        ("verify", "board"),
        ("sign", "board", "--key", key),
        ("copy", "board", "--to", folder / "copy.db"),
    ]
    costs |= {str(read[0]): command(*read) for read in reads}
    costs["import, one more candidate"] = command("import", newcomer, "--name", "board")
    costs["compare"] = command("compare", "board")
    costs["compare two versions"] = command("compare", "board~1", "board")
    costs["history"] = command("history", "board")
    costs |= python_calls(ledger, attempt)
    costs["review overrule"] = command("review", "overrule", "board", attempt, "--fail", "-m", "why")
    costs["restore"] = command("restore", "board~1")
    costs["rm --candidate"] = command("rm", "board", "--candidate", "new", "--yes")
    costs["purge"] = command("purge", attempt, "--yes")
    return costs | {"gc": command("gc")}


def first_candidate(table: Path) -> Iterator[Row]:
    with table.open() as lines:
        for row in map(json.loads, lines):
            if row["candidate"] != "agent-0":
                return
            yield row


def all_cells(ledger: str) -> list[Row]:
    command = [str(SCORESTONE), "cells", "board", "--json", "--ledger", ledger]
    return list(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


def first_attempt(ledger: str) -> str:
    return str(all_cells(ledger)[0]["attempt"])


def all_pairs(folder: Path, ledger: str) -> dict[str, str]:
    costs = {}
    for name, table in (("pass or fail", rows(Shape(120, 500, 5))), ("continuous", continuous_rewards())):
        process(
            SCORESTONE,
            "import",
            write_lines(folder / "table.jsonl", table),
            "--name",
            name,
            "--ledger",
            ledger,
        )
        costs[name] = str(process(SCORESTONE, "compare", name, "--json", "--ledger", ledger))
    return costs


def reviewed_board(folder: Path, ledger: str) -> dict[str, str]:
    def command(*arguments: object) -> str:
        return str(process(SCORESTONE, *arguments, "--ledger", ledger))

    command("import", write_lines(folder / "table.jsonl", rows(Shape(120, 500, 5))), "--name", "board")
    cells = all_cells(ledger)
    overruled = [cell["attempt"] for cell in cells[::100]]
    costs = {
        "3,000 overrules": command("review", "overrule", "board", *overruled, "--fail", "-m", "why"),
        "an exclusion": command(
            "review", "exclude", "board", "--environment", cells[0]["environment"], "-m", "why"
        ),
    }
    room: Any = scorestone.open(ledger).room("default")
    for name, raw in (("reviewed", False), ("raw", True)):
        read = partial(room.scorebook_bounded, "board", raw=raw)
        costs[f"the {name} board from Python"] = duration(median_ms(read, runs=9, seconds=0.1))
    return costs | {"summary": command("summary", "board"), "verify": command("verify", "board")}


def large_attachment(folder: Path, ledger: str) -> dict[str, str]:
    write_lines(folder / "rows.jsonl", [{"id": "one", "prompt": "go"}])
    (folder / "experiment.toml").write_text(
        'name = "board"\nenvironments = "rows.jsonl"\ncapture = ["large"]\nverifier = "true"\n'
        '[[candidates]]\nname = "a"\ncommand = "seq 100000000 | head -c 200000000 > large"\n'
    )
    costs = {"run": str(process(SCORESTONE, "run", folder / "experiment.toml", "--ledger", ledger))}
    attempt = first_attempt(ledger)
    shown = subprocess.run(
        [SCORESTONE, "attempt", attempt, "--json", "--ledger", ledger], capture_output=True, check=True
    )
    large = max(json.loads(shown.stdout)["attachments"], key=lambda attachment: attachment["size"])
    for arguments in (("cat", large["id"]), ("verify",), ("copy", "board", "--to", folder / "copy.db")):
        costs[arguments[0]] = str(process(SCORESTONE, *arguments, "--ledger", ledger))
    return costs


def run(scratch: Path, only: str) -> None:
    def place(index: int) -> tuple[Path, str]:
        (folder := scratch / str(index)).mkdir()
        return folder, str(folder / "ledger.db")

    names = [name for name in SHAPES if any(part in name for part in only.split(";"))]
    shapes = {name: measure_shape(name, *place(index)) for index, name in enumerate(names)}
    if shapes:
        print_header("SQLite", *shapes)
        for work in next(iter(shapes.values())):
            print_row([work, *(costs[work] for costs in shapes.values())])
    if only in "pairs":
        costs = all_pairs(*place(len(SHAPES) + 1))
        print(
            "\nAll 7,140 pairs of 120 x 500 x 5:", "; ".join(" ".join(cost) for cost in costs.items()) + "."
        )
    if only in "review":
        costs = reviewed_board(*place(len(SHAPES) + 2))
        print("\nA Review of 120 x 500 x 5:", "; ".join(" ".join(cost) for cost in costs.items()) + ".")
    if only in "attachment":
        costs = large_attachment(*place(len(SHAPES)))
        print("\nA 200 MB Attachment:", "; ".join(f"{work} {cost}" for work, cost in costs.items()) + ".")
