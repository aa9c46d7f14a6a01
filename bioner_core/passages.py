"""What a passage of a paper can be, and the sections that it can belong to.

A passage's `type` is its kind. Its `meta` may have:

- `section`: one of `SECTIONS`
- `page`: in a PDF, the page on which it starts, from 1
- `level`: of a heading, from 1
- `table`, `row`, `column`: of a table cell. Tables count from 1, rows and columns from 0.
  `header`, `row_span` and `column_span` are there only where they apply.

The `meta` of a paper itself may have `pmid`, `pmcid`, `doi`, `year` and `journal`, each a string,
and `authors`, a list of strings.
"""

import re

from bioner_core.documents import Document, Passage

TITLE = "title"
ABSTRACT = "abstract"
HEADING = "heading"
PARAGRAPH = "paragraph"
CAPTION = "caption"
TABLE_CELL = "table_cell"
REFERENCE = "reference"

INTRODUCTION = "introduction"
METHODS = "methods"
RESULTS = "results"
DISCUSSION = "discussion"
REFERENCES = "references"
OTHER = "other"
SECTIONS = (TITLE, ABSTRACT, INTRODUCTION, METHODS, RESULTS, DISCUSSION, REFERENCES, OTHER)
# The infon `section_type` of the BioC full texts that PMC and PubTator3 serve.
_BIOC_SECTIONS = {
    "TITLE": TITLE,
    "ABSTRACT": ABSTRACT,
    "INTRO": INTRODUCTION,
    "METHODS": METHODS,
    "RESULTS": RESULTS,
    "DISCUSS": DISCUSSION,
    "CONCL": DISCUSSION,
    "REF": REFERENCES,
}
# Their passages' types.
_BIOC_HEADING = re.compile(r"(abstract_)?title_\d|(footnote|abbr|ack|appendix)_title")
_BIOC_KINDS = {
    "front": TITLE,
    "ref": REFERENCE,
    **dict.fromkeys(("fig_caption", "fig_title_caption"), CAPTION),
    **dict.fromkeys(("table_caption", "table_title_caption", "table_footnote"), CAPTION),
}
_AROUND_THE_BODY = (TITLE, ABSTRACT, REFERENCES)
# The kind that a table's column of full texts gives.
_TABLE_BODY = "text"
_KEYWORDS = re.compile(
    r"[^:.]{0,30}(?:key ?words?|terms|abbreviations)[^:.]{0,30}: ", re.IGNORECASE
)


def section_of(passage: Passage) -> str | None:
    """None where the source does not say. A title or an abstract is known by its kind alone."""
    from_bioc = _BIOC_SECTIONS.get(str(passage.meta.get("section_type")))
    for name in (passage.meta.get("section"), from_bioc, passage.type):
        if isinstance(name, str) and name.lower() in SECTIONS:
            return name.lower()
    return None


def kind_of(passage: Passage) -> str:
    """Its type, with BioC's names for these kinds taken as ours."""
    name = passage.type.lower()
    # Such a text calls the heading of its references a title.
    if _BIOC_HEADING.fullmatch(name) or (name == TITLE and section_of(passage) != TITLE):
        return HEADING
    return _BIOC_KINDS.get(name, name)


def heading_level(passage: Passage) -> int:
    level = str(passage.meta.get("level") or passage.type.rpartition("_")[2])
    return int(level) if re.fullmatch("[1-9]", level) else 1


def is_full_text(document: Document) -> bool:
    """Whether it has a paper's body: more than a title, an abstract, keywords and references."""
    return any(
        (passage.type == _TABLE_BODY or section_of(passage) not in (None, *_AROUND_THE_BODY))
        and not _KEYWORDS.match(document.text, passage.start, passage.end)
        for passage in document.passages
    )
