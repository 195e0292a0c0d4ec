import pandas as pd
import pytest

import scorestone


@pytest.fixture
def experiment(room):
    with room.experiment("board") as experiment:
        for candidate, passes in {"ace": [1, 1, 1], "bot": [1, 1, 0]}.items():
            for task, passed in enumerate(passes):
                messages = [{"role": "user", "content": "go"}, {"role": "assistant", "content": "done"}]
                experiment.record(
                    candidate=candidate, environment=task, passed=bool(passed), messages=messages
                )
    return experiment


def passes(room):
    return {row["name"]: row["passed"] for row in room.scorebook_bounded("board").summary().candidates}


def test_each_call_is_one_version_of_the_log(room, experiment):
    review = experiment.review
    first = room.scorebook_bounded("board").cells()[0]["attempt"]
    tried = review.overrule(first, passed=False, reason="cheated", author="ada", dry_run=True)
    assert tried.id is None and "100.0% → 66.7%" in repr(tried) and review.log() == []

    made = review.overrule(first, passed=False, reason="cheated", author="ada", cites=[2])
    assert made.moved == tried.moved and made.id == room.scorebook_bounded("board").id
    review.rename(candidate="b*", to="cat", reason="typo", author="ada")
    review.tag({"org": "Acme", "size": 7}, candidate="cat", author="ada")
    review.exclude(environment=[2], reason="broken", author="ada")
    assert passes(room) == {"cat": 2, "ace": 1}
    review.retract(made.assessments[0]["id"], reason="did not", author="bo")
    log = review.log()
    assert [entry["action"] for entry in log] == ["overrule", "rename", "tag", "tag", "exclude", "retract"]
    assert (log[0]["cites"], log[0]["reason"], log[0]["retracted"]) == ([2], "cheated", True)
    assert len(experiment.versions()) == 6


def test_a_data_frame_of_scores_is_applied_and_adopted(room, experiment):
    cells = pd.DataFrame(room.scorebook_bounded("board").cells())
    scores = cells[["attempt"]].assign(action="score", score="human", value=0.25, reason=float("nan"))
    experiment.review.apply(scores[1:].to_dict("records"), author="ada")
    adopted = experiment.review.adopt("human", pass_at=0.5, reason="graded", author="ada")
    assert adopted.to_dict()["summary"]["review"]["unscored"] == 1
    assert passes(room) == {"ace": 1, "bot": 0}


@pytest.mark.parametrize(
    "chosen", [{"environment": []}, {"environment": None}, {"enviroment": 1}, {"only": "won"}]
)
def test_a_filter_that_is_empty_or_misspelt_does_not_widen_the_selection(experiment, chosen):
    with pytest.raises(scorestone.UsageError):
        experiment.review.exclude(candidate="ace", reason="why", author="ada", **chosen)
    assert len(experiment.versions()) == 1


def test_what_is_not_there_is_not_found(room, experiment):
    with pytest.raises(scorestone.NotFoundError, match='nearest name is "ace"'):
        experiment.review.exclude(candidate="acee", reason="why", author="ada")
    with pytest.raises(scorestone.NotFoundError, match="has no version"):
        room.experiment("other").review.exclude(candidate="ace", reason="why", author="ada")


def test_views_read_the_reviewed_board_unless_they_are_raw(room, experiment):
    first = room.scorebook_bounded("board").cells()[0]["attempt"]
    experiment.review.overrule(first, passed=False, reason="cheated", author="ada")
    book, raw = room.scorebook_bounded("board"), room.scorebook_bounded("board", raw=True)
    assert book.summary().review["overruled"] == 1 and raw.summary().review is None
    assert [cell["decided_by"] for cell in book.cells()[:2]] == ["overrule", None]
    assert raw.cells()[0]["passed"] and "decided_by" not in raw.cells()[0]
    assert room.history("board").versions[0]["candidates"][0]["kind"] == "corrected"
    assert room.history("board", raw=True).versions[0]["review"] is None

    [step] = book.change_from(raw).steps
    assert (step["assessments"][0]["reason"], step["moved"][0]["before"]["score"]) == ("cheated", 1)
    attempt = room.attempt_bounded(first)
    assert attempt.passed and not attempt.reviews()[0]["outcome"]["passed"]


def test_the_empty_cells_of_a_data_frame_are_empty(room, experiment):
    rows = [
        {"action": "rename", "candidate": "bot", "to": "Bot", "reason": "its name", "author": "kim"},
        {"action": "exclude", "environment": "2"},
    ]
    table = pd.DataFrame(rows).to_dict("records")
    with pytest.raises(scorestone.Error, match="line 2: it needs a reason"):
        experiment.review.apply(table)
    experiment.review.apply(table, reason="broken", author="ada")
    assert passes(room) == {"ace": 2, "Bot": 2}
    said = [(one["author"], one["reason"]) for one in experiment.review.log()]
    assert said == [("kim", "its name"), ("ada", "broken")]
