import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import Document, EntityType, Mention
from bioner_core.methods.llm.answers import ANSWER_FORMATS, html_tags, json_list, symbolic
from bioner_core.methods.llm.answers.reading import MISPLACED, UNKNOWN, UNMATCHED, Span
from bioner_core.methods.llm.pieces import document_pieces
from bioner_core.methods.llm.prompts import tagging_prompt
from bioner_core.methods.llm.settings import LlmSettings
from bioner_core.text.words import word_ranges

TYPES = ["protein", "DNA", "cell_type", "a: b", "疾病"]
SENTENCE = "IL-2 gene in T cells"
GOLD = {Span(0, 9, "DNA"), Span(0, 4, "protein"), Span(13, 20, "cell_type")}
WORDS = [
    "p53",
    "p53",
    " ",
    " ",
    "a",
    "[",
    "]",
    "\\",
    "<",
    ">",
    ":",
    "：",
    '"',
    "{",
    "}",
    "肺",
    "😀",
    "None",
]


@st.composite
def labelled_sentences(draw):
    text = " ".join(f"x{''.join(draw(st.lists(st.sampled_from(WORDS), max_size=12)))}".split())
    places = st.sampled_from([at for at, character in enumerate(text) if character != " "])
    drawn = draw(st.lists(st.tuples(places, places, st.sampled_from(TYPES)), max_size=6))
    return text, {Span(min(a, b), max(a, b) + 1, name) for a, b, name in drawn}


@pytest.mark.parametrize("name", ANSWER_FORMATS)
@given(labelled_sentences())
def test_reading_a_written_answer_gives_the_gold(name, labelled):
    (text, spans), answers = labelled, ANSWER_FORMATS[name]
    reading = answers.read(answers.write(text, spans, TYPES), text, TYPES)
    assert (reading.spans, +reading.problems) == (set(answers.writable(spans)), {})


@pytest.mark.parametrize("name", ANSWER_FORMATS)
@given(labelled_sentences(), st.data())
def test_a_damaged_answer_gives_only_spans_of_the_sentence(name, labelled, data):
    (text, spans), answers = labelled, ANSWER_FORMATS[name]
    answer = answers.write(text, spans, TYPES)
    start, end = sorted(data.draw(st.integers(0, len(answer))) for _ in range(2))
    damage = data.draw(st.text(max_size=5) | st.sampled_from(WORDS))
    for damaged in (answer[:start], answer[:start] + damage + answer[end:]):
        for span in answers.read(damaged, text, TYPES).spans:
            assert 0 <= span.start < span.end <= len(text)
            assert span.type in TYPES


def test_the_running_example():
    assert symbolic.write(SENTENCE, GOLD, TYPES).split("\n") == [
        "protein: [IL-2] gene in T cells",
        "DNA: [IL-2 gene] in T cells",
        "cell_type: IL-2 gene in [T cells]",
    ]
    assert html_tags.write(SENTENCE, GOLD, TYPES) == (
        "<DNA:IL-2 gene><protein:IL-2>IL-2</protein:IL-2> gene</DNA:IL-2 gene> in "
        "<cell_type:T cells>T cells</cell_type:T cells>"
    )
    assert json_list.write(SENTENCE, GOLD, TYPES).startswith(
        '[{"start_idx": 0, "end_idx": 9, "type": "DNA", "entity": "IL-2 gene"}, '
    )


def test_chinese_literal_brackets_and_no_entity():
    spans = [Span(0, 4, "disease"), Span(0, 2, "body")]
    assert symbolic.write("肺部感染加重", spans, ["disease", "body"]) == (
        "disease: [肺部感染]加重\nbody: [肺部]感染加重"
    )
    answer = symbolic.write(text := "[3H]thymidine uptake", [Span(0, 13, "c")], ["c"])
    assert answer == r"c: [\[3H\]thymidine] uptake"
    assert symbolic.read(answer, text, ["c"]).spans == {(0, 13, "c")}
    assert symbolic.write(text, [], ["c"]) == "None"


