"""Notices and progress go to standard error, and results to standard output."""

import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def notify(notice: str) -> None:
    tqdm.write(f"Warning: {notice}", file=sys.stderr)


def progress(items: Iterable[Item], unit: str = "documents") -> Iterable[Item]:
    """Count items as they pass, on a terminal only, once the work has taken a second."""
    counted: Iterable[Item] = tqdm(items, unit=f" {unit}", delay=1, disable=None, leave=False)
    return counted


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
