"""Labels, loops that are run again, and history."""

import pickle
import warnings

import pytest

import scorestone


def loop(experiment, tasks, **more):
    for task in tasks:
        experiment.record(candidate="a", environment=task, passed=True, **more)


@pytest.fixture(autouse=True)
def no_other_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", scorestone.ResultsWarning)
        yield


@pytest.mark.parametrize("is_killed", [True, False])
def test_a_loop_that_starts_over_is_warned_once(room, is_killed):
    if is_killed:
        loop(room.experiment("x"), range(2))
    else:
        with pytest.raises(ZeroDivisionError), room.experiment("x") as experiment:
            loop(experiment, (1 // n for n in [2, 1, 0]))
    with pytest.warns(scorestone.ResultsWarning, match="recorded") as caught, room.experiment("x") as again:
        loop(again, range(4))
    assert len(caught) == 1
    with room.experiment("x") as further:
        loop(further, range(4))


def test_a_loop_can_resume(room):
    loop(room.experiment("x"), range(2))
    with room.experiment("x") as experiment:
        done = experiment.recorded()
        assert done == {("a", "0"): 1, ("a", "1"): 1}
        loop(experiment, [task for task in range(4) if ("a", str(task)) not in done])
    assert len(room.scorebook_bounded("x").cells()) == 4
    assert room.experiment("x").recorded(benchmark="other") == {}


def test_workers_and_numbered_repetitions_are_not_warned(room):
    experiment = room.experiment("x", label="mon")
    loop(experiment, range(2), repetition=0)
    loop(room.experiment("x", label="mon"), range(2), repetition=0)
    loop(pickle.loads(pickle.dumps(experiment)), range(2))
    assert experiment.recorded() == {("a", "0"): 2, ("a", "1"): 2}


def test_a_label_names_the_run_and_its_version(room):
    for label in ["mon", "tue"]:
        with room.experiment("x", label=label) as experiment:
            assert experiment.recorded() == {}
            loop(experiment, range(2), repetition=0, ending="timeout")
    with pytest.warns(scorestone.ResultsWarning), room.experiment("x", label="tue") as experiment:
        loop(experiment, [0])
    experiment = room.experiment("x")
    attempt = experiment.record(candidate="a", environment=0, passed=False, ending="limit")
    experiment.publish(label="wed")
    assert room.attempt_bounded(attempt).ending == "limit"
    assert [version["label"] for version in experiment.versions()] == ["wed", "tue", "tue", "mon"]
    assert len(room.scorebook_bounded("x").cells()) == 6

    history = room.history("x")
    assert history.candidates[0]["environments"][0]["last_flip"]["label"] == "wed"
    assert "4 versions" in repr(history)
    assert room.history("absent") is None
    with pytest.raises(scorestone.UsageError):
        room.experiment("x", label="")
    with pytest.raises(scorestone.InputError):
        loop(experiment, [0], ending="happy")


def test_an_import_takes_a_label(room, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("model,task,passed\na,t,yes\n")
    for label in ["mon", "tue", "mon"]:
        room.import_results(table, label=label)
    assert [version["label"] for version in room.history("t").versions] == ["tue", "mon"]


def publish_each_and_raise(room):
    with pytest.raises(KeyError), room.experiment("x") as experiment:
        for task in range(3):
            loop(experiment, [task])
            experiment.publish()
        raise KeyError


def publish_what_was_left(room):
    loop(room.experiment("x"), range(3))
    room.experiment("x").publish()


def block_for_each(room, tasks=range(3)):
    for task in tasks:
        with room.experiment("x") as experiment:
            loop(experiment, [task])


def one_block(room, tasks):
    with room.experiment("x") as experiment:
        loop(experiment, tasks)


@pytest.mark.parametrize("stop", [publish_each_and_raise, publish_what_was_left, block_for_each])
@pytest.mark.parametrize("again", [one_block, block_for_each])
@pytest.mark.parametrize("whole_runs", [0, 1])
def test_starting_over_is_warned_of_though_all_was_published(room, stop, again, whole_runs):
    for _ in range(whole_runs):
        one_block(room, range(6))
    stop(room)
    with pytest.warns(scorestone.ResultsWarning, match="recorded"):
        again(room, range(6))
    again(room, range(6))


@pytest.mark.parametrize("run", [one_block, block_for_each])
def test_further_repetitions_of_a_whole_run_are_not_warned(room, run):
    for tasks in [[0, 0, 1, 1, 2, 2], [0, 1, 2, 0, 1, 2], [2, 0, 1], [1, 1, 2, 2, 0, 0]]:
        run(room, tasks)


def test_a_label_that_comes_back_is_warned_of(room):
    for label in ["mon", "tue"]:
        with room.experiment("x", label=label) as experiment:
            loop(experiment, range(2))
    with pytest.warns(scorestone.ResultsWarning), room.experiment("x", label="mon") as experiment:
        loop(experiment, [0])


@pytest.mark.parametrize("first", [None, "mon", "wed", "9"])
def test_a_night_that_was_left_pending_is_a_run_of_its_own(room, first):
    with room.experiment("x", label="sun") as experiment:
        loop(experiment, range(6))
    loop(room.experiment("x", label=first), range(6))
    with room.experiment("x", label="tue") as experiment:
        experiment.record_many({"candidate": "a", "environment": task, "passed": False} for task in range(6))
    runs = room.history("x").candidates[0]["runs"]
    assert [(run["label"], run["score"]) for run in runs] == [("sun", 1), (None, 1), ("tue", 0)]
    assert not room.scorebook_bounded("x").change_from(room.scorebook_bounded("x~1"), max_drop=0.9).passed
