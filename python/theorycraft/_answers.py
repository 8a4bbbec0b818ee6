"""What the commands give back. Each answer has the fields of the command line's JSON."""

import copyreg
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native
from ._parts import (
    BalancedRow,
    Caveats,
    Change,
    Claim,
    Decision,
    Goal,
    Grid,
    Habit,
    LogLine,
    Method,
    Mistake,
    Mix,
    Movement,
    Reply,
    Row,
    StateSource,
    Summary,
    Tallies,
    Usage,
    Value,
    Weight,
    Working,
    Worth,
)
from ._records import Record

if TYPE_CHECKING:
    import pandas


def _pickle_as_html(chart: _native.Chart) -> Any:
    return str, (str(chart),)


copyreg.pickle(_native.Chart, _pickle_as_html)


@dataclass(frozen=True, kw_only=True, repr=False)
class Answer(Record):
    """It shows as a chart in a notebook, and converts to a table."""

    _chart: object = field(repr=False, compare=False)

    def _repr_html_(self) -> str | None:
        return None if self._chart is None else str(self._chart)

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_pandas(self) -> "pandas.DataFrame":
        """The answer's rows as a table. It needs pandas."""
        return data_frame(self._rows())


def data_frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    """A struct is spread over columns such as `value.hp`."""
    import pandas

    return pandas.json_normalize(rows)


