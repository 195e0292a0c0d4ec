"""Slices, groups and the table of environments."""

import pytest

import scorestone


@pytest.fixture
def book(room):
    with room.experiment("x") as experiment:
        for candidate, solved in [("a", 3), ("b", 1)]:
            for task in range(4):
                metadata = {"level": task, "web": task < 2, "labels": ["all", f"t{task}"]}
                experiment.record(
                    candidate=candidate, environment=task, passed=task < solved, metadata=metadata
                )
    return room.scorebook_bounded("x")


def scores(summary):
    return [row["strict_reward_mean"] for row in summary.candidates]


@pytest.mark.parametrize(
    "where", ["level<2", ["level>=0", "level!=2", "level!=3"], {"web": True}, {"level": [0, 1.0]}]
)
def test_a_slice_has_the_views_of_a_book(book, where):
    part = book.slice(where=where)
    assert scores(part.summary()) == scores(book.summary(where=where)) == [1.0, 0.5]
    assert part.compare().pairs == book.compare(where=where).pairs != book.compare().pairs
    assert part.cells() == book.cells(where=where)
    assert "4 of 8 Attempts" in repr(part.details())
    assert "4 of 8 Attempts" in part.report()


def test_groups_and_environments(book):
    groups = book.groups("labels", candidate="a")
    assert {value: scores(summary) for value, summary in groups.summaries.items()} == {
        "all": [0.75],
        **{f"t{task}": [float(task < 3)] for task in range(4)},
    }
    assert "counts under each" in repr(groups)
    assert [row["environment"] for row in book.environments().rows] == ["3", "1", "2", "0"]
    assert [row["environment"] for row in book.environments(disagree=("a", "b")).rows] == ["1", "2"]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"where": "levl=1"}, "metadata.level"),
        ({"where": {}}, "empty"),
        ({"where": 3}, "ending=timeout"),
        ({"were": "level=1"}, "no keyword were"),
    ],
)
def test_a_selection_that_means_nothing_is_refused(book, keywords, words):
    with pytest.raises(scorestone.UsageError, match=words):
        book.summary(**keywords)
