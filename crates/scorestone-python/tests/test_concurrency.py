import itertools
import multiprocessing
import os
import pickle
import signal
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scorestone

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="fork and signals"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning"),
]

# Only a hang waits this long.
PATIENCE = 120


def work(room, worker):
    """Records, publishes and reads, and returns the ids."""
    with room.experiment("shared") as experiment:
        ids = [experiment.record(candidate=f"w{worker}", environment=n, reward=1) for n in range(5)]
        row = {"candidate": f"w{worker}", "reward": 0}
        ids += experiment.record_many({**row, "environment": n} for n in range(5, 75))
    assert set(ids) <= published(room)
    return ids


def published(room):
    return {cell["attempt"] for cell in room.scorebook_bounded("shared").cells()} - {None}


def test_threads_share_a_room(room):
    with ThreadPoolExecutor(4) as pool:
        ids = {id for ids in pool.map(work, [room] * 4, range(4)) for id in ids}
    assert len(ids) == 300 and published(room) == ids and room.verify()


def test_other_threads_run_while_a_call_waits(room, other_writer):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(room.experiment("x").record, candidate="a", environment="t", reward=1)
        for _ in range(50):
            assert room.scorebook_bounded("demo")
        assert not waiting.done()
        other_writer.stdin.close()
        assert room.attempt(waiting.result(PATIENCE)).passed


def test_forked_children_use_the_ledger_that_their_parent_is_using(room, book):
    stop, context = threading.Event(), multiprocessing.get_context("fork")

    def busy(name):
        ids = []
        for n in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            if n < 200:
                ids.append(room.experiment("shared").record(candidate=name, environment=n, reward=1))
            assert room.scorebook_bounded("demo").id == book.id
        return ids

    def child(worker):
        assert len(book.cells()) == 32
        Path(f"{worker}.ids").write_text(" ".join(work(room, worker)))

    children = [context.Process(target=child, args=(worker,), daemon=True) for worker in range(6)]
    with ThreadPoolExecutor(3) as pool:
        threads = [pool.submit(busy, f"parent {n}") for n in range(3)]
        try:
            for process in children:
                process.start()
            for process in children:
                process.join(PATIENCE)
        finally:
            stop.set()
    assert [process.exitcode for process in children] == [0] * 6
    ids = {id for thread in threads for id in thread.result()}
    ids |= {id for path in Path().glob("*.ids") for id in path.read_text().split()}
    room.experiment("shared").publish()
    assert published(room) == ids and room.verify()


def test_a_child_forked_behind_pythons_back_is_refused_and_harms_nothing(room, book, python):
    parent = python(
        "import ctypes, os, scorestone\n"
        "experiment = scorestone.open().room().experiment('shared')\n"
        "experiment.record(candidate='before', environment='t', reward=1)\n"
        "if child := ctypes.PyDLL(None).fork():\n"
        "    os.waitpid(child, 0)\n"
        "try:\n"
        "    experiment.record(candidate='after', environment='t', reward=1)\n"
        "except scorestone.StorageError as error:\n"
        "    print(error.detail)"
    )
    assert parent.stdout.read() == "forked\n"
    room.experiment("shared").publish()
    assert len(published(room)) == 2 and room.verify()


@pytest.mark.skipif("SCORESTONE_TEST_POSTGRES" not in os.environ, reason="needs a PostgreSQL server")
def test_processes_share_a_ledger_in_postgresql():
    url = f"{os.environ['SCORESTONE_TEST_POSTGRES']}?schema=python_{uuid.uuid4().hex}"
    room, context = scorestone.open(url, artifacts="payloads").room(), multiprocessing.get_context("fork")
    work(room, 0)
    children = [context.Process(target=work, args=(room, worker), daemon=True) for worker in (1, 2)]
    for process in children:
        process.start()
    work(pickle.loads(pickle.dumps(room)), 3)
    for process in children:
        process.join(PATIENCE)
    assert [process.exitcode for process in children] == [0, 0]
    assert len(published(room)) == 300


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_experiment_travels_to_a_pool(room, book, method, monkeypatch):
    rows = [[{"candidate": "a", "environment": n, "reward": 1}] for n in range(8)]
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    with room.experiment("shared") as experiment, multiprocessing.get_context(method).Pool(2) as pool:
        ids = pool.map_async(experiment.record_many, rows).get(PATIENCE)
    assert published(room) == {id for [id] in ids}


@pytest.mark.parametrize(
    "call",
    [
        lambda room: room.experiment("x").record(candidate="a", environment="t", reward=1),
        lambda room: room.experiment("x").record_many([{"candidate": "a", "environment": "t", "reward": 1}]),
        lambda room: room.import_results("results.csv"),
        lambda room: room.copy("demo", room, name="x"),
        lambda room: room.gc(),
    ],
    ids=["record", "record_many", "import", "copy", "gc"],
)
def test_ctrl_c_stops_a_call_that_would_never_end(room, other_writer, call, interruptible):
    Path("results.csv").write_text("model,task,passed\na,t,yes\n")
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call(room)
    finally:
        timer.cancel()
    other_writer.stdin.close()
    assert [listed["name"] for listed in room.experiments()] == ["demo"]
    assert room.experiment("x").record(candidate="a", environment="t", reward=1)


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("scorestone.open().room().run('experiment.toml', jobs=1)", -signal.SIGINT),
        ("sys.argv[1:] = ['run', '-j1']; sys.exit(scorestone._native.main())", 1),
    ],
    ids=["library", "command"],
)
def test_ctrl_c_stops_a_run_and_keeps_what_has_finished(room, python, call, code):
    Path("tasks.csv").write_text("id,prompt\n1,0\n2,600\n")
    Path("experiment.toml").write_text(
        "name = 'slow'\nenvironments = 'tasks.csv'\nverifier = 'true'\n"
        "[[candidates]]\nname = 'sleeper'\ncommand = 'sleep $(cat)'\n"
    )
    child = python(f"import scorestone, signal, sys; signal.signal(2, signal.default_int_handler); {call}")
    while not any(listed["pending"] for listed in room.experiments()):
        assert child.poll() is None
        threading.Event().wait(0.02)
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == code
    assert [cell["passed"] for cell in room.scorebook_bounded("slow").cells()] == [True, None]
