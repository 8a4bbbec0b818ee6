"""The engine's answers are the command line's, to the last bit of every number."""

from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page
from workbench import Workbench

pytestmark = [pytest.mark.engine_only, pytest.mark.one_browser]

WORKBENCH_LIMITS = ["--max-states=10000000", "--max-memory=1GiB"]
DUEL = (Path(__file__).parents[2] / "examples/fighter-and-ogre.rules").read_text()
BUILDS = {"expr": "fight(level: n)", "rules": "monks", "strategy": "holder", "vary": {"n": "16..20"}}
WANDER = "var s = 0; for _ in 1..9 { s = s * 1000003 mod 4294967311 + uniform(1, 5000000000) }; ln(s + 1) * exp(d6 / 7)"

REQUESTS: list[dict[str, Any]] = [
    {"command": "odds", "expr": "highest(3, 40, 20) * 7 / 3", "fractions": True},
    {"command": "odds", "expr": "var n = 0; while d6 > 1 { n += d4 }; n"},
    {"command": "odds", "expr": "var n = 1; while d6 > 3 { n += d4 }; ln(n)"},
    {"command": "sim", "expr": WANDER, "runs": "150000", "seed": "18446744073709551615"},
    {"command": "sim", "rules": "monks", "expr": "fight(level: 20)", "strategy": "holder", "runs": "300000"},
    {"command": "sim", "rules": "dragonfable", "expr": "warrior_fight()", "strategy": "warrior_combo"},
    {"command": "sim", "rules": "maplestory", "expr": "boss_fight()", "runs": "500"},
    {"command": "solve", "rules": "duel.rules", "expr": "duel()"},
    {"command": "improve", "rules": "duel.rules", "expr": "duel()"},
    {"command": "coach", "rules": "duel.rules", "expr": "duel()"},
    {"command": "sweep", **BUILDS, "runs": "20000"},
    {"command": "optimize", **BUILDS, "runs": "20000"},
    {"command": "audit", "rules": "monks"},
    {"command": "calc", "rules": "monks", "calc": "damage"},
    {"command": "calc", "rules": "maplestory", "calc": "damage"},
    {"command": "calc", "rules": "dragonfable", "calc": "assassin"},
]


def words_of(request: dict[str, Any]) -> list[str]:
    """The command line that makes this request."""
    positions = ["rules", "calc"] if request["command"] == "calc" else ["expr"]
    words = [request["command"], *(request[field] for field in positions if field in request)]
    for field, value in request.items():
        if isinstance(value, dict):
            words += [f"--{field}={name}={text}" for name, text in value.items()]
        elif field not in ["command", *positions]:
            words.append(f"--{field}" if value is True else f"--{field}={value}")
    return words


@pytest.mark.parametrize("asked", REQUESTS, ids=lambda asked: " ".join(words_of(asked))[:50])
def test_the_report_is_the_command_lines(bench: Workbench, page: Page, asked: dict[str, Any]) -> None:
    (bench.folder / "duel.rules").write_text(DUEL)
    printed = bench.printed_report(*words_of(asked), *WORKBENCH_LIMITS)
    bench.open("editor")
    page.wait_for_selector(".editor")
    assert bench.ask(asked)["answer"]["report"] == printed
