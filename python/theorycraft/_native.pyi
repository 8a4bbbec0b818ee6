from collections.abc import Callable, Generator
from typing import final

__all__ = ["VERSION", "Chart", "Rules", "run_task"]

VERSION: str

@final
class Chart: ...

@final
class Rules:
    def __new__(cls, setup: str) -> Rules: ...
    def ask(
        self,
        question: str,
        spread: Callable[[bytes, list[bytes]], Generator[tuple[int, bytes]]] | None,
    ) -> tuple[str, Chart]: ...
    def calculators(self) -> str: ...
    def warnings(self) -> list[str]: ...

def run_task(question: bytes, task: bytes) -> bytes: ...
