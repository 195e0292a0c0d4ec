"""Writes to boards that are large or that keep growing, beside the last release."""

import os
import random
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from timing import SCORESTONE, Cost, duration, median_cost, print_header, print_row, process

NIGHTS = 1000
RECORD_ONE = """
import sys, scorestone
with scorestone.open(sys.argv[1]).room().experiment("board") as experiment:
    experiment.record(candidate="agent-7", environment="task-70", repetition=int(sys.argv[2]), reward=1)
"""


@dataclass(frozen=True)
class Build:
    """One version of Scorestone, with a folder for its ledgers."""

    command: Path
    python: Path
    folder: Path

    def run(self, ledger: str, *arguments: object) -> Cost:
        return process(self.command, *arguments, "--ledger", self.folder / ledger)

    def take(self, ledger: str, table: Path, *flags: str) -> Cost:
        return self.run(ledger, "import", table, "--name", "board", *flags)

    def size(self, ledger: str) -> int:
        return (self.folder / ledger).stat().st_size


def write_table(path: Path, cells: list[tuple[str, str, object]]) -> Path:
    lines = (f"{candidate},{environment},{reward}\n" for candidate, environment, reward in cells)
    path.write_text("candidate,environment,reward\n" + "".join(lines))
    return path


def write_grid(path: Path, candidates: int, environments: int, repetitions: int) -> Path:
    dice = random.Random(0)
    pairs = [
        (f"agent-{row}", f"task-{column}") for row in range(candidates) for column in range(environments)
    ]
    return write_table(path, [(*pair, dice.randrange(2)) for pair in pairs for _ in range(repetitions)])


def imported(build: Build, ledger: str, candidates: int, environments: int) -> str:
    cost = build.take(ledger, write_grid(build.folder / "grid.csv", candidates, environments, 5))
    return f"{cost}, {build.size(ledger) / (candidates * environments * 5):.0f} bytes a cell"


def large_board(build: Build) -> dict[str, str]:
    figures = {"Import 300,000 rows": imported(build, "large.db", 120, 500)}
    figures["`summary` of them"] = str(median_cost(lambda: build.run("large.db", "summary", "board"), 9))
    tasks = iter(range(500))

    def add_one() -> Cost:
        row = write_table(build.folder / "one.csv", [("agent-7", f"task-{next(tasks)}", 1)])
        return build.take("large.db", row, "--append")

    return figures | {"Import one more row, and print the board": str(median_cost(add_one, 5))}


def huge_board(build: Build) -> dict[str, str]:
    figures = {"Import 1,000,000 rows": imported(build, "huge.db", 100, 2000)}
    repetitions = iter(range(5, 100))

    def record_one() -> Cost:
        return process(build.python, "-c", RECORD_ONE, build.folder / "huge.db", next(repetitions))

    return figures | {
        "One `record` and `publish` on them, with Python's start": str(median_cost(record_one, 3))
    }


def new_environment(build: Build) -> dict[str, str]:
    imported(build, "wide.db", 20, 1000)
    before = build.size("wide.db")
    build.take("wide.db", write_table(build.folder / "first.csv", [("agent-0", "a-new", 1)]))
    return {
        "A new first environment on 100,000 cells": f"{(build.size('wide.db') - before) / 2**20:.2f} MiB on disk"
    }


def nightly(build: Build) -> dict[str, str]:
    dice = random.Random(0)
    figures = {}
    spent_ms = 0.0
    for night in range(1, NIGHTS + 1):
        cells: list[tuple[str, str, object]] = [
            ("a", f"t{task}", f"{dice.random():.4f}") for task in range(10)
        ]
        spent_ms += build.take("nightly.db", write_table(build.folder / "night.csv", cells), "--append").ms
        if night in (NIGHTS // 4, NIGHTS):
            size = build.size("nightly.db") / 2**20
            figures[f"{night:,} nightly appends of ten rows"] = (
                f"{duration(spent_ms)}, {size:.0f} MiB on disk"
            )
    return figures | {"`verify` of those nights": str(build.run("nightly.db", "verify"))}


PARTS: dict[str, Callable[[Build], dict[str, str]]] = {
    "large": large_board,
    "huge": huge_board,
    "environment": new_environment,
    "nightly": nightly,
}


def run(scratch: Path, only: str) -> None:
    released = Path(os.environ["SCORESTONE_BENCH_RELEASED"])
    builds = [
        Build(SCORESTONE, Path(sys.executable), scratch / "now"),
        Build(released / "bin/scorestone", released / "bin/python", scratch / "released"),
    ]
    print_header("Work", "Now", "0.1.0")
    for name, part in PARTS.items():
        if only not in name:
            continue
        columns = []
        for build in builds:
            build.folder.mkdir()
            columns.append(part(build))
            shutil.rmtree(build.folder)
        for work in columns[0]:
            print_row([work, *(column[work] for column in columns)])
