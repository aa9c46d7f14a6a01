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

    Above `balance` windows, a type keeps a number that grows only with the root of its own.
    """
    kept: dict[int, int] = {}
    for drawn in group:
        windows = holding[drawn]
        if 0 < balance < len(windows):
            windows = random.sample(windows, round(math.sqrt(balance * len(windows))))
        for window in windows:
            kept.setdefault(window, drawn)
    return kept


def companions(group: Sequence[int], held: Set[int], random: Random) -> Iterator[int]:
    """The group in random order, with even odds for a type that the window holds to come next."""
    shuffled = random.sample(group, len(group))
    present, absent = ([t for t in shuffled if (t in held) == side] for side in (True, False))
    while present or absent:
        yield (present if present and (not absent or random.random() < 0.5) else absent).pop()
