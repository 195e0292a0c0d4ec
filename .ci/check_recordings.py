"""Runs each recorded output of an agent as a candidate, and checks what is certified of it."""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cell_records import Cell, read_cells

# Input, output and reasoning tokens, and dollars.
Spend = tuple[int | None, int | None, int | None, float | None]

UNKNOWN: Spend = (None, None, None, None)
FREE: Spend = (0, 0, 0, 0)
HANGS = "sleep 600"


class Expected(NamedTuple):
    # What the agent did after printing: its exit code, or that it hung.
    then: int | str
    ending: str
    spend: Spend
    # The Messages after the prompt: r is reasoning, t text, c a call, a an answer, f a failed one, e an error.
    transcript: str
    fault: str | None = None
    # A part of the fault's reason.
    words: str = ""


CLAUDE_CODE = {
    "401": Expected(1, "crashed", FREE, "e", "authentication", "Invalid API key"),
    "404": Expected(1, "crashed", FREE, "e", "api", "issue with the selected model"),
    "429": Expected(1, "crashed", FREE, "e", "rate-limit", "please slow down"),
    "429-stream-timeout25s": Expected(HANGS, "timeout", UNKNOWN, "e e e e e e", "rate-limit", "status 429"),
    "500": Expected(1, "crashed", FREE, "e", "api", "Internal server error"),
    "529-stream-timeout40s": Expected(1, "crashed", FREE, "e e e", "api", "Repeated 529"),
    "background-tool-sigint": Expected(0, "finished", (4000, 400, 120, 0.01528), "t"),
    "background-tool-stream": Expected(HANGS, "finished", (4000, 400, 120, 0.01528), "rc a rc a rc a rt"),
    "bad-flag": Expected(1, "crashed", UNKNOWN, "", "setup", "unknown option '--no-such-flag'"),
    "init": Expected(0, "finished", (3000, 300, 90, 0.01146), "t"),
    "late429": Expected(1, "crashed", (1000, 100, 30, 0.00382), "e", "rate-limit", "please slow down"),
    "max-turns": Expected(1, "limit", (3000, 300, 90, 0.01146), "e"),
    "no-key": Expected(1, "crashed", FREE, "e", "authentication", "Not logged in"),
    "sigint": Expected(HANGS, "timeout", (2000, 200, 60, 0.00764), ""),
    "skip-permissions-root": Expected(1, "crashed", UNKNOWN, "", "setup", "cannot be used with root"),
    "stream": Expected(0, "finished", (3000, 300, 90, 0.01146), "rc a rc a rt"),
    "timeout-stream": Expected(HANGS, "timeout", (2000, None, None, None), "rc a rc"),
}

CODEX = {
    "401": Expected(1, "crashed", UNKNOWN, "e e e e e e", "authentication", "Incorrect API key"),
    "429": Expected(1, "crashed", UNKNOWN, "e", "rate-limit", "Too Many Requests"),
    "500": Expected(1, "crashed", UNKNOWN, "e e e e e e", "api", "high demand"),
    "init": Expected(0, "finished", (3000, 300, 90, None), "rc a rc a rt"),
    "late429": Expected(1, "crashed", UNKNOWN, "rc a e", "rate-limit", "Too Many Requests"),
    "own-sandbox": Expected(0, "finished", (3000, 300, 90, None), "rc f rt"),
    "provider-hangs": Expected(HANGS, "timeout", UNKNOWN, "", "api", "had not answered"),
    "sigint": Expected(HANGS, "timeout", UNKNOWN, "rc a rc"),
    "timeout": Expected(HANGS, "timeout", UNKNOWN, "rc a rc"),
}

