"""Long work, as a generator that yields its progress and returns its result."""

from collections.abc import Callable, Generator
from typing import TypeVar

Step = TypeVar("Step")
Result = TypeVar("Result")


def run_to_end(
    work: Generator[Step, None, Result], on_step: Callable[[Step], object] = lambda step: None
) -> Result:
    while True:
        try:
            step = next(work)
        except StopIteration as finished:
            result: Result = finished.value
            return result
        on_step(step)
