"""An invented paper, with every kind of passage."""

from dataclasses import replace

from bioner_core import Document, Mention, Passage

_CELLS = [
    (0, 0, "Drug", {"header": True, "row_span": 2}),
    (0, 1, "Patients", {"header": True, "column_span": 2}),
    (1, 1, "Before", {"header": True}),
    (1, 2, "After", {"header": True}),
    (2, 0, "Aspirin", {}),
    (2, 2, "12", {}),
]
_PASSAGES = [
    ("title", "title", "Aspirin in gout 🧬", {}),
    ("abstract", "abstract", "We gave aspirin to people with gout.", {}),
    ("heading", "methods", "Methods", {"level": 1}),
    ("heading", "methods", "Dosing", {"level": 2}),
    ("paragraph", "methods", "Each took aspirin or ibuprofen daily.", {}),
    ("heading", "results", "Results", {"level": 1}),
    ("paragraph", "results", "Their gout eased, but two had asthma.", {}),
    ("caption", "results", "Table 1. Who took what.", {}),
    *(
        ("table_cell", "results", text, {"table": 1, "row": row, "column": column} | more)
        for row, column, text, more in _CELLS
    ),
    ("heading", "references", "References", {"level": 1}),
    ("reference", "references", "Roe A. Morphine and aspirin in leukemia. 1999.", {}),
    ("heading", "other", "Appendix", {"level": 1}),
    ("paragraph", "other", "Nobody had diabetes.", {}),
]
NAMES = {
    **dict.fromkeys(["Aspirin", "aspirin", "ibuprofen", "Morphine"], "Chemical"),
    **dict.fromkeys(["gout", "asthma", "leukemia", "diabetes"], "Disease"),
}


def paper(**fields):
    text, passages = "", []
    for kind, section, words, meta in _PASSAGES:
        text += "\n\n" if text else ""
        end = len(text) + len(words)
        passages.append(Passage(len(text), end, kind, meta={"section": section} | meta))
        text += words
    return Document(text, passages=passages, **{"id": "PMC1"} | fields)


def between(first_heading, next_heading=None):
    """The range of the paper from one heading up to another, or to its end."""
    text = paper().text
    return text.index(first_heading), text.index(next_heading) if next_heading else len(text)


REFERENCES = between("References", "Appendix")


def marked_paper(*, score=None, passed_over=(REFERENCES,), **fields):
    """With each of `NAMES` marked, outside the ranges that are passed over."""
    document = paper(**fields)
    mentions = [
        Mention(start, start + len(name), type_name, score=score)
        for start in range(len(document.text))
        for name, type_name in NAMES.items()
        if document.text.startswith(name, start)
        and not any(first <= start < last for first, last in passed_over)
    ]
    return replace(
        document,
        mentions=mentions,
        labelled_types=["Chemical", "Disease"],
        unlabelled_ranges=list(passed_over),
    )
