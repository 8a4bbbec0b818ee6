"""A monk's fight, worked out from Uglymouth's survey and the LPMud combat loop that docs/games/monks.md describes.

The model carries the joint distribution of both sides' hit points forward, one heart beat at a time. It shares no
code with the pack or the engine.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Entry i is the chance of the value i.
Odds = NDArray[np.float64]

NEGLIGIBLE: float = 1e-14
BEAT_SECONDS: int = 2
BEATS_PER_HEALING: int = 15


class Monster(NamedTuple):
    level: int
    hp: int
    wc: int
    ac: int
    late_swing: bool = False
    spell_percent: int = 0
    spell_damage: int = 0

    def swing_faces(self) -> int:
        if self.late_swing:
            return self.wc + (3 * self.level // 2 + self.level // 2) // 2
        return (2 * self.wc + self.level) // 3


class Resources(NamedTuple):
    """All that changes in a fight, apart from hit points."""

    sp: int
    feet: int
    hold_seconds: int


class Branch(NamedTuple):
    """One way that the monk's part of a beat can go. The entries of `damage` add up to its chance."""

    after: Resources
    damage: Odds
    costs_hp: bool = False


class Result(NamedTuple):
    win: float
    beats: float


def advised(level: int) -> Monster:
    """Holy Mission's advised monster, on a straight line between the listed levels."""
    listed = [1, 5, 10, 15, 20]
    columns = [50, 110, 230, 550, 1500], [5, 7, 12, 20, 30], [0, 1, 3, 6, 11]
    return Monster(level, *(int(np.interp(level, listed, column)) for column in columns))


def random(n: int, plus: int = 0, times: int = 1) -> Odds:
    """The game's `plus + times * random(n)`."""
    faces = np.arange(max(1, n))
    return np.bincount(plus + times * faces) / len(faces)


def mix(*parts: Odds) -> Odds:
    total = np.zeros(max(map(len, parts)))
    for part in parts:
        total[: len(part)] += part
    return total


def through_armour(damage: Odds, ac: int) -> Odds:
    left = np.maximum(0, np.subtract.outer(np.arange(len(damage)), np.arange(ac + 1)))
    return np.bincount(left.ravel(), np.repeat(damage / (ac + 1), ac + 1))


def beats_roll(mine: Odds, hurdle: Odds, ties_win: bool = False) -> float:
    return float(np.tril(np.outer(mine, hurdle), 0 if ties_win else -1).sum())


@cache
def hp_change(max_hp: int, changes: tuple[tuple[int, float], ...], can_kill: bool) -> Odds:
    """The matrix that takes the monk's hp from a column to a row. What a death takes is in no row."""
    matrix = np.zeros((max_hp + 1, max_hp + 1))
    for hp in range(max_hp + 1):
        for change, chance in changes:
            if hp + change >= 0 or not can_kill:
                matrix[min(max(hp + change, 0), max_hp), hp] += chance
    return matrix


def losses(odds: Odds) -> tuple[tuple[int, float], ...]:
    return tuple((-amount, chance) for amount, chance in enumerate(odds))


NOTHING: Odds = np.ones(1)


