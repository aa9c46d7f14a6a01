"""Reading a linked mention: the name and score of each of its ids, and how far to trust them."""

from typing import NamedTuple, Protocol

from bioner_core.documents import ConceptCandidate

MIN_SCORE = 0.5
"""By default an id is given where it is more likely right than not."""
LIKELY_SCORE = 0.9
"""From here on, an id may be accepted without a person looking at it."""


class Linked(Protocol):
    """A `Mention`, or the linker's `Link` for one."""

    @property
    def concept_ids(self) -> list[str]: ...
    @property
    def candidates(self) -> list[ConceptCandidate]: ...


class NamedId(NamedTuple):
    id: str
    name: str
    """Empty, like the score, for an id that did not come from the linker."""
    score: float | None


def named_ids(linked: Linked) -> list[NamedId]:
    by_id = {
        candidate.id: NamedId(candidate.id, candidate.name, candidate.score)
        for candidate in linked.candidates
    }
    return [
        by_id.get(concept_id, NamedId(concept_id, "", None)) for concept_id in linked.concept_ids
    ]


def is_likely(linked: Linked) -> bool:
    """It has ids, and the linker is nearly sure of every one."""
    scores = [named.score or 0 for named in named_ids(linked)]
    return bool(scores) and min(scores) >= LIKELY_SCORE
