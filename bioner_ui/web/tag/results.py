"""What one press of Tag has found, and the part of it that the user has selected."""

import math
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self
from uuid import uuid4

from bioner_core.curation.import_report import ImportedDuplicate
from bioner_core.documents import Document, EntityType, Mention
from bioner_core.entity_types import common_name
from bioner_core.entity_types.colours import type_colour
from bioner_core.linking.scores import named_ids
from bioner_core.methods.llm.tagger import Exchange
from bioner_core.methods.sru.tagger import CORPORA
from bioner_core.models.selector import Removal
from bioner_core.text.outline import outline
from bioner_core.text.ranges import overlaps
from bioner_core.text.segments import segment
from bioner_ui.web.page import drawable
from bioner_ui.web.relations import drawable_relations

_PAGE_DOCUMENTS = 10


@dataclass
class Results:
    """The page gets it once its run has ended, and it does not change after that."""

    id: str = field(default_factory=lambda: uuid4().hex)
    total: int = 0
    tagged: dict[str, list[Document]] = field(default_factory=dict)
    """By model. The lists grow together."""
    types: list[str] = field(default_factory=list)
    set_name: str = ""
    """Of the set of types that was used, if any."""
    terms_name: str = ""
    """Of the terms file that was used, if any."""
    relation_words: dict[str, str] = field(default_factory=dict)
    """By type. Empty if no relations were asked for."""
    removed: dict[str, list[list[Removal]]] = field(default_factory=dict)
    """By model and document. Empty if no selector was asked for."""
    asked_types: list[EntityType] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    """The types that the first language model starts from, and what it read and wrote."""
    is_linked: bool = False
    notices: list[str] = field(default_factory=list)
    duplicates: list[ImportedDuplicate] = field(default_factory=list)
    seconds: float = 0

    @property
    def done(self) -> int:
        return min(map(len, self.tagged.values()), default=0)

    @property
    def pages(self) -> int:
        return max(1, math.ceil(self.done / _PAGE_DOCUMENTS))

    def nearest_page(self, page: float | None) -> int:
        return min(max(1, int(page or 1)), self.pages)


@dataclass(frozen=True)
class Selection:
    """The Tag tab's one state. The text, table, chart and file all come from its `documents`."""

    results: Results
    types: Collection[str]
    lowest_score: float
    model: str
    """Of several, the one whose mentions are charted and downloaded."""
    page: int

    @classmethod
    def from_controls(
        cls,
        results: Results,
        types: list[str] | None,
        lowest_score: float | None,
        model: str | None,
        page: float | None,
    ) -> Self:
        """A box may be empty, or hold what was chosen for an earlier run."""
        chosen = model if model in results.tagged else next(iter(results.tagged))
        return cls(results, set(types or []), lowest_score or 0, chosen, results.nearest_page(page))

    @property
    def positions_on_page(self) -> range:
        first = (self.page - 1) * _PAGE_DOCUMENTS
        return range(first, min(first + _PAGE_DOCUMENTS, self.results.done))

    def documents(self) -> Iterator[Document]:
        """All of the chosen model's."""
        return map(self._filtered, self.results.tagged[self.model])

    def documents_on_page(self, model: str) -> list[Document]:
        return [
            self._filtered(self.results.tagged[model][position])
            for position in self.positions_on_page
        ]

    def _filtered(self, document: Document) -> Document:
        mentions = [
            mention
            for mention in document.mentions or []
            if mention.type in self.types and (mention.score or 0) >= self.lowest_score
        ]
        shown_ids = {mention.id for mention in mentions}
        relations = [
            relation
            for relation in document.relations
            if {relation.head, relation.tail} <= shown_ids
            and (relation.score or 0) >= self.lowest_score
        ]
        labelled = [name for name in document.labelled_types or [] if name in self.types]
        return replace(document, mentions=mentions, relations=relations, labelled_types=labelled)

    def page_view(self) -> dict[str, Any]:
        models = list(self.results.tagged)
        versions = zip(*map(self.documents_on_page, models), strict=True)
        return {
            "run": self.results.id,
            "page": self.page,
            "colours": [[name, type_colour(name)] for name in self.results.types],
            "models": models,
            "named": self.results.total > 1,
            "documents": list(map(self._compared, self.positions_on_page, versions)),
        }

    def _compared(self, position: int, versions: tuple[Document, ...]) -> dict[str, Any]:
        """One document, with each model's mentions. Those that another lacks are disputed."""
        # Before any filter: a model that gives a mention a lower score has still found it.
        found = (tagged[position].mentions or [] for tagged in self.results.tagged.values())
        agreed = set.intersection(*(set(map(_span, mentions)) for mentions in found))
        words = self.results.relation_words
        first = versions[0]
        sections = outline(first, first.unlabelled_ranges)
        return drawable(first, segment(first), (section.start for section in sections)) | {
            "sections": [
                asdict(section)
                | {
                    "passed_over": overlaps(
                        first.unlabelled_ranges, section.start, section.start + 1
                    )
                }
                for section in sections
            ],
            "name": first.id,
            "notices": list(
                dict.fromkeys(notice for version in versions for notice in version.notices)
            ),
            "relations": [drawable_relations(version, words) for version in versions]
            if words
            else None,
            "mentions": [
                [
                    {
                        "ranges": mention.ranges,
                        "type": mention.type,
                        "score": mention.score,
                        "concepts": [named._asdict() for named in named_ids(mention)],
                        "corpora": mention.meta.get(CORPORA, []),
                        "disputed": _span(mention) not in agreed,
                    }
                    for mention in version.mentions or []
                ]
                for version in versions
            ],
            "removed": self._removed(position),
        }

    def _removed(self, position: int) -> list[list[dict[str, Any]]]:
        return [
            [
                {
                    "ranges": mention.ranges,
                    "text": mention.text,
                    "type": mention.type,
                    "score": mention.score,
                    "why": why,
                }
                for mention, why in by_document[position]
                if mention.type in self.types
            ]
            for by_document in self.results.removed.values()
        ]


def _span(mention: Mention) -> tuple[int, int, str]:
    return mention.start, mention.end, common_name(mention.type)
