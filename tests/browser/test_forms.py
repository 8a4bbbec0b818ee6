"""A calculator's form: its order, its words, its lists, its settings and its second set-up."""

from playwright.sync_api import Page, expect
from workbench import Workbench

BLOW = {"rules": "guild.rules", "calc": "blow"}
UPKEEP = {"rules": "guild.rules", "calc": "upkeep"}


def choose(bench: Workbench, name: str, text: str, side: int = 0) -> None:
    bench.field(name).nth(side).fill(text)
    bench.field(name).nth(side).press("Enter")


def test_the_first_inputs_lead_and_choices_have_players_names(bench: Workbench, page: Page) -> None:
    bench.open("calc", **BLOW)
    expect(page.locator(".setup label")).to_have_text(["Stance", "Blade", "Level", "Blade's attack", "Foe armour"])
    expect(bench.field("stance")).to_have_attribute("placeholder", "Shield wall")
    bench.field("stance").click()
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["Shield wall", "Full Charge"])
    page.get_by_role("option", name="Full Charge").click()
    expect(bench.figure("Blow")).to_have_text("115")
    choose(bench, "stance", "sw")
    expect(bench.field("stance")).to_have_value("Shield wall")
    expect(bench.figure("Blow")).to_have_text("15")


def test_numbers_are_read_as_players_write_them(bench: Workbench, page: Page) -> None:
    bench.open("calc", **UPKEEP)
    expect(bench.field("price")).to_have_attribute("placeholder", "18,750")
    for typed, cost in [("500.000", "6,000,005"), ("18,750", "225,005")]:
        bench.field("price").fill(typed)
        expect(bench.figure("Cost")).to_have_text(cost)
    bench.field("price").fill("5k")
    expect(page.locator(".field-fault:visible")).to_have_text("5k is not a whole number, such as 25")


def test_a_note_names_fields_and_not_flags(bench: Workbench) -> None:
    bench.open("calc", **BLOW)
    expect(bench.answer()).to_contain_text("Give “Foe armour” if you know it.")


def test_a_list_is_edited_row_by_row(bench: Workbench, page: Page) -> None:
    bench.open("calc", **UPKEEP, **{"in.price": "1"})
    choose(bench, "tonics", "ton rar")
    expect(page.get_by_label("Rare Tonic", exact=True)).to_be_focused()
    expect(bench.answer()).to_contain_text("17")
    bench.button("Remove Small Tonic").click()
    page.get_by_label("Rare Tonic", exact=True).fill("2")
    expect(bench.figure("Cost")).to_have_text("215")
    page.reload()
    expect(page.locator(".amounts-list span")).to_have_text(["Large Tonic", "Rare Tonic"])


def test_a_setting_offers_its_choices_and_shows_its_own_fault(bench: Workbench, page: Page) -> None:
    bench.open("calc", **BLOW)
    page.get_by_text("Settings of the rules").click()
    bench.field("guild_stance").click()
    page.get_by_role("option", name="Full Charge").click()
    expect(bench.figure("Blow")).to_have_text("115")
    bench.field("entry_fee").fill("lots")
    expect(page.locator(".field:has([name=entry_fee]) .field-fault")).to_contain_text("lots is not a whole number")
    expect(page.locator(".answer .fault")).not_to_contain_text("--set")
    bench.field("entry_fee").fill("12,500")
    expect(bench.figure("Fee")).to_have_text("12,500")
    expect(page.locator(".field-fault:visible")).to_have_count(0)


def test_two_set_ups_share_all_but_what_was_changed_in_b(bench: Workbench, page: Page) -> None:
    bench.open("calc", **BLOW, **{"in.attack": "13"})
    bench.button("Compare two set-ups").click()
    blows = page.locator(".versus tr:has-text('Blow') td")
    choose(bench, "blade", "Claymore", side=1)
    expect(blows).to_contain_text(["Blow", "18", "45"])
    bench.field("foe_armour").first.fill("4")
    expect(blows).to_contain_text(["Blow", "14", "41"])
    bench.field("attack").first.fill("15")
    expect(blows).to_contain_text(["Blow", "16", "41"])
    expect(page.locator(".differs label")).to_have_text(["Blade", "Blade's attack"])
    bench.button("Remove B").click()
    expect(bench.figure("Blow")).to_have_text("16")
    bench.button("Undo").click()
    page.reload()
    expect(blows).to_contain_text(["Blow", "16", "41"])


def test_a_typed_figure_is_named_at_the_choice_that_it_overrides(bench: Workbench, page: Page) -> None:
    bench.open("calc", **BLOW, **{"in.attack": "13"})
    choose(bench, "blade", "Sabre")
    expect(page.locator(".overrides:visible")).to_contain_text("“Blade's attack” to 13")
    bench.button("Use the usual").click()
    expect(bench.figure("Blow")).to_have_text("25")


def test_a_phone_shows_the_whole_form_and_the_first_figure(bench: Workbench, page: Page) -> None:
    page.set_viewport_size({"width": 360, "height": 500})
    bench.open("calc", **BLOW)
    expect(page.locator(".peek")).to_contain_text("Blow: 15")
    assert page.get_by_role("form").evaluate("form => form.scrollHeight <= form.offsetHeight")
    assert page.locator(".scroll").evaluate("table => table.scrollWidth <= table.clientWidth")
    assert page.locator("td.sentence").evaluate("cell => cell.offsetWidth") > 280
    bench.button("Compare two set-ups").click()
    bench.drawn_answer()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".peek").click()
    expect(page.locator(".versus")).to_be_in_viewport()
