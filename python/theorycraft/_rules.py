"""Loading rules, and making requests of them."""

import json
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar

from . import _native
from ._answers import (
    Advice,
    Answer,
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
from ._arguments import domains, goal, source, typed, whole
from ._calculators import Calculation, Calculator
from ._records import read
from ._tasks import spread

A = TypeVar("A", bound=Answer)
Path: TypeAlias = str | os.PathLike[str]
Approach: TypeAlias = Literal["auto", "exact", "sampled"]


def load(
    *rules: Path,
    text: str | None = None,
    set: Mapping[str, object] | None = None,
    tables: Mapping[str, Path] | None = None,
    threads: int | None = None,
    max_states: int | None = None,
    max_memory: int | None = None,
    max_steps: int | None = None,
) -> "Rules":
    """Loads and checks bundled games, files or folders, and rules given as `text`. With none, only the built-ins.

    `set` replaces constants, and `tables` adds a file's rows to a table. `threads` (by default one a core) and the
    limits (`max_memory` is in bytes) hold for every request.
    """
    numbers = {"max_states": max_states, "max_memory": max_memory, "max_steps": max_steps, "threads": threads}
    names = [os.fspath(each) for each in rules]
    request = {
        "rules": names,
        "text": text,
        "set": [(name, source(value)) for name, value in (set or {}).items()],
        "tables": [(name, os.fspath(file)) for name, file in (tables or {}).items()],
    }
    loaded = Rules(_native.Rules(json.dumps(request), *(whole(name, value) for name, value in numbers.items())), names)
    loaded._warn(stacklevel=3)
    return loaded


class Rules:
    """A game's rules, from `load`. Threads may make requests at the same time.

    An expression is the inside of a block, such as `let x = d6; x + x`. `strategy` is a strategy's name or its lines,
    a saved play or its file, or "best". `max` or `min` names `result`, a field of it, or a tally, and says what "best"
    plays for. `opponent` is the strategy of a game's other sides.
    An `executor` does the work and changes no answer.
    """

    def __init__(self, native: _native.Rules, names: list[str]) -> None:
        self._native = native
        self._names = names
        self._warned: set[str] = set()

    def __repr__(self) -> str:
        return f"Rules({', '.join(map(repr, self._names))})"

    def odds(
        self,
        expression: str,
        *,
        strategy: str | None = None,
        opponent: str | None = None,
        fractions: bool = False,
        states: bool = False,
        max: str | None = None,
        min: str | None = None,
    ) -> Distribution:
        """The exact distribution. With `fractions`, its `mean_fraction`, `tally_fractions` and `fraction`s too."""
        options = {"fractions": bool(fractions), "states": bool(states)} | goal(max, min)
        return self._ask(
            Distribution, "odds", None, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def sim(
        self,
        expression: str,
        *,
        runs: int | None = None,
        error: float | str | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        max: str | None = None,
        min: str | None = None,
        executor: Executor | None = None,
    ) -> Distribution:
        """The distribution from `runs` (100,000), or from enough for a standard `error` such as 0.5 or "0.1%"."""
        if runs is not None and error is not None:
            raise ValueError("give runs or error, not both")
        options = _sampling(runs, seed) | {"error": None if error is None else str(error)} | goal(max, min)
        return self._ask(
            Distribution, "sim", executor, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def solve(
        self,
        expression: str,
        *,
        max: str | None = None,
        min: str | None = None,
        strategy: str | None = None,
        opponent: str | None = None,
        states: bool = False,
    ) -> Solution:
        """The best play and its worth; with a `strategy`, also what that one loses, and where."""
        options = {"states": bool(states)} | goal(max, min)
        return self._ask(
            Solution, "solve", None, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def coach(
        self,
        expression: str,
        *,
        max: str | None = None,
        min: str | None = None,
        method: Literal["auto", "exact", "learned"] = "auto",
        seconds: float | None = None,
        seed: int = 1,
        opponent: str | None = None,
    ) -> Advice:
        """How to play a fight of any size, and how well it can go. Only `seconds` makes it vary."""
        options = _search(seconds, seed) | goal(max, min) | {"method": method, "with_play": True}
        return self._ask(Advice, "coach", None, expression=expression, opponent=opponent, **options)

    def improve(
        self,
        expression: str,
        *,
        lines: int | None = None,
        seconds: float | None = None,
        max: str | None = None,
        min: str | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
    ) -> Improvement:
        """A short strategy that is as good as can be found, starting from `strategy`. Only `seconds` makes it vary."""
        options = _search(seconds, seed) | {"lines": whole("lines", lines)} | goal(max, min)
        return self._ask(
            Improvement, "improve", None, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def sweep(
        self,
        expression: str,
        vary: Mapping[str, object],
        *,
        where: str | None = None,
        max: str | None = None,
        min: str | None = None,
        method: Approach = "auto",
        runs: int | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        executor: Executor | None = None,
        resume: Path | None = None,
    ) -> Sweep:
        """Every build's mean. `vary` maps names to ranges, lists, or source such as "0..200 by 10" or an enum's name.

        A sampled build gets `runs` (10,000). Each finished row is added to the file `resume`, and those that are in
        it already are not worked out again.
        """
        options = _builds(vary, where, method) | _sampling(runs, seed) | goal(max, min)
        options["resume"] = None if resume is None else os.fspath(resume)
        return self._ask(
            Sweep, "sweep", executor, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def optimize(
        self,
        expression: str,
        vary: Mapping[str, object],
        *,
        where: str | None = None,
        max: str | None = None,
        min: str | None = None,
        method: Approach = "auto",
        runs: int | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        executor: Executor | None = None,
    ) -> Optimum:
        """The best of the builds that `sweep` would list, and its ties. A sampled one gets up to `runs` (100,000)."""
        options = _builds(vary, where, method) | _sampling(runs, seed) | goal(max, min)
        return self._ask(
            Optimum, "optimize", executor, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def weights(
        self,
        expression: str,
        vary: Mapping[str, object],
        *,
        max: str | None = None,
        min: str | None = None,
        method: Approach = "auto",
        runs: int | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        executor: Executor | None = None,
    ) -> Weights:
        """What one point of each name is worth, as it moves from the first of its values to the last."""
        options = _builds(vary, None, method) | _sampling(runs, seed) | goal(max, min)
        return self._ask(
            Weights, "weights", executor, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def balance(
        self,
        expression: str,
        vary: Mapping[str, object],
        target: float | str,
        *,
        each: Mapping[str, object] | None = None,
        of: str | None = None,
        max: str | None = None,
        min: str | None = None,
        method: Approach = "auto",
        runs: int | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        executor: Executor | None = None,
    ) -> Balance:
        """The value of the one name in `vary` whose mean is nearest `target`, for `each` combination of other names.

        A target that is out of reach is an answer, whose rows have `reached` False.
        """
        options = _builds(vary, None, method) | _sampling(runs, seed) | goal(max, min)
        options |= {"target": target if isinstance(target, str) else f"{float(target):.15e}"}
        options |= {"each": domains(each or {}), "of": of}
        return self._ask(
            Balance, "balance", executor, expression=expression, strategy=strategy, opponent=opponent, **options
        )

    def diff(
        self,
        old: Path | None = None,
        expression: str = "",
        *,
        calculator: str = "",
        inputs: Mapping[str, object] | None = None,
        method: Approach = "auto",
        runs: int | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
    ) -> Diff:
        """What moved from the `old` game or file to these rules, or else through their `set` and `tables`.

        It compares every calculator and claim, unless it is given an `expression` or a `calculator`.
        """
        options = _sampling(runs, seed) | {"method": method, "calculator": calculator, "inputs": _inputs(inputs or {})}
        options["old"] = None if old is None else os.fspath(old)
        return self._ask(Diff, "diff", None, expression=expression, strategy=strategy, opponent=opponent, **options)

    def explain(self, expression: str, *, strategy: str | None = None, opponent: str | None = None) -> Explanation:
        """The working of an expression. For one that rolls, it has the cases with their chances."""
        return self._ask(Explanation, "explain", None, expression=expression, strategy=strategy, opponent=opponent)

    def explain_figure(self, calculator: str, key: str, /, **inputs: object) -> Explanation:
        """The working of a calculator's figure, by its key in `figures`. A table's cell is "table.row.column"."""
        return self._ask(Explanation, "explain", calculator=calculator, figure=key, inputs=_inputs(inputs))

    def explain_claim(self, label: str) -> Explanation:
        """The working of a claim, by its label or a part of that."""
        return self._ask(Explanation, "explain", figure=label)

    def play(
        self,
        expression: str,
        choices: Iterable[int] = (),
        *,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        max: str | None = None,
        min: str | None = None,
        edits: Iterable[tuple[int, str]] = (),
        side: int = 0,
    ) -> Turn:
        """The fight after `choices`, each a position in the `options` of the turn before. A strategy only advises.

        An edit such as `(3, "me.hp = 1200")` changes the state after that many choices.
        """
        options = _position(choices, edits, seed) | {"side": whole("side", side, least=0)} | goal(max, min)
        return self._ask(Turn, "play", None, expression=expression, strategy=strategy, opponent=opponent, **options)

    def worths(
        self,
        expression: str,
        choices: Iterable[int] = (),
        *,
        max: str | None = None,
        min: str | None = None,
        seed: int = 1,
        strategy: str | None = None,
        opponent: str | None = None,
        edits: Iterable[tuple[int, str]] = (),
        side: int = 0,
    ) -> Worths:
        """What each option is worth in the turn that `play` gives."""
        options = _position(choices, edits, seed) | {"side": whole("side", side, least=0)} | goal(max, min)
        return self._ask(Worths, "worths", None, expression=expression, strategy=strategy, opponent=opponent, **options)

    def request(self, command: str, /, **fields: object) -> Any:
        """Any command, with the fields of a request as keywords. It gives the command line's JSON, parsed."""
        return self._respond(command, None, fields)[0]

    def audit(self) -> Audit:
        """Checks every claim and erratum. A failed audit is an answer, whose `ok` is False."""
        return self._ask(Audit, "audit")

    def calc(self, calculator: str, /, **inputs: object) -> Calculation:
        """Runs a calculator. An input is a value, a dict of amounts, or text as a player types it."""
        return self._ask(Calculation, "calc", calculator=calculator, inputs=_inputs(inputs))

    def calculators(self) -> list[Calculator]:
        """The calculators, with their inputs."""
        return [read(Calculator, self.request("form", calculator=name)) for name in self._native.calculators()]

    def _ask(self, kind: type[A], command: str, executor: Executor | None = None, /, **fields: object) -> A:
        answer, chart = self._respond(command, executor, fields, stacklevel=5)
        return read(kind, answer | {"_chart": chart})

    def _respond(
        self, command: str, executor: Executor | None, fields: Mapping[str, object], stacklevel: int = 4
    ) -> tuple[Any, _native.Chart]:
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError("executor must be a concurrent.futures.Executor, such as a Dask client's get_executor()")
        if not isinstance(fields.get("expression", ""), str):
            raise TypeError(f"expression must be a str, such as '3d6', not {fields['expression']!r}")
        request = json.dumps({"command": command, **fields})
        answer, chart = self._native.respond(request, None if executor is None else partial(spread, executor))
        self._warn(stacklevel)
        return json.loads(answer), chart

    def _warn(self, stacklevel: int) -> None:
        for text in self._native.warnings():
            if text not in self._warned:
                self._warned.add(text)
                warnings.warn(text.removeprefix("warning: "), stacklevel=stacklevel)


def _inputs(inputs: Mapping[str, object]) -> list[tuple[str, str]]:
    return [(name, typed(value)) for name, value in inputs.items()]


def _sampling(runs: int | None, seed: int) -> dict[str, object]:
    return {"runs": whole("runs", runs), "seed": whole("seed", seed, least=0)}


def _search(seconds: float | None, seed: int) -> dict[str, object]:
    if seconds is not None and not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be a number above 0, not {seconds!r}")
    return _sampling(None, seed) | {"seconds": None if seconds is None else float(seconds)}


def _position(choices: Iterable[int], edits: Iterable[tuple[int, str]], seed: int) -> dict[str, object]:
    return _sampling(None, seed) | {
        "choices": [whole("a choice", choice, least=0) for choice in choices],
        "edits": [{"after": whole("an edit's place", after, least=0), "set": text} for after, text in edits],
    }


def _builds(vary: Mapping[str, object], where: str | None, method: Approach) -> dict[str, object]:
    return {"vary": domains(vary), "where": where, "method": method}
