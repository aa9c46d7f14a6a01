"""Recognising held-out text in training data, however either was tokenised or cut up."""

import re
from collections.abc import Iterable
from itertools import groupby

from bioner_core.documents import Document

_GRAM = 8
# So many shared grams in a row are a copied sentence, and not a stock phrase.
_COPIED_RUN = 12
_WORD = re.compile(r"[^\W_]+")
_PUBMED_ID = re.compile(r"\d{6,9}")


class HeldOutText:
    def __init__(self, documents: Iterable[Document]) -> None:
        self._grams: set[int] = set()
        self._pubmed_ids: set[str] = set()
        for document in documents:
            self._grams.update(_grams(document.text))
            if _PUBMED_ID.fullmatch(document.id):
                self._pubmed_ids.add(document.id)

    def overlaps(self, document: Document) -> bool:
        """Whether it has a held-out PubMed id, half of its word 8-grams, or a copied sentence."""
        if document.id in self._pubmed_ids:
            return True
        grams = _grams(document.text)
        if self._grams.isdisjoint(grams):
            return False
        shared = [gram in self._grams for gram in grams]
        longest = max(len(list(run)) for is_shared, run in groupby(shared) if is_shared)
        return 2 * sum(shared) >= len(shared) or longest >= _COPIED_RUN


def _grams(text: str) -> list[int]:
    words = _WORD.findall(text.lower())
    grams = zip(*(words[offset:] for offset in range(_GRAM)), strict=False)
    return list(map(hash, grams)) or [hash(tuple(words))]
