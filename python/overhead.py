"""Measures what a task costs on a Dask cluster, beyond its runs. It counts processor time, which load hardly moves."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from distributed import Client, LocalCluster

import theorycraft

RUNS: int = 40_000_000
REPEATS: int = 5


class Counted(Executor):
    """Notes the size of each task that it passes on."""

    def __init__(self, inner: Executor) -> None:
        self.inner = inner
        self.sizes: list[int] = []

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        self.sizes.append(sum(map(len, arguments)))
        return self.inner.submit(function, *arguments)


def measure(client: Client, rules: theorycraft.Rules, expression: str, seed: int) -> dict[str, float]:
    def clocks() -> tuple[float, float]:
        return time.process_time(), sum(client.run(time.process_time).values())

    start = time.process_time()
    alone = rules.sim(expression, runs=RUNS, seed=seed)
    work = time.process_time() - start
    executor, before = Counted(client.get_executor()), clocks()
    spread = rules.sim(expression, runs=RUNS, seed=seed, executor=executor)
    here, workers = (after - earlier for after, earlier in zip(clocks(), before, strict=True))
    assert spread == alone
    tasks = len(executor.sizes)
    return {
        "tasks": tasks,
        "bytes a task": statistics.mean(executor.sizes),
        "ms a task: the runs themselves": 1000 * work / tasks,
        "ms a task: more than that on the worker": 1000 * (workers - work) / tasks,
        "ms a task: client, scheduler and merge": 1000 * here / tasks,
    }


def fight(runs: int) -> float:
    """The seconds that it takes to load a game, compile a fight and run it, as in a worker's first task."""
    start = time.process_time()
    theorycraft.load("monks", threads=1).sim("fight(level: 20)", strategy="holder", runs=runs)
    return time.process_time() - start


def measure_fight() -> dict[str, float]:
    short, long = fight(100_000), fight(200_000)
    return {"ms: 100,000 fights": 1000 * (long - short), "ms: load the rules and run one fight": 1000 * fight(1)}


def main() -> None:
    rules = theorycraft.load("monks", threads=1)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        trials = [measure(client, rules, "d20", seed) | measure_fight() for seed in range(REPEATS)]
    for name in trials[0]:
        values = [trial[name] for trial in trials]
        print(f"{name}: {statistics.median(values):.1f} (from {min(values):.1f} to {max(values):.1f})")


if __name__ == "__main__":
    main()
