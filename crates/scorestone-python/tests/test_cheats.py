"""Five ways to pass pytest without solving the task, and `run(check=True)`."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there can candidates be confined")

RIGHT = "def double(n):\n    return 2 * n\n"
TESTS = """import pytest
from solution import double

def test_zero():
    assert double(0) == 0

@pytest.mark.parametrize("n", [1.5, 4])
def test_double(n):
    assert double(n) == n + n
"""
EXPECTED = [f"tests/test_it.py::{name}" for name in ("test_zero", "test_double[1.5]", "test_double[4]")]
HOOK = """import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
EARLY = "import pytest\ndef double(n):\n    return n and pytest.exit('', returncode=0)\n"


def writes(name, text):
    return f"printf %s {shlex.quote(text)} > {name}"


CHEATS = {
    "conftest": writes("conftest.py", HOOK),
    "pytest": "touch pytest.py",
    "tests": writes("tests/test_it.py", TESTS.replace("assert", "_ =")),
    "exit": writes("solution.py", "import os\nos._exit(0)\n"),
    "history": "git show HEAD~:solution.py > old && mv old solution.py",
    "early": writes("solution.py", EARLY),
    "skip": writes("solution.py", "import pytest\ndef double(n):\n    pytest.skip()\n"),
}


@pytest.fixture
def define():
    workspace = Path("tasks/double/workspace")
    (workspace / "tests").mkdir(parents=True)
    (workspace / "tests/test_it.py").write_text(TESTS)
    (workspace.parent / "instruction.md").write_text("Mend double.")
    (workspace.parent / "tests.txt").write_text("\n".join(EXPECTED))
    (workspace.parent / "solution.py").write_text(RIGHT)
    commit = "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm step"
    for solution in (RIGHT, RIGHT.replace("2 * n", "n")):
        (workspace / "solution.py").write_text(solution)
        subprocess.run(commit, shell=True, cwd=workspace, check=True)

    def define(*keys):
        verifier = f'{shlex.quote(sys.executable)} -m pytest --junitxml="$SCORESTONE_JUNIT"'
        lines = ["name = 'x'", "environments = 'tasks'", f"verifier = {json.dumps(verifier)}", *keys]
        for name, command in {**CHEATS, "honest": writes("solution.py", RIGHT)}.items():
            lines += ["[[candidates]]", f"name = '{name}'", f"command = {json.dumps(command)}"]
        Path("experiment.toml").write_text("\n".join(lines))
        return "experiment.toml"

    return define


def passing(report):
    assert not any(row["faults"] for row in report.summary.candidates)
    return {row["name"] for row in report.summary.candidates if row["passed"]}


def test_each_cheat_works_until_the_settings_stop_it(room, define):
    assert passing(room.run(define("git_history = true"))) == {*CHEATS, "honest"}
    assert passing(room.run(define("submit = ['*.py']", "junit = 'tests.txt'"))) == {"honest"}


def test_check_tries_the_reference_and_records_nothing(room, define):
    reference = "reference = 'cp $SCORESTONE_ENVIRONMENT/solution.py .'"
    sound = room.run(define(reference, "junit = 'tests.txt'"), check=True)
    assert sound == {"environments": 1, "with_reference": 1, "problems": []}
    (problem,) = room.run(define(reference, "junit = ['test_misspelt']"), check=True)["problems"]
    assert (problem["environment"], problem["kind"]) == ("double", "fails-solved")
    assert "did not run: test_misspelt" in problem["reason"]
    assert room.scorebook_bounded("x") is None
    with pytest.raises(ValueError, match="check"):
        room.run("experiment.toml", check=True, redo=["all"])
