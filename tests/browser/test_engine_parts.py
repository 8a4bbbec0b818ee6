"""The site's engine comes in two parts, and a first answer needs only the first."""

import gzip
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser
from workbench import SITE, Workbench, hosted

pytestmark = [pytest.mark.engine_only, pytest.mark.one_browser]

REST = "**/engine-rest.bin*"
# No game's calculator has a pool, so the first part has no code for one. The mean is 15,869 / 1,296.
POOL = 'calc stat() { show "Stat": mean(sum(pool(4, d6).keep_highest(3))) }'


@pytest.fixture
def site(browser: Browser, bench: Workbench) -> Iterator[Workbench]:
    """A visit with no copy for offline use, in which the rest of the engine cannot be fetched."""
    with hosted(SITE) as address, browser.new_page(service_workers="block") as page:
        page.route(REST, lambda route: route.abort())
        page.goto(f"{address}#/v1/nothing")
        page.wait_for_function("() => globalThis.theorycraft")
        yield Workbench(page, address, bench.folder, None)


def test_the_page_and_the_first_part_are_small() -> None:
    assert len(gzip.compress((SITE / "index.html").read_bytes())) + (SITE / "engine.bin").stat().st_size <= 1.5e6


@pytest.mark.parametrize(
    ("game", "calculator", "inputs"),
    [
        ("monks", "damage", {}),
        ("monks", "hunt", {"level": "7"}),
        ("maplestory", "damage", {}),
        ("maplestory", "washing", {}),
        ("dragonfable", "assassin", {}),
    ],
)
def test_the_first_part_alone_answers(site: Workbench, game: str, calculator: str, inputs: dict[str, str]) -> None:
    site.visit("calc", rules=game, calc=calculator, **inputs)
    assert site.answer().locator(".report").count() > 0


def test_a_calculator_that_needs_more_is_done_again_on_the_whole(site: Workbench) -> None:
    request = {"command": "calc", "calc": "stat", "text": POOL}
    assert site.ask(request)["error"]["diagnostics"][0]["message"] == "the engine could not be loaded"
    site.page.unroute(REST)
    assert "12.24" in str(site.ask(request)["answer"]["report"])


def test_a_part_of_another_engine_is_refused(site: Workbench) -> None:
    site.page.unroute(REST)
    site.page.route(REST, lambda route: route.fulfill(body=(SITE / "engine-rest.bin").read_bytes() + b"\0"))
    refusal = site.ask({"command": "odds", "expr": "3d6"})["error"]["diagnostics"][0]
    assert refusal["message"] == "the engine could not be loaded"
