"""What every model that filters another's mentions does, whatever its method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bioner_core.documents import Document, Mention
from bioner_core.models.model import Documents, Model, without_curation_mark, wrong_role


class Removal(NamedTuple):
    mention: Mention
    reason: str


class Selector(Model, ABC):
    """Scores the mentions that a document already has, and removes the doubtful ones."""

    def select(self, documents: Documents, *, threshold: float | None = None) -> list[Document]:
        """The documents, less the mentions that score under the threshold, by default its own.

        Those that stay have the selector's score in place of their own.
        """
        given = [documents] if isinstance(documents, Document) else documents
        return list(self.stream_selected(given, threshold=threshold))

    def stream_selected(
        self, documents: Iterable[Document], *, threshold: float | None = None
    ) -> Iterator[Document]:
        """Like `select`, but one at a time, since the documents may come from a slow tagger."""
        for document in documents:
            yield without_curation_mark(self._selected(document, threshold))

    @abstractmethod
    def removals(self, before: Document, after: Document) -> list[Removal]:
        """The mentions that `select` removed from a document, each with the reason."""

    @abstractmethod
    def _selected(self, document: Document, threshold: float | None) -> Document: ...


def as_selector(model: Model) -> Selector:
    if not isinstance(model, Selector):
        raise wrong_role(model, "selects")
    return model
