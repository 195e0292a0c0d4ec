"""What a judge that is a function gets, and how its answer reaches the library."""

from __future__ import annotations

import functools
import json
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ._errors import UsageError


class Case:
    """One Attempt, as a judge gets it. Its files are there until the judge returns."""

    def __init__(self, world: str | Path, usage: str | Path) -> None:
        self._world = Path(world)
        self._usage = Path(usage)

    @property
    def world(self) -> Path:
        """The folder that a command would start in."""
        return self._world

    @functools.cached_property
    def attempt(self) -> dict[str, Any]:
        """Its `id`, `environment`, `ending` and, unless the judge is blind, `candidate` and `certified`."""
        return dict(json.loads((self._world / "attempt.json").read_bytes()))

    @functools.cached_property
    def messages(self) -> list[dict[str, Any]]:
        """Its Messages, each with the `number` by which it is cited."""
        return list(json.loads((self._world / "transcript.json").read_bytes()))

    @property
    def transcript(self) -> str:
        """Its Messages as plain text."""
        return (self._world / "transcript.txt").read_text("utf-8")

    @property
    def attachments(self) -> dict[str, Path]:
        """The file of each Attachment, by name."""
        return {one["name"]: self._world / one["path"] for one in self.attempt["attachments"]}

    def spend(self, **usage: str | float | None) -> None:
        """Adds to the judgment's cost, also if it then fails: `usd`, or `model`, `input` and `output`."""
        with self._usage.open("a", encoding="utf-8") as file:
            file.write(_json(usage) + "\n")


def call(function: Callable[[Case], object], world: str | Path, usage: str | Path) -> tuple[bool, str]:
    """Whether the function answered, and its answer as a command would print it, or else its traceback."""
    try:
        answer = function(Case(world, usage))
        if isinstance(answer, types.CoroutineType):
            import asyncio  # It is slow to import.

            answer = asyncio.run(answer)
        return True, "" if answer is None else answer if isinstance(answer, str) else _json(answer)
    except (Exception, SystemExit) as error:  # noqa: BLE001
        own_frames = error.__traceback__ and error.__traceback__.tb_next
        return False, "".join(traceback.format_exception(type(error), error, own_frames))


def _json(value: object) -> str:
    def plain(other: Any) -> object:
        if not hasattr(other, "tolist"):
            raise TypeError(f"a judge cannot answer with a {type(other).__name__}")
        return other.tolist()

    return json.dumps(value, default=plain)


def definition(function: object) -> str:
    """A text that changes when the function does: its code, and the helpers and constants that it names."""
    while not isinstance(function, types.FunctionType) and hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    if not isinstance(function, types.FunctionType):
        raise UsageError(
            "only a plain function tells when it has changed; give this judge a version",
            "invalid_argument",
        )
    return "\n".join(_parts(function, set()))


def _parts(function: types.FunctionType, seen: set[types.FunctionType]) -> Iterator[str]:
    seen.add(function)
    codes = list(_codes(function.__code__))
    yield from map(_text, codes)
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    values = [("DEFAULT", value) for value in defaults]
    names = sorted({name for code in codes for name in code.co_names})
    values += [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    written = {name for code in codes for name in _assigned(code)}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        if cell != types.CellType():
            values.append((name, cell.cell_contents))
    for name, value in values:
        if isinstance(value, types.FunctionType):
            is_own = value.__module__ == function.__module__
            yield from _parts(value, seen) if is_own and value not in seen else ()
        # A counter or a list of calls changes by itself, and a key changes no score.
        elif name not in written and not _is_credential(name) and _is_constant(value, name.isupper()):
            yield f"{name}={value!r}"


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _codes(constant)


def _text(code: types.CodeType) -> str:
    """What it does, without its place in its file. A set's order differs from one process to the next."""
    constants = [
        sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
        for constant in code.co_consts
        if not isinstance(constant, types.CodeType)
    ]
    return repr((code.co_code, code.co_names, constants))


def _assigned(code: types.CodeType) -> Iterator[str]:
    import dis

    stores = ("STORE_GLOBAL", "STORE_DEREF")
    return (step.argval for step in dis.get_instructions(code) if step.opname in stores)


def _is_credential(name: str) -> bool:
    return name.upper().rsplit("_", 1)[-1] in ("KEY", "TOKEN", "SECRET", "PASSWORD")


def _is_constant(value: object, may_be_mutable: bool) -> bool:
    if isinstance(value, dict) and may_be_mutable:
        value = list(value.items())
    if isinstance(value, tuple) or (isinstance(value, list) and may_be_mutable):
        return all(_is_constant(item, may_be_mutable) for item in value)
    return value is None or isinstance(value, (str, bytes, int, float))
