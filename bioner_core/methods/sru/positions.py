"""Which row of the position table a slot takes, given where the pointer is."""

import numpy as np

from bioner_core.models.quantisation import Array


def table_rows(half_window: int) -> int:
    """One for each near offset, one for the opening token, one for far slots, one for padding."""
    return 2 * half_window + 4


def position_rows(slot_count: int, table_size: int) -> Array:
    """[pointer, slot]. Padding never gets attention, so its row needs no choosing."""
    half_window = (table_size - 4) // 2
    offsets = np.arange(slot_count) - np.arange(slot_count)[:, None]
    rows = np.where(np.abs(offsets) <= half_window, offsets + half_window, 2 * half_window + 2)
    rows[:, 0] = 2 * half_window + 1
    return rows
