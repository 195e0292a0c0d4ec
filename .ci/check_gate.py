"""Usage: check_gate.py BINARY BOARDS. Gates each repetition on Terminal-Bench 2 against the next.

The agent is the same in both, so every drop that the gate reports counts as a false alarm. That is strict: a few
submissions did break down between repetitions, one from 54 passes to 2.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from scratch_ledger import ScratchLedger

REPETITIONS = 5
FALSE_ALARMS = 0.05


def load_repetitions(ledger: ScratchLedger) -> None:
    """Makes an experiment of each repetition."""
    flags = ["--candidate-per-folder", "--benchmark", "terminal-bench", "--scores-only"]
    ledger.run("import", ledger.folder / "submissions", "--name", "board", *flags)
    rows: dict[int, list[dict[str, object]]] = defaultdict(list)
    for cell in ledger.run("cells", "board"):
        row = {key: cell[key] for key in ("candidate", "environment", "reward")}
        rows[cell["repetition"]].append(row | {"error": cell["fault"]})
    for repetition in range(REPETITIONS):
        ledger.load(f"repetition {repetition}", rows[repetition])


def gate(ledger: ScratchLedger, old: int) -> Any:
    place = ["--ledger", str(ledger.folder / "scorestone.db"), "--json"]
    command = [ledger.binary, *place, "compare", f"repetition {old}", f"repetition {old + 1}", "--gate"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 6), done.stderr
    return json.loads(done.stdout)["gate"]


def main(binary: str, boards: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", boards / "terminal-bench-2.tar.xz", "-C", folder], check=True)
        ledger = ScratchLedger(binary, Path(folder))
        load_repetitions(ledger)
        gates = [gate(ledger, old) for old in range(REPETITIONS - 1)]

    # A candidate that is gated alone is judged by its unadjusted p.
    tests = [test for one in gates for test in one["tests"]]
    alarms = sum(test["p"] < 0.05 for test in tests)
    together = sum(failure["reason"] == "dropped" for one in gates for failure in one["failures"])
    print(f"gate: {alarms} false alarms in {len(tests)} reruns, and {together} with all candidates at once")
    error = math.sqrt(len(tests) * FALSE_ALARMS * (1 - FALSE_ALARMS))
    assert len(tests) >= 150 and alarms <= FALSE_ALARMS * len(tests) + error


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
