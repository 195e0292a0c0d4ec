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
