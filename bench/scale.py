"""The rows about size: Yahtzee beside a hand-written solver, the duel on more cores and with more states, and refusals."""

import json
import subprocess
import tempfile
from pathlib import Path

from measure import Run, print_heading, print_row, quickest, run, seconds, times
from peers import DUEL, HERE, require_agreement

CASES: Path = HERE.parent / "tests/cases"
WIDE_BLOWS: str = """var a = 10_000; var b = 10_000
while true {
    b -= uniform(500, 1500); if b <= 0 { return true }
    a -= uniform(500, 1500); if a <= 0 { return false }
}"""
REFUSED: dict[str, list[str]] = {
    "`odds` on the Assassin": ["odds", "-r", "dragonfable", "warrior_fight()"],
    "`odds` on a level-20 monk": ["odds", "-r", "monks", "fight(level: 20)"],
    "`solve` on a level-10 monk": ["solve", "-r", "monks", "fight(level: 10)"],
    "`solve` on a level-20 monk": ["solve", "-r", "monks", "fight(level: 20)"],
    "`solve` on the Paladin's boss": ["solve", "-r", "maplestory", "boss_fight()"],
    "`odds` on 10,000 HP a side": ["odds", WIDE_BLOWS],
    "`solve` on `raid(2)`": ["solve", "-r", str(CASES / "like-creatures.rules"), "raid(2)"],
}


def states(measured: Run) -> str:
    return f"{measured.answer()['states']:,}"


def yahtzee(binary: str) -> None:
    print_heading("Yahtzee", "Game", "Value", "States", "Wall (CPU)", "Peak MiB", "By hand", "Times as long")
    for bonuses in ("false", "true"):
        expression: str = f"yahtzee(bonuses: {bonuses})"
        ours: Run = quickest([binary, "solve", "-r", str(CASES / "yahtzee.rules"), expression, "--json"])
        command: list[str] = ["cargo", "bench", "--quiet", "--bench", "yahtzee", "--", "0", bonuses]
        hand: dict[str, float] = json.loads(subprocess.check_output(command, cwd=HERE.parent))
        require_agreement(expression, ours.answer()["value"], hand["answer"], 1e-9)
        own: list[str] = [f"{ours.answer()['value']:.4f}", states(ours), times(ours), f"{ours.mebibytes:.0f}"]
        print_row(f"`{expression}`", *own, seconds(hand["seconds"]), f"{ours.wall / hand['seconds']:.0f}")


def creatures(binary: str) -> None:
    print_heading("Like creatures", "Expression", "States", "Wall (CPU)", "Peak MiB")
    for expression in ("raid(1)", "raid(1, sorts: true)", "raid(2, sorts: true)"):
        measured: Run = quickest([binary, "solve", "-r", str(CASES / "like-creatures.rules"), expression, "--json"])
        print_row(f"`{expression}`", states(measured), times(measured), f"{measured.mebibytes:.0f}")


def large_duel(binary: str) -> None:
    print_heading("The large duel", "Expression", "Threads", "States", "Wall (CPU)", "Peak MiB")
    limits: list[str] = ["--max-states", "200000000", "--max-memory", "8GiB"]
    for health, threads in ((100, "1"), (100, "2"), (320, "2")):
        expression: str = f"duel({health}, {health}, 6)"
        measured: Run = quickest([binary, "solve", "-r", DUEL, expression, *limits, "--threads", threads, "--json"])
        print_row(f"`{expression}`", threads, states(measured), times(measured), f"{measured.mebibytes:,.0f}")


def refusals(binary: str) -> None:
    print_heading("Refusals", "Request", "Wall (CPU)", "Peak MiB")
    for label, arguments in REFUSED.items():
        measured: Run = run([binary, *arguments], expected_status=1)
        print_row(label, times(measured), f"{measured.mebibytes:,.0f}")


def long_sweep(binary: str) -> None:
    print_heading("A sweep of a million builds", "Output", "Wall (CPU)", "Peak MiB")
    command: list[str] = [binary, "sweep", "a * b + d6", "--vary", "a=1..1000", "--vary", "b=1..1000"]
    with tempfile.TemporaryDirectory() as folder:
        measured: Run = run([*command, "--csv", f"{folder}/rows.csv"])
    print_row("`--csv`", times(measured), f"{measured.mebibytes:,.0f}")
