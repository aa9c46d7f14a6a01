"""Suggesting relations between a document's mentions as they stand. They are not stored."""

from bisect import bisect_right
from collections import defaultdict
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached

from bioner_core.documents import Document, Mention
from bioner_core.models.tagger import Tagger
from bioner_core.text.segments import segment

Place = tuple[int, int, str]


def suggest_relations(model: Tagger, document: Document) -> tuple[list[dict[str, Any]], list[str]]:
    """With the model's notices. After an edit, only the sentence that changed is read again."""
    parts = segment(document).sentence_ranges()
    if model.manifest.settings.get("pairs") == "coreference" or not parts:
        parts = [(0, len(document.text))]
    starts, groups = [start for start, _ in parts], defaultdict(list)
    for own in document.mentions or []:
        groups[max(0, bisect_right(starts, own.start) - 1)].append((own.start, own.end, own.type))
    found, notices = [], []
    for index, places in sorted(groups.items()):
        first = min(parts[index][0], *(start for start, _, _ in places))
        last = max(parts[index][1], *(end for _, end, _ in places))
        shifted = tuple(sorted((start - first, end - first, name) for start, end, name in places))
        related = _related(model, document.text[first:last], shifted)
        spans = {own.id: (own.start + first, own.end + first) for own in related.mentions or []}
        found += [
            {"head": spans[own.head], "tail": spans[own.tail], "type": own.type, "score": own.score}
            for own in related.relations
        ]
        notices += related.notices
    return found, list(dict.fromkeys(notices))


@cached(LRUCache(5000), key=lambda model, *rest: (model.manifest.sha256, *rest), lock=Lock())
def _related(model: Tagger, text: str, places: tuple[Place, ...]) -> Document:
    return model.relate(Document(text, mentions=[Mention(*place) for place in places]))[0]
