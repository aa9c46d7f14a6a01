"""Exporting a project's work to a format that cannot mark suggestions or unfinished documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bioner_core.documents import (
    CURATION,
    FINISHED,
    PARTLY_FINISHED,
    SUGGESTED,
    UNFINISHED,
    Document,
    Mention,
)
from bioner_core.formats import FORMATS
from bioner_core.text.plurals import counted

# In other formats, a document without mentions reads back as one that has been found to have none.
_CAN_SAY_UNLABELLED = ("brat", "html")


@dataclass
class DecisionsOnly:
    """Leaves out whatever would wrongly read back as a curator's decision, and counts it."""

    format: str
    from_project: bool = False
    """In a project, a scored relation is a suggestion. Elsewhere it may be the result asked for."""
    documents_left_out: int = field(default=0, init=False)
    _mentions: int = field(default=0, init=False)
    _relations: int = field(default=0, init=False)
    _attributes: int = field(default=0, init=False)
    _partial_documents: int = field(default=0, init=False)

    def documents(self, given: Iterable[Document]) -> Iterator[Document]:
        """The documents without their suggestions, and without those that have nothing confirmed.

        A file with no mention at all is read as unlabelled, so there every document stays.
        """
        pending: list[tuple[Document, bool]] = []
        has_mentions = False
        for original in given:
            document, is_bare = self._decisions_of(original)
            is_bare = is_bare and self.format not in _CAN_SAY_UNLABELLED
            has_mentions = has_mentions or bool(document.mentions)
            pending.append((document, is_bare))
            _, first_is_bare = pending[0]
            if has_mentions or not first_is_bare:
                kept = [document for document, is_bare in pending if not is_bare]
                self.documents_left_out += len(pending) - len(kept)
                pending = []
                yield from kept
        yield from (document for document, _ in pending)

    def _decisions_of(self, original: Document) -> tuple[Document, bool]:
        """The document without suggestions, and whether it is unfinished with nothing confirmed."""
        status = original.meta.get(CURATION)
        suggested = {
            mention.id
            for mention in original.mentions or []
            if mention.meta.get(CURATION) == SUGGESTED
        }
        scores_are_suggestions = self.from_project or status in (UNFINISHED, PARTLY_FINISHED)
        relations = [
            relation
            for relation in original.relations
            if relation.meta.get(CURATION) != SUGGESTED
            and not (scores_are_suggestions and relation.score is not None)
            and suggested.isdisjoint((relation.head, relation.tail))
        ]
        self._mentions += len(suggested)
        self._relations += len(original.relations) - len(relations)
        is_marked = status in (FINISHED, PARTLY_FINISHED, UNFINISHED)
        if not (is_marked or suggested) and len(relations) == len(original.relations):
            return original, False
        mentions = original.mentions and [
            mention for mention in original.mentions if mention.id not in suggested
        ]
        meta = original.meta
        if is_marked:
            mentions = mentions and [self._decided_part(mention) for mention in mentions]
            meta = _unmarked(meta)
        document = replace(original, mentions=mentions, relations=relations, meta=meta)
        # The writer leaves out the unfinished sections of a partly finished document.
        if status == PARTLY_FINISHED or (status != UNFINISHED and not suggested):
            return document, False
        if not mentions:
            return replace(document, mentions=None, labelled_types=None), True
        # A model that has tagged it since has replaced the curator's mentions with its own.
        if any(mention.score is None for mention in mentions):
            self._partial_documents += 1
            document = replace(document, labelled_types=None, notices=["Not finished."])
        return document, False

    def _decided_part(self, mention: Mention) -> Mention:
        """A tagger's mention keeps its guessed attributes, since it is a guess altogether."""
        if mention.score is None and mention.attribute_scores:
            self._attributes += len(mention.attribute_scores)
            mention = replace(mention, attributes=mention.decided_attributes, attribute_scores={})
        return replace(mention, meta=_unmarked(mention.meta))

    def notices(self) -> Iterator[str]:
        export = f"The {FORMATS[self.format].title} export"
        counts = {
            "mention": self._mentions,
            "relation": self._relations,
            "attribute": self._attributes,
        }
        if left_out := [
            counted(count, f"unconfirmed {noun}") for noun, count in counts.items() if count
        ]:
            yield (
                f"{export} left out {' and '.join(left_out)}, as it cannot mark "
                "suggestions. JSON Lines, BioC, CSV and Excel can."
            )
        if self.documents_left_out:
            yield (
                f"{export} left out {counted(self.documents_left_out, 'unfinished document')} "
                "with nothing confirmed, which would read back as checked and empty."
            )
        if self._partial_documents:
            yield (
                f"{export} has the confirmed mentions of "
                f"{counted(self._partial_documents, 'unfinished document')}, and cannot say that "
                "more may be missing. To train or score, export only the finished documents."
            )


def _unmarked(meta: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in meta.items() if key != CURATION}
