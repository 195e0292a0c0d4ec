import functools
import os
import signal
import time
from pathlib import Path

import pytest

import scorestone


@pytest.fixture
def review(room, book):
    return room.experiment("demo").review


def is_careful(case):
    case.spend(usd=0.5)
    assert case.transcript.startswith("[1] user\n| do ")
    notes = case.attachments["notes.txt"].read_text()
    return {
        "passed": notes.startswith("careful"),
        "explanation": notes,
        "cites": [case.messages[1]["number"]],
    }


def test_a_function_scores_and_its_scores_are_adopted(review):
    report = review.judge("careful", is_careful, jobs=2)
    assert (report["progress"]["scored"], report["progress"]["usd"]) == (32, 16)
    assert report["agreement"]["certified"]["only_judge_failed"] == 2
    assert review.judge("careful", is_careful, dry_run=True)["reused"] == 32
    assert review.log()[0]["reason"].startswith(("careful on", "hasty on"))
    adopted = review.adopt("careful", reason="it reads the notes")
    assert adopted.to_dict()["agreement"] == report["agreement"]
    assert "judge against" in repr(adopted)


def test_a_command_is_run_from_the_current_folder(review):
    Path("judge.sh").write_text("grep -q 'do 0' && echo $YES || echo 0")
    report = review.judge("first", "sh judge.sh", env=["YES=1"], timeout=30, candidate="hasty", blind=True)
    assert report["agreement"]["certified"]["rate"] == 1
    assert report["plan"]["files"] == ["judge.sh"]


def test_an_exception_is_no_score_and_its_cost_counts(review):
    def broken(case):
        case.spend(usd=1)
        raise RuntimeError("out of credit")

    with pytest.warns(scorestone.ResultsWarning) as caught:
        report = review.judge("s", broken)
    assert "out of credit" in str(caught[0].message)
    assert (report["progress"]["failed"], report["stopped"]) == (5, "5 failures in a row")
    with pytest.warns(scorestone.ResultsWarning, match="budget"):
        assert review.judge("s", is_careful, budget=6)["progress"]["scored"] == 2


def test_a_function_is_known_by_its_code_and_constants(review):
    def make(rubric):
        calls = 0

        async def judge(case):
            nonlocal calls
            calls += 1
            return len(rubric)

        return judge

    first = make("short")
    scored = [
        review.judge("s", judge)["progress"]["scored"]
        for judge in (first, first, make("short"), make("longer"))
    ]
    assert scored == [32, 0, 0, 32]
    with pytest.raises(scorestone.UsageError, match="version"):
        review.judge("s", functools.partial(is_careful))
    with pytest.raises(scorestone.UsageError, match="for a command"):
        review.judge("s", is_careful, timeout=1)


def test_ctrl_c_keeps_the_answer_that_is_under_way(review, interruptible):
    calls = []

    def judge(case):
        calls.append(case.attempt["id"])
        if len(calls) == 3:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.5)
        return True

    with pytest.raises(KeyboardInterrupt):
        review.judge("s", judge)
    review.judge("s", judge)
    assert len(calls) == len(set(calls)) == 32
