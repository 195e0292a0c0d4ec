"""Ledgers that the last release wrote, in the hands of this checkout. `.ci/steps/upgrade.sh` runs these tests.

SCORESTONE and RELEASED name the two commands, SCORESTONE_TEST_POSTGRES a superuser's URL, and SHARED perhaps a
folder with a corpus of real results.
"""

import functools
import os
from dataclasses import dataclass

import pytest

pytest.register_assert_rewrite("history", "ledgers")

from history import Answers, Inputs, write_history
from ledgers import Command, Layout, Postgres, Sqlite


@dataclass
class Original:
    """A ledger that the release wrote. Tests work on its clones."""

    ledger: Sqlite | Postgres
    answers: Answers
    old_layout: Layout
    new_layout: Layout


@pytest.fixture(scope="session")
def main():
    return Command(os.environ["SCORESTONE"])


@pytest.fixture(scope="session")
def released():
    return Command(os.environ["RELEASED"])


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    inputs = Inputs(tmp_path_factory.mktemp("inputs"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOLD", str(inputs.hold))
        patch.setenv("TMPDIR", str(tmp_path_factory.mktemp("worlds")))
        yield inputs


@pytest.fixture(scope="session")
def original_in(main, released, inputs, tmp_path_factory):
    @functools.cache
    def original_in(kind):
        if kind == "postgres":
            Postgres.create_roles()
            ledger = Postgres("postgres").empty()
        else:
            ledger = Sqlite(tmp_path_factory.mktemp(kind), has_artifacts=kind == "folder")
        write_history(released, ledger, inputs)
        new = ledger.empty()
        main(new, "import", inputs.later)
        return Original(ledger, Answers.of(released, ledger), ledger.layout(), new.layout())

    return original_in


@pytest.fixture(params=["sqlite", "folder", "postgres"])
def original(request, original_in):
    return original_in(request.param)


@pytest.fixture
def answers(original):
    return original.answers


@pytest.fixture
def ledger(original):
    return original.ledger.clone()
