"""The character that a game's calculators and fights share."""

from playwright.sync_api import Page, expect
from workbench import Workbench, new_context


def go_to(bench: Workbench, title: str) -> None:
    bench.visit("rules", rules="guild.rules")
    bench.page.get_by_role("link", name=title).click()


def test_the_character_goes_to_other_calculators_into_links_and_into_play(bench: Workbench, page: Page) -> None:
    go_to(bench, "Blow")
    bench.field("level").fill("9")
    bench.field("blade").fill("Sabre")
    go_to(bench, "Rank")
    expect(bench.figure("Rank")).to_have_text("18")
    go_to(bench, "Upkeep")
    expect(bench.field("blade")).to_have_value("Sabre")
    assert page.context.browser
    with new_context(page.context.browser) as elsewhere:
        other = bench.page_in(elsewhere)
        other.goto(page.evaluate("location.href"))
        expect(other.locator(".figures dd")).to_have_text("225,009")
    go_to(bench, "Joust")
    expect(page.get_by_role("log")).to_contain_text("level 9 with 20 attack")


def test_several_are_kept_by_name(bench: Workbench, page: Page) -> None:
    go_to(bench, "Rank")
    bench.field("level").fill("9")
    bench.button("New").click()
    page.keyboard.type("Percival\n")
    bench.field("level").fill("30")
    go_to(bench, "Blow")
    expect(bench.figure("Blow")).to_have_text("40")
    bench.button("Delete").click()
    expect(bench.figure("Blow")).to_have_text("19")
    bench.button("Undo").click()
    expect(page.locator(".character option")).to_have_text(["My character", "Percival"])
    expect(bench.figure("Blow")).to_have_text("40")
    page.get_by_label("Character").select_option(label="My character")
    expect(bench.figure("Blow")).to_have_text("19")


def test_a_link_keeps_its_own_inputs_and_changes_no_character(bench: Workbench, page: Page) -> None:
    go_to(bench, "Rank")
    bench.field("level").fill("9")
    bench.visit("calc", rules="guild.rules", calc="rank")
    expect(bench.figure("Rank")).to_have_text("10")
    expect(page.locator(".character option:checked")).to_have_text("From this link")
    bench.field("level").fill("2")
    go_to(bench, "Rank")
    expect(bench.figure("Rank")).to_have_text("18")


def test_a_calculator_for_other_levels_leaves_the_characters_alone(bench: Workbench, page: Page) -> None:
    go_to(bench, "Rank")
    bench.field("level").fill("9")
    go_to(bench, "Squire")
    expect(page.locator(".character")).to_contain_text("does not use your level")
    bench.field("level").fill("3")
    expect(bench.figure("Chores")).to_have_text("7")
    go_to(bench, "Rank")
    expect(bench.figure("Rank")).to_have_text("18")
