"""The viewer's time for each kind of page, from the request to the last byte, and its peak memory."""

import html
import json
import random
import re
import subprocess
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from timing import ROOT, SCORESTONE, duration, median_ms, print_header, print_row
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

    def time(self, address: str) -> str:
        return duration(median_ms(partial(self.get, address), runs=3, seconds=0.3))

    def peak(self) -> str:
        [kib] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return f"{int(kib) / 1024:.0f} MiB"


def command(*arguments: str | Path) -> None:
    subprocess.run([SCORESTONE, *arguments], check=True, capture_output=True)


@contextmanager
def viewing(ledger: Path) -> Iterator[Viewer]:
    line = [str(SCORESTONE), "view", "--no-open", "--json", "--ledger", str(ledger)]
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


def real_board(folder: Path) -> Path:
    ledger = folder / "real.db"
    subprocess.run(["tar", "-xf", REAL_BOARD, "-C", folder], check=True)
    stated = ["--candidate-per-folder", "--benchmark", "terminal-bench"]
    command("import", folder / "submissions", *stated, "--name", "board", "--ledger", ledger)
    return ledger


def large_board(folder: Path) -> Path:
    ledger = folder / "large.db"
    table = write_lines(folder / "large.jsonl", rows(Shape(120, 500, 5)))
    command("import", table, "--name", "board", "--ledger", ledger)
    return ledger


def board_pages(ledger: Path) -> dict[str, str]:
    """Of a board with one Assessment, so that it has a Review and two versions."""
    board = "board?of=board"
    with viewing(ledger) as viewer:
        attempt = viewer.link("attempts?of=board", r"attempt\?")
    overrule = ["review", "overrule", "board", attempt[-36:], "--fault", "error", "-m", "to have a Review"]
    command(*overrule, "--author", "bench", "--ledger", ledger)
    with viewing(ledger) as viewer:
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
        }
        costs = {name: viewer.time(address) for name, address in pages.items()}
        costs["Peak memory of those"] = viewer.peak()
        beyond = {
            "History": "history?of=board",
            "What changed": "change?of=board&old=board~1",
            "What the Assessments moved": "moves?of=board",
        }
        costs |= {name: viewer.time(address) for name, address in beyond.items()}
        costs["A search, which reads every Attempt"] = viewer.time("search?of=board&pattern=give+up")
        return costs | {"Peak memory with those": viewer.peak()}


def transcript_pages(folder: Path, messages: int) -> list[str]:
    dice = random.Random(0)
    turns = [
        {"role": "assistant", "content": prose(dice, TRANSCRIPT_BYTES // messages)} for _ in range(messages)
    ]
    row = {"candidate": "agent", "task": "task", "passed": True, "messages": turns}
    ledger = folder / f"transcript-{messages}.db"
    table = write_lines(folder / "transcript.jsonl", [row])
    command("import", table, "--name", "board", "--ledger", ledger)
    with viewing(ledger) as viewer:
        attempt = viewer.link("attempts?of=board", r"attempt\?")
        return [viewer.time(attempt), viewer.time(f"{attempt}&message={min(messages, 4096)}"), viewer.peak()]


def run(scratch: Path, only: str) -> None:
    boards: dict[str, Callable[[Path], Path]] = (
        {"Terminal-Bench 2": real_board} if REAL_BOARD.exists() else {}
    )
    boards["120 x 500 x 5"] = large_board
    costs = {name: board_pages(make(scratch)) for name, make in boards.items() if only in name}
    if costs:
        print_header("Page", *costs)
        for page in next(iter(costs.values())):
            print_row([page, *(board[page] for board in costs.values())])
    if only in "transcript":
        print_header("A transcript of 100 MB", "First screen", "Last screen", "Peak memory")
        for messages in (1, 30, 4000, 20_000):
            print_row([f"{messages:,} Messages", *transcript_pages(scratch, messages)])
