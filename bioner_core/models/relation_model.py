"""What every model that finds relations does, whatever its method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

from bioner_core.documents import Document
from bioner_core.models.model import Documents, Model, in_chunks, wrong_role


class RelationModel(Model, ABC):
    """Finds relations between the mentions that a document already has."""

    def relate(self, documents: Documents) -> list[Document]:
        """The documents, with relations between the mentions that they hold.

        The mentions stay, and so do relations of types that the model does not find.
        """
        given = [documents] if isinstance(documents, Document) else documents
        return list(self.stream_related(given))

    def stream_related(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Like `relate`, but lazily."""
        for chunk in in_chunks(documents):
            yield from map(self._related, chunk)

    @abstractmethod
    def _related(self, document: Document) -> Document: ...


def as_relation_model(model: Model) -> RelationModel:
    if not isinstance(model, RelationModel):
        raise wrong_role(model, "relates")
    return model
