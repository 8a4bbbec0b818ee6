#!/usr/bin/env python3
"""Measures Theorycraft beside its peers, checks that the answers agree, and prints tables in Markdown."""

import argparse
import os
import platform
import subprocess
from collections.abc import Callable

import alone
import coach
import peers
import scale

ALONE: dict[str, Callable[[str], None]] = {
    "startup": alone.startup,
    "sweep": alone.sweep,
    "cliffs": alone.cliffs,
    "creatures": scale.creatures,
    "yahtzee": scale.yahtzee,
    "large-duel": scale.large_duel,
    "refusals": scale.refusals,
    "long-sweep": scale.long_sweep,
    "growth": alone.growth,
    "sim": alone.sim,
    "coach": coach.coach,
}
GROUPS: dict[str, list[str]] = {"dice": [*peers.DICE], "pools": [*peers.POOLS], "solve": [*peers.DUELS]}


def built_binary() -> str:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=peers.HERE.parent, check=True)
    return str(peers.HERE.parent / "target/release/theorycraft")


def main() -> None:
    everything: list[str] = [*peers.DICE, *peers.POOLS, *peers.DUELS, *ALONE]
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*GROUPS, *everything], default=everything, help="the rows to run")
    parser.add_argument("--binary", help="measure this binary, and do not build one")
    arguments: argparse.Namespace = parser.parse_args()
    wanted: list[str] = [name for word in arguments.only for name in GROUPS.get(word, [word])]
    binary: str = arguments.binary or built_binary()
    print(f"{platform.platform()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for group, compare in (("dice", peers.dice), ("pools", peers.dice), ("solve", peers.duels)):
        if names := [name for name in GROUPS[group] if name in wanted]:
            compare(binary, names)
    for name, measure in ALONE.items():
        if name in wanted:
            measure(binary)


if __name__ == "__main__":
    main()
