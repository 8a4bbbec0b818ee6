"""The model in monsters.py reproduces the damage that the game tests expect of DragonFable's other monsters."""

import re
from pathlib import Path

import pytest
from monsters import FOES, mean_damage

CASES: str = (Path(__file__).parent.parent / "dragonfable/monster-damage.rules").read_text(encoding="utf-8")


@pytest.mark.parametrize("title", FOES)
def test_a_monsters_damage_over_twelve_turns(title: str) -> None:
    [expected] = re.findall(rf"^#> \[{title}\] .* = (\S+)$", CASES, re.MULTILINE)
    assert mean_damage(FOES[title], turns=12) == pytest.approx(float(expected), rel=1e-11)
