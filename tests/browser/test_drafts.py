"""Nothing that was typed is lost."""

import pytest
from playwright.sync_api import Locator, Page, expect
from workbench import Workbench

MINE = "## My rules\nfn mine() -> Int { 7 }\n"


def rules_box(page: Page) -> Locator:
    return page.locator(".editor textarea")


def drafts(bench: Workbench) -> Locator:
    bench.visit("home")
    return bench.page.locator(".drafts a")


def test_another_tab_an_example_or_a_question_overwrites_no_draft(bench: Workbench, page: Page) -> None:
    bench.open("editor", expr="d6")
    rules_box(page).fill(MINE)
    older = page.context.new_page()
    older.goto(page.evaluate("location.href"))
    expect(rules_box(older)).to_have_value(MINE)
    rules_box(page).fill(MINE + "fn more() -> Int { 8 }\n")
    older.locator("[name=expr]").fill("d8")
    bench.visit("editor", example="gacha.rules")
    bench.field("expr").fill("d4")
    page.get_by_role("link", name="Editor", exact=True).click()
    expect(rules_box(page)).to_have_value(MINE + "fn more() -> Int { 8 }\n")
    rules_box(older).fill(MINE.replace("My rules", "My other rules"))
    expect(drafts(bench)).to_have_text(["My other rules", "My rules"])


def test_a_draft_is_named_and_its_deletion_undone(bench: Workbench, page: Page) -> None:
    bench.open("editor", expr="d6")
    rules_box(page).fill(MINE)
    page.get_by_text("Drafts", exact=True).click()
    page.get_by_label("Name of this draft").fill("Siege")
    expect(page.locator(".drafts")).to_contain_text("kept in this browser")
    listed = drafts(bench)
    bench.button("Delete Siege").click()
    expect(listed).to_have_count(0)
    bench.button("Undo").click()
    listed.click()
    expect(rules_box(page)).to_have_value(MINE)


def test_a_reopened_file_offers_its_draft(bench: Workbench, page: Page) -> None:
    edited = (bench.folder / "arena.rules").read_text() + "# Mine.\n"
    bench.open("editor", rules="arena.rules")
    rules_box(page).fill(edited)
    bench.visit("editor", rules="arena.rules")
    bench.field("expr").fill("d4")
    page.get_by_role("link", name="Open your edited draft").click()
    expect(rules_box(page)).to_have_value(edited)


def test_the_draft_of_the_first_release_still_opens(bench: Workbench, page: Page) -> None:
    bench.open("home")
    page.evaluate("localStorage.draft = '#/v1/editor?text=let+a+%3D+4&expr=a'")
    bench.visit("editor")
    expect(rules_box(page)).to_have_value("let a = 4")


def test_a_reload_in_the_middle_of_fast_typing_loses_nothing(bench: Workbench, page: Page) -> None:
    bench.open("editor", expr="d6", text="# ")
    with page.expect_event("load"):
        rules_box(page).evaluate("""box => {
            for (let key = 0; key < 150; key++) {
                box.value += "x";
                box.dispatchEvent(new InputEvent("input", { bubbles: true }));
            }
            setTimeout(() => location.reload());
        }""")
    expect(rules_box(page)).to_have_value("# " + "x" * 150)


@pytest.mark.server_only
def test_the_workbench_works_with_site_data_blocked(bench: Workbench, page: Page) -> None:
    page.add_init_script("""for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });""")
    bench.open("editor", expr="mine()")
    rules_box(page).fill(MINE)
    expect(page.locator(".headline .value")).to_have_text("7")
    expect(page.get_by_text("Kept in the address only")).to_be_visible()
    bench.open("calc", rules="guild.rules", calc="rank")
    bench.field("level").fill("9")
    expect(bench.figure("Rank")).to_have_text("18")
