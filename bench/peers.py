"""Inspect and MLflow, each by its fastest documented way to do the same work. Neither verifies anything."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]

CANDIDATE, VERIFIER = "echo 42 > answer", "grep -qx 42 answer"
QUIET: dict[str, Any] = {
    "display": "none",
    "log_realtime": False,
    "log_model_api": False,
    "ctl_server": False,
}


def inspect_replay(rows: list[Row], folder: Path) -> None:
    """Has Inspect log these results: one log for each candidate, and one model call for each attempt."""
    for candidate, own in itertools.groupby(rows, key=lambda row: row["candidate"]):
        replay_candidate(candidate, {(row["task"], row["rep"]): row for row in own}, folder)


def replay_candidate(name: str, rows: dict[tuple[str, int], Row], folder: Path) -> None:
    import inspect_ai
    from inspect_ai import dataset, model, scorer, solver

    by_last_turn = {row["messages"][-2]["content"]: row for row in rows.values()}

    def answer(messages: Any, *_: Any) -> Any:
        row = by_last_turn[messages[-1].text]
        used = {key: row[key] for key in ("input_tokens", "output_tokens")}
        output = model.ModelOutput.from_content(name, row["messages"][-1]["content"])
        return output.model_copy(update={"usage": model.ModelUsage(**used, total_tokens=sum(used.values()))})

    async def converse(state: Any, generate: Any) -> Any:
        speakers = {"user": model.ChatMessageUser, "assistant": model.ChatMessageAssistant}
        turns = rows[state.sample_id, state.epoch]["messages"][1:-1]
        state.messages += [speakers[turn["role"]](content=turn["content"]) for turn in turns]
        return await generate(state)

    async def look_up(state: Any, target: Any) -> Any:
        return scorer.Score(value=rows[state.sample_id, state.epoch]["score"])

    task = inspect_ai.Task(
        name="made-up",
        dataset=[
            dataset.Sample(row["messages"][0]["content"], id=key[0])
            for key, row in rows.items()
            if key[1] == 1
        ],
        epochs=max(repetition for _, repetition in rows),
        solver=solver.solver("converse")(lambda: converse)(),
        scorer=scorer.scorer([scorer.mean()], name="reward")(lambda: look_up)(),
    )
    mock = model.get_model(f"mockllm/{name}", custom_outputs=answer, memoize=False)
    (log,) = inspect_ai.eval(task, mock, log_dir=str(folder), **QUIET)
    if log.status != "success":
        raise RuntimeError(log.error)


def inspect_board(logs: Iterable[Path]) -> list[float]:
    from inspect_ai.log import read_eval_log_sample_summaries

    summaries = map(read_eval_log_sample_summaries, logs)
    return sorted(statistics.fmean(sample.scores["reward"].value for sample in log) for log in summaries)


def inspect_cells(count: int, jobs: int, scratch: Path) -> None:
    """Runs the candidate and the verifier of each cell in a folder of its own."""
    import inspect_ai
    from inspect_ai import dataset, scorer, solver, util

    async def work(state: Any, generate: Any) -> Any:
        await util.sandbox().exec(["sh", "-c", CANDIDATE])
        return state

    async def verify(state: Any, target: Any) -> Any:
        return scorer.Score(value=(await util.sandbox().exec(VERIFIER.split())).success)

    task = inspect_ai.Task(
        dataset=[dataset.Sample("go") for _ in range(count)],
        solver=solver.solver("work")(lambda: work)(),
        scorer=scorer.scorer([scorer.mean()], name="verify")(lambda: verify)(),
        sandbox="local",
    )
    limits = {"max_samples": jobs, "max_subprocesses": jobs, "log_buffer": count}
    (log,) = inspect_ai.eval(task, "mockllm/model", log_dir=str(scratch), **QUIET, **limits)
    if log.results.scores[0].metrics["mean"].value != 1:
        raise RuntimeError("a trivial cell failed")


def bare_cells(count: int, jobs: int, scratch: Path) -> None:
    """The floor: the same two shells for each cell, started by xargs, with nothing recorded."""
    with tempfile.TemporaryDirectory(dir=scratch) as root:
        worlds = [tempfile.mkdtemp(dir=root) for _ in range(count)]
        for command in (CANDIDATE, VERIFIER):
            xargs = ["xargs", "-P", str(jobs), "-I", "@", "sh", "-c", command.replace("answer", "@/answer")]
            subprocess.run(xargs, input="\n".join(worlds).encode(), check=True)


class Mlflow:
    """A SQLite tracking store with local artifacts, and one run for each attempt."""

    def __init__(self, folder: Path) -> None:
        import mlflow

        folder.mkdir()
        self.client = mlflow.MlflowClient(f"sqlite:///{folder}/runs.db")
        self.experiment = self.client.create_experiment("made-up", (folder / "files").as_uri())

    def record(self, row: Row) -> str:
        from mlflow.entities import Metric

        tags = {key: row[key] for key in ("candidate", "task", "rep")}
        run: str = self.client.create_run(self.experiment, tags=tags).info.run_id
        self.client.log_batch(
            run, [Metric(key, row[key], 0, 0) for key in ("score", "input_tokens", "output_tokens")]
        )
        self.client.log_text(run, json.dumps(row["messages"]), "messages.json")
        self.client.set_terminated(run)
        return run

    def messages(self, run: str) -> Any:
        from mlflow.artifacts import load_dict

        return load_dict(f"{self.client.get_run(run).info.artifact_uri}/messages.json")


if __name__ == "__main__":
    print(inspect_board(map(Path, sys.argv[1:])))
