"""The dice cases in icepool. Prints one's answer, and the time that it took once icepool was loaded."""

import json
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import icepool
from icepool import Die, d

from pools_in_icepool import POOL_CASES


def flurry() -> Fraction:
    def hit(base: int) -> Die[int]:
        return Die([0, base * 7 // 10, base, base * 2], times=[10, 20, 45, 25])

    total: Die[int] = 5 @ (d(200) + 399).map(hit)
    return Fraction(total.probability(">=", 3500))


def swing() -> Die[int]:
    return Die([d(8001) + 8999, 0], times=[9, 1])


def duel(hp: int) -> Fraction:
    first_blow: Die[int] = Die([2 @ d(6) + 3, 0], times=[13, 7])
    second_blow: Die[int] = Die([d(12) + 4, 0], times=[3, 2])

    def strike(first: int, second: int, dealt: int, taken: int) -> tuple[int, int]:
        if first == 0 or second == 0:
            return first, second
        return (first, 0) if dealt >= second else (max(0, first - taken), second - dealt)

    end = icepool.map(strike, (hp, hp), first_blow, second_blow, repeat="inf", star=True)
    return Fraction(end.marginals[1].probability(0))


@cache
def losses(attack_dice: int, defence_dice: int) -> Die[int]:
    """How many armies the defender loses in one throw."""

    def beaten(attack: tuple[int, ...], defence: tuple[int, ...]) -> int:
        return sum(high > low for high, low in zip(reversed(attack), reversed(defence), strict=False))

    return icepool.map(beaten, d(6).pool(attack_dice), d(6).pool(defence_dice), star=False)


def risk(armies: int) -> Fraction:
    def throw(attackers: int, defenders: int) -> Die[tuple[int, int]]:
        if attackers == 0 or defenders == 0:
            return Die([(attackers, defenders)])
        pairs: int = min(2, attackers, defenders)
        return losses(min(3, attackers), min(2, defenders)).map(
            lambda lost: (attackers - pairs + lost, defenders - lost)
        )

    end = icepool.map(throw, (armies, armies), repeat="inf", star=True)
    return Fraction(end.marginals[1].probability(0))


CASES: dict[str, Callable[[], Fraction]] = {
    "100d100": lambda: (100 @ d(100)).probability(">=", 5500),
    "highest": lambda: d(20).highest(100, 20).mean(),
    "flurry": flurry,
    "swings": lambda: swing().time_to_sum(80_000, max_time=7, dnf=0).probability(7),
    "grind": lambda: swing().mean_time_to_sum(80_000),
    "duel30": lambda: duel(30),
    "duel150": lambda: duel(150),
    "risk": lambda: risk(30),
}

if __name__ == "__main__":
    wall, cpu = time.perf_counter(), time.process_time()
    answer: Fraction = (CASES | POOL_CASES)[sys.argv[1]]()
    print(json.dumps({"answer": str(answer), "wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))
