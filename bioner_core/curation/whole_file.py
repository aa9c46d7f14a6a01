"""Completing finished documents with facts that are known only once their whole file is read.

Such a document is held back until then. So if an import is killed, every document that it has
stored is just as a complete import would have stored it.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from tempfile import SpooledTemporaryFile

from bioner_core.curation import gold
from bioner_core.documents import CURATION, UNFINISHED, Document
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json, json_to_document

_HELD_IN_MEMORY_BYTES = 10_000_000


def completed(documents: Iterable[Document], mentions_are: gold.MentionsAre) -> Iterator[Document]:
    """Yields them in order. An error in the file is raised after the documents before it.

    A finished document with no list of types is labelled for those of its file. One with no
    mention is not taken as finished if a model has tagged the file since it was marked so.
    """
    file_types: set[str] = set()
    was_tagged, fault = False, None
    with SpooledTemporaryFile(_HELD_IN_MEMORY_BYTES, "w+", encoding="ascii") as held:
        is_holding = False
        try:
            for document in documents:
                file_types.update(mention.type for mention in document.mentions or [])
                was_tagged |= mentions_are == "auto" and gold.has_stale_mark(document)
                is_holding |= _depends_on_file(document, mentions_are)
                if is_holding:
                    print(json.dumps(document_to_json(document), default=str), file=held)
                else:
                    yield document
        except InputError as error:
            fault = error
        held.seek(0)
        for document in map(json_to_document, map(json.loads, held)):
            if not _depends_on_file(document, mentions_are):
                yield document
            elif was_tagged and not document.mentions:
                yield replace(document, meta=document.meta | {CURATION: UNFINISHED})
            elif document.labelled_types is None:
                yield replace(document, labelled_types=sorted(file_types))
            else:
                yield document
    if fault:
        raise fault


def _depends_on_file(document: Document, mentions_are: gold.MentionsAre) -> bool:
    is_open_question = document.labelled_types is None or not document.mentions
    return is_open_question and gold.is_finished(document, mentions_are)
