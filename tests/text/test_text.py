from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import Document, Passage
from bioner_core.text.abbreviations import find_abbreviations
from bioner_core.text.blocks import block_starts
from bioner_core.text.segments import segment
from bioner_core.text.sentences import sentence_ranges
from bioner_core.text.windows import plan_windows
from bioner_core.text.words import find_whole_words, word_ranges
from tests.strategies import texts


def pieces(text, ranges):
    return [text[start:end] for start, end in ranges]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("X et al. grew E. coli and S. enterica subsp. arizonae.", 1),
        ("The dose was\nraised slowly.", 1),
        ("A heading\r\n\r\nthen text", 2),
        ("See Figs. 2 and 3 for approx. 40 Candida spp. Isolates.", 1),
        ("肺癌。胃癌。", 2),
        ("", 0),
    ],
)
def test_sentences(text, count):
    assert len(sentence_ranges(text)) == count


def test_a_passage_ends_a_sentence():
    assert sentence_ranges("Gout It hurts", [Passage(0, 4)]) == [(0, 4), (5, 13)]


def test_part_of_a_hyphenated_word_is_a_word():
    assert pieces("anti-TNF therapy", word_ranges("anti-TNF therapy")) == [
        "anti",
        "-",
        "TNF",
        "therapy",
    ]


@given(texts)
def test_words_hold_every_letter_in_order_and_have_visible_edges(text):
    segments = segment(Document(text))
    assert all(word[1] <= following[0] for word, following in pairwise(segments.words))
    words = segments.word_texts()
    assert [character for character in "".join(words) if character.isalnum()] == [
        character for character in text if character.isalnum()
    ]
    assert all(edge.isprintable() and edge != " " for word in words for edge in (word[0], word[-1]))
    assert set(segments.paragraph_starts) <= set(segments.sentence_starts) <= set(range(len(words)))


@given(st.lists(st.integers(1, 16), min_size=1, max_size=80), st.integers(16, 60), st.data())
def test_windows_fit_and_decide_each_word_once(counts, most, data):
    starts = sorted({0, *data.draw(st.lists(st.integers(0, len(counts) - 1), max_size=6))})
    windows = plan_windows(counts, starts, max_subwords=most)
    assert [i for window in windows for i in range(window.own_start, window.own_end)] == list(
        range(len(counts))
    )
    for window in windows:
        assert window.start <= window.own_start < window.own_end <= window.end
        assert sum(counts[window.start : window.end]) <= most


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("multiple myeloma (MM). MM recurred.", [("MM", "multiple myeloma")]),
        ("CKD (chronic kidney disease) worsened.", [("CKD", "chronic kidney disease")]),
        ("We gave methotrexate (MTX; 5 mg).", [("MTX", "methotrexate")]),
        ("seen in liver (X et al., 2020)", []),
        ("it fell (P<0.05)", []),
    ],
)
def test_abbreviations(text, pairs):
    assert [tuple(pieces(text, pair)) for pair in find_abbreviations(text)] == pairs


@pytest.mark.parametrize(
    ("text", "string", "expected"),
    [
        ("AR binds; AR falls in ARDS, and ar.", "AR", [(0, 2), (10, 12)]),
        ("Gout is gout, not gouty.", "gout", [(0, 4), (8, 12)]),
        ("Ca(2+)-free and (2+)", "Ca(2+)", [(0, 6)]),
    ],
)
def test_whole_words(text, string, expected):
    assert list(find_whole_words(text, string)) == expected


@pytest.mark.parametrize("unit", ["It rose. ", "word ", "x"])
def test_a_long_paragraph_is_laid_out_in_small_blocks(unit):
    text = unit * 9000
    edges = [*block_starts(segment(Document(text))), len(text)]
    assert edges[0] == 0
    assert all(0 < end - start <= 3000 for start, end in pairwise(edges))
