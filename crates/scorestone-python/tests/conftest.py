import json
import os
import signal
import subprocess
import sys

import pytest

import scorestone


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that cannot run fails."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"CI must run this test. {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test works in a folder of its own, whatever ledger the user's environment names."""
    monkeypatch.chdir(tmp_path)
    for name in ("SCORESTONE_LEDGER", "SCORESTONE_ARTIFACTS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def interruptible():
    """Ctrl-C raises KeyboardInterrupt, also where the tests run as a background job, which ignores it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture
def repository(request):
    return request.config.rootpath


@pytest.fixture
def ledger():
    with scorestone.open("scorestone.db") as ledger:
        yield ledger


@pytest.fixture
def room(ledger):
    return ledger.room()


@pytest.fixture
def book(room):
    """Made-up results: "careful" passes all 8 tasks twice, and "hasty" only the first."""
    with room.experiment("demo") as experiment:
        experiment.record_many(
            {
                "candidate": candidate,
                "environment": f"task-{task}",
                "passed": candidate == "careful" or task == 0,
                "checks": {"builds": True, "tidy": task % 2 == 0},
                "cost_usd": 0.25,
                "messages": [
                    {"role": "user", "content": f"do {task}"},
                    {"role": "assistant", "content": "ok"},
                ],
                "attachments": {"notes.txt": f"{candidate} on {task}"},
            }
            for candidate in ("careful", "hasty")
            for task in range(8)
            for _ in range(2)
        )
    return room.scorebook_bounded("demo")


@pytest.fixture
def stored(room):
    """Records one Attempt and reads it back."""

    def stored(**fields):
        outcome = {} if fields.keys() & {"reward", "passed", "fault", "error"} else {"reward": 1}
        fields = {"candidate": "a", "environment": "t", **outcome, **fields}
        return room.attempt_bounded(room.experiment("one").record(**fields))

    return stored


@pytest.fixture
def command():
    """What the command prints with --json."""

    def command(*arguments):
        line = [sys.executable, "-m", "scorestone", *arguments, "--json"]
        return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)

    return command


@pytest.fixture
def python():
    """Starts a script, and ends it with the test."""
    started = []

    def python(script, *arguments):
        line = [sys.executable, "-u", "-c", script, *map(os.fspath, arguments)]
        started.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield python
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def other_writer(book, python):
    """Another process, which holds the writer's turn until its input is closed."""
    holder = python(
        "import sqlite3, sys\n"
        "connection = sqlite3.connect('scorestone.db')\n"
        "connection.execute('BEGIN IMMEDIATE')\n"
        "print('held')\n"
        "sys.stdin.read()"
    )
    assert holder.stdout.readline() == "held\n"
    return holder
