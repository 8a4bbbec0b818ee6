import pytest
from playwright.sync_api import expect

ENDLESS = {"ask": "sim", "expr": "100d6", "runs": "1000000000000000"}


def test_an_error_is_shown_in_place_and_mended(bench, page):
    bench.open("editor", expr="blow()")
    rules = page.get_by_label("Rules")
    rules.fill("let bonus = 4\nfn blow() -> Int { 2d6 + bonsu }")
    expect(page.locator(".faulty .marked")).to_have_text("bonsu")
    page.get_by_role("button", name="Line 2").click()
    for _ in "bonsu":
        page.keyboard.press("Delete")
    page.keyboard.type("bonus")
    expect(page.locator(".headline .value")).to_have_text("11")
    expect(page.locator(".faulty")).to_have_count(0)

    typed = rules.input_value()
    page.reload()
    expect(rules).to_have_value(typed)
    page.goto(bench.address)
    page.get_by_role("link", name="Editor").click()
    expect(rules).to_have_value(typed)


@pytest.mark.one_browser
def test_every_example_opens_with_an_answer(bench, page):
    page.goto(bench.address)
    examples = page.locator("a[href*='example=']")
    expect(examples.first).to_be_visible()
    for link in [example.get_attribute("href") for example in examples.all()]:
        page.goto(bench.address + link)
        page.reload()
        expect(bench.answer().locator(".report").first).to_be_visible()


@pytest.mark.parametrize(
    ("inputs", "shown"),
    [
        ({"ask": "sim", "expr": "3d6", "runs": "2000"}, ".histogram .error-bar"),
        ({"ask": "solve", "expr": "bout()"}, ".headline"),
        ({"ask": "improve", "expr": "bout()"}, ".code pre"),
        ({"ask": "sweep", "expr": "dice(n, 6)", "vary": "n=1..5"}, ".curve .line"),
        ({"ask": "sweep", "expr": "dice(n, s)", "vary": "n=1..3", "vary2": "s=[4, 6]"}, ".heat .shaded"),
        ({"ask": "optimize", "expr": "dice(n, 6) mod 7", "vary": "n=1..5"}, "h2:text('Best build')"),
        ({"ask": "weights", "expr": "dice(n, s)", "vary": "n=1..3", "vary2": "s=4..6"}, "th:has-text('per point')"),
    ],
)
def test_each_question_gets_its_chart(bench, inputs, shown):
    bench.open("editor", rules="arena.rules", **inputs)
    expect(bench.answer().locator(shown).first).to_be_attached()


def test_an_endless_run_is_cancelled(bench, page):
    bench.open("editor", **ENDLESS)
    expect(page.get_by_role("progressbar")).to_be_visible()
    other = page.context.new_page()
    other.goto(f"{bench.address}#/v1/editor?expr=3d6")
    expect(other.locator(".headline .value")).to_have_text("10.5")
    bench.button("Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    assert bench.comes_to_rest()


@pytest.mark.parametrize("leave", [lambda page: page.locator(".brand").click(), lambda page: page.goto("about:blank")])
def test_leaving_the_page_cancels_its_work(bench, page, leave):
    bench.open("editor", **ENDLESS)
    expect(page.locator(".answer progress")).to_be_visible()
    leave(page)
    assert bench.comes_to_rest()
