"""Each goal, with ours and the fastest peer measured one after the other on the same data."""

import functools
import itertools
import json
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peers
import scorestone
from timing import SCORESTONE, duration, median_cost, median_ms, print_header, print_row, process, rust
from workloads import Workload, write_lines


@dataclass(frozen=True)
class Result:
    work: str
    ours: str
    peer: str
    ratio: float
    goal: float | None = None
    lower_is_better: bool = False

    def cells(self) -> list[str]:
        goal = ""
        if self.goal is not None:
            met = self.ratio <= self.goal if self.lower_is_better else self.ratio >= self.goal
            goal = f"{'≤ ' if self.lower_is_better else ''}{self.goal:g}x: {'met' if met else '**missed**'}"
        return [self.work, self.ours, self.peer, f"{self.ratio:.3g}x", goal]


def timed(work: str, ours: float, peer: str, theirs: float, goal: float | None = None) -> Result:
    return Result(work, duration(ours), f"{peer} {duration(theirs)}", theirs / ours, goal)


def rates(work: str, ours: float, peer: str, theirs: float, goal: float | None = None) -> Result:
    return Result(work, f"{ours:,.0f}/s", f"{peer} {theirs:,.0f}/s", ours / theirs, goal)


def present(found: Any) -> Any:
    if found is None:
        raise LookupError("the benchmark's own data is not in its ledger")
    return found


