from playwright.sync_api import expect

RULES = """
## How hard you hit.
assumed let bonus = 2
fn blow(level: Int) -> Int { if level > 5 { level * bonus } else { 1 } }
calc blows(level: Int = 7) {
    show "Damage <b>": blow(level)
    show "By level": table { for other in 6..8 { row "Level": other, "Damage": blow(other) } }
}
erratum "level 9": blow(9) is 20
fn wins(hp: Int) -> Bool { d20 > hp }
fn trade() -> Int { let first = d6; choose keep in [true, false]; if keep { first } else { d6 } }
"""


def test_a_figure_opens_its_working_with_a_click_or_a_key(bench, page):
    bench.open("calc", text=RULES, calc="blows", **{"in.level": "9"})
    bench.figure("Damage <b>").locator(".value").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("level * bonus = 9 * 2 = 18")
    expect(dialog.locator(".leaf", has_text="How hard you hit.")).to_contain_text("assumed")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="16", exact=True).press("Enter")
    expect(dialog).to_contain_text("8 * 2 = 16")


def test_a_wrong_claim_opens_its_working(bench, page):
    bench.open("audit", text=RULES)
    bench.button("wrong").click()
    expect(page.get_by_role("dialog")).to_contain_text("9 * 2 = 18")


def test_the_editor_balances_and_compares(bench, page):
    bench.open("editor", text=RULES, ask="balance", expr="wins(hp)", vary="hp=1..20", target="60%")
    expect(bench.answer().locator(".headline .value")).to_have_text("8")
    bench.visit("editor", text=RULES, ask="diff", **{"set.bonus": "3"})
    expect(bench.answer().locator("tr", has_text="Damage <b>")).to_contain_text("+50%")


def test_the_best_play_is_drawn_as_a_grid(bench, page):
    bench.open("editor", text=RULES, ask="solve", expr="trade()")
    expect(bench.answer().locator(".options-grid tbody tr")).to_have_text(["1–3no", "4–6yes"])
