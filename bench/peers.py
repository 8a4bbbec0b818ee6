"""Theorycraft beside icepool and Storm. A peer's time leaves out starting Python; Theorycraft's is the whole process."""

import subprocess
import sys
import venv
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from measure import Run, print_heading, print_row, quickest, run, times

HERE: Path = Path(__file__).resolve().parent
DUEL: str = str(HERE.parent / "tests/cases/solve-duel.rules")
ICEPOOL_SECONDS: int = 120
STORM_PRECISION: float = 1e-6
DUELS: dict[str, tuple[int, int, int]] = {"solve34": (34, 34, 6), "solve100": (100, 100, 6)}


@dataclass(frozen=True)
class DiceCase:
    expression: str
    read: Callable[[Any], str | float] = lambda answer: answer["mean_fraction"]
    """A fraction's text, or a double where a cut tail leaves no fraction."""


DICE: dict[str, DiceCase] = {
    "100d100": DiceCase("100d100 >= 5500"),
    "highest": DiceCase("highest(20, 100, 20)"),
    "flurry": DiceCase("flurry() >= 3500"),
    "swings": DiceCase("swings(80_000)", lambda answer: next(o["p"] for o in answer["outcomes"] if o["value"] == 7)),
    "grind": DiceCase("grind(80_000)", lambda answer: answer["tally_fractions"]["attacks"]),
    "duel30": DiceCase("duel(30)"),
    "duel150": DiceCase("duel(150)"),
    "risk": DiceCase("risk(30, 30)"),
}


POOLS: dict[str, DiceCase] = {
    "keep": DiceCase("roll_and_keep(50, 25)"),
    "median": DiceCase("median(61)"),
    "set": DiceCase("widest_set(80)"),
    "cancel": DiceCase("cancelled(14, 12)"),
    "pairs": DiceCase("sorted_pairs(12)"),
    "better": DiceCase("all_better(10)"),
    "hand": DiceCase("widest_in_hand(8, 100)"),
    "cards": DiceCase("best_cards(8, 100, 50)"),
}


def install(package: str, major: int) -> tuple[str, str]:
    """The Python that has the package, and the package's name and version."""
    python: Path = HERE / ".venv/bin/python"
    if not python.exists():
        venv.create(HERE / ".venv", with_pip=True)
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "--disable-pip-version-check", f"{package}=={major}.*"], check=True
    )
    ask: str = f"import importlib.metadata as m; print('{package}', m.version('{package}'))"
    return str(python), subprocess.check_output([python, "-c", ask], text=True).strip()


def run_peer(command: list[str], cpu_seconds: int | None = None) -> tuple[Run, Any]:
    measured: Run = run(command, cpu_seconds)
    if measured.output is None:
        return measured, None
    reply: Any = replace(measured, output=measured.output.splitlines()[-1]).answer()
    return replace(measured, wall=reply["wall"], cpu=reply["cpu"]), reply["answer"]


def require_agreement(name: str, ours: str | float, theirs: str | float, tolerance: float) -> None:
    if abs(Fraction(ours) - Fraction(theirs)) > tolerance * Fraction(theirs):
        sys.exit(f"{name}: the answers differ: {ours} and {theirs}")


def heading(title: str, peer: str) -> None:
    columns: list[str] = ["Theorycraft: wall (CPU)", f"{peer}: wall (CPU)", "Times faster: wall (CPU)", "Peak MiB"]
    print_heading(title, "Case", *columns)


def compare(label: str, ours: Run, theirs: Run) -> None:
    over: str = "over " if theirs.output is None else ""
    faster: str = f"{over}{theirs.wall / ours.wall:,.1f} ({theirs.cpu / ours.cpu:,.1f})"
    memory: str = f"{ours.mebibytes:,.0f} and {theirs.mebibytes:,.0f}: {ours.mebibytes / theirs.mebibytes:.2f}"
    print_row(f"`{label}`", times(ours), over + times(theirs), faster, memory)


def dice(binary: str, names: list[str]) -> None:
    python, peer = install("icepool", 2)
    heading("`odds --fractions`", peer)
    finished: list[tuple[Run, Run]] = []
    for name in names:
        case: DiceCase = (DICE | POOLS)[name]
        rules: str = str(HERE / ("pools.rules" if name in POOLS else "dice.rules"))
        ours: Run = quickest([binary, "odds", case.expression, "-r", rules, "--fractions", "--json"])
        theirs, answer = run_peer([python, str(HERE / "with_icepool.py"), name], ICEPOOL_SECONDS)
        if answer is not None:
            figure: str | float = case.read(ours.answer())
            require_agreement(name, figure, answer, 0 if isinstance(figure, str) else 1e-9)
            finished.append((ours, theirs))
        compare(case.expression, ours, theirs)
    if finished:
        wall: float = geometric_mean(theirs.wall / ours.wall for ours, theirs in finished)
        cpu: float = geometric_mean(theirs.cpu / ours.cpu for ours, theirs in finished)
        print(f"\nGeometric mean over the {len(finished)} that icepool finishes: {wall:.0f} ({cpu:.0f}) times faster.")


def duels(binary: str, names: list[str]) -> None:
    python, peer = install("stormpy", 2)
    heading("`solve`", peer)
    for name in names:
        expression: str = f"duel{DUELS[name]}"
        ours: Run = quickest([binary, "solve", expression, "-r", DUEL, "--json"])
        theirs, answer = run_peer([python, str(HERE / "with_storm.py"), *map(str, DUELS[name])])
        require_agreement(name, ours.answer()["value"], answer, STORM_PRECISION)
        compare(expression, ours, theirs)
