"""What every loaded model has, whatever its role, and the input that all of them read.

A model has one of three roles: see `tagger.py`, `relation_model.py` and `selector.py`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from bioner_core.documents import CURATION, Document
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.types_file import Types
from bioner_core.limits import Limits
from bioner_core.models.manifest import Manifest
from bioner_core.models.method_table import Role
from bioner_core.text.section_choice import SectionNames

if TYPE_CHECKING:
    import pandas as pd

# Enough to keep every core or a GPU busy, and little enough to bound memory.
_CHUNK_CHARS = 200_000
_CHUNK_DOCUMENTS = 512

Texts: TypeAlias = "str | Document | Iterable[Any] | Mapping[Any, Any] | pd.DataFrame"


Documents: TypeAlias = Document | Iterable[Document]


class Model:
    """What `load` returns. It may be called from several threads at once.

    A name does not tell what role its model has, so all four public calls are declared here. Each
    role implements its own, and the others raise an `InputError` that says what to use instead.
    """

    sending_notice = ""
    """Says where the text goes, for a model on a server."""
    load_again: Callable[[], "Model"] | None = None
    """Set by `load`."""

    def __init__(self, manifest: Manifest, *, memory_bytes: int = 0) -> None:
        self.manifest = manifest
        self.memory_bytes = memory_bytes

    def __reduce__(self) -> tuple[Callable[[], "Model"], tuple[()]]:
        """A pickle holds the model's name and hash. Each process loads the weights for itself."""
        if self.load_again is None:
            raise TypeError("Only a model that `load` has returned can be pickled.")
        return self.load_again, ()

    def __copy__(self) -> Self:
        """Without this, `copy` would go by `__reduce__`, and give a model that others share."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), load_again=None)
        return twin

    @property
    def relative_work(self) -> float:
        """How many times as long as the model `token` it takes to read a character."""
        return 1

    def tag(
        self, texts: Texts, *, types: Types | None = None, sections: SectionNames = None
    ) -> list[Document]:
        """See `Tagger.tag`."""
        raise wrong_role(self, "tags")

    def stream(
        self, texts: Texts, *, types: Types | None = None, sections: SectionNames = None
    ) -> Iterator[Document]:
        """See `Tagger.stream`."""
        raise wrong_role(self, "tags")

    def relate(self, documents: Documents) -> list[Document]:
        """See `RelationModel.relate`."""
        raise wrong_role(self, "relates")

    def select(self, documents: Documents, *, threshold: float | None = None) -> list[Document]:
        """See `Selector.select`."""
        raise wrong_role(self, "selects")


def wrong_role(model: Model, wanted: Role) -> InputError:
    """The error for using a model in a role that it does not have."""
    name = model.manifest.name
    if wanted == "relates":
        return InputError(f"{name} does not find relations. Use associations or chemprot.")
    if wanted == "selects":
        return InputError(f"{name} is not a selector. The list of models shows those that are.")
    if model.manifest.role == "selects":
        return InputError(
            f"{name} filters another model's mentions, and finds none itself. "
            f"Use --selector {name}."
        )
    return InputError(
        f"{name} finds relations between mentions, and no mentions. Tag with another model first, "
        "then use bioner relate."
    )


def without_curation_mark(document: Document) -> Document:
    """Once a model has chosen the mentions, they are no longer those that a curator finished."""
    if CURATION not in document.meta:
        return document
    meta = {key: value for key, value in document.meta.items() if key != CURATION}
    return replace(document, meta=meta)


def in_chunks(texts: Iterable[str | Document]) -> Iterator[list[Document]]:
    """Documents in groups of bounded size, each checked against the limit on its length."""
    limits = Limits.from_environment()
    chunk: list[Document] = []
    chars = 0
    try:
        for number, item in enumerate(texts, start=1):
            document = Document(item, id=str(number)) if isinstance(item, str) else item
            if not isinstance(document, Document):
                raise InputError(f"Item {number} is {type(item).__name__}, not text or a Document.")
            limits.check("document_chars", len(document.text), f"Document {document.id or number}")
            chunk.append(document)
            chars += len(document.text)
            if chars >= _CHUNK_CHARS or len(chunk) >= _CHUNK_DOCUMENTS:
                yield chunk
                chunk, chars = [], 0
    except BionerError:
        # The documents before a bad one still get their results.
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk
