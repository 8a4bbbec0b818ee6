"""The value of a duel between two monks, by minimax over a limited number of beats. It shares no code with the pack."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from monks import Odds, beats_roll, mix, random, through_armour


class Monk(NamedTuple):
    """Every stat equals the level, which is at most 10. The feet condition is at most 0, and nothing heals."""

    level: int
    hp: int
    sp: int
    feet: int = 0
    aikido: bool = False
    held_seconds: int = 0

    def ac(self) -> int:
        return self.level // 6 + 3 + self.aikido * (self.level // 4)


def kick(level: int) -> Odds:
    faces = 2 * level // 3 + 6
    return mix(*(share / 11 * random(faces, times=times) for share, times in [(6, 0), (2, 1), (2, 2), (1, 6)]))


@cache
def blows(level: int, ac: int) -> Odds:
    """The ordinary swing and up to three extra ones."""
    swing = through_armour(random((2 * (level // 2 + 3) + level) // 3), ac)
    goes_on = [
        beats_roll(random(30, plus=level), random(88)),
        beats_roll(random(level), random(100)),
        beats_roll(random(2 * level), random(200)),
        0.0,
    ]
    total, dealt = np.zeros(1), swing
    for chance in goes_on:
        total, dealt = mix(total, (1 - chance) * dealt), chance * np.convolve(dealt, swing)
    return total


def hits(damage: Odds, foe: Monk) -> tuple[float, list[tuple[float, Monk]]]:
    """The chance of a kill, and each way in which the victim lives."""
    lives = [(chance, foe._replace(hp=foe.hp - dealt)) for dealt, chance in enumerate(damage[: foe.hp + 1]) if chance]
    return float(damage[foe.hp + 1 :].sum()), lives


@cache
def swing_value(me: Monk, foe: Monk, beats: int) -> float:
    kills, lives = hits(blows(me.level, foe.ac()), foe)
    return kills + sum(chance * (1 - value(hurt, me, beats - 1)) for chance, hurt in lives)


def options(me: Monk, foe: Monk, beats: int, kicked: bool) -> Iterator[float]:
    level, power = me.level, me.level * me.level // 6
    yield swing_value(me, foe, beats)
    if level >= 4 and not me.aikido and me.sp >= 8 + level // 4:
        yield best(me._replace(aikido=True, sp=me.sp - 8 - level // 4), foe, beats, kicked)
    if me.feet >= 0 and not kicked:
        after, blocks = me._replace(feet=me.feet - 3), (19 - level) / 20
        kills, lives = hits(through_armour(kick(level), foe.ac()), foe)
        yield kills + sum(
            chance * (blocks * swing_value(after, hurt, beats) + (1 - blocks) * best(after, hurt, beats, True))
            for chance, hurt in lives
        )
    attacks = [
        (5, level // 3 + 8, random(20, plus=level // 3), 0),
        (15, 20 + level, random(45, plus=level), 4 + level // 6),
    ]
    for needed, price, damage, hold in attacks:
        if power >= needed and me.sp >= price:
            victim = foe._replace(held_seconds=max(hold, foe.held_seconds))
            kills, lives = hits(through_armour(damage, foe.ac()), victim)
            yield kills + sum(
                chance * swing_value(me._replace(sp=me.sp - price), hurt, beats) for chance, hurt in lives
            )


@cache
def best(me: Monk, foe: Monk, beats: int, kicked: bool) -> float:
    return max(options(me, foe, beats, kicked))


@cache
def value(me: Monk, foe: Monk, beats: int) -> float:
    """The chance of the monk whose beat begins, if both play their best. A duel that outlasts `beats` is a draw."""
    if beats == 0:
        return 0.5
    me = me._replace(feet=min(0, me.feet + 1))
    if me.held_seconds > 0:
        return 1 - value(foe, me._replace(held_seconds=max(0, me.held_seconds - 2)), beats - 1)
    return best(me, foe, beats, False)
