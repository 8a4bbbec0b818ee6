import json
import re

import pytest
from playwright.sync_api import expect
from workbench import new_context


@pytest.mark.one_browser
@pytest.mark.parametrize(
    ("game", "calculator", "inputs", "label"),
    [
        ("monks", "damage", {"level": "15", "monster_ac": "3"}, "A kick, for no sp"),
        ("maplestory", "damage", {"level": "100", "monster": "Red Wyvern"}, "Damage per minute"),
        ("dragonfable", "assassin", {"level": "60"}, "HP"),
    ],
)
def test_a_calculator_agrees_with_the_command_line(bench, page, game, calculator, inputs, label):
    page.goto(bench.address)
    page.locator(f"a[href$='rules={game}']").click()
    page.locator(f"a[href*='calc={calculator}&']").click()
    exactly = re.compile(f"^{label}$")
    figure = (
        bench.answer().locator("dt, .label").filter(has_text=exactly).first.locator("xpath=following-sibling::*[1]")
    )
    at_first = figure.inner_text()
    for name, text in inputs.items():
        bench.field(name).fill(text)
        bench.field(name).press("Enter")
    printed = bench.command(game, calculator, *(f"--{name}={text}" for name, text in inputs.items()))
    wanted = re.search(rf"^ *{label}(?:: |  +)(.+?)(  |$)", printed, re.MULTILINE)[1]
    assert wanted != at_first
    expect(figure).to_have_text(wanted)


@pytest.mark.one_browser
def test_quick_figures_show_while_the_coach_works(bench, page):
    page.goto(f"{bench.address}#/v1/calc?rules=dragonfable&calc=beat")
    answer = page.locator(".answer[data-state=partial]")
    expect(answer).to_contain_text(re.compile(r"about \d+% so far"))
    expect(answer.get_by_role("button", name="Save as a page")).to_have_count(0)
    # On one core the rest takes minutes.
    if bench.pid:
        expect(page.locator(".answer[data-state=done] .report").first).not_to_contain_text("so far", timeout=180_000)


def test_a_link_gives_the_same_answer(bench, page, browser):
    bench.open("calc", rules="arena.rules", calc="chances")
    bench.field("monster").press_sequentially("oll")
    page.get_by_role("option", name="Troll").click()
    page.get_by_text("Settings of the rules").click()
    bench.field("jab").fill("10")
    answer = bench.drawn_answer().inner_text()
    assert "Against Troll\nChance\n100%" in answer
    with new_context(browser) as elsewhere:
        other = bench.page_in(elsewhere)
        other.goto(page.url)
        expect(other.locator(".answer")).to_have_text(answer, use_inner_text=True)
        expect(other.locator("[name=monster]")).to_have_value("Troll")


def test_faults_show_at_their_field_and_defaults_follow(bench, page):
    bench.open("calc", rules="arena.rules", calc="chances")
    bench.field("level").fill("12")
    expect(page.locator(".field:has([name=level]) .field-fault")).to_contain_text("9")
    bench.field("level").fill("4")
    expect(bench.field("level")).to_have_attribute("aria-invalid", "false")
    expect(bench.field("dice_count")).to_have_attribute("placeholder", "4")


def test_charts_can_be_read_and_tables_sorted(bench, page):
    bench.open("calc", rules="arena.rules", calc="chances")
    bench.button("At least").click()
    page.get_by_role("img", name="at least").press("End")
    expect(page.locator(".histogram .readout")).to_have_text("12: 2.778%, this or more 2.778%")
    bench.button("Hp").click()
    expect(page.locator("td.number")).to_have_text(["40", "12", "5"])


def test_the_audit_puts_errata_first_with_their_formula(bench, page):
    bench.open("audit", rules="arena.rules")
    erratum = json.loads(bench.command("audit", "arena.rules", "--json"))["claims"][1]
    expect(page.locator("tbody tr").first.locator("td")).to_contain_text(["wrong", erratum["formula"], "6.5", "7"])


def test_a_phone_needs_no_sideways_scrolling(bench, page):
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ["calc", "editor", "play", "audit"]:
        bench.open(name, rules="arena.rules", calc="chances", expr="bout()")
        page.reload()
        bench.drawn_answer()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
