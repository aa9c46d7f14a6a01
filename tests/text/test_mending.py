from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import Document
from bioner_core.text.mending import mended, with_closing_tag
from bioner_core.text.segments import segment
from bioner_core.text.spelling import word_key
from tests.strategies import texts

KNOWN = {
    *("metformin", "cisplatin", "induced", "hyper", "tension", "hypertension", "anti", "tnf"),
    *("heparin", "kras", "notch", "notch1", "pre"),
}


def mend(text):
    return mended(segment(Document(text)), lambda word: word.lower() in KNOWN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("met-\nformin", "metformin"),
        ("met-\r\n  formin", "metformin"),
        ("MET-\nFORMIN", "METFORMIN"),
        ("met\u00ad\nformin", "metformin"),
        ("met- formin", "metformin"),
        ("hyper-\ntension", "hypertension"),
        ("nephro-\ntoxic", "nephrotoxic"),
        ("nephro- toxic", "nephro - toxic"),
        ("cisplatin-\ninduced", "cisplatin - induced"),
        ("anti-\nTNF", "anti - TNF"),
        ("TNF-\ndriven", "TNF - driven"),
        ("pre-\nand post", "pre - and post"),
        ("met-\n\nformin", "met - formin"),
        ("Heparin12,13 helps.14", "Heparin 12 , 13 helps . 14"),
        ("heparin¹²", "heparin 12"),
        ("Notch1 and Abcdef2", "Notch1 and Abcdef2"),
        ("KRASG12D and KRASGly12Asp", "KRAS G12D and KRAS Gly12Asp"),
        ("ABCG12D", "ABCG12D"),
        ("ﬁbrosis, NF‐κB, CO₂", "fibrosis , NF - kappaB , CO2"),
        ("<i>E. coli</i> and <span class='x'>it</span>", "E . coli and it"),
        ("H<sub>2</sub>O<sub>2</sub> rose", "H2O2 rose"),
        ("TNF-&alpha;&nbsp;&amp; R&D;", "TNF - alpha & R & D ;"),
        ("p<a and b>c", "p < a and b > c"),
    ],
)
def test_words_are_read_as_their_author_meant_them(text, words):
    assert mend(text).word_texts() == words.split()


def test_a_mended_word_keeps_its_place_in_the_text():
    segments = mend("<b>So.</b>\n\n<i>Met-\nformin</i> and heparin3 helped. <b>It</b> did.")
    written = [segments.text[start:end] for start, end in segments.words]
    assert written[2:6] == ["Met-\nformin", "and", "heparin", "3"]
    assert segments.paragraph_starts == [0, 2]
    assert [written[start] for start in segments.sentence_starts][:2] == ["So", "Met-\nformin"]


def test_a_mention_takes_in_the_tag_that_closes_one_of_its_own():
    assert with_closing_tag("Ca<sup>2+</sup> rose", 0, 9) == 15
    assert with_closing_tag("<i>KRAS</i> rose", 3, 7) == 7


fragments = st.sampled_from(
    [*KNOWN, "-\n", "- ", "\n\n", ". ", " ", "<i>", "</i>", "<sub>2</sub>", "&nbsp;", "12", "G12D"]
)


@given(st.lists(fragments | texts, max_size=12).map("".join))
def test_mended_words_are_in_order_and_lose_no_letter_outside_markup(text):
    segments = mend(text)
    assert all(start < end <= len(text) for start, end in segments.words)
    assert all(first[1] <= second[0] for first, second in pairwise(segments.words))
    assert all(segments.word_texts())
    for starts in (segments.sentence_starts, segments.paragraph_starts):
        assert starts == sorted(set(starts))
        assert starts[:1] == [0][: len(segments.words)]
        assert all(start < len(segments.words) for start in starts)
    assert set(segments.paragraph_starts) <= set(segments.sentence_starts)
    if "<" not in text and "&" not in text:
        covered = {place for word in segments.words for place in range(*word)}
        assert covered >= {p for word in segment(Document(text)).words for p in range(*word)}


def test_stored_name_lists_keep_their_keys():
    words = ["MCF7", "κB", "Sjögren", "leukaemia", "Tumour", "APOE", "+", "-", "β1"]
    keys = ["mcf7", "kappab", "sjogren", "leukemia", "tumor", "apoe", "+", "", "beta1"]
    assert list(map(word_key, words)) == keys
