"""The links of release 0.1.0 show the same answers."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

STORED = Path(__file__).parents[1] / "compatibility"


@pytest.mark.one_browser
@pytest.mark.parametrize("line", (STORED / "links.txt").read_text().splitlines())
def test_a_stored_link(bench, page, line):
    link, shown = line.split(" => ")
    shutil.copytree(STORED / "game", bench.folder / "game")
    bench.give_files()
    page.goto(bench.address + link)
    expect(page.locator("main")).to_contain_text(shown)
