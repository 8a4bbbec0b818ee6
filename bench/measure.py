"""Runs one process, and measures its time and memory."""

import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    mebibytes: float
    output: str | None
    """None if it was stopped at its time limit."""

    def answer(self) -> Any:
        return json.loads(self.output or "null")


def run(command: Sequence[str], cpu_seconds: int | None = None, expected_status: int = 0) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start: float = time.perf_counter()
        errors: int | None = subprocess.DEVNULL if expected_status else None
        process: subprocess.Popen[bytes] = subprocess.Popen(command, stdout=output, stderr=errors)
        if cpu_seconds:
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
        _, status, usage = os.wait4(process.pid, 0)
        wall: float = time.perf_counter() - start
        cpu: float = usage.ru_utime + usage.ru_stime
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != expected_status and not (cpu_seconds and cpu > cpu_seconds - 1):
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(wall, cpu, usage.ru_maxrss / 1024, output.read() if process.returncode == 0 else None)


def quickest(command: Sequence[str]) -> Run:
    """The quickest of up to 20 runs in about 5 seconds: other work on the machine can only add to a time."""
    runs: list[Run] = [run(command)]
    while len(runs) < 20 and sum(each.wall for each in runs) < 5:
        runs.append(run(command))
    return min(runs, key=lambda each: each.wall)


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def times(measured: Run) -> str:
    return f"{seconds(measured.wall)} ({seconds(measured.cpu)})"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