def test_of_two_crossing_mentions_of_one_type_only_the_first_is_written():
    spans = [Span(0, 4, "DNA"), Span(2, 9, "DNA"), Span(2, 9, "protein")]
    assert symbolic.writable(spans) == [spans[0], spans[2]]


@pytest.mark.parametrize(
    ("answer", "text", "spans", "problems"),
    [
        ("protein: [[CD28] surface receptor]", "CD28 surface receptor", [(0, 4), (0, 21)], {}),
        ("protein: p53 binds [p53]", "p53 binds p53", [(10, 13)], {}),
        ("- **Protein：**  The p53 binds [ p53 ]  \r\n", "p53 binds p53", [(10, 13)], {}),
        (
            "protein: [p53] binds\nprotein: p53 binds [p53",
            "p53 binds p53",
            [(0, 3)],
            {UNMATCHED: 1},
        ),
        ("protein: p53] [] binds [p63]", "p53 binds p53", [], {UNMATCHED: 2, MISPLACED: 1}),
        ("Sure!\ngene: [p53] binds p53", "p53 binds p53", [], {UNKNOWN: 2}),
    ],
)
def test_what_a_model_really_writes(answer, text, spans, problems):
    reading = symbolic.read(answer, text, TYPES)
    assert (sorted(span[:2] for span in reading.spans), +reading.problems) == (spans, problems)


def test_json_with_wrong_offsets_moves_to_the_nearest_occurrence_or_is_dropped():
    answer = '```json\n{"entities": [{"start_idx": 8, "end_idx": 11, "type": "DNA", "entity": "p53"}]}```'
    lenient, strict = (
        ANSWER_FORMATS[name].read(answer, "p53 binds p53", TYPES)
        for name in ("json", "json-strict")
    )
    assert (lenient.spans, lenient.problems) == ({(10, 13, "DNA")}, {})
    assert (strict.spans, strict.problems) == (set(), {MISPLACED: 1})


def test_a_prompt_has_its_parts_in_order_and_in_the_sentences_language():
    types = [EntityType("DNA", "A gene.\nOr a site."), EntityType("RNA")]
    prompt = tagging_prompt("[3H]zinc", types, LlmSettings(conventions="GENIA"))
    assert prompt.user.split("\n") == [
        "Mark and classify the entities, as in GENIA.",
        r"\[3H\]zinc",
        "Types: DNA, RNA",
        "DNA: A gene. Or a site.",
    ]
    chinese = tagging_prompt(
        "肺部感染加重", [EntityType("疾病", "病。")], LlmSettings(explained=True)
    )
    assert "专家" in chinese.system
    assert "\n类型：疾病\n疾病：病。\n" in chinese.user
    assert chinese.user.endswith("城市: 护士从[南京]到了[成都]。")


@given(
    st.lists(
        st.sampled_from(
            [*WORDS, "\n", "\r\n\r\n", ". It", "\u200b", "\ud800", "ACGT" * 40, " " * 99]
        )
    )
)
def test_pieces_are_short_lines_that_decide_every_word_once(parts):
    document = Document("".join(parts))
    pieces = list(document_pieces(document, max_bytes=64))
    for piece in pieces:
        assert len(piece.text.encode()) <= 64
        assert piece.text == " ".join(piece.text.split())
        assert all(
            character in (" ", document.text[at])
            for character, at in zip(piece.text, piece.places, strict=True)
        )
    for start, end in word_ranges(document.text):
        assert all(sum(at in piece.decides for piece in pieces) == 1 for at in range(start, end))


def test_a_mention_over_a_line_break_goes_to_the_piece_and_back():
    mention = Mention(11, 26, "Disease")
    _, piece = document_pieces(Document("No. \n\nWith lung\r\n   cancer."), max_bytes=64)
    span = piece.to_span(mention)
    assert (piece.text[span.start : span.end], piece.to_mention(span)) == ("lung cancer", mention)
