"""What is known of a concept by its id, whichever vocabulary it is in."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from bioner_core.linking.background import background
from bioner_core.linking.index import Index
from bioner_core.linking.match_features import Match
from bioner_core.linking.names import Words
from bioner_core.linking.usage import Usage

# A vocabulary that has this concept uses the kind of ids that the ranker was trained on.
_PROBES = {
    "Chemical": "MESH:D001241",
    "Disease": "MESH:D006973",
    "Gene": "NCBIGene:7157",
    "Species": "NCBITaxon:9606",
    "CellLine": "CVCL_0030",
}
USUAL_IDS = ("MESH:", "NCBIGene:", "NCBITaxon:", "CVCL_")
# Cellosaurus began with the lines in common use, and MeSH gives a descriptor to what is common.
_PROMINENT_ID = re.compile(r"CVCL_0\d{3}|MESH:D\d{6}")
_EARLY_ID = re.compile(r"CVCL_\d{4}|MESH:D\d+")


class Priors(NamedTuple):
    """What is known by a concept's id. All are 0 in a vocabulary with other ids."""

    has_priors: float = 0
    unusual_id: float = 0
    prominence: float = 0
    behind_best_prominence: float = 0
    times_used: float = 0
    least_word_share: float = 0
    mean_word_share: float = 0
    most_word_share: float = 0
    words_with_share: float = 0
    words_seen: float = 0


def priors_of(words: Words, matches: dict[str, Match], usage: Usage) -> Iterable[Priors]:
    """For each matched concept, the features that come from how commonly it is used."""
    best = max((_prominence(key) for key, match in matches.items() if match.is_exact), default=0)
    seen = math.log(1 + min((usage.words.get(word, 0) for word in words), default=0), 100)
    for key in matches:
        shares = usage.shares(words, key) or [0]
        yield Priors(
            has_priors=1,
            unusual_id=not key.startswith(USUAL_IDS),
            prominence=_prominence(key),
            behind_best_prominence=max(0, best - _prominence(key)),
            times_used=math.log(1 + usage.concepts.get(key, 0), 100),
            least_word_share=min(shares) ** 0.5,
            mean_word_share=sum(shares) / len(shares),
            most_word_share=max(shares),
            words_with_share=sum(map(bool, shares)) / len(shares),
            words_seen=seen,
        )


@lru_cache(20_000)
def _prominence(concept_id: str) -> float:
    if _EARLY_ID.fullmatch(concept_id):
        return 1 if _PROMINENT_ID.fullmatch(concept_id) else 0.5
    return background().prominence.get(concept_id, 0)


@lru_cache(100)
def has_usual_ids(index: Index, kind: str) -> bool:
    probe = _PROBES.get(kind, "")
    return any(concept.id == probe for concept in index.concepts(probe))
