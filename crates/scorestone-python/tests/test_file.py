"""The ledger's file, opened by other code in the process that uses it."""

import os
import shutil
import signal
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import scorestone

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="open file description locks")

FILES = ["scorestone.db", "scorestone.db-wal", "scorestone.db-shm"]


def count(connection):
    return connection.execute("SELECT count(*) FROM attempts").fetchall()[0][0]


def query():
    with closing(sqlite3.connect("scorestone.db")) as connection:
        count(connection)


def checkpoint():
    with closing(sqlite3.connect("scorestone.db")) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def back_up():
    for name in FILES:
        shutil.copy(name, f"backup-{name}")


def back_up_beside_sqlite3():
    with closing(sqlite3.connect("scorestone.db")) as connection:
        count(connection)
        back_up()


def open_again():
    scorestone.open("scorestone.db").rooms()


def descriptors(folder):
    links = [link for link in Path("/proc/self/fd").iterdir() if link.exists()]
    return [link for link in links if link.readlink().parent == folder]


def record(room, environment):
    return room.experiment("x").record(candidate="a", environment=environment, reward=1)


def import_elsewhere(command, name):
    Path("other.csv").write_text(f"candidate,environment,reward\n{name},t,1\n")
    command("import", "other.csv", "--name", name)


@pytest.mark.parametrize("meddle", [query, checkpoint, back_up, back_up_beside_sqlite3, open_again])
def test_opening_the_file_loses_nothing(ledger, room, command, meddle):
    for turn in range(3):
        record(room, f"before {turn}")
        meddle()
        command("list")
        record(room, f"after {turn}")
        import_elsewhere(command, f"other{turn}")
    room.experiment("x").publish()
    ledger.close()
    assert command("verify", "--complete")["attempts"] == 9
    assert not any(map(os.path.exists, FILES[1:]))


def test_a_connection_of_sqlite3_keeps_its_locks_when_ours_close(ledger, room, command, folder):
    record(room, "first")
    with closing(sqlite3.connect("scorestone.db")) as connection:
        assert count(connection) == 1
        ledger.close()
        kept = len(descriptors(folder))
        for turn in range(3):
            import_elsewhere(command, f"other{turn}")
            record(room, turn)
            ledger.close()
            assert count(connection) == 3 + 2 * turn
        assert len(descriptors(folder)) == kept
    assert room.verify()
    ledger.close()
    assert descriptors(folder) == []


def test_a_forked_child_does_not_keep_a_dead_parents_locks(room, ledger, python):
    parent = python(
        "import ctypes, os, sys, scorestone\n"
        "experiment = scorestone.open().room().experiment('x')\n"
        "experiment.record(candidate='a', environment='t', reward=1)\n"
        "if ctypes.PyDLL(None).fork() == 0:\n"
        "    print('forked')\n"
        "sys.stdin.read()\n"
        "os._exit(0)"
    )
    assert parent.stdout.readline() == "forked\n"
    parent.send_signal(signal.SIGKILL)
    parent.wait()
    record(room, "next")
    ledger.close()
    assert not any(map(os.path.exists, FILES[1:]))


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can act as another user")
def test_a_reader_who_may_not_write_follows_the_owner_and_may_come_to_write(python):
    script = (
        "import json, os, sys, scorestone\n"
        "os.seteuid(65534)\n"
        "room = scorestone.open(sys.argv[1]).room()\n"
        "for line in sys.stdin:\n"
        "    if line == 'write\\n':\n"
        "        room.experiment('x').record(candidate='b', environment='t', reward=1)\n"
        "    print(len(room.scorebook_bounded('x').cells()))"
    )
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        path = Path(folder, "scorestone.db")
        ledger = scorestone.open(path)
        reader = python(script, path)

        def ask(line):
            print(line, file=reader.stdin, flush=True)
            return int(reader.stdout.readline())

        for turn in range(1, 7):
            record(ledger.room(), turn)
            ledger.room().experiment("x").publish()
            if turn < 4:
                ledger.close()
                os.utime(path, (turn, turn))
            assert [ask("read"), ask("read")] == [turn, turn]
        for file in Path(folder).iterdir():
            file.chmod(0o666)
        assert ask("write") == 6
        ledger.close()


def test_a_closed_ledger_is_whole_in_its_file_beside_a_connection_of_sqlite3(ledger, room):
    record(room, "first")
    with closing(sqlite3.connect("scorestone.db")) as connection:
        assert count(connection) == 1
        record(room, "second")
        ledger.close()
        shutil.copy("scorestone.db", "backup.db")
    with closing(sqlite3.connect("backup.db")) as backup:
        assert count(backup) == 2


def test_a_record_says_when_its_evidence_was_purged_before(room):
    experiment = room.experiment("purged")
    shared = {"attachments": {"notes.txt": "the same"}, "candidate": "a", "reward": 1}
    room.purge(experiment.record(environment="one", **shared))
    with pytest.warns(scorestone.ResultsWarning, match="1 new Attempt .* purged"):
        experiment.record(environment="two", **shared)
