"""Progressive type exposure: which descriptions a window is paired with in pretraining."""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from random import Random


def type_groups(types: Sequence[int], sizes: tuple[int, int], random: Random) -> list[list[int]]:
    """Every type once, in groups of a random size. The last may be smaller."""
    order, groups = random.sample(types, len(types)), []
    while order:
        size = random.randint(*sizes)
        groups.append(order[:size])
        del order[:size]
    return groups


def exposed(
    group: Sequence[int], holding: Mapping[int, Sequence[int]], balance: int, random: Random
) -> dict[int, int]:
    """The windows that hold a type of the group, each with a type that it was kept for.

    A type with n windows, where n is over `balance`, keeps a sample of sqrt(balance * n).
    """
    kept: dict[int, int] = {}
    for drawn in group:
        windows = holding[drawn]
        if 0 < balance < len(windows):
            windows = random.sample(windows, round(math.sqrt(balance * len(windows))))
        for window in windows:
            kept.setdefault(window, drawn)
    return kept


def companions(group: Sequence[int], present_types: Set[int], random: Random) -> Iterator[int]:
    """The group in random order. The next type is as likely to be in the window as not."""
    shuffled = random.sample(group, len(group))
    present = [index for index in shuffled if index in present_types]
    absent = [index for index in shuffled if index not in present_types]
    while present or absent:
        takes_present = present and (not absent or random.random() < 0.5)
        yield present.pop() if takes_present else absent.pop()
