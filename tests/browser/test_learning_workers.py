"""A worker that learns a play starts workers of its own, which a page on disk must be allowed to do as well."""

import json
from typing import Any

import pytest
from playwright.sync_api import Page, expect
from workbench import Workbench

pytestmark = pytest.mark.engine_only

BET = "choose dice_rolled in 1..3; let score = dice(dice_rolled, 6); choose guess in 1..3; score mod 3 + d2 > guess"


def with_cores(bench: Workbench, cores: int) -> None:
    if not bench.page.evaluate("'Suspending' in WebAssembly"):
        pytest.skip("this browser learns on one core")
    bench.pretend_cores(cores)


@pytest.mark.one_browser
def test_the_play_is_the_command_lines(bench: Workbench, page: Page) -> None:
    with_cores(bench, 2)
    printed = bench.printed_report("coach", BET, "--method=learned")
    bench.open("editor")
    page.wait_for_selector(".editor")
    answer = bench.ask({"command": "coach", "expr": BET, "method": "learned"})["answer"]
    assert answer["report"] == printed


def test_cancelling_ends_the_helpers(bench: Workbench, page: Page) -> None:
    with_cores(bench, 16)
    bench.open("editor", ask="coach", rules="dragonfable", expr="mage_fight()", goal="won", seconds="3000")
    expect(page.locator(".answer .busy:visible")).to_contain_text("so far")
    at_work = len(page.workers)
    bench.button("Cancel").click()
    assert bench.comes_to_rest()
    assert at_work - len(page.workers) == 4, "the leader and its three helpers should have ended"


CRASH = 'postMessage({ crash: { cause: "memory" } })'
STARTS = "postMessage({ messages: [new Uint8Array()] })"


def answer_with_helper(bench: Workbench, page: Page, script: str) -> Any:
    """Learns for a second, with helpers that run this script in place of the engine."""
    with_cores(bench, 2)
    page.add_init_script(f"""
        const {{ postMessage }} = Worker.prototype;
        Worker.prototype.postMessage = function (message) {{
            postMessage.call(this, message.source ? {{ ...message, source: {json.dumps(script)} }} : message);
        }};
    """)
    bench.open("editor")
    page.wait_for_selector(".editor")
    return bench.ask({"command": "coach", "expr": BET, "method": "learned", "seconds": 1})


@pytest.mark.one_browser
@pytest.mark.parametrize("script", [CRASH, "this is no script"])
def test_the_play_is_learnt_alone_if_a_helper_fails_to_start(bench: Workbench, page: Page, script: str) -> None:
    assert answer_with_helper(bench, page, script)["answer"]["report"]["method"].startswith("learned")


@pytest.mark.one_browser
def test_a_helpers_later_crash_is_a_message(bench: Workbench, page: Page) -> None:
    script = f"let seen = 0; onmessage = ({{ data }}) => data.messages && (seen++ ? {CRASH} : {STARTS})"
    assert answer_with_helper(bench, page, script)["error"]["diagnostics"][0]["message"] == "the work ran out of memory"
    assert "answer" in bench.ask({"command": "odds", "expr": "3d6"})
