"""What the tests do to a workbench."""

import base64
import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, BrowserContext, Locator, Page, expect

BINARY = Path(os.environ.get("THEORYCRAFT", Path(__file__).parents[2] / "target/debug/theorycraft")).resolve()
SITE = Path(os.environ.get("THEORYCRAFT_SITE", Path(__file__).parents[2] / "target/site"))
SUB_PATH = "/guild/tools/"
PATIENCE_MS = int(os.environ.get("PATIENCE_MS", "60000"))


def new_context(browser: Browser) -> BrowserContext:
    """A visitor with empty storage."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    return context


@contextmanager
def hosted(folder: Path) -> Iterator[str]:
    """Serves a folder as the plainest of hosts would, under a sub-path, and gives its address."""

    class Files(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            self.directory = str(folder)
            return super().translate_path(path.removeprefix(SUB_PATH) if path.startswith(SUB_PATH) else "absent")

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()


@dataclass
class Workbench:
    page: Page
    address: str
    folder: Path
    pid: int | None
    """That of the server, if there is one."""
    given: str = ""

    def give_files(self) -> None:
        """With no server, the folder's files stand in for those that a visitor has opened."""
        if self.pid:
            return
        paths = [path for path in sorted(self.folder.rglob("*")) if path.is_file() and path.suffix != ".html"]
        files = {str(path.relative_to(self.folder)): base64.b64encode(path.read_bytes()).decode() for path in paths}
        if self.given != (given := json.dumps(files)):
            self.given = given
            # Writing to the storage this early can make Chromium forget what a page on disk stores later.
            self.page.context.add_init_script(f"""{{
                const {{ getItem }} = Storage.prototype;
                Storage.prototype.getItem = function (key) {{
                    return key.startsWith("files:") ? {json.dumps(given)} : getItem.call(this, key);
                }};
            }}""")

    def page_in(self, context: BrowserContext) -> Page:
        """A page of another visitor, who has the same files."""
        other = replace(self, page=context.new_page(), given="")
        other.give_files()
        return other.page

    def open(self, name: str, **inputs: str) -> None:
        self.give_files()
        self.page.goto(f"{self.address}#/v1/{name}?{urlencode(inputs)}")

    def visit(self, name: str, **inputs: str) -> None:
        """Opens a page afresh, so that nothing of the page before it can be taken for its own."""
        self.page.goto("about:blank")
        self.open(name, **inputs)

    def ask(self, request: dict[str, Any]) -> Any:
        """The last line of the engine's reply."""
        script = "async (request) => JSON.stringify(await theorycraft.ask(request))"
        return json.loads(self.page.evaluate(script, request), parse_int=float)

    def field(self, name: str) -> Locator:
        return self.page.locator(f".field [name='{name}']:visible")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True).first

    def answer(self) -> Locator:
        """The answer to what is in the fields now, once it has come."""
        answer = self.page.locator(".answer").first
        expect(answer).to_have_attribute("data-state", "done")
        return answer

    def drawn_answer(self) -> Locator:
        """The answer with its charts, which are drawn a frame later, once their width is known."""
        answer = self.answer()
        expect(answer.locator(".plot:visible > svg:empty")).to_have_count(0)
        return answer

    def figure(self, label: str) -> Locator:
        return self.page.locator(f".figures > div:has(dt:text-is('{label}')) dd")

    def saved_page(self, button: str = "Save as a page") -> Page:
        """Saves the answer as a page, and opens that in another tab."""
        browser = self.page.context.browser
        if browser and browser.browser_type.name == "firefox":
            # The site needs real addresses until its engine has started, which the button shows.
            self.button(button).wait_for()
            # Firefox tells its driver nothing of a script's download, so the file's contents are taken on their way.
            self.page.evaluate("""() => {
                window.saved = new Promise((take) => (URL.createObjectURL = (file) => (take(file), "data:,")));
            }""")
            self.button(button).click()
            (self.folder / "saved.html").write_text(self.page.evaluate("saved.then((file) => file.text())"))
        else:
            with self.page.expect_download() as download:
                self.button(button).click()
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

    def printed_report(self, *words: str) -> Any:
        """The report in the page that the command line writes, with numbers read as `ask` reads them."""
        self.command(*words, "--html=page.html")
        printed = re.findall('id="data">(.*?)</script>', (self.folder / "page.html").read_text())[0]
        return json.loads(printed, parse_int=float)["report"]

    def pretend_cores(self, count: int) -> None:
        self.page.add_init_script(f'Object.defineProperty(navigator, "hardwareConcurrency", {{ value: {count} }})')

    def comes_to_rest(self) -> bool:
        """Whether the server, or else the browser, stops using the processor within a minute."""
        root, idle_ticks = (self.pid, 0) if self.pid else (os.getpid(), 2)
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            before = processor_ticks(root)
            self.page.wait_for_timeout(700)
            if 0 <= processor_ticks(root) - before <= idle_ticks:
                return True
        return False


def processor_ticks(root: int) -> int:
    """The processor time of a process and all that it has started, in hundredths of a second."""
    try:
        children = [
            child for task in Path(f"/proc/{root}/task").glob("*/children") for child in task.read_text().split()
        ]
        own = Path(f"/proc/{root}/stat").read_text().rsplit(")")[-1].split()[11:13]
    except OSError:
        return 0
    return sum(map(int, own)) + sum(processor_ticks(int(child)) for child in children)
