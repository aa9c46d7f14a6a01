"""Giving documents what they lack before they are counted: mentions, ids, negation, relations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, repeat

from bioner_core.documents import Document, Mention
from bioner_core.errors import Notify
from bioner_core.formats.concept_ids import WRITTEN_AS
from bioner_core.linking.linker import Linker, is_decided
from bioner_core.models.relation_model import RelationModel
from bioner_core.models.tagger import Tagger
from bioner_core.qualifying import qualified

USUAL_RELATER = "associations"


@dataclass(frozen=True, slots=True)
class Preparation:
    """Whatever a document has already is kept."""

    linker: Linker | None = None
    """For the documents that have never been linked."""
    load_tagger: Callable[[], Tagger] | None = None
    """For those that have never been tagged. Without it, they are left out."""
    relation_models: Sequence[RelationModel] = ()
    load_relater: Callable[[], RelationModel] | None = None
    """For the documents that are tagged here, where no `relation_models` are given."""

    def applied(self, documents: Iterable[Document], notify: Notify) -> Iterator[Document]:
        linked = 0
        for document, relaters in self._tagged(documents, notify):
            mentions = document.mentions or []
            if self.linker and mentions and not any(map(_has_been_linked, mentions)):
                document = self.linker.linked(document)
                if (linked := linked + 1) == 1:
                    notify("Documents without concept ids were given them, to merge synonyms.")
            if mentions:
                document = qualified(document)
                for model in relaters:
                    document = _related(model, document)
            yield document

    def _tagged(
        self, documents: Iterable[Document], notify: Notify
    ) -> Iterator[tuple[Document, Sequence[RelationModel]]]:
        """Each document, with the models that are to find its relations."""
        tagger, relaters = None, self.relation_models
        for is_untagged, run in groupby(documents, key=lambda document: document.mentions is None):
            if not (is_untagged and self.load_tagger):
                yield from zip(run, repeat(self.relation_models))
                continue
            if tagger is None:
                tagger = self.load_tagger()
                if self.load_relater and not relaters:
                    relaters = [self.load_relater()]
                names = " and ".join(model.manifest.name for model in (tagger, *relaters))
                notify(f"Documents without mentions were tagged with {names}.")
            yield from zip(tagger.stream(run), repeat(relaters))


def _has_been_linked(mention: Mention) -> bool:
    return is_decided(mention) or bool(mention.candidates) or WRITTEN_AS in mention.meta


def _related(model: RelationModel, document: Document) -> Document:
    """A model would replace the relations of its own types, which may be people's."""
    own_types = {relation_type.name for relation_type in model.manifest.types}
    has_them = any(relation.type in own_types for relation in document.relations)
    return document if has_them else model.relate(document)[0]
