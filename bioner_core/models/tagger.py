"""What every model that finds mentions does, whatever its method."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from bioner_core.documents import Document, EntityType, Mention
from bioner_core.errors import InputError
from bioner_core.formats.python_tables import (
    dataframe_to_documents,
    mapping_to_documents,
    series_to_documents,
    with_records_as_documents,
)
from bioner_core.formats.types_file import Types, to_types
from bioner_core.models.method_table import METHODS
from bioner_core.models.model import Model, Texts, in_chunks, without_curation_mark, wrong_role
from bioner_core.text.scripts import unreadable_notice
from bioner_core.text.section_choice import SectionNames, choice_notice, ranges_outside, to_sections
from bioner_core.text.unlabelled import blanked

if TYPE_CHECKING:
    import pandas as pd


class Found(NamedTuple):
    mentions: list[Mention]
    notices: Sequence[str] = ()


class Tagger(Model, ABC):
    """Finds mentions. A document's result never depends on the others that come with it."""

    @property
    def reads_descriptions(self) -> bool:
        """Whether it finds any type that is described to it."""
        return METHODS[self.manifest.method].reads_descriptions

    def tag(
        self, texts: Texts, *, types: Types | None = None, sections: SectionNames = None
    ) -> list[Document]:
        """Tag strings or documents. The input is left as it is.

        A DataFrame is read like a CSV file, a row a document. A mapping gives texts by their ids,
        and a Series by its index. A list may hold records with `id` and `text`. A missing value
        gives an empty document.


        The results hold the model's mentions in place of any that the input had. Relations between
        those mentions go with them, and a notice says so.

        `types` are for a model that reads descriptions: a mapping from name to description, a list
        of `EntityType`s or of dicts with those keys, or the path of a types file.

        `sections` names those of a paper to tag, such as `["methods", "results"]` or `"all"`. By
        default, all but its references. The others become the result's `unlabelled_ranges`.
        """
        return list(self.stream(texts, types=types, sections=sections))

    def stream(
        self, texts: Texts, *, types: Types | None = None, sections: SectionNames = None
    ) -> Iterator[Document]:
        """Like `tag`, but lazily and in order, so that memory does not grow with the input."""
        return for_types(self, types)._stream(texts, to_sections(sections))

    def _stream(self, texts: Texts, sections: Sequence[str]) -> Iterator[Document]:
        for chunk in in_chunks(_items(texts)):
            chosen = [_only_sections(document, sections) for document in chunk]
            found_in_chunk = self._find_mentions(chosen)
            for document, read, found in zip(chunk, chosen, found_in_chunk, strict=True):
                yield self._tagged(document, read, found)

    @abstractmethod
    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        """Each document's mentions, with scores."""

    def _find_candidates(self, documents: Sequence[Document]) -> Iterable[list[Mention]]:
        """What it teaches another model: its mentions, and any near misses that it can score."""
        return (found.mentions for found in self._find_mentions(documents))

    def _for_types(self, types: list[EntityType]) -> "Tagger":
        raise InputError(
            f"{self.manifest.name} finds only the types that it was trained on. "
            "To find types from their descriptions, use the model zero-shot."
        )

    def _tagged(self, document: Document, read: Document, found: Found) -> Document:
        """`read` is what the model was given of `document`."""
        replaced_ids = {mention.id for mention in document.mentions or []}
        relations = [
            relation
            for relation in document.relations
            if replaced_ids.isdisjoint((relation.head, relation.tail))
        ]
        notices = [*read.notices, *found.notices]
        if lost := len(document.relations) - len(relations):
            notices.append(f"Relations left out with the mentions that they joined: {lost}.")
        if notice := unreadable_notice(read.text, self.manifest.scripts, self.manifest.name):
            notices.append(notice)
        return replace(
            document,
            mentions=sorted(
                found.mentions, key=lambda mention: (mention.start, -mention.end, mention.type)
            ),
            relations=relations,
            labelled_types=[entity_type.name for entity_type in self.manifest.types],
            unlabelled_ranges=read.unlabelled_ranges,
            meta=without_curation_mark(document).meta,
            notices=notices,
        )


def as_tagger(model: Model) -> Tagger:
    if not isinstance(model, Tagger):
        raise wrong_role(model, "tags")
    return model


def for_types(tagger: Tagger, types: Types | None) -> Tagger:
    """The tagger, set to look for these types. It refuses any that it cannot use."""
    return tagger if types is None else tagger._for_types(to_types(types))


def candidates_of(tagger: Tagger, documents: Iterable[Document]) -> Iterator[list[Mention]]:
    for chunk in in_chunks(documents):
        yield from tagger._find_candidates(chunk)


def _only_sections(document: Document, sections: Sequence[str]) -> Document:
    """A copy whose other sections are blank, so no model reads them or sends them to a server."""
    passed_over, notice = ranges_outside(document, sections), choice_notice(document, sections)
    return replace(
        document,
        text=blanked(document.text, passed_over),
        mentions=None,
        unlabelled_ranges=passed_over,
        notices=[notice] if notice else [],
    )


def _items(texts: Texts) -> Iterable[str | Document]:
    """Looping over a DataFrame or a mapping would give its column names or its keys."""
    if isinstance(texts, str | Document):
        return [texts]
    if isinstance(texts, Mapping):
        return mapping_to_documents(texts)
    # Not `isinstance`, since pandas is slow to import.
    if hasattr(texts, "itertuples"):
        return dataframe_to_documents(cast("pd.DataFrame", texts))
    if hasattr(texts, "to_frame") and hasattr(texts, "items"):
        return series_to_documents(cast("pd.Series[Any]", texts))
    if isinstance(texts, os.PathLike):
        raise InputError("Give texts or documents. To tag a file, give bioner_core.read(path).")
    return with_records_as_documents(texts)
