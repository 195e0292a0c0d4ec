"""Searches of transcripts, beside DuckDB and Polars on Parquet and Inspect on its logs."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import SCORESTONE, median_cost, median_ms, print_header, print_row, process
from versus import Bench, Result, present, timed

REGEX = r"(?i)\bhash\w* (value|table)s? (of|for) \w+"
LITERAL = "reference cycle with a"

# Each way to search gives the number of attempts that have a match.
Count = Callable[[], int]


def as_parquet(table: Path, file: Path) -> Path:
    """A row for each transcript, with its text alone."""
    import polars

    with table.open() as lines:
        talks = (json.loads(line)["messages"] for line in lines)
        texts = ["\n".join(message["content"] for message in talk) for talk in talks]
    polars.DataFrame({"text": texts}).write_parquet(file, compression="zstd", row_group_size=250)
    return file


def with_duckdb(file: Path, pattern: str) -> Count:
    import duckdb

    test = "contains" if pattern == LITERAL else "regexp_matches"
    query = f"SELECT count(*) FROM read_parquet(?) WHERE {test}(text, ?)"
    return lambda: int(duckdb.execute(query, [str(file), pattern]).fetchall()[0][0])


def with_polars(file: Path, pattern: str) -> Count:
    import polars

    matching = polars.col("text").str.contains(pattern, literal=pattern == LITERAL).sum()
    return lambda: int(polars.scan_parquet(file).select(matching).collect(engine="streaming").item())


def with_inspect(logs: list[Path], pattern: str) -> Count:
    from inspect_ai.log import read_eval_log_samples

    search = re.compile(pattern).search
    return lambda: sum(
        any(search(message.text) for message in sample.messages)
        for log in logs
        for sample in read_eval_log_samples(log)
    )


def with_scorestone(bench: Bench, name: str, pattern: str) -> Count:
    room = bench.room(name)
    return lambda: int(present(room.scorebook_bounded(name)).search(pattern, count=True).matching)


def beside(work: str, ours: Count, peer: str, theirs: Count, goal: float | None = None) -> Result:
    if ours() != theirs():
        raise RuntimeError(f"{peer} finds other attempts")
    return timed(work, median_ms(ours, runs=7), peer, median_ms(theirs, runs=2, seconds=2), goal)


def results(bench: Bench) -> Iterator[Result]:
    file = as_parquet(bench.workload("talkative").table(), bench.fresh(".parquet"))
    for kind, pattern, goals in (("A regex", REGEX, (1.5, 0.5)), ("Plain text", LITERAL, (None, None))):
        work, ours = f"{kind} in 250 MB of transcripts", with_scorestone(bench, "talkative", pattern)
        yield beside(work, ours, "DuckDB", with_duckdb(file, pattern), goals[0])
        yield beside(work, ours, "Polars", with_polars(file, pattern), goals[1])
    theirs = with_inspect(bench.workload("board").logs(), REGEX)
    yield beside("A regex in 4,096 samples", with_scorestone(bench, "board", REGEX), "Inspect", theirs, 200)


def run(data: Path, scratch: Path) -> None:
    bench = Bench(data, scratch)
    print_header("Work", "Scorestone", "Peer", "Ratio", "Goal")
    for result in results(bench):
        print_row(result.cells())
    command = (SCORESTONE, "search", "talkative", REGEX, "--ledger", bench.ledger("talkative"))
    print(
        f"\nThe regex in 250 MB as a command that prints its matches: {median_cost(lambda: process(*command), 7)}."
    )
