import dataclasses
import datetime
import json
import math
from pathlib import Path

import numpy
import pandas
import pytest
from openai.types.chat import ChatCompletionMessage

import scorestone

# Made up, in the shape of a provider's key.
KEY = "sk-ant-api03-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 3


def attached(room, attempt):
    return {one["name"]: room.attachment(attempt, one["name"]).read() for one in attempt.attachments}


def test_attempts_are_pending_until_the_block_ends(room):
    with room.experiment("x") as experiment:
        id = experiment.record(candidate="a", environment="t", reward=1)
        assert room.attempt_bounded(id).passed
        assert room.scorebook_bounded("x") is None
        assert room.experiments()[0]["pending"] == 1
    assert [cell["attempt"] for cell in room.scorebook_bounded("x").cells()] == [id]
    assert experiment.publish() is None


def test_a_block_that_raises_still_publishes(room):
    with pytest.raises(ZeroDivisionError), room.experiment("x") as experiment:
        experiment.record(candidate="a", environment="t", reward=1)
        raise ZeroDivisionError
    assert len(room.scorebook_bounded("x").cells()) == 1


def test_a_killed_process_loses_nothing(room, python):
    child = python(
        "import itertools, scorestone\n"
        "with scorestone.open().room().experiment('x') as experiment:\n"
        "    for n in itertools.count():\n"
        "        print(experiment.record(candidate='a', environment=n, reward=1))"
    )
    ids = [child.stdout.readline().strip() for _ in range(20)]
    child.kill()
    child.wait()
    book = room.scorebook_bounded(room.experiment("x").publish())
    assert set(ids) <= {cell["attempt"] for cell in book.cells()}
    assert room.verify().complete


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"reward": 0.5}, (False, 0.5, None)),
        ({"reward": True}, (True, 1, None)),
        ({"reward": 7}, (None, 7, None)),
        ({"reward": 7, "pass_at": 5}, (True, 7, None)),
        ({"reward": 7, "pass_at": 5, "lower_is_better": True}, (False, 7, None)),
        ({"reward": 0.5, "lower_is_better": True}, (None, 0.5, None)),
        ({"reward": numpy.float32(0.25), "passed": numpy.True_}, (True, 0.25, None)),
        ({"passed": numpy.int64(0)}, (False, 0, None)),
        ({"reward": None}, (None, None, "unscored")),
        ({"reward": numpy.float32("nan"), "passed": pandas.NA}, (None, None, "unscored")),
        ({"error": "boom"}, (None, None, "error")),
        ({"error": "boom", "reward": 0}, (False, 0, None)),
        ({"error": TimeoutError(), "fault": "timeout"}, (None, None, "timeout")),
    ],
)
def test_outcomes(stored, fields, outcome):
    attempt = stored(**fields)
    assert (attempt.passed, attempt.reward, attempt.fault) == outcome


def test_an_experiment_of_losses_takes_no_gains(room):
    with room.experiment("losses") as experiment:
        for candidate, loss in [("poor", 30), ("good", 12)]:
            id = experiment.record(candidate=candidate, environment="t", reward=loss, lower_is_better=True)
        with pytest.raises(scorestone.Error, match="lower for others"):
            experiment.record(candidate="other", environment="t", reward=1)
    assert room.attempt(id).lower_is_better
    rows = room.scorebook_bounded("losses").summary().candidates
    assert [(row["name"], row["passed"]) for row in rows] == [("good", None), ("poor", None)]


