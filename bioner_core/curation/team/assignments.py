"""Sharing documents out among curators, and handing them on."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from bioner_core.curation.project import Project
from bioner_core.curation.team.members import Member, member_named
from bioner_core.curation.team.merging import merge_waiting
from bioner_core.errors import InputError

# Gold that a second curator could no longer change. One curator's gold can still be marked again.
_SETTLED = """SELECT document FROM progress WHERE layer = ? AND status = 'finished'
    AND document NOT IN (SELECT document FROM settlements WHERE is_provisional)"""


class Sharing(BaseModel):
    curators: list[str] = Field(min_length=1)
    each: int = Field(default=1, ge=1)
    """How many curators every document gets."""
    twice: float = Field(default=0, ge=0, le=1)
    """With one curator for each: the share of the documents that get a second."""
    most: int | None = Field(default=None, ge=1)
    """Give out no more than this many documents, as for a pilot round."""


@dataclass(frozen=True, slots=True)
class SharedOut:
    documents: int
    """Those that got a curator, or one more."""
    by_curator: dict[str, int]
    lacking: int
    """Those that have fewer curators than was asked for, as none of these could take them."""


def share_out(project: Project, sharing: Sharing) -> SharedOut:
    """Tops documents up to the wanted number of curators. No assignment is taken away."""
    curators = _active(project, sharing.curators)
    if len(curators) < (needed := max(sharing.each, 2 if sharing.twice else 1)):
        raise InputError(f"Choose {needed} curators or more, as a document is to get {needed}.")
    with project.transaction():
        # Finished work must become gold before it gets a second curator to wait for.
        merge_waiting(project)
        dealer = _Dealer(project, curators)
        documents = lacking = 0
        for document, count in _wanted_counts(project, sharing, dealer.holders).items():
            missing = count - len(dealer.holders[document])
            dealt = sum(dealer.deal(document) for _ in range(missing))
            documents += dealt > 0
            lacking += dealt < missing
        draw_unaided_sample(project)
    return SharedOut(documents, dealer.dealt_by_name(), lacking)


def _wanted_counts(
    project: Project, sharing: Sharing, holders: dict[int, set[int]]
) -> dict[int, int]:
    """How many curators each document should have, in file order."""
    settled = {document for (document,) in project.rows(_SETTLED, project.layer)}
    rows = project.rows("SELECT id, text_hash FROM documents ORDER BY id")
    if sharing.most:
        is_free = {row["id"] for row in rows if not holders.get(row["id"])} - settled
        left_for_later = set(sorted(is_free)[sharing.most :])
        rows = [row for row in rows if row["id"] not in left_for_later]
    counts = {row["id"]: sharing.each for row in rows if row["id"] not in settled}
    if sharing.each == 1 and sharing.twice:
        doubled = {row["id"] for row in rows if len(holders.get(row["id"], ())) > 1}
        wanted = max(1, round(sharing.twice * len(counts.keys() | doubled)))
        drawn = sorted(rows, key=lambda row: lot(row["text_hash"], "twice"))
        candidates = [
            row["id"] for row in drawn if row["id"] in counts and row["id"] not in doubled
        ]
        counts |= dict.fromkeys(candidates[: max(0, wanted - len(doubled))], 2)
    return counts


def lot(text_hash: bytes, purpose: str) -> float:
    """A number from 0 to 1 that looks random, and depends on a document's text alone."""
    digest = hashlib.sha256(purpose.encode() + text_hash).digest()
    return int.from_bytes(digest[:6]) / 2**48


class _Dealer:
    """Gives each document to whoever has got fewest, and varies who is paired with whom."""

    def __init__(self, project: Project, curators: Sequence[Member]) -> None:
        self._project, self._curators = project, curators
        self._dealt = Counter[int]()
        self._paired = Counter[frozenset[int]]()
        self.holders: defaultdict[int, set[int]] = defaultdict(set)
        for document, layer in project.rows("SELECT document, layer FROM assignments"):
            self.holders[document].add(layer)
        unfinished = """SELECT layer, count(*) FROM assignments LEFT JOIN progress
            USING (document, layer) WHERE status IS NOT 'finished' GROUP BY layer"""
        self._waiting = Counter[int](dict(map(tuple, project.rows(unfinished))))

    def deal(self, document: int) -> bool:
        """False if all of the curators have it already."""
        holders = self.holders[document]
        free = [curator.layer for curator in self._curators if curator.layer not in holders]
        if not free:
            return False

        def burden(layer: int) -> tuple[int, int, int]:
            pairings = sum(self._paired[frozenset((layer, other))] for other in holders)
            # Loads may drift by a document or two, or the same pairs would come round each time.
            return self._dealt[layer] + pairings * (len(free) > 1), pairings, self._waiting[layer]

        chosen = min(free, key=burden)
        self._paired.update(frozenset((chosen, other)) for other in holders)
        self._dealt[chosen] += 1
        holders.add(chosen)
        assign(self._project, document, chosen)
        return True

    def dealt_by_name(self) -> dict[str, int]:
        return {curator.name: self._dealt[curator.layer] for curator in self._curators}


def assign(project: Project, document: int, layer: int) -> None:
    query = "INSERT OR IGNORE INTO assignments (document, layer) VALUES (?, ?)"
    project.db.execute(query, (document, layer))


def hand_on(
    project: Project, name: str, takers: Sequence[str], *, most: int | None = None
) -> SharedOut:
    """Gives a member's unfinished documents to others, or with no takers, to nobody.

    Those that they have not begun go first. A taker starts afresh, and the work so far is kept.
    """
    giver = member_named(project, name)
    query = """SELECT document FROM assignments LEFT JOIN progress USING (document, layer)
        WHERE layer = ? AND status IS NOT 'finished' ORDER BY status IS 'started', document DESC"""
    with project.transaction():
        dealer, handed, kept = _Dealer(project, _active(project, takers)), 0, 0
        for (document,) in project.rows(query, giver.layer):
            if handed == most:
                break
            if takers and not dealer.deal(document):
                kept += 1
                continue
            handed += 1
            scope = (document, giver.layer)
            project.db.execute("DELETE FROM assignments WHERE document = ? AND layer = ?", scope)
            # Its other curators may all have finished.
            project.insert("unmerged", replace=True, document=document)
        draw_unaided_sample(project)
    return SharedOut(handed, dealer.dealt_by_name(), 0 if handed == most else kept)


def _active(project: Project, names: Sequence[str]) -> list[Member]:
    chosen = [member_named(project, name) for name in dict.fromkeys(names)]
    for member in chosen:
        if member.has_left:
            raise InputError(f"{member.name} has left the team, and can take no documents.")
    return chosen


def draw_unaided_sample(project: Project) -> None:
    """Applies the share of documents with no suggestions, wherever work has not begun."""
    share = project.settings.unaided_share
    query = """SELECT document, layer, text_hash, unaided FROM assignments
        JOIN documents ON id = document LEFT JOIN progress USING (document, layer)
        WHERE coalesce(status, 'new') = 'new'"""
    changed = [
        (is_drawn, document, layer)
        for document, layer, text_hash, unaided in project.rows(query)
        if (is_drawn := lot(text_hash, "unaided") < share) != unaided
    ]
    update = "UPDATE assignments SET unaided = ? WHERE document = ? AND layer = ?"
    project.db.executemany(update, changed)


def is_unaided(project: Project, document: int) -> bool:
    query = "SELECT unaided FROM assignments WHERE document = ? AND layer = ?"
    return bool(project.value(query, document, project.layer))
