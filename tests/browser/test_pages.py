"""Self-contained pages, and users' text on every kind of page."""

import shlex

import pytest
from playwright.sync_api import Page, expect

MARKUP = "</script><img src=x onerror=document.title=1>"


def assert_inert(page: Page) -> None:
    expect(page.locator("main")).to_contain_text(MARKUP)
    expect(page.locator("main").locator("img, script, b, i, u")).to_have_count(0)
    assert page.title() != "1"


def test_markup_in_a_monsters_name_is_inert(bench, page):
    bench.open("calc", rules="arena.rules", calc="chances")
    bench.field("monster").click()
    page.get_by_role("option", name=MARKUP).click()
    expect(page.get_by_role("heading", name=f"Against {MARKUP}")).to_be_visible()
    page.get_by_role("img", name="by Dice").press("Home")
    assert_inert(page)
    assert_inert(bench.saved_page())

    bench.open("play", rules="arena.rules", expr="bout()", choices="0")
    expect(page.get_by_role("log")).to_contain_text(f"<i>{MARKUP}</i> takes 3.")
    assert_inert(page)
    bench.open("editor", rules="arena.rules")
    expect(page.get_by_text("No errors")).to_be_visible()
    assert_inert(page)


def test_a_page_needs_nothing_else_and_its_command_gives_the_answer_again(bench, page):
    printed = bench.command("arena.rules", "chances", "--html", "page.html", "--monster", MARKUP, "--level", "3")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((bench.folder / "page.html").as_uri())
    expect(page.locator(".histogram rect")).to_have_count(16)
    assert_inert(page)
    assert set(fetched) <= {page.url}
    command, *files = page.locator(".code pre").all_text_contents()
    assert bench.command(*shlex.split(command)[1:]) == printed
    assert files == [(bench.folder / name).read_text() for name in ["arena.rules", "monsters.csv"]]


@pytest.mark.server_only
@pytest.mark.one_browser
@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("odds 3d6", "10.5"),
        ("sim d6 --runs 100", "100 runs"),
        ("solve bout()", "100%"),
        ("improve bout()", "strategy"),
        ("play bout() --seed 9", "seed 9"),
        ("sweep bout() --vary jab=1..4", "mean hits"),
        ("optimize bout() --vary jab=1..4", "Best build"),
        ("weights bout() --vary jab=1..4", "jab"),
        ("audit", "Errata"),
        ("check", "no errors"),
        ("ir d6", "roll"),
    ],
)
def test_every_command_writes_a_page(bench, page, words, shown):
    bench.command(*words.split(), "-r", "arena.rules", "--html=page.html")
    page.goto((bench.folder / "page.html").as_uri())
    expect(page.locator(".report").first).to_contain_text(shown)


def test_a_page_never_replaces_the_rules(bench):
    (bench.folder / "broken.rules").write_text("fn (")
    bench.command("check", "broken.rules", "--html", "broken.rules", status=2)
    assert (bench.folder / "broken.rules").read_text() == "fn ("
