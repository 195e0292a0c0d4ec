"""Checks that the submissions to Terminal-Bench 2 give the counts and scores that its leaderboard publishes."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PLAIN = "import submissions --name tb2"
STATED = f"{PLAIN} --candidate-per-folder --benchmark terminal-bench"


def verdicts(summary: dict[str, Any]) -> dict[str, int]:
    return {row["name"]: row["verdicts"] for row in summary["candidates"]}


def main(binary: str, boards: Path) -> None:
    published = json.loads((boards / "terminal-bench-2.json").read_text())["submissions"]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", boards / "terminal-bench-2.tar.xz", "-C", folder], check=True)

        def run(words: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(
                [binary, *words.split()], cwd=folder, capture_output=True, text=True, check=False
            )

        refused = run(PLAIN)
        assert refused.returncode == 1 and f"`scorestone {STATED}`" in refused.stderr, refused.stderr
        imported = run(f"{STATED} --json")
        assert imported.returncode == 0, imported.stderr
        assert '"install-windows-3-11" and "install-windows-3.11"' in imported.stderr, imported.stderr
        [rename] = re.findall(r"`scorestone (review rename .*?)`", imported.stderr)
        renamed = run(f"{rename} --author ci")
        assert renamed.returncode == 0, renamed.stderr
        reviewed = json.loads(run("summary tb2 --json").stdout)
        failures = json.loads(run("summary tb2 --failed --by ending --json").stdout)

    [board] = json.loads(imported.stdout)
    counts = {
        row["name"]: {"trials": row["verdicts"] + row["faults"], "passed": row["passed"]}
        for row in board["candidates"]
    }
    assert counts == published, {name: row for name, row in counts.items() if row != published.get(name)}
    assert (board["environments"], reviewed["environments"]) == (90, 89)
    scores = {row["name"]: row["strict_reward_mean"] for row in reviewed["candidates"]}
    for name, row in published.items():
        assert abs(scores[name] - row["passed"] / row["trials"]) < 1e-9, (name, scores[name], row)
    [timeouts] = [group for group in failures["groups"] if group["value"] == "timeout"]
    assert [verdicts(part)["Terminus2__Minimax-m2.5"] for part in (timeouts, failures)] == [158, 250]
    print(f"board: {len(counts)} rows with the published counts, and after one renaming their scores")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
