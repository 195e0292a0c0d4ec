"""Checks that Terminal-Bench 2's rules flag the three submissions that break them, on the board and at its door."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

RULES = """\
environments = 89
min_repetitions = 5
[settings]
"*timeout_multiplier" = 1
"""
NINE_TIMEOUTS = "pilot-real__claude-opus-4-6"
ENVIRONMENTS = 89


def main(binary: str, boards: Path) -> None:
    published = json.loads((boards / "terminal-bench-2.json").read_text())["submissions"]
    one_trial = [name for name, row in published.items() if row["trials"] == ENVIRONMENTS]
    assert len(one_trial) == 2, one_trial
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xf", boards / "terminal-bench-2.tar.xz", "-C", folder], check=True)
        Path(folder, "rules.toml").write_text(RULES)

        def run(words: str, code: int = 0) -> subprocess.CompletedProcess[str]:
            ran = subprocess.run(
                [binary, *words.split()], cwd=folder, capture_output=True, text=True, check=False
            )
            assert ran.returncode == code, (words, ran.stderr)
            return ran

        run("import submissions --name tb2 --candidate-per-folder --benchmark terminal-bench")
        run(
            "review rename tb2 --environment install-windows-3-11 --to install-windows-3.11 -m spelling --author ci"
        )
        checked = json.loads(run("check tb2 --rules rules.toml --json", 6).stdout)["candidates"]
        at_the_door = run(f"copy tb2 --to new.db --merge --candidate {NINE_TIMEOUTS} --rules rules.toml", 6)
        for finding in ["agent_timeout_multiplier is 9", "agent_setup_timeout_multiplier is 5"]:
            assert finding in at_the_door.stderr, at_the_door.stderr
        assert not Path(folder, "new.db").exists()

    flagged = {
        row["name"]: [one["rule"] for one in row["violations"]] for row in checked if row["violations"]
    }
    assert flagged == {NINE_TIMEOUTS: ["settings"], **{name: ["min_repetitions"] for name in one_trial}}, (
        flagged
    )
    print(f"rules: {len(flagged)} of {len(checked)} rows are flagged, as they should be")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
