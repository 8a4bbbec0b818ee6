"""What a calculator asks for, and what it shows."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ._answers import Advice, Answer, Distribution, Optimum, Solution, data_frame
from ._parts import Caveats, Value
from ._records import Record, read

if TYPE_CHECKING:
    import pandas

_ANSWERS: dict[str, type[Answer]] = {"distribution": Distribution, "solve": Solution, "optimize": Optimum}


@dataclass(frozen=True, kw_only=True, repr=False)
class Input(Record):
    """One keyword of `Rules.calc`. `default` is as a player would type it."""

    name: str
    doc: str
    group: str | None
    kind: Literal["integer", "number", "flag", "name", "text", "amounts"]
    choices: list[str]
    choice_labels: list[str]
    nicknames: dict[str, str]
    label: str
    group_label: str | None
    first: int | None
    limits: list[Value]
    optional: bool
    required: bool
    default: str | None
    assumed: bool
    follows: list[str]
    character_key: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Calculator(Record):
    """A calculator, and what it asks for."""

    name: str
    label: str
    doc: str
    inputs: list[Input]


@dataclass(frozen=True, kw_only=True, repr=False)
class Part(Record):
    """What one `show` gave. `answer` is the Distribution, Solution or Optimum behind `value`, or else plain JSON.

    A `coach` also has `advice`, and its `answer` is the distribution under that play.
    """

    label: str
    key: str
    kind: Literal["value", "distribution", "solve", "optimize", "weights", "table", "curve"]
    value: Value
    answer: Any = field(repr=False)
    advice: Advice | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.kind in _ANSWERS and isinstance(self.answer, dict):
            object.__setattr__(self, "answer", read(_ANSWERS[self.kind], self.answer))


@dataclass(frozen=True, kw_only=True, repr=False)
class Calculation(Answer, Caveats):
    """What a calculator shows. `figures` has each part's value under its key."""

    calculator: str
    inputs: dict[str, Value]
    figures: dict[str, Value]
    parts: list[Part] = field(repr=False)
    notes: list[str]

    def _rows(self) -> list[dict[str, Any]]:
        return [{part.key: part.value for part in self.parts if part.kind not in ("table", "curve")}]

    def to_pandas(self, key: str | None = None) -> "pandas.DataFrame":
        """One row of the single figures; or, by its key in `figures`, a table, a curve or another part."""
        if key is None:
            return super().to_pandas()
        part = {part.key: part for part in self.parts}[key]
        if isinstance(part.answer, Answer):
            return part.answer.to_pandas()
        return data_frame(part.value if part.kind in ("table", "curve") else [{key: part.value}])
