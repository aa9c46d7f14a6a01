"""Vocabularies, and finding the concept that a mention names."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify, warn
from bioner_core.linking.scores import MIN_SCORE

Wanted = str | os.PathLike[str]


def link(
    documents: Document | Iterable[Document],
    vocabulary: Wanted | Iterable[Wanted] | Mapping[str, Wanted] = (),
    *,
    replace: bool = False,
    min_score: float = MIN_SCORE,
    notify: Notify = warn,
) -> list[Document]:
    """The documents, with `concept_ids` and `candidates` on their mentions.

    A vocabulary is a name or a file. Several may be listed, or given by the type that each is for.
    With none, the bundled ones are used. An id is given where its probability is `min_score` or
    more. Ids that a mention has already, and a curator's “no id”, are kept unless `replace`.
    """
    # Imported here, so that tagging does not pay for loading them.
    from bioner_core.linking.choosing import choose_linker
    from bioner_core.linking.linker import stream_links

    several = [vocabulary] if isinstance(vocabulary, str | os.PathLike) else vocabulary
    pairs = (
        several.items() if isinstance(several, Mapping) else [("", wanted) for wanted in several]
    )
    choices = [(type_name, Path(wanted)) for type_name, wanted in pairs]
    linker = choose_linker(choices, notify, min_score=min_score)
    listed = [documents] if isinstance(documents, Document | str) else list(documents)
    if not all(isinstance(document, Document) for document in listed):
        raise InputError("Linking needs Documents with mentions. Tag the texts first.")
    return list(stream_links(linker, listed, notify, replacing=replace))
