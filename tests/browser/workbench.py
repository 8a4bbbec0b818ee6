"""What the tests do to a workbench."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, BrowserContext, Locator, Page, expect

BINARY = Path(os.environ.get("THEORYCRAFT", Path(__file__).parents[2] / "target/debug/theorycraft")).resolve()
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", "60000"))


def new_context(browser: Browser) -> BrowserContext:
    """A visitor with empty storage."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    return context


@dataclass
class Workbench:
    page: Page
    address: str
    folder: Path
    pid: int

    def open(self, name: str, **inputs: str) -> None:
        self.page.goto(f"{self.address}#/v1/{name}?{urlencode(inputs)}")

    def visit(self, name: str, **inputs: str) -> None:
        """Opens a page afresh, so that nothing of the page before it can be taken for its own."""
        self.page.goto("about:blank")
        self.open(name, **inputs)

    def field(self, name: str) -> Locator:
        return self.page.locator(f".field [name='{name}']:visible")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True).first

    def answer(self) -> Locator:
        """The answer to what is in the fields now, once it has come."""
        answer = self.page.locator(".answer").first
        expect(answer).to_have_attribute("data-state", "done")
        return answer

    def figure(self, label: str) -> Locator:
        return self.page.locator(f".figures > div:has(dt:text-is('{label}')) dd")

    def saved_page(self) -> Page:
        """Saves the answer as a page, and opens that in another tab."""
        browser = self.page.context.browser
        if browser and browser.browser_type.name == "firefox":
            # Firefox tells its driver nothing of a script's download, so the file's contents are taken on their way.
            self.page.evaluate("""() => {
                window.saved = new Promise((take) => (URL.createObjectURL = (file) => (take(file), "data:,")));
            }""")
            self.button("Save as a page").click()
            (self.folder / "saved.html").write_text(self.page.evaluate("saved.then((file) => file.text())"))
        else:
            with self.page.expect_download() as download:
                self.button("Save as a page").click()
            download.value.save_as(self.folder / "saved.html")
        saved = self.page.context.new_page()
        saved.goto((self.folder / "saved.html").as_uri())
        return saved

    def command(self, *words: str, typed: str = "", status: int = 0) -> str:
        """The standard output of the command line, run in the served folder."""
        done = subprocess.run(
            [BINARY, *words], cwd=self.folder, input=typed, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done.stdout

    def comes_to_rest(self) -> bool:
        """Whether the server stops using the processor within a minute."""

        def ticks() -> list[str]:
            self.page.wait_for_timeout(700)
            return Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]

        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if ticks() == ticks():
                return True
        return False
