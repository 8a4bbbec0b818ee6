"""The coach: learned plays beside the optimum of small fights, and beside the named strategies of the games."""

import tempfile
from pathlib import Path

from measure import Run, print_heading, print_row, run, times
from peers import DUEL, HERE

SMALL: str = str(HERE / "coach.rules")
# Each is a kind of fight, its rules, its expression, and its goal.
SOLVABLE: list[tuple[str, str, str, list[str]]] = [
    ("A duel", DUEL, "duel(28, 44, 6)", []),
    ("A deck-builder", SMALL, "market()", []),
    ("A party choosing targets", SMALL, "party()", []),
    ("Several `choose`s", SMALL, "dungeon()", []),
    ("Numeric options", SMALL, "gamble()", []),
    ("A cost to make least", SMALL, "enchant()", ["--min", "result"]),
    ("Pushing your luck", SMALL, "pig()", ["--min", "result"]),
    ("State out of scope", SMALL, "rotation()", ["--max", "damage"]),
    ("A way to stall", SMALL, "siege()", []),
]
CLASSES: list[str] = ["warrior", "rogue", "mage"]
# Each is a name, its rules, its expression, and the strategies that the rules have for it.
LONG: list[tuple[str, str, str, list[str]]] = [
    ("A level-20 monk", "monks", "fight()", ["fists", "kicker", "choker", "holder", "all_out"]),
    ("The Paladin's boss", "maplestory", "boss_fight()", ["careful", "thrifty", "reckless"]),
]


def coach(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        play: str = str(Path(folder) / "saved.play")
        print_heading("Learned plays, evaluated exactly", "Fight", "Optimum", "Learned", "Wall (CPU)")
        for kind, rules, expression, goal in SOLVABLE:
            fight: list[str] = ["-r", rules, expression, *goal, "--json"]
            learning: Run = run([binary, "coach", *fight, "--method", "learned", "--save", play])
            solved = run([binary, "solve", *fight, "--strategy", play]).answer()
            print_row(kind, f"{solved['value']:.4g}", f"{solved['strategy_value']:.4g}", times(learning))
        print_heading("The Assassin, scored on another seed", "Class", "The play", "Its short version", "Wall (CPU)")
        for name in CLASSES:
            fight = ["-r", "dragonfable", f"{name}_fight()", "--json"]
            learning = run([binary, "coach", *fight, "--max", "won", "--save", play])
            strategies: list[str] = [play, learning.answer()["strategy"]]
            scores = [
                run([binary, "sim", *fight, "--seed", "2", "--runs", "30000", "--strategy", it]) for it in strategies
            ]
            print_row(name, *(f"{score.answer()['fields']['won']['mean']:.1%}" for score in scores), times(learning))
        print_heading("Beside the named strategies, on another seed", "Fight", "The play", "Best named", "Wall (CPU)")
        for name, rules, expression, named in LONG:
            fight = ["-r", rules, expression, "--json"]
            learning = run([binary, "coach", *fight, "--save", play])
            means: list[float] = [
                run([binary, "sim", *fight, "--seed", "2", "--runs", "5000", "--strategy", it]).answer()["mean"]
                for it in [play, *named]
            ]
            print_row(name, f"{means[0]:.1%}", f"{max(means[1:]):.1%}", times(learning))
    print_heading("`dragonfable beat --preset endgame`", "Class", "Chance to win", "Wall (CPU)")
    for name in CLASSES:
        beat: Run = run([binary, "dragonfable", "beat", "--class", name, "--preset", "endgame", "--json"])
        print_row(name, f"{beat.answer()['figures']['chance_to_win']:.1%}", times(beat))
