"""The model reproduces the values that the tests of duels expect."""

import pytest
from monks_duel import Monk, value
from test_models import expected

DUELS: dict[str, tuple[Monk, Monk, int]] = {
    "aikido or a choke": (Monk(level=6, hp=1, sp=10), Monk(level=6, hp=3, sp=10), 24),
    "a smash or two chokes": (Monk(level=10, hp=1, sp=30), Monk(level=10, hp=7, sp=0), 12),
}


@pytest.mark.parametrize("title", DUELS)
def test_the_value_of_a_duel(title: str) -> None:
    assert value(*DUELS[title]) == pytest.approx(expected("monks/duel.rules", title), abs=1e-7)
