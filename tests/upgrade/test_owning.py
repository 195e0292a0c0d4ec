"""A folder of the release names no owner, so any copy of its ledger may be the first to use it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass(frozen=True)
class Sharing:
    file: Path

    def flags(self):
        return ["--ledger", self.file, "--artifacts", self.file.with_name("artifacts")]


@pytest.fixture
def live(released, inputs, tmp_path):
    live = Sharing(tmp_path / "live.db")
    released(live, "import", inputs.scores)
    return live


@pytest.fixture
def backup(live, tmp_path):
    return Sharing(Path(shutil.copy(live.file, tmp_path / "backup.db")))


def test_a_copy_that_collects_first_takes_nothing(main, released, live, backup, inputs):
    released(live, "import", inputs.later)
    main(backup, "rm", "--all", "--yes")
    freed = main(backup, "gc")
    assert freed["objects"] == 0 < freed["payloads"] < freed["objects_left"]
    assert released(live, "verify")["sound"]

    main(live, "import", inputs.removed)
    assert main.failure(backup, "import", inputs.removed)[1]["detail"] == "not_owner"


def test_one_take_over_lets_gc_free_what_the_release_stored(main, live):
    main(live, "take-over", "--yes", "--discard-others")
    main(live, "rm", "--all", "--yes")
    freed = main(live, "gc")
    assert (freed["objects"], freed["objects_left"]) == (freed["payloads"], 0)
