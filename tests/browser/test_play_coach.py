"""The coach's part in a fight: worths, moves made for the player, and the review."""

from playwright.sync_api import expect
from test_play import BRAWL, moves, option

GAMBLE = """
enum Way { Stall, Safe, Rash }
fn gamble() -> Bool {
    for _ in 1..2 {
        while true {
            choose way in Way
            if way == Stall { continue }
            if not chance(if way == Safe { 90% } else { 50% }) { return false }
            break
        }
    }
    true
}
"""


def test_the_best_option_is_marked_in_words_and_is_never_one_that_stalls(bench, page):
    bench.open("play", text=GAMBLE, expr="gamble()", worths="yes")
    expect(page.locator(".option .value")).to_have_text(["81%", "81%", "45%"])
    expect(page.locator(".mark")).to_have_count(1)
    expect(option(page, "Safe").locator(".mark")).to_have_text("★ best")


def test_no_option_is_marked_when_all_are_hopeless(bench, page):
    bench.open("play", **BRAWL | {"expr": "brawl(99)"}, worths="yes")
    expect(page.get_by_text("No option makes a difference any more")).to_be_visible()
    expect(page.locator(".mark")).to_have_count(0)


def test_the_coach_plays_a_move_or_to_an_event_or_to_the_end(bench, page):
    march = "var hp = 100; let max_hp = 100; while hp > 0 { choose step in [0, 1]; hp -= 10 * step }; max_hp > 0"
    bench.open("play", text="", expr=march)
    for label, count in [("One move", 1), ("Until something happens", 3), ("To the end", 10)]:
        bench.answer()
        bench.button(label).click()
        expect(moves(page)).to_have_count(count)
    expect(page.get_by_role("heading", name="You won")).to_be_visible()
    bench.button("Undo").click()
    expect(moves(page)).to_have_count(3)


def test_a_strategy_in_force_plays_in_the_coachs_place(bench, page):
    bench.open("play", **BRAWL, strategy="jabber")
    expect(page.get_by_role("group", name="Let the strategy play")).to_be_visible()
    bench.button("One move").click()
    expect(moves(page)).to_have_text("1. Jab")


def test_the_end_says_who_won_and_keeps_the_bars(bench, page):
    bench.open("play", **BRAWL | {"expr": "brawl(6)"}, choices="1")
    expect(page.locator(".ending .headline")).to_have_text("You wonThe thug gives in.")
    expect(bench.figure("hp left")).to_have_text("12")
    expect(page.locator(".gauge .value")).to_have_text(["12 / 12", "1 / 3", "0 / 6"])


def test_the_review_shows_the_chance_at_each_move_and_the_costly_ones(bench, page):
    bench.open("play", text=GAMBLE, expr="gamble()", seed="1", choices="1.2")
    costly = page.locator(".block", has_text="The moves that cost most")
    expect(costly.locator("td")).to_have_text(["2", "Rash", "Safe", "40%"])
    bench.button("Table").click()
    expect(page.locator(".curve td")).to_have_text(["1", "81%", "2", "90%"])
