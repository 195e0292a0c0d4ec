"""Goes through the viewer's screens in Chromium, on made-up results full of markup and on real logs."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from check_recordings import candidate as replaying
from check_report import QUIET
from playwright.sync_api import Browser, expect, sync_playwright
from scratch_ledger import ScratchLedger
from viewer_tab import Tab, tab_at, viewing

MARKUP = "\"'></title></textarea></svg><script>console.error('ran')</script><img src=x onerror=console.error('ran')>"
LINKS = "<a href=\"javascript:console.error('ran')\">a</a> [b](javascript:console.error('ran')) ![c](x.png)"
HOSTILE = f"{MARKUP}\n{LINKS}\n<style>body{{display:none}}</style><iframe src=x></iframe>{'unbroken' * 30}"
TASKS = ["javascript:console.error('ran')", MARKUP, *(f"task-{number}" for number in range(4))]
ROW = "#attempts tbody tr"

# Under ../shared, with a word that their transcripts have.
REAL_LOGS = {
    "harbor": ("corpus/harbor/many-jobs-with-errors", "validator"),
    "inspect": ("corpus/inspect/epochs-three-models", "answer"),
    "swe-bench": ("formats/swe-bench/in", "traceback"),
    "tau-bench": ("formats/tau-bench/in", "reservation"),
}
RECORDINGS = [
    "claude-code-2.1.358/stream",
    "codex-0.177.4/own-sandbox",
    "gemini-0.72.0/stream",
    "codex-0.177.4/401",
]


def night(passes: int) -> Iterator[dict[str, object]]:
    """One candidate passes every task, and the other this many."""
    call = {"id": MARKUP, "type": "function", "function": {"name": MARKUP, "arguments": HOSTILE}}
    output = "".join(f"line {number}\n" for number in range(200)) + "the needle"
    messages = [
        {"role": "user", "content": HOSTILE},
        {"role": "assistant", "content": HOSTILE, "reasoning_content": HOSTILE, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": MARKUP, "content": f"{HOSTILE}\n{output}"},
        {"role": "assistant", "content": f"I passed {passes}."},
    ]
    for candidate, usd in [("careful", 0.5), (MARKUP, 0.1)]:
        for place, task in enumerate(TASKS):
            passed = candidate == "careful" or place < passes
            row = {"candidate": candidate, "environment": task, "passed": passed, "cost_usd": usd}
            yield row | {"checks": {MARKUP: passed}, "messages": messages, "page.html": HOSTILE}


def experiment(folder: Path, name: str, candidates: list[str]) -> Path:
    """The file of an experiment with one task, for these tables of candidates."""
    (folder / "tasks.jsonl").write_text('{"id": "sort", "prompt": "Sort it."}\n')
    head = f'name = "{name}"\nenvironments = "tasks.jsonl"\nverifier = "true"\ntimeout = 60\n'
    (folder / "experiment.toml").write_text("\n".join([head, *candidates]))
    return folder / "experiment.toml"


def open_board(tab: Tab, name: str) -> None:
    tab.click("nav.top .home a")
    tab.click(f".experiment h2 a:has-text('{name}')")


def tour_board(tab: Tab, name: str) -> None:
    page = tab.page
    tab.look(f"{name}-board")
    board = page.url
    names = page.locator("#leaderboard tbody .name > a")
    ranked = names.all_inner_texts()
    tab.click("#leaderboard thead a:text-is('Candidate')")
    assert names.all_inner_texts() == sorted(ranked)
    page.go_back()
    assert (page.url, names.all_inner_texts()) == (board, ranked)

    tab.submit("input[name=by]", "outcome")
    tab.look(f"{name}-groups")
    tab.click("#groups td.figure a")
    expect(page.locator(".chip.active")).to_contain_text("outcome=")
    page.goto(board)
    tab.click("#leaderboard tbody .name > a")
    expect(page.locator("h1")).to_have_text(ranked[0])
    tab.look(f"{name}-candidate")
    tab.open("Environments")
    tab.look(f"{name}-environments")
    tab.click("#hardest tbody a")
    tab.look(f"{name}-environment")
    tab.open("Attempts")
    tab.submit("input[name=where]", "outcome=failed")
    assert page.locator(ROW).count() == page.locator(f"{ROW} .badge.bad").count() > 0
    tab.look(f"{name}-attempts")
    page.goto(board)


def tour_attempt(tab: Tab, name: str) -> None:
    """From a list of Attempts, with the keyboard."""
    page = tab.page
    ids = page.locator(f"{ROW} .id a")
    ids.last.focus()
    for key in "kkj":
        page.keyboard.press(key)
    expect(ids.nth(max(ids.count() - 2, 1))).to_be_focused()
    tab.press("Enter")
    tab.look(f"{name}-attempt")
    attempt = page.url
    if tab.has("#changes"):
        page.locator("#changes").scroll_into_view_if_needed()
        assert tab.has("#changes [data-lines=added]")
        tab.look(f"{name}-changes")
    tab.click("#attachments a")
    tab.look(f"{name}-attachment")
    with page.expect_download() as saved:
        page.click("a[download]")
    shown, stored = (
        "".join(text.split()) for text in (page.inner_text(".file"), saved.value.path().read_text())
    )
    assert shown[:200] == stored[:200] != ""
    page.goto(attempt)
    tab.click("a:text-is('Put another beside it')")
    if tab.has("a:text-is('Side by side')"):
        tab.click("a:text-is('Side by side')")
        expect(page.locator(".sides section")).to_have_count(2)
        tab.look(f"{name}-beside")


def tour_search(tab: Tab, name: str, word: str) -> None:
    """Ends on the Message of the first hit."""
    page = tab.page
    tab.open("Search")
    page.check("input[name=case]")
    tab.submit("input[name=pattern]", word)
    expect(page.locator("#hits mark").first).to_have_text(word, ignore_case=True)
    expect(page.locator("#coverage")).to_contain_text("searched")
    tab.look(f"{name}-search")
    tab.click("#hits li a")
    expect(page.locator(":target mark")).to_be_in_viewport()
    expect(page.locator(":target mark")).to_contain_text(word, ignore_case=True)
    tab.look(f"{name}-hit")


def step_through(tab: Tab, name: str) -> None:
    """From a list of disagreements, with the keyboard."""
    listed = tab.page.locator("#disagreements tbody .name").all_inner_texts()[:3]
    tab.look(f"{name}-disagreements")
    tab.click("a:text-is('Step through them')")
    tab.look(f"{name}-step")
    for environment in listed[1:]:
        tab.press("ArrowRight")
        expect(tab.page.locator("h1")).to_have_text(environment)
    tab.press("ArrowLeft")
    expect(tab.page.locator("h1")).to_have_text(listed[-2])


def overrule_and_retract(tab: Tab, ledger: ScratchLedger, name: str) -> None:
    """On the page of an Attempt that has a transcript."""
    page = tab.page

    def passes() -> int:
        return sum(row["passed"] for row in ledger.run("summary", name)["candidates"])

    before = passes()
    had_passed = tab.has(".finding > .badge.good")
    page.locator("[data-cite]").first.click()
    page.keyboard.type(MARKUP)
    tab.look(f"{name}-overruling")
    tab.click("[data-verb=overrule] button")
    expect(page.locator(".finding")).to_contain_text("overruled")
    tab.look(f"{name}-overruled")
    [made] = ledger.run("review", "log", name)
    assert (made["reason"], made["author"], made["cites"]) == (MARKUP, "ci", [1]), made
    assert passes() == before + (-1 if had_passed else 1)

    tab.open("Board")
    tab.click("a:text-is('Show it as certified')")
    tab.look(f"{name}-raw")
    tab.open("Review")
    tab.click("a:text-is('What they moved')")
    tab.look(f"{name}-moves")
    tab.open("Review")
    page.click("summary:text-is('Retract')")
    page.fill("[data-verb=retract] textarea", "it was right after all")
    tab.click("[data-verb=retract] button")
    expect(page.locator(".retracted blockquote")).to_have_text(MARKUP)
    tab.look(f"{name}-log")
    assert passes() == before


def watch_run(tab: Tab, ledger: ScratchLedger) -> None:
    """On the list of experiments. The second cell lasts until the page has shown the first."""
    seen = ledger.folder / "seen"
    commands = {"quick": "echo sorted > answer.txt", "slow": f"until [ -e '{seen}' ]; do sleep 0.1; done"}
    tables = [
        f'[[candidates]]\nname = "{name}"\ncommand = {json.dumps(line)}\n' for name, line in commands.items()
    ]
    command = ledger.command("run", experiment(ledger.folder, "live", tables), "-j", "2")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        try:
            tab.page.wait_for_selector("progress[value='1'][max='2']")
            tab.look("running")
        finally:
            seen.touch()
    assert run.returncode == 0
    seen.unlink()
    tab.click(".leaders a:has-text('quick')")
    tab.click(f"{ROW} a")
    expect(tab.page.locator("#changes [data-lines=added]")).to_contain_text("+sorted")
    expect(tab.page.locator("#record")).to_contain_text("verifier: exit code 0")
    tab.look("live-attempt")


def tour_made_up(browser: Browser, ledger: ScratchLedger, screenshots: Path | None) -> None:
    name = "nightly"
    ledger.load("other", night(0))
    with viewing(browser, ledger, screenshots) as tab:
        page = tab.page
        ledger.load(name, night(4), "--label", "monday")
        # The list and a board both learn of a new version without a reload.
        tab.click(f".experiment h2 a:has-text('{name}')")
        tour_board(tab, name)
        page.wait_for_selector("[data-version]", state="attached")
        ledger.load(name, night(1), "--label", MARKUP)
        tab.click(".newer a")
        tab.click("nav.top .home a")
        expect(page.locator(".leaders .spark")).to_have_count(2)
        tab.look(f"{name}-experiments")

        tab.click("a:text-is('2 versions')")
        tab.look(f"{name}-history")
        tab.click("#versions a[href^=change]")
        tab.look(f"{name}-change")
        tab.click("#change a[href^=disagreements]")
        step_through(tab, name)
        tab.open("Attempts")
        tour_attempt(tab, name)
        tour_search(tab, name, "the needle")
        assert HOSTILE in page.inner_text("#m1")
        overrule_and_retract(tab, ledger, name)

        # The browser itself reports a 404 on the console.
        page.goto(page.url.replace(name, "absent"))
        assert ["404" in problem for problem in tab.problems] == [True], tab.problems
        tab.problems.clear()
        expect(page.locator("h1")).to_have_text("Not found")
        assert page.inner_text("main").count("Not found") == 1
        tab.look("absent")
        tab.click("a:text-is('All experiments')")
        watch_run(tab, ledger)


def haystack() -> Iterator[dict[str, object]]:
    """More Attempts than one request reads. The first and the last have the word."""
    for candidate in range(12):
        for task in range(2000):
            is_needle = (candidate, task) in [(0, 0), (11, 1999)]
            row = {
                "candidate": f"agent-{candidate:02}",
                "environment": f"task-{task:04}",
                "passed": task % 3 == 0,
            }
            messages = [{"role": "assistant", "content": "the needle" if is_needle else "hay"}]
            yield row | {"messages": messages, "repo": "sharp" if is_needle else "soft"}


def tour_stretches(browser: Browser, ledger: ScratchLedger, screenshots: Path | None) -> None:
    name = "haystack"
    ledger.load(name, haystack())
    with viewing(browser, ledger, screenshots) as tab:
        page = tab.page
        open_board(tab, name)
        tab.open("Search")
        blank = page.url
        with tab.holding("**/*ticket=*"):
            tab.submit("input[name=pattern]", "needle")
            expect(page.locator("#coverage")).to_contain_text("Not finished")
            expect(page.locator("#hits mark")).to_have_count(1)
            tab.look(f"{name}-searching")
        search = page.url
        expect_whole_search(tab)
        tab.look(f"{name}-searched")
        tab.click("#hits li a >> nth=1")
        with tab.holding("**/*ticket=*"):
            page.go_back()
            page.fill("input[name=where]", "half typed")
        expect_whole_search(tab)
        expect(page.locator("input[name=where]")).to_have_value("half typed")
        assert page.url == search
        page.go_back()
        assert page.url == blank

        tab.open("Board")
        with tab.holding("**/*ticket=*"):
            tab.submit("input[name=where]", "repo=sharp")
            expect(page.locator("main")).to_contain_text("Not finished")
            assert not tab.has("table")
            tab.look(f"{name}-sifting")
        expect(page.locator("#leaderboard tbody tr")).to_have_count(2)
        expect(page).to_have_title(f"{name} · Scorestone")
        tab.look(f"{name}-sifted")
        tab.click("a.chip.active")
        tab.submit("input[name=by]", "repo")
        expect(page.locator("#groups thead")).to_contain_text("sharp")

    with viewing(browser, ledger, screenshots, has_script=False) as tab:
        open_board(tab, name)
        tab.open("Search")
        tab.submit("input[name=pattern]", "needle")
        tab.look(f"{name}-without-script")
        while tab.has(".unfinished"):
            tab.click("a:text-is('Go on')")
        expect_whole_search(tab)


def expect_whole_search(tab: Tab) -> None:
    expect(tab.page.locator("#coverage h2")).to_have_text("Coverage")
    expect(tab.page.locator("#coverage dd").first).to_have_text("24,000")
    expect(tab.page.locator("#hits mark")).to_have_count(2)
    assert not tab.has(".unfinished")


def tour_postgres(browser: Browser, ledger: ScratchLedger) -> None:
    name = "shared"
    ledger.load(name, night(1))
    with viewing(browser, ledger, None) as tab:
        expect(tab.page.locator(".leaders li")).to_have_count(2)
        open_board(tab, name)
        tab.open("Attempts")
        tour_attempt(tab, name)
        tour_search(tab, name, "the needle")
        overrule_and_retract(tab, ledger, name)
        tab.open("History")
        expect(tab.page.locator("#versions tbody tr")).to_have_count(3)


def tour_site(browser: Browser, ledger: ScratchLedger, screenshots: Path | None) -> None:
    site = ledger.folder / "site"
    ledger.run("report", "other", "--site", site, "--with-evidence")
    with tab_at(browser, (site / "index.html").as_uri(), site.as_uri(), screenshots) as tab:
        tab.look("site-board")
        tab.click("#leaderboard tbody .name > a")
        tab.click(f"{ROW} a")
        assert HOSTILE in tab.page.inner_text("#m1") and not tab.has("form")
        tab.look("site-attempt")


def tour_real(browser: Browser, ledger: ScratchLedger, shared: Path, screenshots: Path | None) -> None:
    subprocess.run(["tar", "-xf", shared / "boards/terminal-bench-2.tar.xz", "-C", ledger.folder], check=True)
    stated = ["--candidate-per-folder", "--benchmark", "terminal-bench"]
    ledger.run("import", ledger.folder / "submissions", *stated, "--name", "tb2")
    for name, (path, _) in REAL_LOGS.items():
        ledger.run("import", shared / path, "--name", name)
    replays = [replaying(shared / "agents", recording) for recording in RECORDINGS]
    ledger.run("run", experiment(ledger.folder, "agents", replays))
    with viewing(browser, ledger, screenshots) as tab:
        expect(tab.page.locator(".leaders ol")).to_have_count(2 + len(REAL_LOGS))
        tab.look("experiments")
        for recording in RECORDINGS:
            open_board(tab, "agents")
            tab.open("Attempts")
            tab.click(f"{ROW} a:has-text('{recording}')")
            assert tab.has("#trouble" if recording.endswith("401") else ".call + .result")
            tab.look(recording.replace("/", "-"))
        open_board(tab, "tb2")
        tour_board(tab, "tb2")
        tab.click(".heat .gaps >> xpath=..")
        expect(tab.page.locator(".brand")).to_have_text("Candidate on one environment")
        tour_attempt(tab, "tb2")
        tab.open("Board")
        tab.click("#comparisons a[href^=disagreements]")
        step_through(tab, "tb2")
        for name, (_, word) in REAL_LOGS.items():
            open_board(tab, name)
            tab.look(f"{name}-board")
            tab.open("Attempts")
            tour_attempt(tab, name)
            tour_search(tab, name, word)
        overrule_and_retract(tab, ledger, name)
        tab.open("History")
        tab.look(f"{name}-history")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--screenshots", type=Path, help="a folder for pictures of every screen")
    options = parser.parse_args()
    expect.set_options(timeout=20_000)
    shared, postgres = os.environ.get("SHARED"), os.environ.get("SCORESTONE_TEST_POSTGRES")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        made_up = ScratchLedger(options.binary, Path(folder), str(Path(folder, "made-up.db")))
        tour_made_up(browser, made_up, options.screenshots)
        tour_site(browser, made_up, options.screenshots)
        print("viewer: made-up results and their site are shown cleanly")
        large = ScratchLedger(options.binary, Path(folder), str(Path(folder, "large.db")))
        tour_stretches(browser, large, options.screenshots)
        print("viewer: a large board is searched, filtered and grouped in stretches")
        if postgres:
            tour_postgres(browser, ScratchLedger(options.binary, Path(folder), postgres))
            print("viewer: so they are from PostgreSQL")
        if shared:
            tour_real(browser, ScratchLedger(options.binary, Path(folder)), Path(shared), options.screenshots)
            print("viewer: so are real logs")
        browser.close()


if __name__ == "__main__":
    main()
