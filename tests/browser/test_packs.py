"""A pack with folders, in the served folder."""

from playwright.sync_api import expect
from workbench import Workbench


def test_a_pack_opens_from_the_home_page_and_in_the_editor(bench: Workbench) -> None:
    pack = bench.folder / "mygame"
    (pack / "rules").mkdir(parents=True)
    (pack / "theorycraft.pack").write_text("rules\n")
    (pack / "main.rules").write_text("## My own game\n\nfn blow() -> Int { sword() + 1 }\n")
    (pack / "rules/sword.rules").write_text("fn sword() -> Int { d8 + 2 }\n")
    bench.open("home")
    # Each game's tile grows when its description comes, which moves the links below it.
    expect(bench.page.locator(".tile .badges")).to_have_count(3)
    bench.page.get_by_role("link", name="mygame/", exact=True).click()
    expect(bench.page.get_by_role("heading", name="My own game")).to_be_visible()
    bench.open("editor", rules="mygame/", ask="odds", expr="blow()")
    expect(bench.answer()).to_contain_text("7.5")
