"""The pool cases in icepool. bench/pools.rules has the same as rules."""

from collections.abc import Callable
from fractions import Fraction

from icepool import Deck, Pool, d


def deck(decks: int) -> Deck[int]:
    return Deck(range(13), times=4 * decks)


def all_better(size: int) -> Fraction:
    scores: Pool[int] = d(6).highest(4, 3).pool(size)
    return scores.sort_pair(">=", scores).size().probability(size)


POOL_CASES: dict[str, Callable[[], Fraction]] = {
    "keep": lambda: d(10).explode(depth=2).pool(50).highest(25).sum().mean(),
    "median": lambda: d(100).pool(61).middle(1).sum().mean(),
    "set": lambda: d(10).pool(80).largest_count().mean(),
    "cancel": lambda: (d(10).pool(14) - d(10).pool(12)).sum().mean(),
    "pairs": lambda: d(10).pool(12).sort_pair(">", d(10).pool(12)).size().mean(),
    "better": lambda: all_better(10),
    "hand": lambda: deck(8).deal(100).largest_count().mean(),
    "cards": lambda: deck(8).deal(100).highest(50).sum().mean(),
}
