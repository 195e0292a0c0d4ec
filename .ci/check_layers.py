"""Fails if source files of one crate name each other in a circle. Re-exports are followed to their origin."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

COMMENT_OR_STRING = re.compile(r"""//[^\n]*|r(#+)".*?"\1|'(?:\\.|[^'\\])'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s*mod \w+ \{.*", re.DOTALL)
USE = re.compile(r"\buse\s+([^;]+);")
QUALIFIED = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


def leaves(tree: str) -> Iterator[tuple[str, Module]]:
    """Each name that a `use` brings in, with its path."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        members = [group[1] + member.strip() for member in group[2].split(",") if member.strip()]
        tree = tree[: group.start()] + ",".join(members) + tree[group.end() :]
    for leaf in tree.split(","):
        path, _, alias = leaf.strip().removesuffix("::self").partition(" as ")
        yield alias or path.split("::")[-1], tuple(path.split("::"))


class Crate:
    def __init__(self, source: Path) -> None:
        self.imports: dict[Module, dict[str, Module]] = {}
        self.bodies: dict[Module, str] = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            if "tests" in parts or parts == ("main",):
                continue
            module = parts[:-1] if parts[-1] in ("mod", "lib") else parts
            code = TEST_MODULE.sub("", COMMENT_OR_STRING.sub("", file.read_text()))
            self.imports[module] = dict(leaf for tree in USE.findall(code) for leaf in leaves(tree))
            self.bodies[module] = USE.sub("", code)

    def home(self, module: Module, path: Module) -> Module:
        """The file that defines what `path` means in `module`. Other crates' items count as its own."""
        if not path:
            return module
        first, rest = path[0], path[1:]
        if first in ("crate", "super", "self"):
            return self.home({"crate": (), "super": module[:-1], "self": module}[first], rest)
        if (*module, first) in self.bodies:
            return self.home((*module, first), rest)
        imported = self.imports[module].get(first)
        return self.home(module, imported + rest) if imported and imported[0] != first else module

    def needs(self, module: Module) -> set[Module]:
        body = self.bodies[module]
        names = [(word,) for word in set(re.findall(r"\w+", body)) & set(self.imports[module])]
        paths = [tuple(path.split("::")) for path in QUALIFIED.findall(body)]
        return {self.home(module, path) for path in names + paths} - {module}


def first_circle(graph: dict[Module, set[Module]]) -> list[Module]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def circles(crate: Crate) -> Iterator[list[Module]]:
    """Circles among the files, and among the folders at each depth."""
    files = {module: crate.needs(module) for module in crate.bodies}
    for depth in range(1, max(map(len, files)) + 1):
        folders: dict[Module, set[Module]] = {}
        for module, needed in files.items():
            folders.setdefault(module[:depth], set()).update(other[:depth] for other in needed)
        if circle := first_circle({folder: needed - {folder} for folder, needed in folders.items()}):
            yield circle


def main() -> None:
    found = [
        f"{source}: " + " -> ".join("::".join(module) or "crate" for module in circle)
        for source in sorted(Path("crates").glob("*/src"))
        for circle in circles(Crate(source))
    ]
    sys.exit("\n".join(dict.fromkeys(found)) or None)


if __name__ == "__main__":
    main()
