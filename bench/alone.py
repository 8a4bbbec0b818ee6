"""The rows without a peer: start-up, sweeps, loops die by die, growth, and `sim` beside hand-written Rust."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from math import isqrt
from pathlib import Path

from measure import Run, print_heading, print_row, quickest, seconds, times
from peers import DUEL, HERE

SWEPT: str = "var hp = health; while hp > 0 { if chance(70%) { hp -= d6 + bonus }; tally swings += 1 }; hp"


def startup(binary: str) -> None:
    print_heading("Start-up, whole process", "Command", "Wall (CPU)", "Peak MiB")
    packs: list[str] = sorted(folder.name for folder in (HERE.parent / "games").iterdir())
    fight: list[str] = ["sim", "-r", "monks", "fight()", "--runs", "1"]
    for arguments in [["odds", "3d6"], *(["check", pack] for pack in packs), fight]:
        measured: Run = quickest([binary, *arguments])
        print_row(f"`{' '.join(arguments)}`", times(measured), f"{measured.mebibytes:.0f}")


def sweep(binary: str) -> None:
    print_heading("`sweep`", "Method", "1 build: wall (CPU)", "10,000 builds: wall (CPU)", "CPU for each further build")
    for method in (["exact"], ["sampled", "--runs", "100"]):
        command: list[str] = [binary, "sweep", SWEPT, "--json", "--method", *method]
        one: Run = quickest([*command, "--vary", "health=50..50", "--vary", "bonus=50..50"])
        many: Run = quickest([*command, "--vary", "health=1..100", "--vary", "bonus=1..100"])
        print_row(f"`{' '.join(method)}`", times(one), times(many), f"{(many.cpu - one.cpu) / 9_999 * 1e6:.0f} µs")


def cliffs(binary: str) -> None:
    print_heading("Rules that roll die by die", "Expression", "Wall (CPU)", "Peak MiB")
    rules: str = str(HERE.parent / "tests/cases/like-rounds.rules")
    for expression in ("slain(120)", "battle(50, 42)", "widest_set(20)", "firsts(20)", "drops(100_000) >= 1"):
        measured: Run = quickest([binary, "odds", "-r", rules, expression])
        print_row(f"`{expression}`", times(measured), f"{measured.mebibytes:.0f}")


def long_rules(folder: str, functions: int) -> str:
    """A file of six lines for each function, all of which are called."""
    blow: str = "fn blow{0}(hp: Int) -> Int {{\n  let roll = d20 + {0} mod 7\n  if roll > 12 {{ max(0, hp - d6) }}\n"
    text: str = "".join((blow + "  else {{ min(40, hp + 1) }}\n}}\n").format(index) for index in range(functions))
    calls: str = "".join(f"  hp = blow{index}(hp)\n" for index in range(functions))
    path: Path = Path(folder) / f"long{functions}.rules"
    path.write_text(f"{text}fn fight() -> Int {{\n  var hp = 40\n{calls}  hp\n}}\n")
    return str(path)


def growth(binary: str) -> None:
    print_heading("Growth", "Work", "Small: wall (CPU)", "Large: wall (CPU)", "Work", "Wall (CPU)", "Memory")

    def row(label: str, arguments: Callable[[int], list[str]], sizes: tuple[int, int]) -> None:
        small, large = (quickest([binary, *arguments(size), "--json"]) for size in sizes)
        work: float = large.answer().get("states", sizes[1]) / small.answer().get("states", sizes[0])
        slower: str = f"{large.wall / small.wall:.1f}× ({large.cpu / small.cpu:.1f}×)"
        print_row(
            label, times(small), times(large), f"{work:.1f}×", slower, f"{large.mebibytes / small.mebibytes:.1f}×"
        )

    row("runs of `sim`", lambda runs: ["sim", "-r", "monks", "fight()", "--runs", str(runs)], (10**6, 10**7))
    row("states of `solve`", lambda hp: ["solve", "-r", DUEL, f"duel({hp}, {hp}, 6)"], (34, 100))
    dice: str = str(HERE / "dice.rules")
    row("states of `odds`", lambda pairs: ["odds", "-r", dice, f"duel({isqrt(pairs)})"], (300**2, 949**2))
    with tempfile.TemporaryDirectory() as folder:
        files: dict[int, list[str]] = {size: ["-r", long_rules(folder, size), "fight()"] for size in (100, 1000)}
        row("lines of rules, `odds`", lambda size: ["odds", *files[size]], (100, 1000))
        row("lines of rules, `sim`", lambda size: ["sim", *files[size], "--runs", "100"], (100, 1000))


def sim(_binary: str) -> None:
    command: list[str] = ["cargo", "bench", "--quiet", "--bench", "sim", "--", "--json"]
    rows = json.loads(subprocess.check_output(command, cwd=HERE.parent, text=True).splitlines()[-1])
    columns: list[str] = ["Runs", "By hand", "One thread", "Times as long", "Two threads", "Times as fast as one"]
    print_heading("`sim` beside hand-written Rust", "Fight", *columns)
    for row in rows:
        hand, one, two = (seconds(row[f"{key}_seconds"]) for key in ("hand", "one_thread", "two_threads"))
        print_row(row["name"], f"{row['runs']:,}", hand, one, f"{row['ratio']:.2f}", two, f"{row['speedup']:.2f}")
