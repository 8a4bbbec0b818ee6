"""The objects inside answers. Each has the fields of the command line's JSON."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from ._errors import Failure, Place
from ._records import Record, read

Method: TypeAlias = Literal["exact", "bounded", "sampled", "learned"]
# A value of the rules: None, a number, a bool, a name, a list or a dict.
Value: TypeAlias = Any


@dataclass(frozen=True, kw_only=True, repr=False)
class Setting(Record):
    """A constant of the rules, which `load(set=...)` can replace."""

    name: str
    label: str = field(repr=False)
    value: Value
    words: str = field(repr=False)
    doc: str = field(repr=False)
    assumed: bool = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Change(Record):
    """A constant that was set, a table that got more rows, or a house rule. `source` is the value or the file."""

    kind: Literal["set", "table", "override", "opponent"]
    name: str
    source: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Caveats(Record):
    """The constants behind an answer that no source gives, the choices without a strategy, and the changed rules."""

    assumptions: list[Setting]
    unguided_choices: list[str]
    changes: list[Change]


@dataclass(frozen=True, kw_only=True, repr=False)
class Tallies(Record):
    """Each tally's mean per run. A keyed tally has one for each key."""

    tallies: dict[str, float | dict[str, float]]
    tally_stderrs: dict[str, float | dict[str, float]] = field(repr=False)
    tallies_at_least: dict[str, float | dict[str, float]]
    tallies_reached: dict[str, dict[str, float]] = field(repr=False, default_factory=dict)
    tally_fractions: dict[str, Fraction | dict[str, Fraction]] = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Habit(Record):
    """How a play uses one option: its share of the moves, when it is taken, and what is lost without it."""

    choice: str
    option: Value
    share: float
    when: str
    loss: float | None
    loss_stderr: float = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Goal(Record):
    """What is made as high or as low as can be: `result`, a field of it, or a tally."""

    name: str
    maximise: bool


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome(Record):
    """One possible result, and its probability or its share of the runs."""

    value: Value
    p: float
    fraction: Fraction | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Missing(Record):
    """The probability of the runs that a cut tail leaves out of `outcomes`, and the range of their values."""

    p: float
    at_least: float | None
    at_most: float | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary(Record):
    """The distribution of a result or a field. A Bool's mean is its probability; `none` is the chance of no value."""

    mean: float | None
    mean_at_least: float | None
    mean_at_most: float | None
    mean_fraction: Fraction | None
    stderr: float | None
    stddev: float | None
    percentiles: dict[int, Value] = field(repr=False)
    none: float | None
    outcomes: list[Outcome]
    missing: Missing | None = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Mean(Record):
    """The mean of a field or a tally. `stderr` is 0 unless it is sampled."""

    mean: float | None
    stderr: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Row(Record):
    """A build and what it scores. In a sweep, `others` holds the result's other fields and the tallies."""

    inputs: dict[str, Value]
    method: Method
    mean: float | None
    stderr: float
    cut: float = field(repr=False)
    runs: int | None
    others: dict[str, Mean]


@dataclass(frozen=True, kw_only=True, repr=False)
class Weight(Record):
    """What one point of a name is worth between `from_` and `to`. `moved` is the build with the name at `to`."""

    name: str
    from_: Value
    to: Value
    per_point: float
    stderr: float
    moved: Row = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Worth(Record):
    """What an option leads to, if play is perfect afterwards."""

    option: Value
    value: float
    stderr: float | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Decision(Record):
    """A state in which the player chooses, and how often a run meets it."""

    at: str
    state: dict[str, Value]
    visits: float
    best: Value
    options: list[Worth]
    opposing: bool | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Mistake(Decision):
    """A decision at which a strategy loses `regret` a visit."""

    taken: Value
    regret: float


@dataclass(frozen=True, kw_only=True, repr=False)
class StateVariable(Record):
    """A variable, which multiplies the states of a place by `factor`."""

    name: str
    values: int
    factor: float


@dataclass(frozen=True, kw_only=True, repr=False)
class StateSource(Record):
    """A place at which an exact answer holds states, and what would make them fewer."""

    place: Place | None
    states: int
    variables: list[StateVariable]
    remedies: list[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Usage(Record):
    """How many times a run the best play takes an option."""

    at: str
    option: Value
    times: float
    opposing: bool | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Share(Record):
    """An option of a mix, and the probability with which it is taken."""

    option: Value
    p: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Mix(Record):
    """How one side plays in a state where both choose at the same moment."""

    at: str
    opposing: bool
    state: dict[str, Value]
    visits: float
    options: list[Share]


@dataclass(frozen=True, kw_only=True, repr=False)
class Reply(Record):
    """What a play from self-play gets against a reply that was learnt for it, and how much that reply gains."""

    value: float
    stderr: float
    gain: float


@dataclass(frozen=True, kw_only=True, repr=False)
class LogLine(Record):
    """One line of a run's log."""

    kind: Literal["say", "roll", "choice"]
    text: str
    place: str | None
    yours: bool | None
    step: int | None


@dataclass(frozen=True, kw_only=True, repr=False)
class PrintedCell(Record):
    """Where a claim's figure stands in a table."""

    table: str
    row: str
    column: str
    place: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Claim(Record):
    """One statement of a guide, checked. It is `ok` if its verdict is as declared."""

    label: str
    erratum: bool
    verdict: Literal["holds", "exact", "rounded", "truncated", "noise", "consistent", "unknown", "wrong", "error"]
    ok: bool
    printed: str | None
    actual: Value
    counterexample: dict[str, Value] | None
    rolls: list[LogLine]
    because: str | None
    formula: str
    cases: int
    place: Place
    error: Failure | None
    stderr: float | None = None
    cell: PrintedCell | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Working(Record):
    """One step of an explanation. `steps` are those that it rests on, and a case has its probability in `p`."""

    kind: Literal["step", "input", "cell", "setting", "assumed", "condition", "case", "note"]
    name: str
    formula: str
    filled: str
    value: Value
    doc: str = field(repr=False)
    place: str | None
    p: float | None
    runs: int | None
    mean: float | None
    range: list[Value]
    cut: bool = field(repr=False)
    steps: list[Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", [read(Working, it) if isinstance(it, dict) else it for it in self.steps])


@dataclass(frozen=True, kw_only=True, repr=False)
class BalancedRow(Row):
    """The `value` whose mean is nearest the target, and the ends of the range that `fits` as well."""

    value: Value
    reached: bool
    fits: list[Value]
    monotonic: bool = field(repr=False)
    also: list[Value]
    tried: int = field(repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Movement(Record):
    """One figure in two versions of the rules. `source` is a calculator's name, "claim", "expression" or "rules"."""

    source: str
    key: str
    label: str = field(repr=False)
    old: float | None
    new: float | None
    old_words: str = field(repr=False)
    new_words: str = field(repr=False)
    stderr: float


@dataclass(frozen=True, kw_only=True, repr=False)
class Axis(Record):
    """One side of a grid: a variable, and the first and the last value of each row or column."""

    name: str
    ranges: list[list[Value]]


@dataclass(frozen=True, kw_only=True, repr=False)
class Grid(Record):
    """The option to take at one `choose`, for each row and column."""

    at: str
    when: dict[str, Value]
    rows: Axis
    columns: Axis | None
    options: list[list[Value]]
