"""Has the real tools write the files in this folder, from made-up content. No model is called.

With Python 3.12:

    pip install swebench==5.0.2 mini-swe-agent==2.4.6 verifiers==0.1.11 deepeval==4.3.1 pyarrow polars duckdb
    pip install --no-deps terminal-bench==0.2.18
    python write.py
"""

import contextlib
import datetime
import decimal
import importlib.util
import json
import os
import shutil
import sys
import tempfile
import types
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PATCH = "diff --git a/sums.py b/sums.py\n-return a - b\n+return a + b\n"


def swe_bench() -> None:
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models.test_models import DeterministicModel, make_output
    from swebench.harness import constants
    from swebench.harness.grading import get_eval_report
    from swebench.harness.reporting import make_run_report
    from swebench.types import TestSpec

    # For each instance: the patch, and how the test that it must mend ends.
    runs = [(PATCH, "PASSED"), (PATCH, "FAILED"), ("", None), (PATCH, "no apply"), (PATCH, "error")]
    predictions = {}
    for number, (patch, status) in enumerate(runs, 1):
        instance = f"acme__sums-{number}"
        command = f"printf 'COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT\\n{patch}'"
        model = DeterministicModel(outputs=[make_output("I mend it.", [{"command": command}], cost=0.25)])
        agent = DefaultAgent(
            model, LocalEnvironment(), system_template="Mend code.", instance_template="{{task}}"
        )
        submission = agent.run("The sum is wrong.")["submission"]
        agent.save(Path(instance, f"{instance}.traj.json"), {"instance_id": instance})
        prediction = {"model_name_or_path": "mock/m-1.5", "instance_id": instance, "model_patch": submission}
        predictions[instance] = prediction
        if status is None:
            continue
        logs = constants.RUN_EVALUATION_LOG_DIR / "first.try" / "mock__m-1.5" / instance
        logs.mkdir(parents=True)
        (logs / "patch.diff").write_text(submission)
        if status in ("no apply", "error"):
            (logs / constants.LOG_INSTANCE).write_text(
                constants.APPLY_PATCH_FAIL if status == "no apply" else "Gone"
            )
            continue
        lines = [
            constants.START_TEST_OUTPUT,
            f"{status} test_add",
            "PASSED test_zero",
            constants.END_TEST_OUTPUT,
        ]
        (logs / constants.LOG_TEST_OUTPUT).write_text("\n".join(lines))
        spec = TestSpec(instance, "", [], "acme/sums", "1", ["test_add"], ["test_zero"], "parse_log_pytest")
        spec.eval_type = "pass_and_fail"
        report = get_eval_report(
            spec, prediction, str(logs / constants.LOG_TEST_OUTPUT), include_tests_status=True
        )
        (logs / constants.LOG_REPORT).write_text(json.dumps(report, indent=4))
    Path("preds.json").write_text(json.dumps(predictions, indent=2))
    make_run_report(
        predictions, [{"instance_id": f"acme__sums-{number}"} for number in range(1, 7)], "first.try"
    )


def terminal_bench() -> None:
    # Its packages import Docker and every agent. Its data classes need neither.
    root = Path(importlib.util.find_spec("terminal_bench").origin).parent
    for package in ("", ".agents", ".parsers", ".harness", ".utils"):
        module = sys.modules[f"terminal_bench{package}"] = types.ModuleType(package)
        module.__path__ = [str(root / package.lstrip("."))]
    from terminal_bench.harness.models import BenchmarkResults, RunMetadata, TrialResults

    trials = [
        ("add", 1, True, "unset"),
        ("add", 2, True, "agent_timeout"),
        ("sort.easy", 1, False, "context_length_exceeded"),
        ("sort.easy", 2, None, "test_timeout"),
        ("zip", 2, False, "agent_installation_failed"),
    ]
    results = BenchmarkResults()
    for task, attempt, resolved, mode in trials:
        tests = {"test_builds": "passed", "test_works": "passed" if resolved else "failed"}
        trial = TrialResults(
            trial_name=f"{task}.{attempt}-of-2.first",
            task_id=task,
            instruction=f"Do {task}.",
            is_resolved=resolved,
            failure_mode=mode,
            parser_results=None if resolved is None else tests,
            total_input_tokens=0 if task == "zip" else 100,
            total_output_tokens=0 if task == "zip" else 10,
            trial_started_at="2025-08-01T10:00:00+00:00",
            trial_ended_at="2025-08-01T10:01:30+00:00",
        )
        results.results.append(trial)
    metadata = RunMetadata(
        run_id="first",
        dataset_name="chores",
        dataset_version="0.1",
        output_path="runs",
        agent_name="terminus",
        model_name="mock/m",
        no_rebuild=False,
        cleanup=True,
        log_level=20,
        task_ids=["add", "sort.easy", "zip"],
        n_attempts=2,
    )
    Path("results.json").write_text(results.model_dump_json(indent=4))
    Path("run_metadata.json").write_text(metadata.model_dump_json(indent=4))


