"""A person takes either side of a game for two."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(("side", "verdict"), [("0", "You lost"), ("1", "You won")])
def test_either_side_plays_against_a_strategy(bench, page, side, verdict):
    bench.open("play", rules="kick.rules", expr="kick()", opponent="Left", side=side)
    page.locator(".option", has_text="Left").click()
    expect(bench.answer().locator(".ending")).to_contain_text(verdict)