def test_every_field_comes_back(room, stored):
    started = datetime.datetime(2026, 1, 2, tzinfo=datetime.timezone.utc)
    attempt = stored(
        environment=numpy.int32(12),
        benchmark="suite",
        checks={"builds": numpy.True_, "skipped": None},
        scores={"style": numpy.float64(0.5)},
        usage={"m": {"cost_usd": 0.125, "input_tokens": numpy.int64(10)}, "judge": {"cost_usd": 1}},
        started=started,
        duration=datetime.timedelta(seconds=1.5),
        error=KeyError("gone"),
        reward=0,
        metadata={"loss": numpy.array([1.5, math.inf]), "at": started, "file": Path("x"), 3: 2**200},
    )
    shown, files = attempt.to_dict(), attached(room, attempt)
    assert (attempt.environment, shown["benchmark"]) == ("12", "suite")
    assert (attempt.checks, attempt.scores) == ({"builds": True}, {"style": 0.5})
    assert attempt.spend["usd"]["total"] == 1.125
    assert attempt.spend["input"] == {"total": None, "known": 10, "unknown": 1}
    assert shown["timing"] == {"started_us": 1_767_312_000_000_000, "duration_us": 1_500_000}
    assert files["error.txt"] == b"KeyError: 'gone'\n"
    metadata = {"loss": [1.5, "inf"], "at": started.isoformat(), "file": "x", "3": str(2**200)}
    assert json.loads(files["metadata.json"]) == metadata


def test_messages_as_clients_have_them(room, stored):
    @dataclasses.dataclass
    class Turn:
        role: str
        content: str

    call = {"id": "c1", "type": "function", "function": {"name": "ls", "arguments": '{"a": 1}'}}
    attempt = stored(
        messages=[
            Turn("system", "be brief \ud83d"),
            {"role": "user", "content": [{"type": "text", "text": "list"}]},
            ChatCompletionMessage(role="assistant", tool_calls=[call], annotations=[]),
            {"role": "tool", "tool_call_id": "c1", "content": "a.txt"},
        ]
    )
    messages = list(room.transcript(attempt))
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "tool"]
    assert messages[0]["text"].startswith("be brief \ufffd") and messages[1]["text"] == "list"
    assert messages[2]["tool_calls"] == [{"id": "c1", "name": "ls", "arguments": '{"a": 1}'}]
    assert messages[3]["tool_results"] == [{"call": "c1", "text": "a.txt", "failed": False}]
    assert attempt.attachments == []
    assert list(room.transcript(stored(messages=messages))) == messages


def test_what_a_message_cannot_hold_is_attached(room, stored):
    messages = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,x"}}]}]
    assert json.loads(attached(room, stored(messages=messages))["messages.json"]) == messages


def test_what_is_over_the_ceilings_is_attached(room, stored):
    checks = {f"test {n}": True for n in range(1025)}
    files = attached(room, stored(checks=checks, messages=[{"role": "user", "content": "x"}] * 4097))
    assert json.loads(files["overflow/checks.json"]) == checks
    assert files["overflow/transcript.jsonl"].count(b"\n") == 4097


def test_secrets_are_removed_everywhere(room, stored):
    Path("env.txt").write_text(f"key {KEY}")
    attempt = stored(
        candidate=f"a {KEY}",
        checks={KEY: True},
        error=RuntimeError(KEY),
        messages=[{"role": "user", "content": f"use\n{KEY}", "extra": KEY}],
        attachments={"file": Path("env.txt"), "text": KEY},
        metadata={"password": "opensesame"},
        config={"api_key": "opensesame"},
    )
    files = attached(room, attempt)
    assert len(files) == 6
    kept = repr([attempt.to_dict(), list(room.transcript(attempt)), files])
    assert KEY[-20:] not in kept and "opensesame" not in kept


def test_a_config_tells_candidates_apart(stored):
    configs = [{"t": 0, "p": 1, "api_key": "first-key"}, {"api_key": "second-key", "p": 1, "t": 0}, {"t": 1}]
    first, same, other = (stored(config=config).to_dict()["candidate_digest"] for config in configs)
    assert first == same != other


