"""A workbench serving a scratch folder, and headless Chromium to drive it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright
from workbench import BINARY, Workbench

QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    path = shutil.which("chromium")
    assert path, "these tests need `chromium` on PATH"
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS, chromium_sandbox=not is_root)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A page with empty storage. A script's error, or a breach of the page's security policy, fails the test."""
    faults: list[str] = []
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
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
