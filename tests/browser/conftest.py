"""A workbench serving a scratch folder, and a headless browser to drive it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright
from workbench import BINARY, PATIENCE_MS, Workbench, new_context

QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=PATIENCE_MS)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--firefox", action="store_true", help="drive Firefox in place of Chromium")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "one_browser: it tests the server more than the page, so Chromium alone runs it")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.config.getoption("firefox") and item.get_closest_marker("one_browser"):
        pytest.skip("Chromium runs it")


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


@pytest.fixture
def bench(page: Page, tmp_path: Path) -> Iterator[Workbench]:
    shutil.copytree(Path(__file__).parent / "served", tmp_path, dirs_exist_ok=True)
    with subprocess.Popen([BINARY, "serve", "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Workbench(page, server.stdout.readline().split()[-1], tmp_path, server.pid)
        finally:
            server.terminate()
