#!/usr/bin/env python3
"""Measures the static site in headless Chromium beside the command line, and checks that the answers agree.

Run scripts/site first.
"""

import argparse
import gzip
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from measure import Run, print_heading, print_row, run, times

TARGET = Path(__file__).parents[1] / "target"
QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
WORKBENCH_LIMITS = ["--max-states=10000000", "--max-memory=1GiB"]
ASK = "async (request) => JSON.stringify(await theorycraft.ask(request))"
# Playwright looks at a page only now and then, so the page notes the time itself.
NOTE_FIRST_ANSWER = """
    window.answered = new Promise((resolve) => {
        const look = () => document.querySelector(".answer[data-state=done] .report") && resolve(performance.now());
        new MutationObserver(look).observe(document, { subtree: true, childList: true, attributes: true });
    });
"""
FETCHED = """(until) => performance.getEntriesByType("resource").filter((it) => it.startTime < until)
    .filter((it) => it.name.startsWith("http")).reduce((sum, it) => sum + it.encodedBodySize, 0)"""
COLUMNS = ["Native", "A visitor's first request", "The third"]
VISITS = 5
# A request that takes longer than this many seconds natively is not timed a second time.
LONG = 15
GAMES = ["monks", "maplestory", "dragonfable"]
FIGHTS = [("monks", "fight(level: 20)", "all_out"), ("dragonfable", "warrior_fight()", "warrior_combo")]


class Bench:
    def __init__(self, browser: Browser, address: str, arguments: argparse.Namespace) -> None:
        self.browser, self.address, self.arguments = browser, address, arguments
        self.binary: str = arguments.binary
        self.session = browser.new_browser_cdp_session()

    def processor_time(self) -> dict[int, float]:
        return {each["id"]: each["cpuTime"] for each in self.session.send("SystemInfo.getProcessInfo")["processInfo"]}

    def timed(self, work: Callable[[], Any]) -> tuple[Run, Any]:
        before, start = self.processor_time(), time.perf_counter()
        result = work()
        wall = time.perf_counter() - start
        return Run(wall, sum(now - before.get(pid, 0) for pid, now in self.processor_time().items()), 0, None), result

    def ask(self, request: dict[str, Any], repeats: int = 0) -> tuple[list[Run], Any]:
        """A new visitor asks first, whose engine is not yet optimised. Each repeat loads the rules afresh."""
        with self.browser.new_page(service_workers="block") as page:
            page.goto(f"{self.address}#/v1/nothing")
            page.wait_for_function("() => globalThis.theorycraft")
            page.evaluate(ASK, {"command": "library" if request["command"] == "calc" else "names"})
            asked = [request | {"text_name": f"{repeat}.rules"} for repeat in range(1 + repeats)]
            replies = [self.timed(partial(page.evaluate, ASK, each)) for each in asked]
        return [measured for measured, _ in replies], json.loads(replies[0][1], parse_int=float)["answer"]

    def compare(self, name: str, words: list[str], request: dict[str, Any]) -> Any:
        with tempfile.NamedTemporaryFile(suffix=".html") as page:
            native = run([self.binary, *words, *WORKBENCH_LIMITS, f"--html={page.name}"])
            printed = json.loads(
                re.findall('id="data">(.*?)</script>', Path(page.name).read_text())[0], parse_int=float
            )
        own, answer = self.ask(request, repeats=2 if native.wall < LONG else 0)
        ratios = [f"{times(it)}, {it.wall / native.wall:.1f} times" for it in own]
        print_row(name, times(native), ratios[0], ratios[2] if own[1:] else "")
        assert answer["report"] == printed["report"], "the answers differ"
        return answer

    def load(self) -> None:
        def visit(game: str, calculator: str) -> tuple[float, int]:
            with self.browser.new_page(service_workers="block") as page:
                page.add_init_script(NOTE_FIRST_ANSWER)
                page.wait_for_timeout(1000)
                page.goto(f"{self.address}#/v1/calc?rules={game}&calc={calculator}")
                answered = page.evaluate("answered")
                return answered / 1000, page.evaluate(FETCHED, answered)

        print_heading(f"A first visit, in {VISITS} tries", "Calculator", "Fetched", "Median", "Least", "Most")
        page_bytes = len(gzip.compress((self.arguments.site / "index.html").read_bytes()))
        for game, calculator in zip(GAMES, ["damage", "damage", "assassin"], strict=True):
            seconds, fetched = zip(*(visit(game, calculator) for _ in range(VISITS)), strict=True)
            spread = [f"{pick(seconds):.2f} s" for pick in (statistics.median, min, max)]
            print_row(f"{game} {calculator}", f"{(page_bytes + max(fetched)) / 1e6:.2f} MB", *spread)
        with tempfile.TemporaryDirectory() as folder:
            run([self.binary, "publish", "maplestory", "--output", f"{folder}/page.html"])
            print(f"\nA published file has {os.path.getsize(f'{folder}/page.html') / 1e6:.2f} MB.")

    def calculators(self) -> None:
        print_heading("Calculators", "Calculator", *COLUMNS)
        for game in GAMES:
            for name in [entry["name"] for entry in self.ask({"command": "outline", "rules": game})[1]["calculators"]]:
                if name not in self.arguments.skip:
                    self.compare(f"{game} {name}", [game, name], {"command": "calc", "rules": game, "calc": name})

    def sim(self) -> None:
        print_heading(f"Simulation of {self.arguments.runs:,} runs", "Fight", *COLUMNS)
        for game, fight, strategy in FIGHTS:
            words = ["sim", "-r", game, fight, f"--strategy={strategy}", f"--runs={self.arguments.runs}"]
            request = {"command": "sim", "rules": game, "expr": fight, "strategy": strategy}
            self.compare(fight, words, request | {"runs": self.arguments.runs})

    def coach(self) -> None:
        print_heading("The coach", "Fight", *COLUMNS)
        request = {"command": "coach", "rules": "dragonfable", "expr": "mage_fight()", "max": "won"}
        answer = self.compare("mage_fight()", ["coach", "-r", "dragonfable", "mage_fight()", "--max=won"], request)
        (limited,), in_time = self.ask(request | {"seconds": 45})
        print(f"\nIt reaches {answer['report']['headline']['text']}.")
        print(f"Asked for 45 seconds, it reaches {in_time['report']['headline']['text']} in {times(limited)}.")


def main() -> None:
    parts = ["load", "calculators", "sim", "coach"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the tables to make")
    parser.add_argument("--skip", nargs="+", default=[], help="calculators to leave out")
    parser.add_argument("--runs", type=int, default=2_000_000, help="of each simulation")
    parser.add_argument("--binary", default=str(TARGET / "release/theorycraft"))
    parser.add_argument("--site", type=Path, default=TARGET / "site")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. Times in brackets are the processor's.")
    serve = [sys.executable, "-u", "-m", "http.server", "0", "--bind=127.0.0.1", f"--directory={arguments.site}"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as host:
        try:
            assert host.stdout
            address = host.stdout.readline().split("(")[1].split(")")[0]
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_FLAGS)
                for part in arguments.only:
                    getattr(Bench(browser, address, arguments), part)()
        finally:
            host.terminate()


if __name__ == "__main__":
    main()
