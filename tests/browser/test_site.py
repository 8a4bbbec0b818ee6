"""What only the static site does: its workers, its visitor's files, its manual and its use offline."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect
from workbench import SITE, Workbench, hosted, new_context

pytestmark = pytest.mark.engine_only

SERVED = Path(__file__).parent / "served"
# Each worker starts with all but 75 MiB of its addresses taken. Untouched, they use no real memory.
SMALL_MEMORY = """
    const { Worker: Real } = window;
    window.Worker = class extends Real {
        constructor(script) {
            const source = `
                const { Instance } = WebAssembly;
                WebAssembly.Instance = function (module, imports) {
                    const made = new Instance(module, imports);
                    made.exports.memory?.grow(65536 - made.exports.memory.buffer.byteLength / 65536 - 1200);
                    return made;
                };
                importScripts("${script}");`;
            super(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
        }
    };
"""


@pytest.mark.one_browser
def test_files_are_opened_kept_and_closed(bench: Workbench) -> None:
    browser = bench.page.context.browser
    assert browser
    with new_context(browser) as context:
        page = context.new_page()
        page.goto(bench.address)
        page.get_by_label("Open files").set_input_files(SERVED / "guild.rules")
        expect(page.locator(".fault").first).to_contain_text("blades.csv")
        page.evaluate(
            """(text) => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([text], "blades.csv"));
                document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
            }""",
            (SERVED / "blades.csv").read_text(),
        )
        expect(page.locator("a[href*='calc=blow']")).to_be_visible()
        page.reload()
        page.locator("a[href*='calc=blow']").click()
        expect(page.locator(".report").first).to_contain_text(re.compile(r"Blow\s*15"))

        page.locator(".brand").click()
        page.get_by_text("Open files: 2").click()
        page.get_by_label("Close guild.rules").click()
        expect(page.get_by_text("Open files: 1")).to_be_visible()
        page.get_by_label("Open a folder").set_input_files(SERVED)
        expect(page.get_by_role("link", name="served/arena.rules")).to_be_visible()


@pytest.mark.one_browser
def test_running_out_of_stack_is_a_message(bench: Workbench, page: Page) -> None:
    deep = "(" * 150 + "{}" + ")" * 150
    chain = "".join(f"fn f{n}() -> Int {{ {deep.format(f'f{n + 1}() + d6')} }}\n" for n in range(1900))
    (bench.folder / "deep.rules").write_text(chain + "fn f1900() -> Int { 1 }\n")
    bench.open("editor", text='use "deep.rules"', ask="sim", expr="f0()", runs="1")
    expect(page.locator("main")).to_contain_text("ran out of stack")
    bench.open("editor", text="", expr="3d6")
    expect(page.locator(".headline .value")).to_have_text("10.5")


@pytest.mark.one_browser
def test_running_out_of_memory_is_a_message(bench: Workbench, page: Page) -> None:
    page.add_init_script(SMALL_MEMORY)
    bench.open("editor", ask="odds", expr="d2500 * 2500 + d2500")
    expect(page.locator("main")).to_contain_text("need more memory")
    # Unlike the exact engine, the parser does not expect to be refused memory.
    reply = bench.ask({"command": "check", "text": f"fn long() {{ {'1;' * 900_000} }}"})
    assert reply["error"]["diagnostics"][0]["message"] == "the work ran out of memory"
    page.locator("[name=expr]").fill("3d6")
    expect(page.locator(".headline .value")).to_have_text("10.5")


@pytest.mark.one_browser
def test_a_long_simulation_takes_a_worker_for_each_core(bench: Workbench, page: Page) -> None:
    bench.pretend_cores(3)
    page.add_init_script("""
        const [helpers, { postMessage }] = [(window.helpers = new Set()), Worker.prototype];
        Worker.prototype.postMessage = function (message) {
            if (message.call === "help") helpers.add(this);
            postMessage.call(this, message);
        };
    """)
    bench.open("editor", ask="sim", expr="100d6", runs="10000000000")
    expect(page.locator(".answer .busy:visible")).to_contain_text(re.compile(r"%.* [1-9]\d* s"))
    page.wait_for_function("() => helpers.size >= 2")
    assert page.evaluate("helpers.size") == 2


def test_it_fetches_nothing_from_elsewhere(bench: Workbench, page: Page) -> None:
    fetched: list[str] = []
    page.context.on("request", lambda request: fetched.append(request.url))
    bench.open("calc", rules="monks", calc="damage")
    bench.answer()
    assert [url for url in fetched if not url.startswith((bench.address, "blob:", "data:"))] == []


def test_it_works_once_its_host_is_gone(page: Page) -> None:
    with hosted(SITE) as address:
        page.goto(address)
        page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    page.goto("about:blank")
    page.goto(f"{address}#/v1/editor?expr=3d6")
    expect(page.locator(".headline .value")).to_have_text("10.5")
    page.get_by_role("link", name="Manual").click()
    page.get_by_role("link", name="Tutorial").first.click()
    expect(page.locator("main pre").first).to_contain_text("3d6")
    page.get_by_role("link", name="Workbench", exact=True).first.click()
    expect(page.get_by_role("heading", name="Games")).to_be_visible()


def test_every_link_of_the_manual_leads_somewhere() -> None:
    pages = {page.name: page.read_text() for page in (SITE / "manual").glob("*.html")}
    links = [(name, *link) for name, text in pages.items() for link in re.findall('href="([\\w.-]*)#?([\\w-]*)"', text)]
    assert len(links) > 100
    for name, file, heading in links:
        assert (SITE / "manual" / (file or name)).exists(), (name, file)
        assert not heading or f'id="{heading}"' in pages[file or name], (name, file, heading)
