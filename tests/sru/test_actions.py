from itertools import combinations, product

import numpy as np
import pytest

from bioner_core.methods.sru.actions import (
    END,
    SHIFT,
    closing,
    opening,
    rows_to_spans,
    spans_to_rows,
)


def actions(spans, words, labels=1):
    return [set(np.flatnonzero(row)) for row in spans_to_rows(spans, words, labels)]


def test_three_nested_mentions_take_twelve_rows_and_the_last_word_survives():
    dna, protein = 0, 1
    spans = {(2, 7, dna), (2, 6, protein), (4, 6, dna)}
    assert actions(spans, 7, 2) == [
        *({SHIFT}, {SHIFT}, {opening(dna), opening(protein)}, {SHIFT}, {SHIFT}, {opening(dna)}),
        *({SHIFT}, {SHIFT}, {closing(dna), closing(protein)}, {SHIFT}, {closing(dna)}, {END}),
    ]
    assert set(rows_to_spans(spans_to_rows(spans, 7, 2), 7)) == spans


def test_neighbours_share_a_row_and_one_action_twice_does_not():
    start, stop = opening(0), closing(0)
    assert actions([(0, 1, 0), (1, 2, 0)], 2) == [
        {start},
        {SHIFT},
        {stop, start},
        {SHIFT},
        {stop},
        {END},
    ]
    assert actions([(0, 2, 0), (0, 1, 0)], 2) == [
        {start},
        {start},
        {SHIFT},
        {stop},
        {SHIFT},
        {stop},
        {END},
    ]


def test_decoding_inverts_encoding_unless_mentions_of_one_type_cross():
    checked = 0
    for words in range(1, 5):
        possible = [
            (*ends, label) for ends, label in product(combinations(range(words + 1), 2), (0, 1))
        ]
        for spans in (chosen for size in range(5) for chosen in combinations(possible, size)):
            if not any(
                first[2] == second[2] and first[0] < second[0] < first[1] < second[1]
                for first, second in product(spans, spans)
            ):
                checked += 1
                assert set(rows_to_spans(spans_to_rows(spans, words, 2), words)) == set(spans)
    assert checked > 5000
    assert set(rows_to_spans(spans_to_rows([(0, 2, 0), (1, 3, 0)], 3, 1), 3)) == {
        (0, 3, 0),
        (1, 2, 0),
    }


def test_stray_actions_are_ignored_and_a_score_is_the_mean():
    close, shift = [0, 0.1, 0, 0.8], [0, 0.9, 0.7, 0]
    rows = np.array([close, [0, 0.1, 0.6, 0], shift, shift, close, close, [0, 0, 0.9, 0]])
    assert rows_to_spans(rows, 1) == {(0, 1, 0): pytest.approx(0.7)}
