"""Clocks, and the programs under them."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCORESTONE = ROOT / "target/release/scorestone"


@dataclass(frozen=True)
class Cost:
    """What a whole process took."""

    ms: float
    mib: float

    def __str__(self) -> str:
        return f"{duration(self.ms)}, {self.mib:.0f} MiB"


def rust(*arguments: object) -> Any:
    """Runs one part of the Rust benchmark and returns its figures."""
    command = [str(word) for word in (SCORESTONE.with_name("scorestone-bench"), *arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout)


def process(*command: object) -> Cost:
    return Cost(**rust("process", *command))


def median_cost(work: Callable[[], Cost], runs: int) -> Cost:
    costs = [work() for _ in range(runs)]
    return Cost(statistics.median(cost.ms for cost in costs), max(cost.mib for cost in costs))


def median_ms(work: Callable[[], object], runs: int = 3, seconds: float = 1.0) -> float:
    """Repeats `work` for `seconds`, and at least `runs` times."""
    times: list[float] = []
    while len(times) < runs or sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def duration(ms: float) -> str:
    return f"{ms / 1e3:.3g} s" if ms >= 999.5 else f"{ms:.3g} ms"


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print_row("---" for _ in titles)