def test_a_numbered_repetition_is_replaced_by_a_later_one(room):
    for rewards in ([0, 0.25, 0.5], [1]):
        with room.experiment("x") as experiment:
            for repetition, reward in reversed(list(enumerate(rewards))):
                experiment.record(candidate="a", environment="t", repetition=repetition, reward=reward)
    assert [cell["reward"] for cell in room.scorebook("x").cells()] == [1, 0.25, 0.5]
    assert [cell["reward"] for cell in room.scorebook("x~1").cells()] == [0, 0.25, 0.5]


def test_prices_fill_in_the_cost(room):
    Path("prices.json").write_text('{"m": {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}}')
    experiment = room.experiment("x", prices="prices.json")
    id = experiment.record(
        candidate="a", environment="t", reward=1, model="m", input_tokens=100, output_tokens=50
    )
    assert room.attempt(id).spend["usd"]["total"] == 0.0002


def test_a_data_frame_with_gaps(room):
    frame = pandas.DataFrame(
        {"candidate": "a", "environment": [1, 2], "reward": [1, None], "input_tokens": [7, None]}
    )
    first, second = map(room.attempt, room.experiment("x").record_many(frame.to_dict("records")))
    assert (first.spend["input"]["total"], second.spend["input"]["total"], second.fault) == (
        7,
        None,
        "unscored",
    )
    with pytest.raises(scorestone.UsageError, match="to_dict"):
        room.experiment("x").record_many(frame)


def test_a_generator_may_reuse_a_small_file(room):
    def rows(size):
        for n in range(3):
            Path("out.bin").write_bytes(bytes([n]) * size)
            yield {"candidate": "a", "environment": n, "reward": 1, "attachments": {"out": Path("out.bin")}}
        Path("out.bin").unlink()

    attempts = map(room.attempt, room.experiment("x").record_many(rows(1)))
    assert [room.attachment(attempt, "out").read(1) for attempt in attempts] == [b"\0", b"\1", b"\2"]
    with pytest.raises(scorestone.InputError, match="file changed"):
        room.experiment("y").record_many(rows(9 << 20))
    assert [listed["name"] for listed in room.experiments()] == ["x"]


def cycle():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rewrad": 1}, "rewrad: there is no such field"),
        ({"candidate": None}, "give a candidate"),
        ({"candidate": ""}, "candidate: a name has"),
        ({"environment": True}, "environment: expected text"),
        ({"reward": math.inf}, "reward: expected a finite number"),
        ({"reward": "1"}, "reward: expected a finite number"),
        ({"passed": "false"}, "passed: expected True"),
        ({"passed": 0.5}, "passed: expected True"),
        ({"fault": "timeout"}, "a fault has no reward"),
        ({"fault": "oops", "reward": None}, "the faults are error, "),
        ({"checks": {"builds": "no"}}, "checks: builds: expected True"),
        ({"input_tokens": 1.5}, "input_tokens: expected a whole number"),
        ({"input_tokens": -1}, "input_tokens: expected a whole number"),
        ({"cost_usd": -1}, "cost_usd: expected dollars"),
        ({"cost_usd": 1, "usage": {"m": {}}}, "not both"),
        ({"messages": "hello"}, "messages: expected a list"),
        ({"messages": cycle()}, "messages: nested more than"),
        ({"metadata": {"x": object()}}, "metadata: object has no JSON form"),
        ({"attachments": {"x": Path("absent.txt")}}, "absent.txt: "),
        ({"attachments": {"x": Path(".")}}, "not a regular file"),
        ({"attachments": {str(n): b"" for n in range(4093)}}, "at most 4092"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_recorded(room, fields, cause):
    good = {"candidate": "a", "environment": "t", "reward": 1}
    with pytest.raises(scorestone.Error, match=cause):
        room.experiment("x").record(**good | fields)
    with pytest.raises(ValueError, match=f"^row 2: .*{cause}"):
        room.experiment("x").record_many([good, good, good | fields])
    assert room.experiments() == []


def test_an_outcome_is_needed(room):
    with pytest.raises(scorestone.UsageError, match="give a reward"):
        room.experiment("x").record(candidate="a", environment="t", checks={"builds": True})
