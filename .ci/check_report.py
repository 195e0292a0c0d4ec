"""Usage: check_report.py BINARY. Opens reports of made-up results in Chromium, on a desk and on a phone."""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from scratch_ledger import ScratchLedger

HOSTILE = [
    "<script>console.error('ran')</script>",
    "\"><img src=x onerror=console.error('ran')>",
    "</title></style></svg><b>&amp;",
    "unbroken" * 14,
]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
BUDGET = 5_000_000


def rows(candidates: list[str], environments: list[str], repetitions: int) -> Iterator[dict[str, object]]:
    draw = random.Random(6)
    for candidate in candidates:
        skill, usd = draw.random(), round(10 ** draw.uniform(-3, 0), 6)
        for environment in environments:
            for _ in range(repetitions):
                passed = None if draw.random() < 0.02 else draw.random() < skill
                yield {"candidate": candidate, "environment": environment, "passed": passed, "cost_usd": usd}


def marks(candidates: list[str], environments: list[str]) -> Iterator[dict[str, object]]:
    """Rewards on a wide scale, with no pass mark."""
    draw = random.Random(7)
    for row in rows(candidates, environments, 2):
        passed = row.pop("passed")
        yield row | {"reward": None if passed is None else draw.uniform(-2000, 90000) * (2 if passed else 1)}


def problems(browser: Browser, report: Path, width: int, names: list[str]) -> list[str]:
    found: list[str] = []
    page = browser.new_page(
        viewport={"width": width, "height": 800}, color_scheme="dark" if width < 500 else "light"
    )
    page.on("console", lambda message: found.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: found.append(f"error: {error}"))
    page.on("request", lambda request: None if request.url == report.as_uri() else found.append(request.url))
    page.goto(report.as_uri())
    if page.locator("script, img, iframe, a").count() > 0:
        found.append("a name became an element")
    board = page.inner_text("#leaderboard")
    found += [f"{name} is not shown as text" for name in names if name not in board]
    if page.evaluate("document.documentElement.scrollWidth") > width:
        found.append("the page is wider than the screen")
    if page.evaluate("[...document.querySelectorAll('td')].some(td => td.scrollWidth > td.clientWidth + 8)"):
        found.append("text spills out of its cell")
    if report.stat().st_size > BUDGET:
        found.append(f"{report.stat().st_size} bytes")
    page.close()
    return [f"{report.name} at {width} px: {problem}" for problem in found]


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        ledger = ScratchLedger(binary, Path(folder))
        ledger.load(HOSTILE[2], rows(HOSTILE, HOSTILE, 3))
        ledger.load("large", rows([f"agent-{n}" for n in range(120)], [f"task-{n}" for n in range(500)], 5))
        ledger.load("marks", marks(HOSTILE, HOSTILE))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        found = []
        for experiment, file, names in [
            (HOSTILE[2], "hostile.html", HOSTILE),
            ("large", "large.html", []),
            ("marks", "marks.html", HOSTILE),
        ]:
            report = ledger.folder / file
            ledger.run("report", experiment, "-o", report)
            found += [problem for width in (1280, 360) for problem in problems(browser, report, width, names)]
        browser.close()
    if found:
        raise SystemExit("\n".join(found))
    print("the reports open cleanly")


if __name__ == "__main__":
    main(sys.argv[1])