def verifiers() -> None:
    import verifiers as vf
    from verifiers.utils.save_utils import (
        GenerateOutputsBuilder,
        save_metadata,
        save_outputs,
        state_to_output,
    )

    call = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": "[1, 1]"}}
    completion = [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "2", "tool_call_id": "c1"},
    ]
    rollouts = [
        (0, 1.0, None),
        (1, 0.5, None),
        (0, 0.0, vf.SandboxError("gone")),
        (1, 0.0, vf.ToolParseError("bad")),
    ]
    run = GenerateOutputsBuilder(
        "sums", {"digits": 1}, "mock/m", None, 3, 2, None, {"temperature": 0.5}, Path()
    )
    for index, (example, reward, error) in enumerate(rollouts):
        state = {
            "example_id": example,
            "prompt": [{"role": "user", "content": f"1 + {example}?"}],
            "completion": completion,
            "answer": str(example + 1),
            "task": "sums",
            "info": {"level": "easy"},
            "reward": reward,
            "metrics": {"correct": float(reward == 1), "format": 1.0},
            "error": error,
            "timing": {"total_ms": 1500.0 + index},
            "usage": {"input_tokens": 7.0, "output_tokens": 2.0},
            "stop_condition": "has_error" if error else "no_tools_called",
        }
        run.add_outputs([state_to_output(state)])
    save_outputs(run.build_outputs(), Path())
    save_metadata(run.build_metadata(), Path())


def deepeval() -> None:
    from deepeval import evaluate
    from deepeval.evaluate import AsyncConfig, ErrorConfig
    from deepeval.metrics import BaseMetric
    from deepeval.test_case import LLMTestCase

    class Exact(BaseMetric):
        threshold = 0.5
        __name__ = "Exact"

        def measure(self, case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
            self.error = None
            if case.actual_output == "?":
                raise RuntimeError("the judge gave no answer")
            self.score = float(case.actual_output == case.expected_output)
            self.reason = f"It says {case.actual_output}."
            return self.score

        async def a_measure(self, case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
            return self.measure(case)

        def is_successful(self) -> bool:
            return self.error is None and self.score >= self.threshold

    class Length(Exact):
        __name__ = "Length"

        def measure(self, case: LLMTestCase, *args: Any, **kwargs: Any) -> float:
            self.score = len(case.actual_output) / 10
            return self.score

        def is_successful(self) -> bool:
            return self.score <= self.threshold

    answers = [("1 + 1?", "2", "2"), ("1 + 2?", "about 4", "3"), ("1 + 3?", "?", "4")]
    cases = [
        LLMTestCase(
            input=question, actual_output=given, expected_output=right, token_cost=0.01, metadata={"level": 1}
        )
        for question, given, right in answers
    ]
    evaluate(
        cases,
        [Exact(), Length()],
        hyperparameters={"model": "mock/m", "temperature": 0.5},
        async_config=AsyncConfig(run_async=False),
        error_config=ErrorConfig(ignore_errors=True),
    )
    shutil.copy(".deepeval/.latest_test_run.json", "latest.json")
    shutil.copy(".deepeval/.latest_run_full.json", "run.json")
    shutil.rmtree(".deepeval")


def parquet() -> None:
    import duckdb
    import polars
    import pyarrow as pa
    import pyarrow.parquet as pq

    talk = [{"role": "user", "content": "1 + 1?"}, {"role": "assistant", "content": "2"}]
    costs = [decimal.Decimal("0.05"), None, decimal.Decimal("12.00")]
    noon = datetime.datetime(2025, 3, 1, 12, tzinfo=datetime.UTC)
    table = pa.table(
        {
            "model": pa.array(["m"] * 3).dictionary_encode(),
            "task": ["add", "sort", "zip"],
            "reward": pa.array([1, 0.7, None], pa.float32()),
            "cost_usd": pa.array(costs, pa.decimal128(20, 2)),
            "usage": [
                {"input_tokens": 7, "output_tokens": 2},
                None,
                {"input_tokens": 1, "output_tokens": None},
            ],
            "messages": [talk, [], None],
            "grid": [[[1, None], [], None, [2]], None, [[3]]],
            "created": pa.array([noon, None, noon], pa.timestamp("ns", "UTC")),
            "date": [noon.date(), None, None],
        }
    )
    pq.write_table(table, "pyarrow.parquet")
    pq.write_table(table, "gzip.parquet", compression="gzip", data_page_version="2.0", row_group_size=2)
    polars.from_arrow(table).write_parquet("polars.parquet")
    duckdb.from_arrow(table).write_parquet("duckdb.parquet", compression="lz4")
    checks = pa.array([[("builds", True), ("works", False)]], pa.map_(pa.string(), pa.bool_()))
    pq.write_table(
        pa.table({"model": ["m"], "task": [7], "passed": [False], "checks": checks}), "map.parquet"
    )

    # Small files that would take much memory.
    many = pa.table({name: pa.repeat(1, 2_000_000) for name in ("model", "task", "reward")})
    pq.write_table(many, "many-rows.parquet", compression="zstd", max_rows_per_page=2_000_000)
    nulls = pa.ListArray.from_arrays([0, 40_000_000], pa.nulls(40_000_000, pa.int8()))
    pq.write_table(pa.table({"model": ["m"], "task": [1], "reward": [1], "list": nulls}), "long-list.parquet")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DEEPEVAL_TELEMETRY_OPT_OUT="1", MSWEA_GLOBAL_CONFIG_DIR=scratch, HOME=scratch)
        for write in (swe_bench, terminal_bench, verifiers, deepeval, parquet):
            folder = HERE / write.__name__
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            with contextlib.chdir(folder):
                write()


if __name__ == "__main__":
    main()
