"""The mean damage of DragonFable's other monsters at level 90, from their encyclopedia entries.

Each is a list of the moves open to it in a state. The target never acts or dies, has 60 avoidance and 40 Block, Parry
and Dodge, and resists Darkness by 50. No code is shared with the pack or the engine.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from statistics import fmean
from typing import NamedTuple

from assassin import Stats, contacts, hit_damage, rounded

AVOIDANCE: int = 60
DEFENCE: int = 40
DARKNESS: int = 50


class Move(NamedTuple):
    # The monster's state on its next turn.
    then: int
    hits: int = 1
    percent: int = 100
    bonus: int = 0
    crit: int = 0
    boost: int = 0
    # One tick of the damage over time that it leaves for two turns, if it lands.
    tick: int = 0


class Foe(NamedTuple):
    stats: Stats
    # Its rolls, with a tenth of the main stat added.
    rolls: range
    bonus: int
    crit: int
    moves: Callable[[int], list[Move]]
    start: int = 0


def ice_dragon(mp: int) -> list[Move]:
    """With 300 HP and 28 END it has 80 MP, pays 30 for the first attack, and regains 15 a turn."""
    return [Move(min(80, mp + 15)), *([Move(mp - 30 + 15, bonus=100)] if mp >= 30 else [])]


def dragonslayer(gain: int) -> Callable[[int], list[Move]]:
    tick = rounded(Fraction(2 * 100 * (100 + 112 // 4) * (100 - DARKNESS), 100**2))
    return lambda uses: [Move(uses + 1, hits=2), Move(uses, percent=100 + gain * uses, bonus=gain * uses, tick=tick)]


def crawler(turn: int) -> list[Move]:
    if turn % 2:
        return [Move(turn + 1, hits=3), Move(turn + 1, bonus=255)]
    earlier = turn // 2
    return [Move(turn + 1, hits=earlier + 1) if earlier < 2 else Move(turn + 1, hits=3, percent=100 + 33 * earlier)]


def dragon(rage_turns: int) -> list[Move]:
    plain = Move(max(0, rage_turns - 1), boost=45 if rage_turns else 0)
    idle = plain._replace(hits=0)
    heavy, critical = plain._replace(percent=135), plain._replace(percent=120, crit=200)
    return [plain, heavy, idle, critical, idle, plain, Move(9, percent=80, boost=45)]


# All but the Dragon are given a base damage of 100.
FOES: dict[str, Foe] = {
    "the Young Ice Dragon": Foe(Stats(28, 22, 28), range(102, 103), 0, 2, ice_dragon, start=80),
    "the Hollow Dragonslayer": Foe(Stats(225, 112, 112), range(122, 123), 68, 55, dragonslayer(20)),
    "the mild Hollow Dragonslayer": Foe(Stats(225, 112, 112), range(122, 123), 68, 55, dragonslayer(10)),
    "the Legion Crawler": Foe(Stats(225, 0, 225), range(100, 101), 23, 47, crawler),
    "the Hollow Mushroom": Foe(Stats(0, 0, 0), range(100, 101), 14, 2, lambda _: [Move(0)]),
    "the Dragon": Foe(Stats(5, 0, 5), range(161, 262), 5, 5, dragon),
}


def mean_damage(foe: Foe, turns: int) -> float:
    @cache
    def from_now(left: int, state: int, tick: int, ticks_left: int) -> float:
        if left == 0:
            return 0.0
        suffered = tick if ticks_left else 0
        return suffered + fmean(with_move(move, left, tick, max(0, ticks_left - 1)) for move in foe.moves(state))

    def with_move(move: Move, left: int, tick: int, ticks_left: int) -> float:
        total = 0.0
        for contact in contacts(foe.bonus + move.bonus, foe.crit + move.crit, AVOIDANCE, DEFENCE):
            hit = fmean(hit_damage(foe.stats, roll, move.percent, move.boost, contact.kind, 0) for roll in foe.rolls)
            lingering = (move.tick, 2) if move.tick and contact.lands else (tick, ticks_left)
            total += contact.chance * (move.hits * hit + from_now(left - 1, move.then, *lingering))
        return total

    return from_now(turns, foe.start, 0, 0)
