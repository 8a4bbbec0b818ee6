"""What the editor does as one types, and the questions and files that it takes."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
HERO = """struct Hero {
    ## What is left to lose.
    health: Int = 9
}
## One swing of a sword.
fn strike(hero: Hero) -> Int { d6 }
fn fight() {
    var me = Hero()
    me.strike()
}
"""


def test_brackets_and_tab_indent(bench, page):
    bench.open("editor", expr="f()")
    rules = page.get_by_label("Rules")
    rules.press_sequentially("fn f() {\nif true {\n1\n} else { 2 }\n}\n")
    rules.press("Tab")
    rules.press_sequentially("# x")
    expect(rules).to_have_value("fn f() {\n    if true {\n        1\n    } else { 2 }\n}\n    # x")
    rules.press("Shift+Tab")
    expect(rules).to_have_value(re.compile(r"\}\n# x$"))
    expect(rules).to_be_focused()
    rules.press("Escape")
    page.keyboard.press("Tab")
    expect(rules).not_to_be_focused()


def test_names_are_completed_and_explained(bench, page):
    bench.open("editor", text=HERO, expr="fight()")
    expect(page.get_by_text("No errors")).to_be_visible()
    word = page.locator(".lines > div").nth(8).bounding_box()
    page.mouse.move(word["x"] + 135, word["y"] + 10)
    expect(page.get_by_role("tooltip")).to_have_text("fn strike(hero: Hero) -> Int One swing of a sword.")

    rules, offered = page.get_by_label("Rules"), page.get_by_role("listbox", name="Completions").get_by_role("option")
    rules.focus()
    for key in ("Control+End", "ArrowUp", "ArrowUp", "End"):
        page.keyboard.press(key)
    page.keyboard.type(" + me.")
    expect(offered).to_have_text(["healthfield", "strikefunction"])
    expect(page.locator(".caret-help")).to_have_text("health: Int = 9 What is left to lose.")
    page.keyboard.type("h")
    page.keyboard.press("Tab")
    page.keyboard.type(" + flo")
    offered.filter(has_text="floor").click()
    page.keyboard.type("(1.5) # flo")
    expect(offered).to_have_count(0)
    expect(page.locator(".headline .value")).to_have_text("13.5")


@pytest.mark.parametrize("question", [{"ask": "odds"}, {"ask": "sim", "trace": "0"}])
def test_an_error_in_a_run_is_marked_in_the_code(bench, page, question):
    bench.open("editor", text="fn share() -> Int {\n    12 // (d6 // 7)\n}", expr="share()", **question)
    expect(page.locator(".faulty .marked").first).to_be_attached()
    expect(page.get_by_role("button", name="Line 2")).to_contain_text("zero")
    bench.field("expr").fill("d6")
    bench.button("Run").click()
    expect(page.locator(".faulty")).to_have_count(0)


@pytest.mark.parametrize(
    ("inputs", "shown"),
    [
        ({"ask": "calc", "calc": "chances", "inputs": "level=3; monster=Troll"}, "Against Troll"),
        ({"ask": "audit"}, "1 of the guide's 2 statements is wrong"),
        ({"ask": "check"}, "No errors, and no warnings"),
        ({"ask": "ir", "expr": "d6"}, "roll"),
        ({"ask": "odds", "expr": "d6 > 4", "fractions": "yes"}, "1/3"),
    ],
)
def test_the_question_box_takes_the_other_commands(bench, inputs, shown):
    bench.open("editor", rules="arena.rules", **inputs)
    expect(bench.answer()).to_contain_text(shown)


@pytest.mark.one_browser
def test_the_tutorial_is_followed_with_both_its_files(bench, page):
    goblin, fight = re.findall(r"```rules\n(.*?)```", TUTORIAL, re.DOTALL)
    bench.open("editor", text=fight, expr="1")
    expect(page.locator(".verdict")).to_contain_text("paste it above")
    page.get_by_label("Rules").fill(f"{goblin}\n{fight}")
    expect(page.get_by_text("No errors")).to_be_visible()
    for line, figure in re.findall(r"^(\$ theorycraft \w+ .*)\n[\w ]+: ([\d.]+)", TUTORIAL, re.MULTILINE):
        bench.field("expr").fill(line)
        bench.button("Run").click()
        expect(page.locator(".headline .value").first).to_contain_text(figure)
        if not bench.field("expr").count():
            bench.button("odds").click()

    page.get_by_label("Rules").fill(f"{goblin}\n{fight.replace('-= attack()', '-= atack()')}")
    expect(page.locator(".faulty .marked")).to_have_text("atack")


def test_a_flag_that_has_no_field_is_refused(bench, page):
    bench.open("editor", expr="theorycraft odds d6 --table Foe=foes.csv")
    expect(page.get_by_role("alert").last).to_contain_text("no field for --table")


@pytest.mark.parametrize("link", ["Audit", "Chances", "Play bout()"])
def test_going_back_keeps_the_question(bench, page, link):
    bench.open("editor", rules="arena.rules", ask="sim", expr="d6")
    bench.field("expr").fill("7d4")
    page.get_by_role("link", name=link).click()
    page.locator(".heading a").click()
    expect(bench.field("expr")).to_have_value("7d4")
    expect(bench.button("sim")).to_have_attribute("aria-pressed", "true")
