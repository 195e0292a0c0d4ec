"""Data frames of cells with their spend, beside Inspect's own and Polars reading Parquet; and exports."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from timing import SCORESTONE, duration, median_ms, print_header, print_row, process
from versus import Bench, Result, present, timed
from workloads import Shape, rows, write_lines

LARGE_GOAL_MS = 200

ITERATE = """
import sys, scorestone
for batch in scorestone.open(sys.argv[1]).room().scorebook_bounded(sys.argv[2]).attempts():
    for entry in batch:
        entry.messages
"""


def small(bench: Bench) -> Iterator[Result]:
    from inspect_ai.analysis import samples_df

    logs, room = bench.workload("board").logs(), bench.room("board")
    book = present(room.scorebook_bounded("board"))
    ours, theirs = book.table().to_pandas(), samples_df(logs, quiet=True)
    if (len(ours), ours["reward"].sum()) != (len(theirs), theirs["score_reward"].sum()):
        raise RuntimeError("the two frames differ")

    def from_ledger() -> object:
        return present(room.scorebook_bounded("board")).table().to_pandas()

    peer_ms = median_ms(lambda: samples_df(logs, quiet=True))
    work = "A pandas frame of 4,096 cells with spend"
    yield timed(work, median_ms(lambda: book.table().to_pandas()), "Inspect", peer_ms, 80)
    yield timed("The same, with the first read of the board", median_ms(from_ledger), "Inspect", peer_ms)


def large_ledger(bench: Bench) -> Path:
    dice = random.Random(0)
    priced = (row | {"cost_usd": dice.randrange(10**6) / 10**6} for row in rows(Shape(120, 500, 5)))
    write_lines(bench.data / "priced/jsonl/attempts.jsonl", priced)
    return bench.ledger("priced")


def large(bench: Bench, ledger: Path) -> Iterator[list[str]]:
    import polars

    room, file = bench.room("priced"), bench.fresh(".parquet")
    book = present(room.scorebook_bounded("priced"))
    process(SCORESTONE, "cells", "priced", "-o", file, "--ledger", ledger)
    if not polars.read_parquet(file).equals(polars.DataFrame(book.table())):
        raise RuntimeError("the frame and the file differ")
    floor_ms = median_ms(lambda: polars.read_parquet(file))

    def row(work: str, read: Any, goal_ms: float | None = None) -> list[str]:
        ms = median_ms(read, runs=7)
        goal = f"{duration(goal_ms)}: {'met' if ms <= goal_ms else '**missed**'}" if goal_ms else ""
        return [*timed(work, ms, "Polars, from Parquet", floor_ms).cells()[:-1], goal]

    yield row(
        "A Polars frame of 300,000 cells with spend", lambda: polars.DataFrame(book.table()), LARGE_GOAL_MS
    )
    yield row(
        "The same, with the first read of the board",
        lambda: polars.DataFrame(present(room.scorebook_bounded("priced")).table()),
    )
    yield row("A pandas frame of 300,000 cells with spend", lambda: book.table().to_pandas())


def whole_processes(bench: Bench) -> Iterator[tuple[str, tuple[object, ...]]]:
    def command(verb: str, name: str, *flags: object) -> tuple[object, ...]:
        return (SCORESTONE, verb, name, *flags, "--ledger", bench.ledger(name))

    for kind in ("csv", "parquet"):
        yield f"300,000 cells as {kind}", command("cells", "priced", "-o", bench.fresh(f".{kind}"))
    yield "`export` of 300,000 cells", command("export", "priced", "-o", bench.fresh())
    for name, size in (("board", "25 MB"), ("talkative", "250 MB")):
        yield f"`export` of {size} of transcripts", command("export", name, "-o", bench.fresh())
        yield f"`book.attempts()` over {size}", (sys.executable, "-c", ITERATE, bench.ledger(name), name)


def run(data: Path, scratch: Path) -> None:
    bench = Bench(data, scratch)
    print_header("Work", "Scorestone", "Peer", "Ratio", "Goal")
    for result in small(bench):
        print_row(result.cells())
    for cells in large(bench, large_ledger(bench)):
        print_row(cells)
    print_header("Whole process", "Time and peak memory")
    for work, command in whole_processes(bench):
        print_row([work, process(*command)])