GEMINI = {
    "401": Expected(145, "crashed", UNKNOWN, "e", "authentication", "Incorrect API key"),
    "401-stream": Expected(145, "crashed", (0, 0, 0, None), "e", "authentication", "Incorrect API key"),
    "429": Expected(173, "crashed", UNKNOWN, "e e e e", "rate-limit", "please slow down"),
    "500": Expected(244, "crashed", UNKNOWN, "e e e e", "api", "Internal server error"),
    "background-tool": Expected(0, "finished", (5000, 500, 150, None), "t"),
    "init": Expected(55, "crashed", UNKNOWN, "", "setup", "not running in a trusted directory"),
    "late429": Expected(173, "crashed", UNKNOWN, " ".join("e" * 10), "rate-limit", "please slow down"),
    "late500": Expected(244, "crashed", UNKNOWN, " ".join("e" * 10), "api", "Internal server error"),
    "skip-trust": Expected(0, "finished", (4000, 400, 120, None), "t"),
    "stream": Expected(0, "finished", (4000, 400, 120, None), "c a c a t"),
    "timeout": Expected(HANGS, "timeout", UNKNOWN, ""),
}

WRITTEN = {
    "claude-code-guessed-cost": Expected(0, "finished", (1_000_000, 100_000, 40_000, None), "t"),
    "claude-code-output-limit": Expected(1, "limit", (1, 9, None, 0.1), "e"),
    "claude-code-refusal": Expected(1, "finished", (1, 9, None, 0.1), "e"),
    "claude-code-startup": Expected(
        1, "crashed", (0, 0, None, 0), "e", "authentication", "sign-in has ended"
    ),
    "codex-refusal": Expected(1, "finished", UNKNOWN, "e"),
    "gemini-invalid-stream": Expected(0, "crashed", UNKNOWN, "e"),
}

FOLDERS = {
    "claude-code-2.1.358": CLAUDE_CODE,
    "codex-0.177.4": CODEX,
    "gemini-0.72.0": GEMINI,
    "written-from-source": WRITTEN,
}
RECORDINGS = {f"{folder}/{name}": it for folder, cases in FOLDERS.items() for name, it in cases.items()}


def candidate(recordings: Path, name: str) -> str:
    then = RECORDINGS[name].then
    streams = [(recordings / f"{name}.{stream}", to) for stream, to in [("stdout", 1), ("stderr", 2)]]
    steps = [f"cat {shlex.quote(str(path))} >&{to}" for path, to in streams if path.exists()]
    command = "; ".join([*steps, HANGS if then == HANGS else f"exit {then}"])
    agent = next(agent for agent in ["claude-code", "codex", "gemini"] if agent in name)
    return f'[[candidates]]\nname = "{name}"\ncommand = {json.dumps(command)}\nusage = "{agent}"\n'


def shape(cell: Cell) -> str:
    shapes = []
    for message in cell.messages[1:]:
        text = "e" if message["role"] == "error" else "t"
        answers = "".join("f" if result["failed"] else "a" for result in message["tool_results"])
        calls = "c" * len(message["tool_calls"])
        shapes.append("r" * bool(message["reasoning"]) + text * bool(message["text"]) + calls + answers)
    return " ".join(shapes)


def main(binary: str, recordings: Path) -> None:
    found = {str(path.relative_to(recordings).with_suffix("")) for path in recordings.glob("*/*.std*")}
    assert found == set(RECORDINGS), found ^ set(RECORDINGS)
    variables = {"PATH": "/usr/bin:/bin"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rows.jsonl").write_text('{"id": "sort", "prompt": "Sort it."}\n')
        head = 'name = "recordings"\nenvironments = "rows.jsonl"\nverifier = "true"\ntimeout = 4\n'
        tables = [candidate(recordings, name) for name in RECORDINGS]
        Path(folder, "experiment.toml").write_text("\n".join([head, *tables]))
        subprocess.run([binary, "run", "-j", "8"], cwd=folder, env=variables, check=True, capture_output=True)
        cells = read_cells(binary, Path(folder), variables)

    wrong = []
    for cell in cells:
        name = cell.attempt["candidate"]
        expected = RECORDINGS[name]
        spend = (cell.total("input"), cell.total("output"), cell.total("reasoning"), cell.total("usd"))
        words = expected.words if expected.words in cell.notes else cell.notes
        stored = Expected(
            expected.then, cell.attempt["ending"], spend, shape(cell), cell.attempt["fault"], words
        )
        if stored != expected:
            wrong.append(f"{name}:\n  stored {stored}\n  is not {expected}")
    assert len(cells) == len(RECORDINGS) and not wrong, "\n".join(wrong)
    print(f"recordings: {len(cells)} with the right outcome, spend and transcript")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
