"""A workbench with the files of a scratch folder, and a headless browser to drive it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright
from workbench import BINARY, PATIENCE_MS, SITE, Workbench, hosted, new_context

QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=PATIENCE_MS)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--firefox", action="store_true", help="drive Firefox in place of Chromium")
    parser.addoption(
        "--via",
        choices=["serve", "site", "file"],
        default="serve",
        help="`theorycraft serve`, the site that `scripts/site` has built, or a published file",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "one_browser: it tests the server more than the page, so Chromium alone runs it")
    config.addinivalue_line("markers", "server_only: it needs `theorycraft serve`")
    config.addinivalue_line("markers", "engine_only: it needs the static site or a published file")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.config.getoption("firefox") and item.get_closest_marker("one_browser"):
        pytest.skip("Chromium runs it")
    via = item.config.getoption("via")
    if via == "file" and item.get_closest_marker("one_browser"):
        pytest.skip("the site has the same engine")
    if item.get_closest_marker("engine_only" if via == "serve" else "server_only"):
        pytest.skip(f"it does not apply to --via {via}")


def program(*names: str) -> str:
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"these tests need `{names[0]}` on PATH"
    return path


@pytest.fixture(scope="session")
def browser(pytestconfig: pytest.Config) -> Iterator[Browser]:
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        if pytestconfig.getoption("firefox"):
            # This channel drives an ordinary Firefox, through WebDriver BiDi.
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=program("firefox-esr", "firefox"))
        else:
            path = program("chromium")
            yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS, chromium_sandbox=not is_root)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A page with empty storage. A script's error, or a breach of the page's security policy, fails the test."""
    faults: list[str] = []
    with new_context(browser) as context:
        context.on("weberror", lambda error: faults.append(error.error.message))
        context.on("console", lambda line: faults.append(line.text) if "Security Policy" in line.text else None)
        yield context.new_page()
    assert faults == []


@pytest.fixture(scope="session")
def static_address(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[str | None]:
    match pytestconfig.getoption("via"):
        case "site":
            assert (SITE / "index.html").exists(), "run scripts/site first"
            with hosted(SITE) as address:
                yield address
        case "file":
            published = tmp_path_factory.mktemp("published") / "workbench.html"
            subprocess.run([BINARY, "publish", "--output", published], check=True)
            yield published.as_uri()
        case _:
            yield None


@pytest.fixture
def bench(page: Page, tmp_path: Path, static_address: str | None) -> Iterator[Workbench]:
    shutil.copytree(Path(__file__).parent / "served", tmp_path, dirs_exist_ok=True)
    if static_address:
        static = Workbench(page, static_address, tmp_path, None)
        static.give_files()
        yield static
        return
    with subprocess.Popen([BINARY, "serve", "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Workbench(page, server.stdout.readline().split()[-1], tmp_path, server.pid)
        finally:
            server.terminate()
