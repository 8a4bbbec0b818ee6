"""Making moves: the options, their keys, the log, the address and undo."""

import json
from urllib.parse import parse_qs

from playwright.sync_api import Locator, Page, expect

BRAWL = {"rules": "brawl.rules", "expr": "brawl()", "seed": "5"}


def option(page: Page, name: str) -> Locator:
    return page.locator(".option").filter(has=page.locator(".name", has_text=name))


def moves(page: Page) -> Locator:
    return page.get_by_role("log").locator("h3")


def in_address(page: Page, name: str) -> str | None:
    return parse_qs(page.evaluate("location.hash").partition("?")[2]).get(name, [None])[0]


def test_a_fight_is_played_to_its_end_as_in_a_terminal(bench, page):
    bench.open("play", rules="arena.rules", expr="bout()", seed="5")
    gauge = page.locator(".gauge .value")
    option(page, "Jab").click()
    expect(gauge).to_have_text("9 / 12")
    expect(page.locator(".status .badge")).to_have_text("dazed")
    bench.button("Undo").click()
    expect(gauge).to_have_text("12 / 12")

    turns = 0
    while bench.answer().locator(".ending").count() == 0:
        page.keyboard.press("2")
        turns += 1
    printed = bench.command("play", "bout()", "-r", "arena.rules", "--seed", "5", "--json", typed="Swing\n" * turns)
    story = [line["text"] for line in json.loads(printed)["log"] if line["kind"] == "say"]
    page.reload()
    expect(page.locator(".log li")).to_have_text(story)


def test_options_keep_their_place_and_key_and_say_what_they_do(bench, page):
    bench.open("play", **BRAWL)
    names = ["1Wait", "2Big Swing", "3Jab", "4Raise Guard"]
    expect(page.locator(".option .name")).to_have_text(names)
    expect(option(page, "Big Swing")).to_contain_text("your MP −2, thug's HP −6, your winded")
    expect(option(page, "Raise Guard")).to_contain_text("your HP −1, your guard 1.5 s")
    page.get_by_label("Describe the options").check()
    expect(page.get_by_text("A heavy blow that leaves you winded.")).to_be_visible()

    places = [each.bounding_box() for each in page.locator(".option").all()]
    page.keyboard.press("2")
    expect(option(page, "Big Swing")).to_have_attribute("aria-disabled", "true")
    expect(page.locator(".option .name")).to_have_text(names)
    assert [each.bounding_box() for each in page.locator(".option").all()] == places
    page.keyboard.press("2")
    page.keyboard.press("4")
    expect(moves(page)).to_have_text(["1. Big Swing", "2. Wait (no other choice)", "3. Raise Guard"])
    expect(page.locator(".status .badge")).to_have_text("guard 1.5 s")
    expect(page.locator(".bars-row h2")).to_have_text(["You", "The thug"])


def test_options_past_the_ninth_have_keys(bench, page):
    bench.open("play", text="enum Card { A, B, C, D, E, F, G, H, I, J, K }", expr="choose card in Card; card")
    expect(option(page, "K").locator("kbd")).to_have_text("q")
    page.keyboard.press("q")
    expect(moves(page)).to_have_text("1. K")


def test_a_number_goes_by_its_value(bench, page):
    bench.open("play", rules="brawl.rules", expr="wager()")
    bench.answer()
    page.keyboard.press("3")
    expect(moves(page)).to_have_text("1. 3")
    bench.visit("play", rules="brawl.rules", expr="wager(30)")
    bench.answer()
    page.keyboard.type("23\n")
    expect(moves(page)).to_have_text("1. 23")


def test_a_double_click_plays_one_move(bench, page):
    bench.open("play", **BRAWL)
    for count in (1, 2):
        option(page, "Jab").dispatch_event("click", {"detail": count})
        bench.answer()
    expect(moves(page)).to_have_text("1. Jab")


def test_holding_enter_stops_at_the_end(bench, page):
    bench.open("play", **BRAWL)
    option(page, "Raise Guard").focus()
    for _ in range(16):
        page.keyboard.down("Enter")
        bench.answer()
    expect(page.get_by_role("heading", name="You lost")).to_be_visible()
    expect(moves(page)).to_have_count(12)


