"""Exact odds, simulation, best play and audits for a game's rules.

>>> import theorycraft
>>> theorycraft.load().odds("2d6 + 3 >= 12", fractions=True).mean_fraction
Fraction(5, 18)
"""

from ._answers import (
    Advice,
    Audit,
    Balance,
    Diff,
    Distribution,
    Explanation,
    Improvement,
    Optimum,
    Solution,
    Sweep,
    Turn,
    Weights,
    Worths,
)
from ._calculators import Calculation, Calculator
from ._errors import Error
from ._native import VERSION as __version__
from ._rules import Rules, load

__all__ = [
    "Advice",
    "Audit",
    "Balance",
    "Calculation",
    "Calculator",
    "Diff",
    "Distribution",
    "Error",
    "Explanation",
    "Improvement",
    "Optimum",
    "Rules",
    "Solution",
    "Sweep",
    "Turn",
    "Weights",
    "Worths",
    "__version__",
    "load",
]
