"""A viewer with a browser's tab on it, which notes whatever a page must not do."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Browser, Page, Route
from scratch_ledger import ScratchLedger

WIDTHS = {"narrow": 375, "wide": 1360}
HEIGHT = 900

# No page has these, or any link but to the viewer's own pages.
FOREIGN = "img, iframe, object, embed, video, audio, base, style, body script, [onerror], [onload], [onclick]"
LEADS_AWAY = """() => [...document.querySelectorAll('a[href]')]
    .map(link => new URL(link.getAttribute('href'), location))
    .some(url => url.protocol !== location.protocol || url.host !== location.host)"""


@dataclass
class Tab:
    page: Page
    # What the address of every request starts with.
    home: str
    screenshots: Path | None
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        note = self.problems.append
        self.page.on("console", lambda message: note(f"console: {message.text}"))
        self.page.on("pageerror", lambda error: note(f"error: {error}"))
        self.page.on("dialog", lambda dialog: note(f"dialog: {dialog.message}"))
        self.page.on("request", lambda asked: None if asked.url.startswith(self.home) else note(asked.url))

    def click(self, selector: str) -> None:
        """Clicks the first match, and waits for the page that it leads to."""
        with self.page.expect_navigation():
            self.page.locator(selector).first.click()

    def press(self, key: str) -> None:
        """The same with a key."""
        with self.page.expect_navigation():
            self.page.keyboard.press(key)

    def open(self, tab: str) -> None:
        self.click(f"nav.top li a:text-is('{tab}')")

    def submit(self, selector: str, text: str) -> None:
        self.page.fill(selector, text)
        self.press("Enter")

    @contextmanager
    def holding(self, pattern: str) -> Iterator[None]:
        """Keeps the requests that match waiting."""
        held: list[Route] = []
        with self.page.expect_request(pattern):
            self.page.route(pattern, lambda route: held.append(route))
            yield
        for route in held:
            route.continue_()
        self.page.unroute(pattern)

    def has(self, selector: str) -> bool:
        return bool(self.page.locator(selector).count())

    def look(self, screen: str) -> None:
        """Checks the page in hand on a phone and on a desk."""
        if self.has(FOREIGN) or self.page.evaluate(LEADS_AWAY):
            self.problems.append("users' text became an element or a link")
        for size, width in WIDTHS.items():
            self.page.set_viewport_size({"width": width, "height": HEIGHT})
            if self.page.evaluate("document.documentElement.scrollWidth") > width:
                self.problems.append(f"it is wider than a {size} screen")
            if self.screenshots:
                for scheme in ("dark", "light"):
                    self.page.emulate_media(color_scheme=scheme)
                    self.page.screenshot(path=self.screenshots / f"{screen}-{size}-{scheme}.png")
        assert not self.problems, (screen, self.page.url, self.problems)


@contextmanager
def tab_at(
    browser: Browser, url: str, home: str, screenshots: Path | None, has_script: bool = True
) -> Iterator[Tab]:
    with browser.new_context(
        viewport={"width": WIDTHS["wide"], "height": HEIGHT}, java_script_enabled=has_script
    ) as context:
        tab = Tab(context.new_page(), home, screenshots)
        tab.page.set_default_timeout(20_000)
        tab.page.goto(url)
        yield tab
        assert not tab.problems, tab.problems


@contextmanager
def viewing(
    browser: Browser, ledger: ScratchLedger, screenshots: Path | None, has_script: bool = True
) -> Iterator[Tab]:
    command = ledger.command("view", "--no-open", "--author", "ci")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            with tab_at(browser, url, url.partition("?")[0], screenshots, has_script) as tab:
                yield tab
        finally:
            server.terminate()
    assert server.returncode == 0, server.returncode
