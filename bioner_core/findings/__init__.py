"""From tagged documents to findings: concepts, pairs of them, and the sentences that say so.

`document_rows.py` turns a document into rows, `building.py` stores those in a DuckDB index, and
`counts.py`, `charts.py` and `evidence.py` ask it questions. An index can always be built again.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify, warn

if TYPE_CHECKING:
    from bioner_core.findings.library import Findings


def explore(
    documents: Document | Iterable[Document],
    *,
    link: bool = True,
    relations: str | Iterable[str] = (),
    source: str = "Documents",
    notify: Notify = warn,
) -> "Findings":
    """Count the documents' concepts and pairs. They are read once, and not kept in memory.

    A document without mentions is tagged with `default`, and related by `associations`. One
    without concept ids gets them from the bundled vocabularies, if `link`. `relations` names the
    models that are to relate every document. `source` is what a workbook calls the documents.
    """
    # Imported here, so that tagging does not pay for loading them.
    from bioner_core.findings.library import Findings
    from bioner_core.findings.preparing import USUAL_RELATER, Preparation
    from bioner_core.findings.sources import documents_collection
    from bioner_core.linking.choosing import choose_linker
    from bioner_core.models.registry import load
    from bioner_core.models.relation_model import as_relation_model
    from bioner_core.models.tagger import as_tagger

    names, linker = [relations] if isinstance(relations, str) else relations, choose_linker()
    preparation = Preparation(
        linker=linker if link else None,
        load_tagger=lambda: as_tagger(load("default")),
        relation_models=[as_relation_model(load(name)) for name in names],
        load_relater=lambda: as_relation_model(load(USUAL_RELATER)),
    )
    return Findings(documents_collection(_checked(documents), linker, preparation), source, notify)


def _checked(documents: Document | Iterable[Document]) -> Iterator[Document]:
    for document in [documents] if isinstance(documents, Document) else documents:
        if not isinstance(document, Document):
            raise InputError("Findings need Documents, as `read` and `tag` give them.")
        yield document
