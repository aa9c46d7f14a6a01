"""The "-Rare" protocol for unseen types: only the sentences that mention one of them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from bioner_core.documents import Document, Mention
from bioner_core.text.segments import segment
from bioner_core.text.unlabelled import labelled_part


def sentences_with_mentions(documents: Iterable[Document]) -> Iterator[Document]:
    """Each sentence that holds a mention, as a document of its own."""
    for document in map(labelled_part, documents):
        for number, (start, end) in enumerate(segment(document).sentence_ranges(), start=1):
            mentions = [
                Mention(mention.start - start, mention.end - start, mention.type)
                for mention in document.mentions or []
                if start <= mention.start and mention.end <= end
            ]
            if mentions:
                yield replace(
                    document,
                    id=f"{document.id}.{number}",
                    text=document.text[start:end],
                    mentions=mentions,
                    relations=[],
                    passages=[],
                    unlabelled_ranges=[],
                )
