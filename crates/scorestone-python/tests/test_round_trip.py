"""What `cells` and `export` write imports again to the same leaderboard."""

import random

import pytest

import scorestone

# Notes such as that on uneven repetitions are true of these boards.
pytestmark = pytest.mark.filterwarnings("ignore::scorestone.ResultsWarning")

CANDIDATES = ["plain", "=1+1", "a;-b", 'says "hi", twice', "007", "模型", "NaN"]
ENVIRONMENTS = ["7.0", "7", "total", "-x", "a/b", "1e5", "null", "é"]
FAULTS = ["error", "unscored", "rate-limit", "timeout", "verifier", "cancelled"]
SCALES = {
    "pass or fail": lambda dice: {"passed": dice.random() < 0.5},
    "partial credit": lambda dice: {"reward": dice.choice([0, 1, 1e-7, dice.random()])},
    "a pass mark": lambda dice: {"reward": dice.uniform(0, 100), "pass_at": 60},
    "no pass mark": lambda dice: {"reward": dice.choice([-1e21, 1234.0, 1.234, dice.uniform(-9, -1)])},
    "a loss": lambda dice: {"reward": dice.random(), "pass_at": 0.3, "lower_is_better": True},
}
WRITERS = {
    "a.csv": ["cells", "-o", "a.csv"],
    "b.csv": ["cells", "--columns", "all,checks", "-o", "b.csv"],
    "c.jsonl": ["cells", "-o", "c.jsonl"],
    "d.json": ["cells", "-o", "d.json"],
    "e.parquet": ["cells", "-o", "e.parquet"],
    "f": ["export", "-o", "f"],
    "g": ["export", "--format", "jsonl", "-o", "g"],
}
# Those that have every column.
WHOLE = {"b.csv", "f", "g"}


def attempt(dice, scale):
    cached = dice.randrange(100)
    spend = {
        "model": "m",
        "cost_usd": dice.choice([None, 0, 1e-9, dice.randrange(10**10) / 10**9]),
        "input_tokens": cached + dice.randrange(10**7),
        "output_tokens": dice.choice([None, 1000]),
        "cache_read_tokens": cached,
    }
    return {
        **({"fault": dice.choice(FAULTS)} if dice.random() < 0.2 else scale(dice)),
        **(spend if dice.random() < 0.8 else {}),
        "ending": dice.choice([None, "finished", "timeout"]),
        "checks": {"builds": dice.random() < 0.5},
        "metadata": {"prompt": dice.choice("ab"), "score": dice.random(), "model": "other", "run": 3},
        "messages": [{"role": "user", "content": "go"}],
    }


def record(room, dice, scale, benchmarks=(None,)):
    """Some pairs have no entry, and the others up to three."""
    with room.experiment("board") as experiment:
        experiment.record_many(
            {"candidate": candidate, "environment": task, "benchmark": benchmark, **attempt(dice, scale)}
            for candidate in CANDIDATES
            for benchmark in benchmarks
            for task in ENVIRONMENTS
            for _ in range(dice.randrange(4))
        )


def leaderboard(book, is_whole):
    """The summary without its ids, and without what only further columns hold."""
    summary = book.summary().to_dict()
    for row in summary["candidates"]:
        del row["digest"]
        if not is_whole:
            del row["endings"], row["spend"]["by_model"]
    keys = ("candidates", "environments", "repetitions", "lower_is_better", "has_pass_mark", "worst_reward")
    return {key: summary[key] for key in keys}


def outcomes(book):
    ids = ("attempt", "decided_by", "assessment")
    return [{key: value for key, value in cell.items() if key not in ids} for cell in book.cells()]


def assert_round_trips(room, command):
    original = room.scorebook_bounded("board")
    for path, arguments in WRITERS.items():
        command(*arguments, "board")
        with scorestone.open(f"{path}.db") as ledger:
            ledger.room().import_results(path, name="again")
            again = ledger.room().scorebook_bounded("again")
            assert leaderboard(again, path in WHOLE) == leaderboard(original, path in WHOLE), path
            assert outcomes(again) == outcomes(original), path


@pytest.mark.parametrize("scale", SCALES)
def test_on_every_scale(room, command, scale):
    record(room, random.Random(scale), SCALES[scale])
    assert_round_trips(room, command)


def test_with_several_benchmarks(room, command):
    record(room, random.Random(1), SCALES["pass or fail"], benchmarks=("maps", "sums"))
    assert_round_trips(room, command)


def test_with_missing_cells(room, command, folder):
    (folder / "uneven.csv").write_text("candidate,task,score\na,x,1\na,x,0.5\na,y,0\nb,x,1\n")
    room.import_results("uneven.csv", name="board", repetitions=3)
    assert [row["missing"] for row in room.scorebook_bounded("board").summary().candidates] == [3, 5]
    assert_round_trips(room, command)


def test_after_a_review(room, command):
    record(room, random.Random(2), SCALES["partial credit"])
    ids = [cell["attempt"] for cell in room.scorebook_bounded("board").cells()]
    review = room.experiment("board").review
    review.overrule(ids[::5], passed=False, reason="Cheats")
    review.overrule(ids[1::9], fault="verifier", reason="Broken")
    review.exclude(attempt=ids[2::11], reason="Duplicates")
    review.exclude(environment="total", reason="Flaky")
    review.rename(candidate="007", to="plain", reason="One agent")
    review.tag({"variant": "new"}, candidate="模型")
    assert_round_trips(room, command)


def test_with_withheld_evidence(room, command):
    record(room, random.Random(3), SCALES["pass or fail"])
    room.purge(room.scorebook_bounded("board").cells()[0]["attempt"])
    assert_round_trips(room, command)
