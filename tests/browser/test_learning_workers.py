"""A worker that learns a play starts workers of its own, which a page on disk must be allowed to do as well."""

import json
import re

import pytest
from playwright.sync_api import Page, expect
from workbench import Workbench

pytestmark = pytest.mark.engine_only

BET = "choose dice_rolled in 1..3; let score = dice(dice_rolled, 6); choose guess in 1..3; score mod 3 + d2 > guess"


def with_cores(page: Page, cores: int) -> None:
    if not page.evaluate("'Suspending' in WebAssembly"):
        pytest.skip("this browser learns on one core")
    page.add_init_script(f'Object.defineProperty(navigator, "hardwareConcurrency", {{ value: {cores} }})')


@pytest.mark.one_browser
def test_the_play_is_the_command_lines(bench: Workbench, page: Page) -> None:
    with_cores(page, 2)
    bench.command("coach", BET, "--method=learned", "--html=page.html")
    printed = re.findall('id="data">(.*?)</script>', (bench.folder / "page.html").read_text())[0]
    bench.open("editor")
    page.wait_for_selector(".editor")
    answer = bench.ask({"command": "coach", "expr": BET, "method": "learned"})["answer"]
    assert answer["report"] == json.loads(printed, parse_int=float)["report"]


def test_cancelling_ends_the_helpers(bench: Workbench, page: Page) -> None:
    with_cores(page, 16)
    bench.open("editor", ask="coach", rules="dragonfable", expr="mage_fight()", goal="won", seconds="3000")
    expect(page.locator(".answer .busy:visible")).to_contain_text("so far")
    at_work = len(page.workers)
    bench.button("Cancel").click()
    assert bench.comes_to_rest()
    assert at_work - len(page.workers) == 4
