"""Times Scorestone and its peers in one run. `bench/run` builds what this needs."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

# The peers read these as they are imported.
os.environ.update(DO_NOT_TRACK="1", MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")

import formats
import frames
import growth
import search
import versus
import viewer
import wide
from timing import ROOT, SCORESTONE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help="any of: peers, search, frames, formats, growth, wide, viewer, postgres (default: peers and wide)",
    )
    parser.add_argument(
        "--data", type=Path, default=ROOT / "target/bench-data", help="where workloads are kept"
    )
    parser.add_argument(
        "--only",
        default="",
        help="only the rows or shapes whose names contain this; for shapes, several with ; between",
    )
    options = parser.parse_args()
    parts: dict[str, Callable[[Path], object]] = {
        "peers": lambda scratch: versus.run(options.data, scratch, options.only),
        "search": lambda scratch: search.run(options.data, scratch),
        "frames": lambda scratch: frames.run(options.data, scratch),
        "formats": lambda scratch: formats.run(),
        "growth": lambda scratch: growth.run(scratch, options.only),
        "wide": lambda scratch: wide.run(scratch, options.only),
        "viewer": lambda scratch: viewer.run(scratch, options.only),
        "postgres": lambda scratch: subprocess.run(
            [ROOT / "bench/postgres.sh", SCORESTONE, "--only", options.only], check=True
        ),
    }
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    for part in options.parts or ["peers", "wide"]:
        # Beside the build, because a temporary folder may be in memory, where fsync costs nothing.
        with tempfile.TemporaryDirectory(dir=ROOT / "target") as scratch:
            parts[part](Path(scratch))


if __name__ == "__main__":
    main()
