"""Made-up results, written once as JSON Lines and once by Inspect itself, with its mock model."""

import json
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import peers

Row = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    candidates: int
    environments: int
    repetitions: int
    transcript_bytes: int = 0


SHAPES = {
    "board": Shape(4, 128, 8, 6000),
    "long": Shape(1, 10_000, 1, 6000),
    "talkative": Shape(4, 250, 5, 50_000),
    "huge": Shape(1, 1, 1, 3_500_000),
}


@cache
def vocabulary() -> list[str]:
    return [word for word in " ".join(topics.values()).split() if word.isascii() and len(word) < 20]


def prose(dice: random.Random, size: int) -> str:
    """Pairs of words from Python's manual, which compress about as English does."""
    words, starts = vocabulary(), range(len(vocabulary()) - 1)
    pairs = (f"{words[start]} {words[start + 1]}" for start in dice.choices(starts, k=size // 8))
    return " ".join(pairs)[:size]


def rows(shape: Shape, first_candidate: int = 0) -> Iterator[Row]:
    dice, size = random.Random(first_candidate), shape.transcript_bytes
    prompts = [prose(dice, 500 if size else 0) for _ in range(shape.environments)]
    for candidate in range(first_candidate, first_candidate + shape.candidates):
        for environment, prompt in enumerate(prompts):
            for repetition in range(1, shape.repetitions + 1):
                row: Row = {
                    "candidate": f"agent-{candidate}",
                    "task": f"task-{environment}",
                    "rep": repetition,
                    "score": float(dice.random() < 0.3 + candidate % 10 / 20),
                    "input_tokens": dice.randrange(900, 1500),
                    "output_tokens": dice.randrange(200, 400),
                }
                if size:
                    turns = [prompt, *(prose(dice, (size - 500) // 5) for _ in range(5))]
                    roles = ["user", "assistant"] * 3
                    row["messages"] = [
                        {"role": role, "content": turn} for role, turn in zip(roles, turns, strict=True)
                    ]
                yield row


def write_lines(path: Path, lines: Iterable[Row]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)
    return path


@dataclass(frozen=True)
class Workload:
    """A folder that holds `jsonl/attempts.jsonl` and `inspect/*.eval`. What it lacks is written on first use."""

    folder: Path

    def table(self) -> Path:
        path = self.folder / "jsonl/attempts.jsonl"
        return path if path.exists() else write_lines(path, rows(SHAPES[self.folder.name]))

    def rows(self) -> list[Row]:
        return [json.loads(line) for line in self.table().read_text().splitlines()]

    def logs(self) -> list[Path]:
        folder = self.folder / "inspect"
        if not folder.exists():
            peers.inspect_replay(self.rows(), unfinished := self.folder / "unfinished")
            unfinished.rename(folder)
        return sorted(folder.glob("*.eval"))
