import inspect
import re
import shutil
from pathlib import Path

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


def test_everything_public_has_a_docstring():
    for name in set(scorestone.__all__) - {"__version__"}:
        thing = getattr(scorestone, name)
        members = (
            [member for key, member in vars(thing).items() if key[0] != "_"] if inspect.isclass(thing) else []
        )
        for documented in [thing, *members]:
            assert documented.__doc__, documented
