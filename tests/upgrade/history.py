"""What the release writes into a ledger, and what it then answers."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ledgers import wait_until

EXAMPLES = Path(__file__).parents[2] / "examples"

# Its last cell does not end while the file $HOLD exists.
INTERRUPTED = """
name = "interrupted"
environments = "tasks.csv"
verifier = 'grep -q yes "$SCORESTONE_OUTPUT"'

[[candidates]]
name = "echo"
command = 'while [ "$SCORESTONE_TASK" = t4 ] && [ -e "$HOLD" ]; do sleep 0.1; done; cat'
env = ["HOLD"]
"""


def chat(task, answer, passed):
    call = {"id": "call-1", "type": "function", "function": {"name": "look", "arguments": '{"at": "é"}'}}
    return {
        "model": "toy",
        "task": task,
        "passed": passed,
        "style": 0.25,
        "note": f"on {task}",
        "input_tokens": 100,
        "output_tokens": 10,
        "checks": {"builds": True, "tests": passed},
        "messages": [
            {"role": "user", "content": f"Solve {task}."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "call-1", "content": "line\r\nline"},
            {"role": "assistant", "content": answer},
        ],
    }


class Inputs:
    """Made-up files, the examples and, where there is one, the corpus of real results."""

    def __init__(self, folder):
        self.folder = folder
        self.hold = folder / "hold"
        self.knapsack = EXAMPLES / "knapsack" / "experiment.toml"
        self.interrupted = self.write("project/experiment.toml", INTERRUPTED)
        self.write("project/tasks.csv", "id,prompt\nt1,yes\nt2,no\nt3,yes!\nt4,yes?\n")

        self.scores = self.write("scores.csv", "model,task,reward\na,x,1\na,y,0.5\nb,x,0\nb,y,\n")
        self.changed_scores = self.write("changed/scores.csv", self.scores.read_text().replace("0.5", "0.75"))
        self.later = self.write("later.csv", "model,task,passed\nc,x,yes\nc,y,no\n")
        self.removed = self.table("removed", chat("unwanted", "Garbage.", False))
        more = self.write("more.csv", "model,task,reward\na,x,0\nb,x,1\n")
        chats = self.table("chats", chat("leak", "Erase this.", False), chat("sum", "4", True))
        omitted = self.table("omitted", chat("private", "Left out.", True))
        styled = self.table("styled", chat("verse", "A rhyme.", True))
        prices = {"toy": {"input_cost_per_token": 3e-6, "output_cost_per_token": 15e-6}}

        # The arguments of each import.
        self.made_up = [
            [EXAMPLES / "results.csv"],
            [self.scores],
            [more, "--name", "scores", "--append"],
            [chats, "--prices", self.write("prices.json", json.dumps(prices))],
            [omitted, "--scores-only"],
            [styled, "--scorer", "style", "--repetitions", 2],
        ]
        self.real = [[case, "--name", case.name] for case in self.copy_corpus()]

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def table(self, name, *rows):
        return self.write(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def copy_corpus(self):
        shared = os.environ.get("SHARED")
        if not shared:
            return []
        cases = sorted(path.parent for path in Path(shared, "corpus").rglob("expected.json"))
        assert cases
        ignore = shutil.ignore_patterns("expected.json")
        return [
            shutil.copytree(case, self.folder / f"{case.parent.name}-{case.name}", ignore=ignore)
            for case in cases
        ]


def experiments(command, ledger):
    return {listed["name"]: listed for listed in command(ledger, "list")}


def attempt_ids(command, ledger, name, *filters):
    return [cell["attempt"] for cell in command(ledger, "cells", name, *filters) if cell["attempt"]]


def write_history(released, ledger, inputs):
    for arguments in inputs.made_up + inputs.real:
        released(ledger, "import", *arguments)
    released(ledger, "import", inputs.scores, "--room", "other")
    released(ledger, "run", inputs.knapsack)

    [leak] = attempt_ids(released, ledger, "chats", "--environment", "leak")
    released(ledger, "purge", leak, "--yes")
    released(ledger, "import", inputs.removed)
    released(ledger, "rm", "removed", "--yes")

    inputs.hold.touch()
    try:
        with released.killed(ledger, "run", inputs.interrupted, "--jobs", 1):
            wait_until(lambda: experiments(released, ledger).get("interrupted", {}).get("pending") == 3)
    finally:
        inputs.hold.unlink()
    ledger.settle()


def answer(command, ledger, question):
    done = command.attempt(ledger, *question)
    is_json = question[0] != "cat" and done.stdout
    return {"exit": done.returncode, "output": json.loads(done.stdout) if is_json else done.stdout}


def ask(command, ledger, questions):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        answers = pool.map(lambda question: answer(command, ledger, question), questions)
        return dict(zip(questions, answers, strict=True))


def assert_includes(found, wanted, where=""):
    """Equality, except that `found` may have fields that `wanted` lacks."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key in wanted:
            assert key in found, f"{where} lacks {key}"
            assert_includes(found[key], wanted[key], f"{where}.{key}")
    elif isinstance(wanted, list) and isinstance(found, list):
        assert len(found) == len(wanted), where
        for index, item in enumerate(wanted):
            assert_includes(found[index], item, f"{where}[{index}]")
    else:
        assert found == wanted, where


def assert_answers(command, ledger, answers):
    assert answers
    assert_includes(ask(command, ledger, list(answers)), answers)


def questions_beneath(command, ledger, name, every_attempt):
    """Reads of an experiment's current version, and of all its Attempts or only the last."""
    summary = command(ledger, "summary", name)
    questions = [
        ("summary", name),
        ("cells", name),
        ("cat", summary["id"]),
        ("cat", summary["scorecards"][0]),
    ]
    ids = attempt_ids(command, ledger, name)
    for id in ids if every_attempt else ids[-1:]:
        attempt = command(ledger, "attempt", id)
        questions += [("attempt", id), ("transcript", id), ("cat", attempt["content_id"])]
        questions += [("cat", attachment["id"]) for attachment in attempt["attachments"][-1:]]
    return questions


@dataclass
class Answers:
    """What the release says about the ledger that it wrote."""

    experiments: dict
    beneath: dict
    logs: dict
    room: dict

    @staticmethod
    def of(released, ledger):
        listed = experiments(released, ledger)
        published = [name for name in listed if listed[name]["current"]]

        def beneath(name):
            return ask(released, ledger, questions_beneath(released, ledger, name, name == "chats"))

        logs = [("list", "scores"), ("summary", "scores~1"), ("summary", "scores", "--room", "other")]
        return Answers(
            experiments=listed,
            beneath={name: beneath(name) for name in published},
            logs=ask(released, ledger, logs),
            room=ask(released, ledger, [("list",), ("verify",), ("verify", "--room", "other")]),
        )

    def assert_unchanged(self, command, ledger):
        """The Room has nothing more or less, and every byte beneath its ids is as it was."""
        assert_answers(command, ledger, self.room)

    def assert_kept(self, command, ledger):
        """The Room may have more, but each experiment has its id, and every byte beneath is as it was."""
        assert_includes(experiments(command, ledger), self.experiments)
        assert_answers(command, ledger, self.logs | self.beneath["chats"])
        self.assert_sound(command, ledger)

    def assert_sound(self, command, ledger):
        before = self.room["verify",]["output"]
        assert_includes(
            command(ledger, "verify"), {key: before[key] for key in ["sound", "omitted", "purged"]}
        )

    def assert_read_alike(self, command, ledger):
        for answers in self.beneath.values():
            assert_answers(command, ledger, answers)
        self.assert_kept(command, ledger)
