"""What a run has stored, read back through the command."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Cell:
    attempt: dict[str, Any]
    messages: list[dict[str, Any]]
    notes: str

    def total(self, measure: str) -> Any:
        return self.attempt["spend"][measure]["total"]


def read_cells(binary: str, folder: Path, variables: dict[str, str]) -> list[Cell]:
    """The cells of the one experiment in the ledger of `folder`."""

    def output(*words: str) -> str:
        return subprocess.check_output([binary, *words], cwd=folder, env=variables, text=True)

    def read(attempt_id: str) -> Cell:
        attempt = json.loads(output("attempt", attempt_id, "--json"))
        files = {file["name"]: file["id"] for file in attempt["attachments"]}
        notes = output("cat", files["scorestone/notes"]) if "scorestone/notes" in files else ""
        return Cell(attempt, json.loads(output("transcript", attempt_id, "--json")), notes)

    [experiment] = json.loads(output("list", "--json"))
    return [read(cell["attempt"]) for cell in json.loads(output("cells", experiment["name"], "--json"))]
