"""One kill of a hunt, played roll by roll as docs/games/monks-career.md describes it: search, fight and meditation.

It shares no code with the pack, whose forecast it checks.
"""

import csv
from pathlib import Path
from random import Random

from monks import BEAT_SECONDS, BEATS_PER_HEALING, Monster

TABLE: Path = Path(__file__).parents[3] / "games/monks/tables/real-monsters.csv"
SEARCH_SECONDS: int = 30
MEDITATION_SECONDS: int = 10
KICK_MULTIPLIERS: tuple[int, ...] = (0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 6)


def real_monster(name: str, late_swing: bool = True) -> Monster:
    with TABLE.open(encoding="utf-8") as file:
        [row] = (row for row in csv.DictReader(file) if row["name"] == name)
    figures = {column: int(row[column]) for column in ("level", "hp", "wc", "ac", "spell_percent", "spell_damage")}
    return Monster(**figures, late_swing=late_swing)


class Kill:
    """A monk with every stat at `stat` spends its sp on `attack`: "Smash", "Death", "Choke", or "Feet" for none."""

    def __init__(self, stat: int, monster: Monster, attack: str, dice: Random) -> None:
        self.stat, self.monster, self.attack, self.dice = stat, monster, attack, dice
        self.full = 38 + 11 * stat
        self.hp, self.sp, self.feet = self.full, self.full - (8 + stat // 4 if stat >= 4 else 0), 10 * stat
        self.monster_hp, self.hold, self.beats = monster.hp, 0, 0

    def roll(self, faces: int) -> int:
        return self.dice.randrange(max(1, faces))

    def hit(self, damage: int) -> None:
        self.monster_hp -= max(0, damage - self.roll(self.monster.ac + 1))

    def suffer(self, damage: int) -> None:
        self.hp -= max(0, damage - self.roll(self.stat // 6 + 3 + self.stat // 4 + 1))

    def kick(self) -> None:
        if self.feet >= 0:
            self.feet -= 3
            self.hit(self.dice.choice(KICK_MULTIPLIERS) * self.roll(2 * self.stat // 3 + 6))

    def spend_sp(self) -> bool:
        stat = self.stat
        price = {"Smash": 20 + stat, "Death": 30 + 2 * stat, "Choke": stat // 3 + 8}.get(self.attack)
        if price is None or self.sp < price or self.hold > 0 or self.monster_hp < 0:
            return False
        self.sp -= price
        if self.attack == "Smash":
            self.hit(stat + self.roll(45))
            self.hold = 4 + stat // 6
        elif self.attack == "Choke":
            self.hit(stat // 3 + self.roll(20))
        else:
            self.hit(60 + self.roll(6 * stat) if stat > 14 or stat > 8 + self.roll(8) else 0)
            self.hp = max(0, self.hp - self.roll(10 + stat // 2))
        return True

    def swings(self) -> int:
        if self.stat + self.roll(30) <= self.roll(88):
            return 1
        if self.roll(self.stat) <= self.roll(100):
            return 2
        return 3 if self.roll(2 * self.stat) <= self.roll(200) else 4

    def beat(self) -> None:
        self.beats += 1
        self.feet = min(10 * self.stat, self.feet + 1)
        if self.beats % BEATS_PER_HEALING == 0:
            self.hp, self.sp = min(self.full, self.hp + 3), min(self.full, self.sp + 3)
        if self.stat >= 19:
            self.kick()
            self.spend_sp()
        elif not self.spend_sp():
            self.kick()
        for _ in range(self.swings()):
            self.hit(self.roll((2 * (self.stat // 2 + 3) + self.stat) // 3))
        if self.hold > 0:
            self.hold -= BEAT_SECONDS
        elif self.monster_hp >= 0:
            self.suffer(self.roll(self.monster.swing_faces()))
            if self.roll(100) < self.monster.spell_percent:
                self.suffer(self.roll(self.monster.spell_damage))

    def seconds(self) -> float:
        """Fights, meditates just long enough to be rested when the search ends, and searches."""
        while self.monster_hp >= 0 and self.hp >= 0:
            self.beat()
        natural = 3 / 30
        missing = self.full - min(self.hp, self.sp) - natural * SEARCH_SECONDS
        for_points = missing / (natural + (2 + self.stat // 3) / MEDITATION_SECONDS)
        for_feet = (10 * self.stat - self.feet) * BEAT_SECONDS - SEARCH_SECONDS
        return self.beats * BEAT_SECONDS + max(0, for_points, for_feet) + SEARCH_SECONDS