def _pick(record: Record, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def _build(row: Row, **more: object) -> dict[str, Any]:
    figures = _pick(row, "mean", "stderr", "method") | more
    for name, other in row.others.items():
        figures |= {f"{name}.mean": other.mean, f"{name}.stderr": other.stderr}
    # A name such as `method` may be varied too.
    return {f"inputs.{name}" if name in figures else name: value for name, value in row.inputs.items()} | figures


@dataclass(frozen=True, kw_only=True, repr=False)
class Distribution(Answer, Caveats, Tallies, Summary):
    """How likely each result is; `fields` has each field of a struct by itself. Its table has a row an outcome."""

    method: Method
    fields: dict[str, Summary]
    never_ends: float = field(repr=False)
    cut: float = field(repr=False)
    unresolved: float
    runs: int | None
    given: float | None
    kept: int | None
    seed: int | None
    notes: list[str]
    state_sources: list[StateSource]

    def _rows(self) -> list[dict[str, Any]]:
        exact = ["fraction"] if any(outcome.fraction for outcome in self.outcomes) else []
        return [_pick(outcome, "value", "p", *exact) for outcome in self.outcomes]


@dataclass(frozen=True, kw_only=True, repr=False)
class Solution(Answer, Caveats, Tallies):
    """The best play and its `value`. Its table has a row for each option of the most frequent `decisions`."""

    method: Method
    goal: Goal = field(repr=False)
    value: float
    lower: float = field(repr=False)
    upper: float = field(repr=False)
    policy_value: float = field(repr=False)
    strategy_value: float | None
    states: int
    by_turns: bool | None
    state_sources: list[StateSource]
    never_ends: float = field(repr=False)
    usage: list[Usage]
    decisions: list[Decision]
    mistakes: list[Mistake]
    grids: list[Grid]
    mixes: list[Mix]
    has_opponent: bool | None
    worths_from_decision: bool = field(repr=False)

    def _rows(self) -> list[dict[str, Any]]:
        return [
            _pick(decision, "at", "state", "visits", "best") | _pick(worth, "option", "value")
            for decision in self.decisions
            for worth in decision.options
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class Advice(Answer, Caveats):
    """The coach's `value`, and its `play`, as text that `strategy=` accepts. Its table has a row an option."""

    method: Method
    goal: Goal = field(repr=False)
    value: float
    stderr: float
    runs: int | None
    seed: int = field(repr=False)
    opening: list[Value]
    opening_share: float = field(repr=False)
    options: list[Habit]
    unused: list[Value]
    grids: list[Grid]
    strategy: str | None
    strategy_value: float | None
    strategy_stderr: float = field(repr=False)
    reply: Reply | None
    better_strategy: str | None
    play: str = field(repr=False)
    stopped: bool = field(repr=False)

    def _rows(self) -> list[dict[str, Any]]:
        return [_pick(habit, "choice", "option", "share", "loss", "loss_stderr", "when") for habit in self.options]


@dataclass(frozen=True, kw_only=True, repr=False)
class Improvement(Answer, Caveats):
    """A short `strategy`, as text that `strategy=` accepts, and its `value`. Its table has one row."""

    strategy: str
    method: Method
    value: float | None
    stderr: float
    start_value: float | None
    start_stderr: float = field(repr=False)
    optimum: float | None
    runs: int | None
    seed: int = field(repr=False)
    goal: Goal = field(repr=False)
    stopped: bool = field(repr=False)

    def _rows(self) -> list[dict[str, Any]]:
        return [_pick(self, "strategy", "value", "stderr", "method", "start_value", "start_stderr", "optimum")]


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Answer, Caveats):
    """The mean of `measure` for each build, the last name varying fastest. Its table has a row a build."""

    measure: str
    rows: list[Row]
    unfinished: int = field(repr=False)
    seed: int

    def _rows(self) -> list[dict[str, Any]]:
        return [_build(row) for row in self.rows]


@dataclass(frozen=True, kw_only=True, repr=False)
class Optimum(Answer, Caveats):
    """The `best` build, its first 1,000 `ties` and a few `runners_up`. Its table has them all, in that order."""

    goal: Goal = field(repr=False)
    best: Row
    ties: list[Row]
    tie_count: int = field(repr=False)
    runners_up: list[Row]
    exhaustive: bool
    tried: int
    stopped: bool = field(repr=False)
    seed: int

    def _rows(self) -> list[dict[str, Any]]:
        groups = {"best": [self.best], "tie": self.ties, "runner-up": self.runners_up}
        return [_build(row, standing=standing) for standing, rows in groups.items() for row in rows]


@dataclass(frozen=True, kw_only=True, repr=False)
class Weights(Answer, Caveats):
    """What one point of each varied name adds to the mean of `measure`. Its table has a row a name."""

    measure: str
    base: Row
    weights: list[Weight]
    seed: int

    def _rows(self) -> list[dict[str, Any]]:
        return [_pick(weight, "name", "per_point", "stderr", "from_", "to") for weight in self.weights]


@dataclass(frozen=True, kw_only=True, repr=False)
class Turn(Answer, Caveats, Tallies):
    """A fight after some `choices`. It has `options` until it is over, and then a `result`. Its table is its log."""

    seed: int
    choices: list[int]
    edits: list[Value] = field(repr=False)
    steps: list[Value] = field(repr=False)
    log: list[LogLine]
    panel: list[Value] = field(repr=False)
    board: list[Value] = field(repr=False)
    prompt: str | None
    prompt_label: str | None = field(repr=False)
    options: list[Value]
    menu: list[Value] = field(repr=False)
    variables: list[Value] = field(repr=False)
    advised: int | None
    result: Value
    won: bool | None

    def _rows(self) -> list[dict[str, Any]]:
        return [_pick(line, "kind", "text", "place") for line in self.log]


@dataclass(frozen=True, kw_only=True, repr=False)
class Worths(Answer):
    """The worth of each option of a turn, and the position of the `best`. Its table has a row an option."""

    method: Method
    strategy: str | None
    goal: Goal = field(repr=False)
    options: list[Worth]
    best: int | None
    runs: int | None

    def _rows(self) -> list[dict[str, Any]]:
        return [_pick(worth, "option", "value", "stderr") for worth in self.options]


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Answer):
    """The verdict on each claim. It is `ok` if every claim is right and every erratum wrong."""

    ok: bool
    claims: list[Claim]
    changes: list[Change]

    def _rows(self) -> list[dict[str, Any]]:
        columns = ("label", "erratum", "verdict", "ok", "printed", "actual", "because")
        return [_pick(claim, *columns) for claim in self.claims]


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(Answer, Caveats):
    """The `working` of one figure. Its table has a row a step, each before those that it rests on."""

    label: str
    words: str
    number: float | None
    working: Working = field(repr=False)

    def _rows(self) -> list[dict[str, Any]]:
        def rows(step: Working, depth: int) -> list[dict[str, Any]]:
            own = {"depth": depth} | _pick(step, "kind", "name", "formula", "filled", "value", "p", "place")
            return [own] + [row for below in step.steps for row in rows(below, depth + 1)]

        return rows(self.working, 0)


@dataclass(frozen=True, kw_only=True, repr=False)
class Balance(Answer, Caveats):
    """For each row, the value of `name` whose mean of `measure` is nearest the `target`."""

    name: str
    measure: str
    target: float
    rows: list[BalancedRow]
    seed: int

    def _rows(self) -> list[dict[str, Any]]:
        return [_build(row, **_pick(row, "value", "reached", "fits")) for row in self.rows]


@dataclass(frozen=True, kw_only=True, repr=False)
class Diff(Answer):
    """The figures that `moved`, the largest change first, and the `edits` that moved them. Its table has the first."""

    edits: list[Movement]
    moved: list[Movement]
    compared: int
    within_noise: int
    skipped: dict[str, str]

    def _rows(self) -> list[dict[str, Any]]:
        return [_pick(each, "source", "key", "label", "old", "new", "stderr") for each in self.moved]
