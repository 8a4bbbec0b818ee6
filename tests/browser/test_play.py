import json

from playwright.sync_api import expect


def test_a_fight_is_played_to_its_end(bench, page):
    bench.open("play", rules="arena.rules", expr="bout()", seed="5")
    gauge = page.locator(".gauge .value")
    page.get_by_role("button", name="Jab").click()
    expect(gauge).to_have_text("9 / 12")
    expect(page.locator(".states .badge")).to_have_text("dazed")
    bench.button("Undo").click()
    expect(gauge).to_have_text("12 / 12")

    page.get_by_label("Show each option's worth").check()
    expect(page.get_by_role("button", name="Jab").locator(".value")).to_have_text("100%")

    turns = 0
    while bench.answer().locator(".option").count() > 0:
        page.keyboard.press("2")
        turns += 1
    expect(page.get_by_text("The fight is over")).to_be_visible()
    printed = bench.command("play", "bout()", "-r", "arena.rules", "--seed", "5", "--json", typed="Swing\n" * turns)
    story = [line["text"] for line in json.loads(printed)["log"] if line["kind"] != "roll"]
    page.reload()
    expect(page.locator(".log li")).to_have_text(story)


def test_a_position_is_entered_and_kept_in_the_link(bench, page):
    bench.open("play", rules="arena.rules", expr="bout()", seed="5")
    gauge = page.locator(".gauge .value")
    page.get_by_text("Enter your position in a real game").click()
    box = page.get_by_label("Set a variable")
    box.fill("hp = lots")
    box.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("lots")
    box.fill("hp = 7")
    box.press("Enter")
    expect(gauge).to_have_text("7 / 12")
    page.reload()
    expect(gauge).to_have_text("7 / 12")
    bench.button("Undo").click()
    expect(gauge).to_have_text("12 / 12")
