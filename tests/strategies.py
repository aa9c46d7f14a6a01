"""Random texts and documents, heavy in whatever shifts offsets or breaks a format."""

from hypothesis import settings
from hypothesis import strategies as st

from bioner_core import Document, Mention, Passage, Relation

AWKWARD = [
    *("\r\n", "\n", "\n\n", "\t", " ", " ", " ", "\u00a0", "\u200b", "\u00ad", "\u2028", "\x0c"),
    *(
        "🧬",
        "𝛼",
        "α",
        "e\u0301",
        "肺癌。",
        "=1+1",
        "'",
        '"',
        ",",
        ";",
        "|t|",
        "<b>",
        "&amp;",
        "_x000D_",
    ),
    *("gout", "TNF", "IL-6", "E. coli", ". ", "(MM)", "0.5"),
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=25).map("".join)
names = st.sampled_from(["Gene", "Disease", "cell line", "=Odd", "型"])
concept_ids = st.lists(st.sampled_from(["D001241", "MESH:D1", "c|SUB|A|12|G", "a;b"]), max_size=2)
meta = st.dictionaries(
    st.sampled_from(["source", "type"]), st.sampled_from(["x", 3, [1]]), max_size=1
)
attributes = st.dictionaries(
    st.sampled_from(["severity", "type", "source", "a=b; c"]),
    st.sampled_from([True, False, "mild", "very mild", "=1;2"]),
    max_size=2,
)


def with_examples(count):
    """Settings for so many examples. The `quick` profile takes a share, as of the usual 100."""
    return settings(max_examples=count * settings.default.max_examples // 100)


@st.composite
def documents(draw):
    text = draw(texts.filter(str.strip))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=4, unique=True).map(sorted)
    mentions = [
        Mention(
            points[0],
            points[-1],
            draw(names),
            fragments=[tuple(points[:2]), tuple(points[2:])] if len(points) == 4 else [],
            score=draw(st.sampled_from([None, None, 0.0, 0.25])),
            concept_ids=draw(concept_ids),
            attributes=draw(attributes),
            meta=draw(meta),
        )
        for points in draw(st.lists(edges, max_size=3))
    ]
    ends = [f"T{number + 1}" for number in range(len(mentions))] + ["D1"]
    relation = st.builds(Relation, st.just("treats"), st.sampled_from(ends), st.sampled_from(ends))
    cut = draw(st.integers(0, len(text)))
    passages = [Passage(0, cut, "title"), Passage(min(cut + 1, len(text)), len(text), "abstract")]
    return Document(
        text,
        id=draw(st.sampled_from(["7", "PMC1", "a b/c", "=2"])),
        mentions=mentions,
        relations=draw(st.lists(relation, max_size=1)),
        passages=passages[: draw(st.integers(0, 2))],
        meta=draw(meta),
    )
