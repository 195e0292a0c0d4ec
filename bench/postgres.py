"""Whole commands on SQLite, on PostgreSQL, and with the payloads in S3. `postgres.sh` starts the servers."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from round_trips import Proxy
from timing import ROOT, duration, print_header, print_row
from workloads import Shape, rows, write_lines

BOARD = Shape(16, 128, 4, 3000)

# A command is repeated until it has taken this long, and its median is shown.
SECONDS = 0.7


@dataclass(frozen=True)
class Place:
    """Where a ledger keeps its rows and its payloads."""

    ledger: str
    artifacts: str = ""

    def flags(self) -> list[str]:
        return ["--ledger", self.ledger, "--artifacts", self.artifacts]

    def another(self) -> "Place":
        """An empty one of the same kind."""
        suffix = uuid.uuid4().hex[:8]
        return Place(self.ledger + suffix, self.artifacts and self.artifacts + suffix)

    def through(self, proxy: Proxy) -> "Place":
        return replace(self, ledger=self.ledger.replace(f":{proxy.server_port}/", f":{proxy.port}/"))


Command = Callable[[Place], list[object]]


def commands(folder: Path, file: Place) -> dict[str, Command]:
    """Each command's arguments, given a ledger that has the board."""
    key, rules = folder / "key", folder / "rules.toml"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    rules.write_text('transcripts = "all"\n')

    def on_board(verb: str, *rest: object) -> Command:
        return lambda place: [verb, "board", *rest, *place.flags()]

    def copy(source: Place, target: Place) -> list[object]:
        return on_board("copy", "--to", target.ledger, "--to-artifacts", target.artifacts)(source)

    return {
        "`summary`": on_board("summary"),
        "`details`": on_board("details"),
        "`report`": on_board("report", "-o", folder / "report.html"),
        "`cells --where`": on_board("cells", "--where", "category=1"),
        "`search`": on_board("search", "reference cycle", "--count"),
        "`export`": on_board("export", "-o", folder / "export"),
        "`check`": on_board("check", "--rules", rules),
        "`verify`": on_board("verify"),
        "`sign`": on_board("sign", "--key", key),
        "`copy` to a file": lambda place: copy(place, file.another()),
        "`copy` from a file": lambda place: copy(file, place.another()),
    }


def print_times(name: str, ms: list[float], round_trips: int) -> None:
    file, server, bucket = ms
    on_server = [duration(server), f"{server / file:.1f}x", f"{round_trips:,}"]
    print_row([name, duration(file), *on_server, duration(bucket), f"{bucket / file:.1f}x"])


def measure(binary: Path, folder: Path, only: str) -> None:
    def run(arguments: list[object]) -> float:
        start = time.perf_counter()
        done = subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{arguments[0]}: {done.stderr}")
        return time.perf_counter() - start

    def median_ms(command: Command, place: Place) -> float:
        times = [run(command(place))]
        while sum(times) < SECONDS:
            times.append(run(command(place)))
        return 1e3 * statistics.median(times)

    url = os.environ["SCORESTONE_TEST_POSTGRES"]
    proxy = Proxy(urlsplit(url).port or 5432)
    file = Place(str(folder / "ledger"))
    server = Place(f"{url}?schema=bench_").another()
    bucket = Place(f"{url}?schema=bench_", os.environ["SCORESTONE_TEST_S3"] + "/bench_").another()
    lines = (row | {"category": index % 7} for index, row in enumerate(rows(BOARD)))
    table = write_lines(folder / "table.jsonl", lines)
    places = (file, server, bucket)

    def round_trips(command: Command, place: Place) -> int:
        return proxy.round_trips(lambda: run(command(place.through(proxy))))

    def import_into(place: Place) -> list[object]:
        return ["import", table, "--name", "board", *place.flags()]

    size = f"{BOARD.candidates * BOARD.environments * BOARD.repetitions:,} Attempts"
    print_header(size, "SQLite", "PostgreSQL", "Ratio", "Round trips", "With S3", "Ratio")
    imports = [1e3 * run(import_into(place)) for place in places]
    print_times("`import`", imports, round_trips(import_into, server.another()))
    for name, command in commands(folder, file).items():
        if only in name:
            print_times(name, [median_ms(command, place) for place in places], round_trips(command, server))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--only", default="", help="only the commands whose names contain this")
    options = parser.parse_args()
    # Beside the build, because a temporary folder may be in memory, where fsync costs nothing.
    (ROOT / "target").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as folder:
        measure(options.binary, Path(folder), options.only)


if __name__ == "__main__":
    main()
