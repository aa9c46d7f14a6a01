"""Standard error: notices and progress. Results go to standard output."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def notify(notice: str) -> None:
    tqdm.write(f"Warning: {notice}", file=sys.stderr)


def progress(items: Iterable[Item], unit: str = "documents") -> Iterable[Item]:
    """Count items as they pass, on a terminal only, once the work has taken a second."""
    counted: Iterable[Item] = tqdm(items, unit=f" {unit}", delay=1, disable=None, leave=False)
    return counted