def test_forced_moves_play_themselves_and_stay_in_the_link(bench, page):
    bench.open("play", **BRAWL, choices="1")
    expect(moves(page)).to_have_count(2)
    assert in_address(page, "choices") == "1.0"
    bench.visit("play", **BRAWL, choices="1.0.1")
    expect(moves(page).last).to_have_text("3. Jab")
    for left in (2, 0):
        page.keyboard.press("u")
        expect(moves(page)).to_have_count(left)
    expect(bench.button("Undo")).to_be_disabled()


def test_the_log_keeps_the_sides_apart(bench, page):
    bench.open("play", **BRAWL, choices="3")
    expect(page.locator(".log .yours")).to_have_text("You deal 0.")
    expect(page.locator(".log .say:not(.yours)")).to_have_text(["The thug strikes.", "It costs you 1 HP."])
    expect(page.locator(".changes")).to_have_text("your HP −1")


def test_the_position_is_edited_and_kept_in_the_link(bench, page):
    bench.open("play", **BRAWL)
    gauge = page.locator(".gauge .value").first
    page.get_by_text("Edit the position").click()
    box = page.get_by_label("Your HP", exact=True)
    box.fill("lots")
    box.press("Enter")
    expect(page.locator(".position")).to_contain_text("lots")
    assert in_address(page, "edits") is None
    box.fill("7")
    box.press("Enter")
    expect(gauge).to_have_text("7 / 12")
    page.get_by_label("Your guard").fill("2.5")
    page.keyboard.press("Enter")
    expect(page.locator(".status .badge")).to_have_text("guard 2.5 s")
    page.reload()
    expect(moves(page)).to_have_text(["Set your HP to 7", "Set your guard to 2.5 s"])
    for _ in range(2):
        bench.button("Undo").click()
        bench.answer()
    expect(gauge).to_have_text("12 / 12")


def test_a_move_that_fails_leaves_the_fight_playable(bench, page):
    fight = 'for _ in 1..3 { choose move in [7, 8]; require move == 7, "eight is too many" }; true'
    bench.open("play", text="", expr=fight, choices="0")
    option(page, "8").click()
    expect(page.get_by_role("alert").first).to_contain_text("eight is too many")
    assert in_address(page, "choices") == "0"
    page.keyboard.press("7")
    expect(moves(page)).to_have_count(2)
    expect(page.locator(".fault")).to_have_count(0)


def test_a_fight_that_has_become_shorter_opens_at_its_last_legal_move(bench, page):
    bench.open("play", rules="arena.rules", expr="bout()", choices="0.0.0.0", **{"set.jab": "6"})
    expect(page.get_by_text("The fight stands at the last step that worked.")).to_be_visible()
    expect(moves(page)).to_have_count(2)
    bench.button("Undo").click()
    expect(option(page, "Jab")).to_be_enabled()


def test_a_new_fight_can_be_undone(bench, page):
    bench.open("play", **BRAWL, choices="2.2")
    for undo in (page.locator(".undo button", has_text="Undo"), bench.button("Undo")):
        expect(moves(page)).to_have_count(2)
        bench.button("New fight").click()
        expect(moves(page)).to_have_count(0)
        undo.click()
    expect(moves(page)).to_have_count(2)
    assert in_address(page, "seed") == "5"


def test_the_heading_and_the_strategies_follow_the_expression(bench, page):
    bench.open("play", **BRAWL)
    expect(page.get_by_role("heading", level=1)).to_have_text("Brawl")
    page.get_by_text("Set-up").click()
    bench.field("expr").fill("wager()")
    expect(page.locator(".heading")).to_contain_text("WagerA bet on a coin.")
    expect(bench.field("strategy")).to_have_attribute("role", "combobox")
    bench.field("strategy").click()
    expect(page.get_by_role("option")).to_have_text(["bold"])


def test_on_a_phone_the_bars_the_log_and_the_options_are_on_one_screen(bench, page):
    page.set_viewport_size({"width": 375, "height": 740})
    bench.open("play", **BRAWL, choices="2")
    bench.answer()
    page.mouse.wheel(0, 300)
    for part in (page.locator(".bars-row"), page.locator(".changes"), option(page, "Jab")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
