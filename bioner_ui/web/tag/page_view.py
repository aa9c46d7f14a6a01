"""One page of the Tag tab's results, in the shape that `viewer.js` draws."""

from dataclasses import dataclass

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.entity_types.colours import type_colour
from bioner_core.formats.attributes import attributes_to_label
from bioner_core.linking.scores import named_ids
from bioner_core.methods.sru.tagger import CORPORA
from bioner_core.text.outline import Subheading, outline
from bioner_core.text.ranges import Range, overlaps
from bioner_core.text.segments import segment
from bioner_ui.web.page import DrawableText, drawable
from bioner_ui.web.relations import DrawableRelation, drawable_relations
from bioner_ui.web.tag.results import Selection


@dataclass(frozen=True)
class ViewedConcept:
    id: str
    name: str
    score: float | None


@dataclass(frozen=True)
class ViewedMention:
    ranges: list[Range]
    type: str
    score: float | None
    attributes: str
    """In words, such as “negated”."""
    concepts: list[ViewedConcept]
    corpora: list[str]
    """For an SRU model: the corpora by whose conventions it is a mention."""
    disputed: bool
    """Whether another of the compared models did not find it."""


@dataclass(frozen=True)
class RemovedMention:
    ranges: list[Range]
    text: str
    type: str
    score: float | None
    why: str


@dataclass(frozen=True)
class ViewedSection:
    start: int
    end: int
    title: str
    subheadings: list[Subheading]
    passed_over: bool


@dataclass(frozen=True)
class ViewedDocument(DrawableText):
    """`mentions`, `relations` and `removed` each hold a list for every model."""

    name: str
    sections: list[ViewedSection]
    notices: list[str]
    mentions: list[list[ViewedMention]]
    relations: list[list[DrawableRelation]] | None
    removed: list[list[RemovedMention]]


@dataclass(frozen=True)
class PageView:
    run: str
    page: int
    colours: list[tuple[str, str]]
    models: list[str]
    named: bool
    """Whether to show the documents' ids, as there is more than one."""
    documents: list[ViewedDocument]


def page_view(selection: Selection) -> PageView:
    results = selection.results
    models = list(results.tagged)
    by_document = zip(*map(selection.documents_on_page, models), strict=True)
    return PageView(
        run=results.id,
        page=selection.page,
        colours=[(name, type_colour(name)) for name in results.types],
        models=models,
        named=results.total > 1,
        documents=[
            _document(selection, position, versions)
            for position, versions in zip(selection.positions_on_page, by_document, strict=True)
        ],
    )


def _document(
    selection: Selection, position: int, versions: tuple[Document, ...]
) -> ViewedDocument:
    """`versions` are the same document as each model tagged it."""
    results, first = selection.results, versions[0]
    # Before any filter: a model that gives a mention a lower score has still found it.
    found = (tagged[position].mentions or [] for tagged in results.tagged.values())
    agreed = set.intersection(*(set(map(_span, mentions)) for mentions in found))
    relations = None
    if results.relation_words:
        relations = [drawable_relations(version, results.relation_words) for version in versions]
    sections = _sections(first)
    return ViewedDocument(
        **vars(drawable(first, segment(first), (section.start for section in sections))),
        name=first.id,
        sections=sections,
        notices=list(dict.fromkeys(notice for version in versions for notice in version.notices)),
        mentions=[
            [_mention(mention, agreed) for mention in version.mentions or []]
            for version in versions
        ],
        relations=relations,
        removed=_removed(selection, position),
    )


def _sections(document: Document) -> list[ViewedSection]:
    unlabelled = document.unlabelled_ranges
    return [
        ViewedSection(
            start=section.start,
            end=section.end,
            title=section.title,
            subheadings=section.subheadings,
            passed_over=overlaps(unlabelled, section.start, section.start + 1),
        )
        for section in outline(document, unlabelled)
    ]


def _mention(mention: Mention, agreed: set[tuple[int, int, str]]) -> ViewedMention:
    return ViewedMention(
        ranges=mention.ranges,
        type=mention.type,
        score=mention.score,
        attributes=attributes_to_label(mention.attributes),
        concepts=[ViewedConcept(*named) for named in named_ids(mention)],
        corpora=mention.meta.get(CORPORA, []),
        disputed=_span(mention) not in agreed,
    )


def _removed(selection: Selection, position: int) -> list[list[RemovedMention]]:
    return [
        [
            RemovedMention(mention.ranges, mention.text, mention.type, mention.score, reason)
            for mention, reason in by_document[position]
            if mention.type in selection.types
        ]
        for by_document in selection.results.removed.values()
    ]


def _span(mention: Mention) -> tuple[int, int, str]:
    return mention.start, mention.end, common_name(mention.type)
