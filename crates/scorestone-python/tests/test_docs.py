import inspect
import re
import shutil
from pathlib import Path

import duckdb

import scorestone


def test_the_manuals_examples_run_in_order(repository, capsys):
    shutil.copytree(repository / "examples", "examples")
    examples = re.findall(
        r"```python\n(.*?)```", (repository / "docs/python.md").read_text("utf-8"), re.DOTALL
    )
    assert len(examples) >= 5
    exec("\n".join(examples), {"__name__": "__main__"})  # noqa: S102
    assert "large-planner" in capsys.readouterr().out
    assert "large-planner" in Path("report.html").read_text("utf-8")


def test_the_examples_of_frames_run(repository, command, capsys):
    shutil.copytree(repository / "examples", "examples")
    page = (repository / "docs/frames.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})  # noqa: S102
    assert "large-planner" in capsys.readouterr().out

    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "sh", "input": {}}]}
    with scorestone.open().room().experiment("tools") as experiment:
        experiment.record(candidate="a", environment="t", passed=False, messages=[call, call])
    command("export", "tools")
    (query,) = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    assert duckdb.sql(query).fetchall() == [("a", "sh", 2)]


def test_everything_public_has_a_docstring():
    for name in set(scorestone.__all__) - {"__version__"}:
        thing = getattr(scorestone, name)
        members = (
            [member for key, member in vars(thing).items() if key[0] != "_"] if inspect.isclass(thing) else []
        )
        for documented in [thing, *members]:
            assert documented.__doc__, documented
