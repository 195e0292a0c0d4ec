"""Runs the projects that `init` writes with the real agents, against a mock provider. See steps/agents.sh."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cell_records import Cell, read_cells
from mock_provider import ANSWER, THOUGHT, Provider

AGENTS = ["claude-code", "codex", "gemini"]

KEYS = {
    "ANTHROPIC_API_KEY": "made-up-key-1",
    "CODEX_API_KEY": "made-up-key-2",
    "GEMINI_API_KEY": "made-up-key-3",
}

# Dollars for a token. With the mock provider's counts, a request costs 0.00114.
PRICE = {"input_cost_per_token": 1e-6, "cache_read_input_token_cost": 1e-7, "output_cost_per_token": 1e-5}

# How each scenario of the mock provider must end: its timeout in seconds, then passed, fault and ending.
TROUBLES = {
    "dawdles": (20, True, None, "timeout"),
    "leaves-a-job": (200, True, None, "finished"),
    "refuses": (200, False, None, "finished"),
    "rambles": (200, False, None, "limit"),
    "hangs": (20, None, "api", "timeout"),
    # Whether an agent gives up before its time is over depends on the agent.
    "wrong-key": (20, None, "authentication", None),
    "throttled": (20, None, "rate-limit", None),
}

GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


CODEX_SETTINGS = """openai_base_url = "{url}/v1"
chatgpt_base_url = "{url}"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
otel.metrics_exporter = "none"
"""


def write_launchers(folder: Path, installed: Path, url: str) -> None:
    """Commands that send each agent to `url` with its telemetry off, so that the project runs as written."""

    def configure(name: str, text: str) -> str:
        return f'mkdir -p "$HOME/{Path(name).parent}"; printf %s {shlex.quote(text)} > "$HOME/{name}"'

    preparations = {
        "claude": f"export ANTHROPIC_BASE_URL={url} CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
        "codex": configure(".codex/config.toml", CODEX_SETTINGS.format(url=url)),
        "gemini": f"export GOOGLE_GEMINI_BASE_URL={url}; "
        + configure(".gemini/settings.json", json.dumps(GEMINI_SETTINGS)),
    }
    folder.mkdir()
    for name, preparation in preparations.items():
        (folder / name).write_text(
            f'#!/bin/sh\n{preparation}\nexec {shlex.quote(f"{installed}/{name}")} "$@"\n'
        )
        (folder / name).chmod(0o755)


class Project:
    """What `init` writes for an agent, with a provider and a HOME of its own."""

    def __init__(self, binary: str, installed: Path, folder: Path, agent: str, scenario: str) -> None:
        self.binary = binary
        self.folder = folder / "project"
        self.provider = Provider()
        (folder / "home").mkdir(parents=True)
        write_launchers(folder / "bin", installed, f"http://127.0.0.1:{self.provider.server_port}/{scenario}")
        self.variables = {**KEYS, "HOME": f"{folder}/home", "PATH": f"{folder}/bin:{os.environ['PATH']}"}
        init = [binary, "init", str(self.folder), "--agent", agent]
        subprocess.run(init, env=self.variables, check=True, capture_output=True)

    def edit(self, old: str, new: str) -> None:
        file = self.folder / "experiment.toml"
        assert old in file.read_text(), old
        file.write_text(file.read_text().replace(old, new))

    def run(self, *options: str) -> list[Cell]:
        command = [self.binary, "run", *options]
        done = subprocess.run(command, cwd=self.folder, env=self.variables, capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr.decode()
        return read_cells(self.binary, self.folder, self.variables)


def check_solves(project: Project, agent: str) -> None:
    """As written, and then with a named model and its price."""
    cells = project.run()
    assert [(cell.attempt["passed"], cell.attempt["ending"]) for cell in cells] == [(True, "finished")] * 2, (
        cells
    )
    for cell in cells:
        calls = [call for message in cell.messages for call in message["tool_calls"]]
        results = [result for message in cell.messages for result in message["tool_results"]]
        assert [call["id"] for call in calls] == [result["call"] for result in results], cell
        assert len(calls) == 2 and "sort -n input.txt" in calls[1]["arguments"], cell
        assert "fig" in results[0]["text"] or "200" in results[0]["text"], cell
        assert cell.messages[-1]["text"] == ANSWER, cell
        # Gemini CLI does not print its reasoning.
        assert cell.messages[1]["reasoning"] == ("" if agent == "gemini" else THOUGHT), cell
        assert re.search(r':version "[^"]*\d+\.\d+\.\d+', cell.attempt["value"]), cell
        assert set(cell.attempt["spend"]["by_model"]) == set(project.provider.served), cell
        assert (cell.total("usd") is not None) == (agent == "claude-code"), cell
    requests = len(project.provider.served)
    for measure, tokens in {"input": 1000, "cache_read": 400, "output": 50, "reasoning": 20}.items():
        assert sum(cell.total(measure) for cell in cells) == requests * tokens, (measure, cells)

    project.edit('# model = "..."', 'model = "made-up-model"')
    (project.folder.parent / "prices.json").write_text(json.dumps({"made-up-model": PRICE}))
    cells = project.run("--prices", "../prices.json")
    assert project.provider.served[requests:] == ["made-up-model"] * 6, project.provider.served
    # Claude Code states a cost for any model, which for this one is a guess.
    assert [(cell.attempt["passed"], cell.total("usd")) for cell in cells] == [(True, 0.00342)] * 2, cells


def check_trouble(project: Project, scenario: str) -> None:
    timeout, passed, fault, ending = TROUBLES[scenario]
    project.edit('timeout = "5m"', f"timeout = {timeout}")
    shutil.rmtree(project.folder / "tasks/numbers")
    [cell] = project.run()
    assert (cell.attempt["passed"], cell.attempt["fault"]) == (passed, fault), cell
    assert ending in (None, cell.attempt["ending"]), cell
    assert cell.attempt["timing"]["duration_us"] < 60e6, cell
    if fault is None:
        # Codex does not count an answer that was cut short.
        requests = 2 if passed else 1
        assert cell.total("input") >= requests * 1000 and cell.total("output") >= requests * 50, cell
        assert any(message["tool_results"] for message in cell.messages), cell


def main(binary: str, installed: Path) -> None:
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the agents must have no network"
    with tempfile.TemporaryDirectory() as folder:

        def check(agent: str, scenario: str) -> None:
            project = Project(binary, installed, Path(folder, agent, scenario), agent, scenario)
            if scenario == "solves":
                check_solves(project, agent)
            else:
                check_trouble(project, scenario)

        # Most of the time goes into waiting for timeouts.
        with ThreadPoolExecutor(4) as pool:
            checks = [pool.submit(check, agent, it) for it in ["solves", *TROUBLES] for agent in AGENTS]
        for done in checks:
            done.result()
    print(f"agents: each passes 2 of 2, and is judged rightly in {len(TROUBLES)} kinds of trouble")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
