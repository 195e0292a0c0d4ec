"""A ledger in a scratch folder, used through the binary."""

import json
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class ScratchLedger:
    binary: str
    folder: Path
    # Where the ledger is, if not in the folder's scorestone.db.
    location: str = ""

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return [self.binary, "--ledger", self.location or self.folder / "scorestone.db", "--json", *arguments]

    def run(self, *arguments: str | Path) -> Any:
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{arguments} exited {done.returncode}: {done.stderr}")
        return json.loads(done.stdout)

    def load(self, name: str, rows: Iterable[Mapping[str, object]], *options: str) -> None:
        path = self.folder / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        self.run("import", path, "--name", name, *options)
