"""The viewer's time for each kind of page, from the request to the last byte, and its peak memory.

`python3 bench/viewer.py BINARY` times that binary alone. It builds nothing, and needs none of the peers.
"""

import argparse
import html
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from timing import ROOT, SCORESTONE, duration, print_header, print_row
from workloads import Shape, prose, rows, write_lines

REAL_BOARD = ROOT.parent / "shared/boards/terminal-bench-2.tar.xz"
TRANSCRIPT_BYTES = 100_000_000


@dataclass
class Viewer:
    pid: int
    root: str
    opener: urllib.request.OpenerDirector

    def get(self, address: str) -> str:
        with self.opener.open(self.root + address) as answer:
            return str(answer.read().decode())

    def link(self, address: str, start: str) -> str:
        """The first link of a page whose target matches `start`."""
        [first, *_] = re.findall(f'href="({start}[^"#]*)', self.get(address))
        return html.unescape(str(first))

    def stretches(self, address: str) -> list[float]:
        """The milliseconds of each request that it takes to finish a page."""
        times, onward = [], [address]
        while onward:
            start = time.perf_counter()
            page = self.get(html.unescape(onward[0]))
            times.append(1e3 * (time.perf_counter() - start))
            assert "notice problem" not in page, address
            onward = re.findall('href="([^"]*)" data-onward', page)
        return times

    def time(self, address: str) -> str:
        """The slowest request, and the whole page if it takes several. Each is a median of the runs."""
        runs: list[list[float]] = []
        while len(runs) < 3 or sum(map(sum, runs)) < 300:
            runs.append(self.stretches(address))
        slowest, whole = (duration(statistics.median(map(fold, runs))) for fold in (max, sum))
        requests = statistics.median_low(map(len, runs))
        return slowest if requests == 1 else f"{slowest} ({whole} in {requests} requests)"

    def peak(self) -> str:
        [kib] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return f"{int(kib) / 1024:.0f} MiB"


def command(binary: Path, *arguments: str | Path) -> None:
    subprocess.run([binary, *arguments], check=True, capture_output=True)


@contextmanager
def viewing(binary: Path, ledger: Path) -> Iterator[Viewer]:
    line = [str(binary), "view", "--no-open", "--json", "--ledger", str(ledger)]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            opener = urllib.request.build_opener(*handlers)
            with opener.open(json.loads(server.stdout.readline())["url"]) as first:
                root = first.url.removesuffix("experiments")
            yield Viewer(server.pid, root, opener)
        finally:
            server.terminate()


def real_board(binary: Path, folder: Path) -> Path:
    ledger = folder / "real.db"
    subprocess.run(["tar", "-xf", REAL_BOARD, "-C", folder], check=True)
    stated = ["--candidate-per-folder", "--benchmark", "terminal-bench"]
    command(binary, "import", folder / "submissions", *stated, "--name", "board", "--ledger", ledger)
    return ledger


def large_board(binary: Path, folder: Path) -> Path:
    ledger = folder / "large.db"
    table = write_lines(folder / "large.jsonl", rows(Shape(120, 500, 5)))
    command(binary, "import", table, "--name", "board", "--ledger", ledger)
    return ledger


def board_pages(binary: Path, ledger: Path) -> dict[str, str]:
    """Of a board with one Assessment, so that it has a Review and two versions."""
    board = "board?of=board"
    with viewing(binary, ledger) as viewer:
        attempt = viewer.link("attempts?of=board", r"attempt\?")
    overrule = ["review", "overrule", "board", attempt[-36:], "--fault", "error", "-m", "to have a Review"]
    command(binary, *overrule, "--author", "bench", "--ledger", ledger)
    with viewing(binary, ledger) as viewer:
        disagreements = viewer.link(board, "disagreements")
        pages = {
            "Board": board,
            "A slice of it": f"{board}&where=outcome!%3Dfault",
            "Groups": "groups?of=board&by=outcome",
            "Environments": "environments?of=board",
            "All Attempts, sorted": "attempts?of=board&sort=-Tokens+in",
            "A candidate": viewer.link(board, r"attempts\?of=board&amp;candidate"),
            "An environment": viewer.link(board, r"attempts\?of=board&amp;environment"),
            "An Attempt": attempt,
            "A disagreement, side by side": viewer.link(disagreements, "step"),
            "The log": "log?of=board",
            "History": "history?of=board",
            "What changed": "change?of=board&old=board~1",
            "What the Assessments moved": "moves?of=board",
            # These read every Attempt.
            "A search": "search?of=board&pattern=give+up",
            "The board, filtered by a check": f"{board}&where=failed_check!%3Dbuilds",
            "Attempts, filtered by a check": "attempts?of=board&where=failed_check!%3Dbuilds",
            "Groups, by a check": "groups?of=board&by=failed_check",
        }
        return {name: viewer.time(address) for name, address in pages.items()} | {
            "Peak memory": viewer.peak()
        }


def transcript_pages(binary: Path, folder: Path, messages: int) -> list[str]:
    dice = random.Random(0)
    turns = [
        {"role": "assistant", "content": prose(dice, TRANSCRIPT_BYTES // messages)} for _ in range(messages)
    ]
    row = {"candidate": "agent", "task": "task", "passed": True, "messages": turns}
    ledger = folder / f"transcript-{messages}.db"
    table = write_lines(folder / "transcript.jsonl", [row])
    command(binary, "import", table, "--name", "board", "--ledger", ledger)
    with viewing(binary, ledger) as viewer:
        attempt = viewer.link("attempts?of=board", r"attempt\?")
        return [viewer.time(attempt), viewer.time(f"{attempt}&message={min(messages, 4096)}"), viewer.peak()]


def run(scratch: Path, only: str, binary: Path = SCORESTONE) -> None:
    boards: dict[str, Callable[[Path, Path], Path]] = (
        {"Terminal-Bench 2": real_board} if REAL_BOARD.exists() else {}
    )
    boards["120 x 500 x 5"] = large_board
    costs = {
        name: board_pages(binary, make(binary, scratch)) for name, make in boards.items() if only in name
    }
    if costs:
        print_header("Page", *costs)
        for page in next(iter(costs.values())):
            print_row([page, *(board[page] for board in costs.values())])
    if only in "transcript":
        print_header("A transcript of 100 MB", "First screen", "Last screen", "Peak memory")
        for messages in (1, 30, 4000, 20_000):
            print_row([f"{messages:,} Messages", *transcript_pages(binary, scratch, messages)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--only", default="", help="only the boards whose names contain this, or transcript")
    options = parser.parse_args()
    (ROOT / "target").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "target") as folder:
        run(Path(folder), options.only, options.binary)