def as_record(row: dict[str, Any]) -> dict[str, Any]:
    same = {key: row[key] for key in ("candidate", "messages", "input_tokens", "output_tokens")}
    return same | {"environment": row["task"], "reward": row["score"]}


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch, self.numbers = data, scratch, itertools.count()

    def fresh(self, suffix: str = "") -> Path:
        return self.scratch / f"{next(self.numbers)}{suffix}"

    def workload(self, name: str) -> Workload:
        return Workload(self.data / name)

    def ledger(self, name: str) -> Path:
        path = self.scratch / f"{name}.db"
        if not path.exists():
            process(SCORESTONE, "import", self.workload(name).table(), "--name", name, "--ledger", path)
        return path

    def room(self, name: str) -> Any:
        return scorestone.open(self.ledger(name)).room("default")

    def leaderboards(self) -> Iterator[Result]:
        for name, size in (("board", "4,096 cells"), ("long", "10,000 environments")):
            logs, room = self.workload(name).logs(), self.room(name)

            def read(room: Any = room, name: str = name) -> Any:
                return present(room.scorebook_bounded(name)).summary().to_dict()

            means = sorted(row["reward_mean"] for row in read()["candidates"])
            if any(
                abs(ours - theirs) > 1e-9
                for ours, theirs in zip(means, peers.inspect_board(logs), strict=True)
            ):
                raise RuntimeError("the two leaderboards differ")
            theirs = median_ms(functools.partial(peers.inspect_board, logs), runs=5)
            goal = 100 if name == "board" else 40
            yield timed(f"Leaderboard of {size}, Python", median_ms(read), "Inspect", theirs, goal)
            yield timed(
                f"Leaderboard of {size}, Rust", rust("board", self.ledger(name), name), "Inspect", theirs
            )

    def whole_process(self) -> Iterator[Result]:
        ledger, logs = self.ledger("board"), self.workload("board").logs()
        ours = median_cost(lambda: process(SCORESTONE, "summary", "board", "--ledger", ledger), 31)
        theirs = median_cost(lambda: process(sys.executable, peers.__file__, *logs), 5)
        yield Result(
            "Leaderboard of 4,096 cells, whole process",
            str(ours),
            f"Inspect {theirs}",
            theirs.ms / ours.ms,
            100,
        )

    def our_attempt(self, name: str) -> float:
        room, dice = self.room(name), random.Random(1)
        ids = [cell["attempt"] for cell in present(room.scorebook_bounded(name)).cells()]
        return median_ms(lambda: list(room.transcript(present(room.attempt_bounded(dice.choice(ids))))))

    def attempts(self) -> Iterator[Result]:
        from inspect_ai.log import read_eval_log_sample

        logs, rows, dice = self.workload("board").logs(), self.workload("board").rows(), random.Random(1)

        def read_sample() -> object:
            row = dice.choice(rows)
            return read_eval_log_sample(dice.choice(logs), row["task"], row["rep"]).messages

        store = peers.Mlflow(self.fresh())
        run = store.record(self.workload("huge").rows()[0])
        for name, size, peer, read, goal in (
            ("board", "6 KB", "Inspect", read_sample, 20),
            ("huge", "3.5 MB", "MLflow", lambda: store.messages(run), 2),
        ):
            theirs, work = median_ms(read), f"One Attempt with a {size} transcript"
            yield timed(f"{work}, Python", self.our_attempt(name), peer, theirs, goal)
            yield timed(f"{work}, Rust", rust("attempt", self.ledger(name), name), peer, theirs)

    def importing(self, source: Path) -> float:
        return median_cost(lambda: process(SCORESTONE, "import", source, "--ledger", self.fresh(".db")), 5).ms

    def bulk_ingest(self) -> Iterator[Result]:
        from inspect_ai.log import read_eval_log, write_eval_log

        board = self.workload("board")
        logs, records = board.logs(), [as_record(row) for row in board.rows()]
        reading = median_ms(lambda: [read_eval_log(log) for log in logs])
        yield timed(
            "Import of Inspect logs, 4,096 attempts",
            self.importing(logs[0].parent),
            "Inspect's read",
            reading,
            5,
        )

        def record_many() -> None:
            with scorestone.open(self.fresh(".db")).room("default").experiment("board") as experiment:
                experiment.record_many(records)

        def write_logs(loaded: list[Any], suffix: str) -> None:
            for log in loaded:
                write_eval_log(log, self.fresh(suffix))

        loaded = [read_eval_log(log) for log in logs]
        fastest = min(median_ms(functools.partial(write_logs, loaded, kind)) for kind in (".eval", ".json"))
        theirs = 1e3 * len(records) / fastest
        loaded.clear()
        for way, ms in (
            ("`import` of JSON Lines", self.importing(board.table())),
            ("Python", median_ms(record_many)),
        ):
            yield rates(f"Durable bulk ingest, {way}", 1e3 * len(records) / ms, "Inspect", theirs, 10)
        yield rates(
            "Durable bulk ingest, Rust", rust("ingest", self.fresh(".db"), 4096)["bulk"], "Inspect", theirs
        )

    def single_ingest(self) -> Iterator[Result]:
        rows, store = self.workload("board").rows(), peers.Mlflow(self.fresh())
        theirs = 200e3 / median_ms(lambda: [store.record(row) for row in rows[:200]], runs=1)
        records = [as_record(row) for row in rows[:2000]]
        with scorestone.open(self.fresh(".db")).room("default").experiment("board") as experiment:
            ours = 2000e3 / median_ms(
                lambda: [experiment.record(**record) for record in records], runs=1, seconds=0
            )
        yield rates("Durable ingest, one at a time, Python", ours, "MLflow", theirs, 20)
        yield rates(
            "Durable ingest, one at a time, Rust",
            rust("ingest", self.fresh(".db"), 1)["singly"],
            "MLflow",
            theirs,
        )

    def disk(self) -> Iterator[Result]:
        ours = self.ledger("board").stat().st_size / 1e6
        theirs = sum(log.stat().st_size for log in self.workload("board").logs()) / 1e6
        work = "4,096 Attempts from JSON Lines, on disk"
        yield Result(
            work, f"{ours:.1f} MB", f"Inspect {theirs:.1f} MB", ours / theirs, 0.85, lower_is_better=True
        )

    def cells(self) -> Iterator[Result]:
        count, jobs, project = 500, 2, self.fresh()
        write_lines(project / "rows.jsonl", ({"id": str(index), "prompt": "go"} for index in range(count)))
        (project / "experiment.toml").write_text(
            f'name = "trivial"\nenvironments = "rows.jsonl"\nverifier = {json.dumps(peers.VERIFIER)}\n'
            f'[[candidates]]\nname = "echo"\ncommand = {json.dumps(peers.CANDIDATE)}\n'
        )
        command = (
            SCORESTONE,
            "run",
            project / "experiment.toml",
            "-j",
            jobs,
            "--require-confinement",
            "--ledger",
        )
        ours = 1e3 * count / median_cost(lambda: process(*command, self.fresh(".db")), 5).ms
        for peer, harness, runs, goal in (
            ("Inspect", peers.inspect_cells, 3, 5),
            ("bare spawns", peers.bare_cells, 5, 0.75),
        ):
            theirs = 1e3 * count / median_ms(functools.partial(harness, count, jobs, self.scratch), runs)
            yield rates("Run, 500 trivial cells, confined", ours, peer, theirs, goal)

    def large_ledger(self) -> Iterator[Result]:
        small, large = self.fresh(".db"), self.fresh(".db")
        for ledger, size in ((small, 10_000), (large, 1_000_000)):
            rust("fill", ledger, (size - 4096) // 2)
            process(
                SCORESTONE, "import", self.workload("board").table(), "--name", "board", "--ledger", ledger
            )
            rust("fill", ledger, (size - 4096) // 2)
        for read, work in (("attempt", "One Attempt"), ("board", "The leaderboard")):
            few, many = (rust(read, ledger, "board") for ledger in (small, large))
            peer = f"ours among 10,000: {duration(few)}"
            yield Result(
                f"{work} among 1,000,000 Attempts",
                duration(many),
                peer,
                many / few,
                1.5,
                lower_is_better=True,
            )


def run(data: Path, scratch: Path, only: str) -> None:
    bench = Bench(data, scratch)
    parts: list[Callable[[], Iterator[Result]]] = [
        bench.disk,
        bench.leaderboards,
        bench.whole_process,
        bench.attempts,
        bench.single_ingest,
        bench.cells,
        bench.bulk_ingest,
        bench.large_ledger,
    ]
    print_header("Work", "Scorestone", "Peer", "Ratio", "Goal")
    for part in parts:
        for result in part() if only in part.__name__ else ():
            print_row(result.cells())
    if only in "worst":
        worst = rust("worst")
        print(
            f"\nThe worst of {len(worst['shapes'])} payloads of 4 MiB: {duration(worst['ms'])}, {worst['mib']:.0f} MiB."
        )
