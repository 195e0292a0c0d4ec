"""Runs the commands of the guides and the README, and compares what they print with what the pages show.

Takes the binary, and `--write` to put what they print into the pages.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guide-*.md"))]
SESSION = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)$", re.MULTILINE)
# Times, keys, and the ids of records that hold a time.
VARYING = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:]{8}|SHA256:\S+|\b[0-9a-f]{8}(-[0-9a-f-]{27})?\b")


def replay(session: str, folder: Path, binary: Path) -> str:
    """The session as it goes today. An exit code other than 0 is shown after the output."""
    variables = {"PATH": f"{binary.parent}:{os.defpath}", "HOME": str(folder), "USER": "keeper"}
    lines = []
    for command in COMMAND.findall(session):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        lines += [f"$ {command}", *done.stdout.splitlines()]
        if done.returncode:
            lines.append(f"[exit code {done.returncode}]")
    return "".join(f"{line}\n" for line in lines)


def replayed(page: str, binary: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(ROOT / "examples", folder / "examples")
        return SESSION.sub(lambda session: replay(session[0], folder, binary), page)


def differences(shown: str, printed: str) -> list[str]:
    sides = [VARYING.sub("…", text).splitlines() for text in (shown, printed)]
    return list(difflib.unified_diff(sides[0], sides[1], "shown", "printed", lineterm=""))


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    for page in PAGES:
        shown = page.read_text("utf-8")
        printed = replayed(shown, binary)
        if changed := differences(shown, printed):
            if "--write" not in sys.argv:
                raise SystemExit("\n".join([f"{page.name} is out of date; see --write", *changed]))
            page.write_text(printed, "utf-8")
        print(f"{page.name}: {len(COMMAND.findall(printed))} commands")


if __name__ == "__main__":
    main()
