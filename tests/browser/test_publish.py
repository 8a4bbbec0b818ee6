"""`theorycraft publish`, and the workbench's button for it."""

import os
import subprocess

import pytest
from playwright.sync_api import Page, expect
from test_pages import MARKUP, assert_inert
from workbench import BINARY, Workbench, hosted


def assert_the_arena_works(page: Page) -> None:
    page.locator("a[href*='calc=chances']").click()
    page.locator(".field [name=monster]:visible").click()
    page.get_by_role("option", name=MARKUP).click()
    expect(page.get_by_role("heading", name=f"Against {MARKUP}")).to_be_visible()
    assert_inert(page)

    page.locator(".brand").click()
    page.locator("a[href*='/play?']").first.click()
    expect(page.get_by_role("log")).to_be_attached()

    page.locator(".brand").click()
    page.get_by_role("link", name="Read the rules").click()
    expect(page.locator(".sources pre").first).to_contain_text("fn bout")
    assert_inert(page)


def test_a_published_file_needs_nothing_else(bench: Workbench, page: Page) -> None:
    bench.command("publish", str(bench.folder / "arena.rules"), "--output", "arena.html")
    published = bench.folder / "arena.html"
    assert published.stat().st_size < 4_000_000
    assert str(bench.folder) not in published.read_text()
    assert "guild.rules" not in published.read_text()
    page.goto(published.as_uri())
    assert_the_arena_works(page)


def test_the_button_publishes_too(bench: Workbench) -> None:
    bench.open("rules", rules="arena.rules")
    assert_the_arena_works(bench.saved_page("Publish as one file"))


@pytest.mark.server_only
def test_a_folder_gets_a_site_for_a_pack(bench: Workbench, page: Page) -> None:
    (bench.folder / "monks/more").mkdir(parents=True)
    (bench.folder / "monks/theorycraft.pack").write_text("more\n")
    (bench.folder / "monks/main.rules").write_text('## Not the bundled game\n\nuse "../arena.rules"\n')
    (bench.folder / "monks/more/sum.rules").write_text('calc total(n: Int = 4) { show "Total": n * 11 }\n')
    for _ in range(2):
        bench.command("publish", "./monks", "--output", "site/new")
    with hosted(bench.folder / "site/new") as address:
        page.goto(address)
        expect(page.get_by_role("heading", name="Not the bundled game")).to_be_visible()
        page.locator("a[href*='calc=total']").click()
        expect(page.locator(".report").first).to_contain_text("44")


@pytest.mark.server_only
@pytest.mark.one_browser
def test_what_cannot_be_published_is_refused(bench: Workbench) -> None:
    def refusal(*words: str, **environment: str) -> str:
        command, variables = [BINARY, "publish", *words], os.environ | environment
        done = subprocess.run(command, cwd=bench.folder, env=variables, capture_output=True, text=True, check=False)
        assert done.returncode != 0
        return done.stderr

    (bench.folder / "broken.rules").write_text("fn blow() -> Int { bonsu }")
    (bench.folder / "index.html").write_text("My own page")
    assert "bonsu" in refusal("broken.rules", "--output", "page.html")
    assert "name a page" in refusal("arena.rules", "--output", "arena.rules")
    assert "would be lost" in refusal("monks", "--output", ".")
    assert "scripts/engine" in refusal("monks", "--output", "page.html", THEORYCRAFT_ENGINE="absent")
    assert "scripts/engine" in refusal("monks", "--output", "page.html", THEORYCRAFT_ENGINE="arena.rules")
    assert (bench.folder / "index.html").read_text() == "My own page"
    assert not (bench.folder / "page.html").exists()
