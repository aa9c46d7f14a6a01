"""One training step of SRU-NER's loop, in its fast form and in the paper's direct one."""

import time
from statistics import median

import torch

from benchmarks.common import machine
from bioner_core.methods.sru.actions import action_count, spans_to_rows
from bioner_core.methods.sru.memory import DirectMemory, FastMemory, SlotUnit
from bioner_core.methods.sru.network import SruHead

WINDOWS, WORDS, WIDTH, LABELS = 8, 100, 384, 11


def main():
    actions = action_count(LABELS)
    sizes = {"latent_multiplier": 2, "half_window": 150, "alpha": 1, "train_alpha": False}
    head = SruHead(SlotUnit(WIDTH, actions, dropout=0.2, **sizes), dropout=0.1)
    spans = [(start, start + 2, 0) for start in range(0, WORDS - 2, 10)]
    rows = torch.from_numpy(spans_to_rows(spans, WORDS, LABELS))
    batch = {
        "rows": rows.expand(WINDOWS, -1, -1),
        "row_counts": torch.full([WINDOWS], len(rows)),
        "word_counts": torch.full([WINDOWS], WORDS),
        "foreign": torch.zeros(WINDOWS, actions, dtype=torch.bool),
    }
    slots = torch.randn(WINDOWS, WORDS + 2, WIDTH, requires_grad=True)

    def seconds(form):
        started = time.perf_counter()
        head(slots, batch, form).backward()
        return time.perf_counter() - started

    fast, direct = (median(seconds(form) for _ in range(3)) for form in (FastMemory, DirectMemory))
    print(f"{machine()}\nFast {fast:.2f} s, direct {direct:.2f} s: {direct / fast:.1f} times")


if __name__ == "__main__":
    main()
