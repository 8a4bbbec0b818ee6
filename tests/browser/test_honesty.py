"""A page claims only what is so."""

import os
import signal

import pytest
from playwright.sync_api import Page, expect
from workbench import Workbench

BLOW = {"rules": "guild.rules", "calc": "blow"}
ENDLESS = {"vary": "n=500..502", "runs": "1000000000000"}


def test_a_saved_page_is_the_answer_on_screen(bench: Workbench, page: Page) -> None:
    bench.open("calc", **BLOW, **{"in.stance": "FullCharge", "set.entry_fee": "7"})
    shown = bench.drawn_answer().locator(".report").first.inner_text()
    (bench.folder / "blades.csv").write_text("name,attack\nDirk,999\n")
    saved = bench.saved_page()
    expect(saved.locator(".report").first).to_have_text(shown, use_inner_text=True)
    expect(saved.locator(".inputs")).to_contain_text("Full Charge")
    expect(saved.locator(".code pre")).to_contain_text(["set.entry_fee=7", "Dirk,10"])


def test_a_comparison_is_saved_too(bench: Workbench) -> None:
    bench.open("calc", **BLOW, compare="yes", **{"b.level": "6"})
    expect(bench.saved_page().locator(".versus td")).to_contain_text(["Blow", "15", "16"])


@pytest.mark.server_only
def test_an_old_answer_says_so_and_cannot_be_shared(bench: Workbench, page: Page) -> None:
    def warning() -> str:
        return page.locator(".split .answer > .faults").evaluate("it => getComputedStyle(it, '::after').content")

    bench.open("calc", **BLOW)
    bench.answer()
    bench.field("level").fill("99")
    expect(page.locator(".answer .fault")).to_contain_text("Level: 99 is out of range")
    expect(bench.button("Save as a page")).to_be_disabled()
    bench.field("level").fill("6")
    expect(bench.button("Save as a page")).to_be_enabled()
    assert "out of date" not in warning()
    os.kill(bench.pid, signal.SIGTERM)
    bench.field("level").fill("7")
    expect(page.locator(".answer .fault")).to_contain_text("does not answer")
    expect(bench.button("Save as a page")).to_be_disabled()
    assert "out of date" in warning()


def test_the_aim_is_read_in_any_letter_case_or_refused(bench: Workbench, page: Page) -> None:
    question = {"ask": "solve", "expr": "choose n in 1..3; n"}
    bench.open("editor", **question, aim="Min")
    expect(bench.answer().locator(".headline .value")).to_have_text("1")
    bench.visit("editor", **question, aim="least")
    expect(page.locator("main")).to_contain_text("cannot aim for least")


def test_a_sweeps_progress_starts_at_nothing(bench: Workbench, page: Page) -> None:
    bench.open("editor", ask="sweep", expr="var s = 0; for _ in 1..n { s = s * d6 mod 999983 + d6 }; s", **ENDLESS)
    expect(page.locator(".answer .busy:visible")).to_contain_text("%")
    expect(page.locator(".answer .busy:visible")).not_to_contain_text("100%", timeout=1)


def test_advice_names_no_flag(bench: Workbench, page: Page) -> None:
    bench.open("editor", rules="guild.rules", ask="sim", expr="vigil()", runs="1")
    fault = page.locator(".answer .fault")
    expect(fault).to_contain_text("odds")
    expect(fault).not_to_contain_text("--")
