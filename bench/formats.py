"""Imports of each described format, beside a JSON Lines table with as many results in as many bytes."""

import itertools
import json
import random
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import ROOT, SCORESTONE, duration, print_header, print_row

Json = dict[str, Any]

DICE = random.Random(0)
WORDS = ["".join(DICE.choices("etaoinshrdlu", k=DICE.randint(2, 9))) for _ in range(2000)]
RESULTS = 10_000
TURNS = 8
TURN_BYTES = 500
REAL_SUBMISSION = ROOT.parent / "shared/formats/swe-bench/in"


def text(size: int) -> str:
    return " ".join(DICE.choices(WORDS, k=size // 5 + 1))[:size]


def talk(size: int = TURN_BYTES) -> list[Json]:
    return [{"role": ("user", "assistant")[turn % 2], "content": text(size)} for turn in range(TURNS)]


def write(file: Path, content: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))


def write_lines(file: Path, rows: list[Json]) -> None:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def table_rows(count: int, turn_bytes: int) -> list[Json]:
    return [
        {"model": "m", "task": f"t{n}", "passed": n % 2 == 0, "messages": talk(turn_bytes)}
        for n in range(count)
    ]


def swe_bench(folder: Path, count: int) -> None:
    for n in range(count):
        name = f"acme__sums-{n}"
        tests = {"PASS_TO_PASS": {"success": [f"test_{test}" for test in range(20)], "failure": []}}
        report = {"patch_is_None": False, "resolved": n % 2 == 0, "tests_status": tests}
        write(folder / "logs" / name / "report.json", {name: report})
        info = {"exit_status": "Submitted", "submission": text(500), "config": {"model": {"model_name": "m"}}}
        # Real trajectories are longer than any other format's results.
        messages = [message for _ in range(10) for message in talk()]
        write(folder / "trajs" / name / f"{name}.traj.json", {"info": info, "messages": messages})


def swe_bench_real(folder: Path, count: int) -> None:
    """Copies of real instances. Each copy's messages are numbered, so that none is stored only once."""
    names = sorted(entry.name for entry in (REAL_SUBMISSION / "trajs").iterdir())
    for n, name in zip(range(count), itertools.cycle(names)):
        for file in REAL_SUBMISSION.glob(f"*/{name}/*"):
            copy = folder / str(file.relative_to(REAL_SUBMISSION)).replace(name, f"{name}{n:04}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            content = file.read_text().replace(name, f"{name}{n:04}")
            copy.write_text(content.replace('"content": "', f'"content": "{n} '))


def terminal_bench(folder: Path, count: int) -> None:
    def trial(n: int) -> Json:
        tests = {f"test_{test}": "passed" for test in range(5)}
        named = {"id": n, "trial_name": f"t{n}.1-of-1.run", "task_id": f"t{n}", "instruction": text(1000)}
        return named | {"is_resolved": n % 2 == 0, "failure_mode": "unset", "parser_results": tests}

    write(folder / "results.json", {"results": [trial(n) for n in range(count)]})
    write(
        folder / "run_metadata.json",
        {"run_id": "run", "agent_name": "a", "model_name": "m", "no_rebuild": False},
    )


def tau(folder: Path, count: int) -> None:
    def result(n: int) -> Json:
        messages = [{"role": "system", "content": "# Airline Agent Policy"}, *talk()]
        return {"task_id": n, "reward": n % 2, "info": {"task": {"instruction": text(200)}}, "traj": messages}

    write(folder / "m.json", [result(n) for n in range(count)])


def tau2(folder: Path, count: int) -> None:
    def simulation(n: int) -> Json:
        messages = [message | {"usage": {"prompt_tokens": 9, "completion_tokens": 1}} for message in talk()]
        return {
            "id": n,
            "task_id": str(n),
            "trial": 0,
            "reward_info": {"reward": n % 2},
            "messages": messages,
        }

    info = {"num_trials": 1, "user_info": {}, "agent_info": {"llm": "m"}}
    tasks = [{"id": str(n), "user_scenario": text(200)} for n in range(count)]
    write(
        folder / "run.json",
        {"info": info, "tasks": tasks, "simulations": [simulation(n) for n in range(count)]},
    )


def verifiers(folder: Path, count: int) -> None:
    def rollout(n: int) -> Json:
        prompt, *completion = talk()
        return {
            "example_id": n,
            "prompt": [prompt],
            "completion": completion,
            "reward": n % 2,
            "metrics": {"a": 1},
        }

    write_lines(folder / "results.jsonl", [rollout(n) for n in range(count)])
    write(
        folder / "metadata.json",
        {"env_id": "sums", "model": "m", "num_examples": count, "rollouts_per_example": 1},
    )


def deepeval(folder: Path, count: int) -> None:
    def case(n: int) -> Json:
        metrics = [{"name": name, "score": 1, "success": True, "reason": text(300)} for name in "AB"]
        named = {"name": f"test_case_{n}", "input": text(500), "actualOutput": text(2000)}
        return named | {"success": n % 2 == 0, "metricsData": metrics}

    write(folder / "run.json", {"testCases": [case(n) for n in range(count)]})


def keyed(folder: Path, count: int) -> None:
    write(folder / "t.json", {row.pop("task"): row for row in table_rows(count, TURN_BYTES)})


def parquet(folder: Path, count: int) -> None:
    import polars

    table = polars.DataFrame(table_rows(count, TURN_BYTES))
    # Uncompressed, so that its bytes are those of its results.
    table.write_parquet(folder / "t.parquet", compression="uncompressed")


def cpu_ms(source: Path) -> float:
    """The least CPU time of three imports, each into a new ledger."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            command = [str(SCORESTONE), "import", str(source), "--ledger", f"{scratch}/ledger.db"]
            subprocess.run(command, capture_output=True, check=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return 1e3 * min(times)


def run() -> None:
    writers: list[Callable[[Path, int], None]] = [
        *([swe_bench_real] if REAL_SUBMISSION.exists() else []),
        swe_bench,
        terminal_bench,
        tau,
        tau2,
        verifiers,
        deepeval,
        keyed,
        parquet,
    ]
    print_header("Format", "Results", "MB", "CPU time", "As JSON Lines", "Ratio")
    for writer in writers:
        count = RESULTS // 10 if writer in (swe_bench, swe_bench_real) else RESULTS
        with tempfile.TemporaryDirectory() as scratch:
            folder, table = Path(scratch, "results"), Path(scratch, "table.jsonl")
            folder.mkdir()
            writer(folder, count)
            size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
            frame = len(json.dumps(table_rows(1, 0)[0]))
            write_lines(table, table_rows(count, (size // count - frame) // TURNS))
            own, plain = cpu_ms(folder), cpu_ms(table)
        print_row(
            [
                writer.__name__,
                count,
                f"{size / 1e6:.0f}",
                duration(own),
                duration(plain),
                f"{own / plain:.2f}",
            ]
        )
