"""Building a document from its sections, such as a title and an abstract."""

from collections.abc import Iterable
from typing import Any

from bioner_core.documents import Document, Passage
from bioner_core.passages import SECTIONS


def sections_to_document(
    document_id: str, sections: Iterable[tuple[str, str, dict[str, Any]]], meta: dict[str, Any]
) -> Document:
    """Join (type, text, meta) sections with one space, as PubTator does, skipping empty ones."""
    texts: list[str] = []
    passages: list[Passage] = []
    for section_type, text, section_meta in sections:
        if text:
            start = passages[-1].end + 1 if passages else 0
            named = {"section": section_type} if section_type in SECTIONS else {}
            passage = Passage(start, start + len(text), section_type, meta=named | section_meta)
            passages.append(passage)
            texts.append(text)
    return Document(" ".join(texts), id=document_id, passages=passages, meta=meta)


def abstract_to_document(
    document_id: str, title: str, abstract: str, meta: dict[str, Any] | None = None
) -> Document:
    return sections_to_document(
        document_id, [("title", title, {}), ("abstract", abstract, {})], meta or {}
    )
