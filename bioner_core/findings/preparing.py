"""Giving documents what they lack before they are counted: mentions, ids, negation, relations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from bioner_core.documents import Document, Mention
from bioner_core.errors import Notify
from bioner_core.formats.concept_ids import WRITTEN_AS
from bioner_core.linking.linker import Linker, is_decided
from bioner_core.models.relation_model import RelationModel
from bioner_core.models.tagger import Tagger
from bioner_core.qualifying import qualified


@dataclass(frozen=True, slots=True)
class Preparation:
    """Whatever a document has already is kept."""

    linker: Linker | None = None
    """For the documents that have never been linked."""
    load_tagger: Callable[[], Tagger] | None = None
    """For those that have never been tagged. Without it, they are left out."""
    relation_models: Sequence[RelationModel] = ()

    def applied(self, documents: Iterable[Document], notify: Notify) -> Iterator[Document]:
        linked = 0
        for document in self._tagged(documents, notify):
            mentions = document.mentions or []
            if self.linker and mentions and not any(map(_has_been_linked, mentions)):
                document = self.linker.linked(document)
                if (linked := linked + 1) == 1:
                    notify("Documents without concept ids were given them, to merge synonyms.")
            if mentions:
                document = qualified(document)
                for model in self.relation_models:
                    document = _related(model, document)
            yield document

    def _tagged(self, documents: Iterable[Document], notify: Notify) -> Iterator[Document]:
        tagger = None
        for is_untagged, run in groupby(documents, key=lambda document: document.mentions is None):
            if not (is_untagged and self.load_tagger):
                yield from run
                continue
            if tagger is None:
                tagger = self.load_tagger()
                notify(f"Documents without mentions were tagged with {tagger.manifest.name}.")
            yield from tagger.stream(run)


def _has_been_linked(mention: Mention) -> bool:
    return is_decided(mention) or bool(mention.candidates) or WRITTEN_AS in mention.meta


def _related(model: RelationModel, document: Document) -> Document:
    """A model would replace the relations of its own types, which may be people's."""
    own_types = {relation_type.name for relation_type in model.manifest.types}
    has_them = any(relation.type in own_types for relation in document.relations)
    return document if has_them else model.relate(document)[0]
