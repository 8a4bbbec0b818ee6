"""The models reproduce the values that the tests of real monsters and of the forecast expect."""

import re
from pathlib import Path
from random import Random

import pytest
from monks import Fight
from monks_hunt import Kill, real_monster
from test_models import RUNS, check_mean, expected

ATTACKS: dict[str, tuple[str, ...]] = {
    "Feet": (),
    "Choke": ("choke",),
    "Smash": ("smash if free",),
    "Death": ("death",),
}
FIGHTS: dict[str, tuple[int, str, str, bool]] = {
    "the late swing": (4, "big pirate", "Feet", True),
    "the late swing and a spell": (20, "chimera", "Smash", True),
    "the early swing and a spell": (20, "sandworm", "Smash", False),
    "the death attack alone": (20, "leo fairy", "Death", True),
}


def chance_to_win(level: int, name: str, attack: str, late_swing: bool = True) -> float:
    return Fight(level, real_monster(name, late_swing), aikido=True, kicks=True, attacks=ATTACKS[attack]).result().win


def claimed(function: str) -> list[tuple[int, str, str, float]]:
    """The arguments of each claim in forecast.rules that calls this function."""
    text = (Path(__file__).parent.parent / "monks/forecast.rules").read_text(encoding="utf-8")
    found = re.findall(rf': {function}\((\d+), "(.+)", (\w+), truth: (\S+)\)$', text, re.MULTILINE)
    assert found
    return [(int(level), name, attack, float(truth)) for level, name, attack, truth in found]


@pytest.mark.parametrize("title", FIGHTS)
def test_the_chance_against_a_real_monster(title: str) -> None:
    assert chance_to_win(*FIGHTS[title]) == pytest.approx(expected("monks/real-monsters.rules", title), abs=1e-10)


@pytest.mark.parametrize(("level", "name", "attack", "truth"), claimed("risks"))
def test_the_true_risk(level: int, name: str, attack: str, truth: float) -> None:
    assert 1 - chance_to_win(level, name, attack) == pytest.approx(truth, rel=0.005)


@pytest.mark.parametrize(("level", "name", "attack", "truth"), claimed("takes"))
def test_the_true_time_of_a_kill(level: int, name: str, attack: str, truth: float) -> None:
    dice, monster = Random(1), real_monster(name)
    check_mean([Kill(level, monster, attack, dice).seconds() for _ in range(RUNS)], truth)