@dataclass(frozen=True)
class Fight:
    """The monk has every stat at `level`. After aikido and a kick, if used, comes the first possible of `attacks`."""

    level: int
    monster: Monster
    aikido: bool = False
    kicks: bool = False
    # Each is "death", "smash if free" or "choke", or "smash" to smash a monster that is held too.
    attacks: tuple[str, ...] = ()
    game_code: bool = False
    wimpy: bool = False
    healing: bool = True

    def ordinary_blows(self) -> Odds:
        dex = self.level
        swing = through_armour(random((2 * (dex // 2 + 3) + dex) // 3), self.monster.ac)
        first = beats_roll(random(30, plus=dex), random(88), self.game_code)
        second = beats_roll(random(dex), random(100))
        third = beats_roll(random(2 * dex), random(200))
        extras = NOTHING
        for chance in (third, second, first):
            extras = mix((1 - chance) * NOTHING, chance * np.convolve(swing, extras))
        return np.convolve(swing, extras)

    def kick(self) -> Odds:
        elevenths = {0: 4, 1: 2, 2: 4, 6: 1} if self.game_code else {0: 6, 1: 2, 2: 2, 6: 1}
        kicks = (share / 11 * random(2 * self.level // 3 + 6, times=times) for times, share in elevenths.items())
        return through_armour(mix(*kicks), self.monster.ac)

    def attack(self, now: Resources) -> Iterator[Branch]:
        stat, ac = self.level, self.monster.ac
        power = stat * stat // 6
        for name in self.attacks:
            if name == "death" and power >= 30 and now.sp >= 30 + 2 * stat:
                works = 1.0 if stat > 14 else beats_roll(random(1, plus=stat), random(8, plus=8), self.game_code)
                damage = mix((1 - works) * NOTHING, works * through_armour(random(6 * stat, plus=60), ac))
                yield Branch(now._replace(sp=now.sp - 30 - 2 * stat), damage, costs_hp=True)
                return
            wants_smash = name == "smash" or (name == "smash if free" and now.hold_seconds == 0)
            # The power for a smash comes at level 10, and from there on it never fails.
            if wants_smash and power >= 15 and now.sp >= 20 + stat:
                holds = range(4 + stat // 6) if self.game_code else [4 + stat // 6]
                for hold in holds:
                    after = now._replace(sp=now.sp - 20 - stat, hold_seconds=max(hold, now.hold_seconds))
                    yield Branch(after, through_armour(random(45, plus=stat), ac) / len(holds))
                return
            if name == "choke" and power >= 5 and now.sp >= stat // 3 + 8:
                yield Branch(now._replace(sp=now.sp - stat // 3 - 8), through_armour(random(20, plus=stat // 3), ac))
                return
        yield Branch(now, NOTHING)

    def abilities(self, now: Resources) -> Iterator[Branch]:
        if not self.kicks or now.feet < 0:
            yield from self.attack(now)
            return
        now, kick = now._replace(feet=now.feet - 3), self.kick()
        # The game's code allows one guild attack a beat, so there a kick always ends the abilities.
        blocks = 1.0 if self.game_code else max(0, 19 - self.level) / 20
        if blocks > 0:
            yield Branch(now, blocks * kick)
        if blocks < 1:
            for branch in self.attack(now):
                yield branch._replace(damage=(1 - blocks) * np.convolve(kick, branch.damage))

    def harm(self, ac: int) -> Odds:
        swing = through_armour(random(self.monster.swing_faces()), ac)
        casts = self.monster.spell_percent / 100
        spell = mix((1 - casts) * NOTHING, casts * through_armour(random(self.monster.spell_damage), ac))
        return np.convolve(swing, spell)

    def result(self) -> Result:
        stat, monster = self.level, self.monster
        full = 38 + 11 * stat
        # Aikido lasts at least 200 beats, which none of these fights does.
        ac = stat // 6 + 3 + (stat // 4 if self.aikido else 0)
        struck = hp_change(full, losses(self.harm(ac)), True)
        healed = hp_change(full, ((3, 1.0),), False)
        strained = hp_change(full, losses(random(10 + stat // 2)), False)
        blows = self.ordinary_blows()

        # A row is the monk's hp, and a column is the damage dealt so far. Both sides live on at 0 hp.
        width = monster.hp + 1
        start = np.zeros((full + 1, width))
        start[full, 0] = 1
        live = {Resources(full - (8 + stat // 4 if self.aikido else 0), 10 * stat, 0): start}
        win, beats, beat = 0.0, 0.0, 0
        while live:
            beat += 1
            following: dict[Resources, Odds] = defaultdict(lambda: np.zeros((full + 1, width)))
            for now, joint in live.items():
                beats += joint.sum()
                now = now._replace(feet=min(now.feet + 1, 10 * stat))
                if self.healing and beat % BEATS_PER_HEALING == 0:
                    now, joint = now._replace(sp=min(now.sp + 3, full)), healed @ joint
                for after, damage, costs_hp in self.abilities(now):
                    survived = add_damage(strained @ joint if costs_hp else joint, np.convolve(damage, blows))
                    win += joint.sum() * damage.sum() - survived.sum()
                    if after.hold_seconds == 0:
                        survived = struck @ survived
                    if self.wimpy:
                        survived[: full // 5] = 0
                    following[after._replace(hold_seconds=max(0, after.hold_seconds - BEAT_SECONDS))] += survived
            live = {now: joint for now, joint in following.items() if joint.sum() > NEGLIGIBLE}
        return Result(win, beats)


def add_damage(joint: Odds, damage: Odds) -> Odds:
    """Convolves each row with `damage`, and drops what passes the last column."""
    width = joint.shape[1]
    size = -(-(width + len(damage)) // 128) * 128
    return np.fft.irfft(np.fft.rfft(joint, size) * np.fft.rfft(damage, size), size)[:, :width]
