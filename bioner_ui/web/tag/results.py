"""What one press of Tag has found, and the part of it that the user has selected."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Self
from uuid import uuid4
from weakref import WeakValueDictionary

from bioner_core.curation.import_report import ImportedDuplicate
from bioner_core.documents import Document, EntityType
from bioner_core.methods.llm.tagger import Exchange
from bioner_core.models.selector import Removal
from bioner_ui.web.relations import RelationEnds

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
    is_opening_example: bool = False

    @property
    def done(self) -> int:
        return min(map(len, self.tagged.values()), default=0)

    @property
    def pages(self) -> int:
        return max(1, math.ceil(self.done / _PAGE_DOCUMENTS))

    def nearest_page(self, page: float | None) -> int:
        return min(max(1, int(page or 1)), self.pages)


_SHOWN: WeakValueDictionary[str, Results] = WeakValueDictionary()


def offer_to_explore(results: Results) -> None:
    """For as long as their page has them. Only that page knows their id."""
    _SHOWN[results.id] = results


def results_named(results_id: str) -> Results | None:
    return _SHOWN.get(results_id)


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
        shown = RelationEnds(mentions)
        relations = [
            relation
            for relation in document.relations
            if shown.named(relation.head)
            and shown.named(relation.tail)
            and (relation.score or 0) >= self.lowest_score
        ]
        labelled = [name for name in document.labelled_types or [] if name in self.types]
        return replace(document, mentions=mentions, relations=relations, labelled_types=labelled)
