"""A full text's outline and blocks, and the HTML report that is made from them."""

import io
from dataclasses import replace
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

import bioner_core
from bioner_core import Document, Passage
from bioner_core.formats.sections import abstract_to_document
from bioner_core.text.layout import layout
from bioner_core.text.outline import outline
from bioner_core.text.segments import segment
from tests import strategies
from tests.full_text import marked_paper, paper

_ANY_NUMBER = st.sampled_from([0, 1, 2, 3, -1, 10**30, "1", None])
_ANY_META = st.dictionaries(
    st.sampled_from(["table", "row", "column", "row_span", "column_span", "level", "section"]),
    _ANY_NUMBER | st.just("methods"),
)


class Report(HTMLParser):
    def __init__(self, document):
        super().__init__()
        bioner_core.write(document, file := io.BytesIO(), "html", notify=lambda notice: None)
        self.markup, self.text, self.open_tags = file.getvalue().decode(), "", []
        self.feed(self.markup[self.markup.index('<div class="marked-text') :].split("</article")[0])

    def handle_starttag(self, tag, attributes):
        self.open_tags.append(tag)

    def handle_endtag(self, tag):
        assert self.open_tags.pop() == tag

    def handle_data(self, data):
        self.text += data


def test_the_outline_has_the_top_level_sections():
    sections = outline(paper())
    titles = ["Title and abstract", "Methods", "Results", "References", "Appendix"]
    assert [section.title for section in sections] == titles
    assert [subheading.title for subheading in sections[1].subheadings] == ["Dosing"]
    assert outline(abstract_to_document("1", "Gout", "It hurts.")) == []


def test_a_text_without_passages_is_outlined_by_what_was_passed_over():
    sections = outline(Document("Gout hurts. Roe A. 1999."), [(11, 24)])
    assert [(section.start, section.title) for section in sections] == [
        (0, "Gout hurts."),
        (12, "Roe A. 1999."),
    ]


def test_cells_keep_their_columns_around_spans_and_gaps():
    cells = [block.cell for block in layout(paper(), segment(paper())) if block.cell]
    assert [(cell.opens_row, cell.empty_before) for cell in cells] == [
        *((True, 0), (False, 0)),
        *((True, 0), (False, 0)),
        *((True, 0), (False, 1)),
    ]
    assert (cells[0].row_span, cells[1].column_span) == (2, 2)


def test_the_report_draws_a_paper_with_its_table_and_outline():
    markup = Report(marked_paper()).markup
    assert markup.count("<table>") == 1
    assert '<th rowspan="2" colspan="1">Drug' in markup
    assert "Methods</a> 2<li>" in markup
    assert "References</a> not annotated" in markup


@given(strategies.documents(), st.data())
def test_any_passages_give_a_page_that_holds_the_text_once(document, data):
    edges = st.lists(st.integers(0, len(document.text)), min_size=2, max_size=2).map(sorted)
    kinds = st.sampled_from(["heading", "table_cell", "table_cell", "caption", "<b>"])
    drawn = data.draw(st.lists(st.tuples(edges, kinds, _ANY_META), max_size=6))
    passages = [Passage(*span, kind, meta=meta) for span, kind, meta in drawn]
    report = Report(document := replace(document, passages=passages, relations=[]))
    assert (report.text, report.open_tags) == (document.text, [])
    if sections := outline(document):
        assert "".join(document.text[part.start : part.end] for part in sections) == document.text
