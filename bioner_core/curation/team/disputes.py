"""Comparing curators' finished work on one document: what all agree on, and what is disputed."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from bioner_core.curation.concept_links import ConceptPair
from bioner_core.curation.decisions import Decision, Key
from bioner_core.curation.gold import SignOff
from bioner_core.curation.relations import RelationKey, Span
from bioner_core.evaluation.agreement.annotations import overlapping_groups
from bioner_core.linking.concepts import bare_id
from bioner_core.text.ranges import difference

# Curators can differ in any other field of a decision.
_NOT_CONTENT = {"status", "how", "note", "doubt", "origin"}
_MOST_DELIBERATE_FIRST = ("direct", "imported", "repeated", "bulk")


@dataclass(frozen=True, slots=True)
class FinishedWork:
    """One curator's confirmed mentions and relations in a document that they have finished."""

    mentions: dict[Key, Decision]
    relations: set[RelationKey]
    rejected_relations: set[RelationKey]
    sign_off: SignOff
    concept_pairs: Mapping[RelationKey, frozenset[ConceptPair]]
    """What each of its relations of a type that joins concepts is about."""

    def digest(self) -> str:
        """Changes when the gold would. A note, or reopening and finishing again, leaves it."""
        mentions = sorted(map(content_of, self.mentions.values()))
        relations = sorted(relation.model_dump_json() for relation in self.relations)
        covered = self.sign_off.types, self.sign_off.passed_over
        return hashlib.sha256(json.dumps([mentions, relations, covered]).encode()).hexdigest()[:16]


class Side(BaseModel):
    curators: list[str]
    mentions: list[Decision]
    """What they have at the place, which may be nothing."""


class Dispute(BaseModel):
    """Overlapping mentions that not all curators have. Most curators' side comes first."""

    start: int
    end: int
    sides: list[Side]

    @property
    def keys(self) -> set[Key]:
        return {mention.key for side in self.sides for mention in side.mentions}


class RelationDispute(BaseModel):
    link: RelationKey
    curators: list[str]
    """Those who have it."""


class Remark(BaseModel):
    """A curator's note on a mention, or their doubt about it."""

    start: int
    end: int
    curator: str
    note: str
    doubt: bool


class Comparison(BaseModel):
    """Who said what, as it stood when their work was merged."""

    curators: list[str] = []
    disputes: list[Dispute] = []
    relation_disputes: list[RelationDispute] = []
    remarks: list[Remark] = []
    sign_off: SignOff | None = None
    """The types and sections that any of them has checked, and so that the gold can cover."""


def content_of(decision: Decision, *, origin_at: int = 0) -> str:
    """What a decision says, with offsets from `origin_at`, whoever made it and however."""
    content: dict[str, Any] = shifted(decision, -origin_at).model_dump(exclude=_NOT_CONTENT)
    content["concept_ids"] = sorted(set(map(bare_id, decision.concept_ids)))
    return json.dumps(content, sort_keys=True)


def shifted(decision: Decision, by: int) -> Decision:
    if not by:
        return decision
    fragments = tuple((start + by, end + by) for start, end in decision.fragments)
    place = {"start": decision.start + by, "end": decision.end + by, "fragments": fragments}
    return decision.model_copy(update=place)


def with_shared_anchors(work: Mapping[str, FinishedWork]) -> dict[str, FinishedWork]:
    """Curators who relate the same concepts agree, at whichever mentions they did so."""
    spans = [{key[:2] for key in finished.mentions} for finished in work.values()]
    candidates = defaultdict(list)
    for finished in work.values():
        for link, pairs in finished.concept_pairs.items():
            candidates[pairs].append(link)

    def rank(link: RelationKey) -> tuple[int, Span, Span]:
        return -sum({link.head, link.tail} <= marked for marked in spans), link.head, link.tail

    shared = {pairs: min(links, key=rank) for pairs, links in candidates.items()}

    def moved(links: set[RelationKey], finished: FinishedWork) -> set[RelationKey]:
        pairs = finished.concept_pairs
        return {shared[pairs[link]] if link in pairs else link for link in links}

    return {
        name: replace(
            finished,
            relations=moved(finished.relations, finished),
            rejected_relations=moved(finished.rejected_relations, finished),
        )
        for name, finished in work.items()
    }


def compare(work: Mapping[str, FinishedWork]) -> tuple[list[Decision], Comparison]:
    """Returns the mentions that all of these curators have alike, and the rest of the picture."""
    versions: defaultdict[Key, dict[str, Decision]] = defaultdict(dict)
    for curator, finished in work.items():
        for key, mention in finished.mentions.items():
            versions[key][curator] = mention
    agreed, disputed = [], {}
    for key in sorted(versions):
        by_curator = _with_undisputed_ids(versions[key])
        held = list(by_curator.values())
        if len(held) == len(work) and (len(held) == 1 or len(set(map(content_of, held))) == 1):
            agreed.append(_joined(held))
        else:
            disputed[key] = by_curator
    relations = sorted(
        {relation for finished in work.values() for relation in finished.relations},
        key=lambda relation: (relation.head, relation.tail, relation.type),
    )
    holders = {link: [name for name in work if link in work[name].relations] for link in relations}
    return agreed, Comparison(
        curators=list(work),
        sign_off=_joint_sign_off(work),
        disputes=[_dispute(keys, disputed, list(work)) for keys in overlapping_groups(disputed)],
        relation_disputes=[
            RelationDispute(link=link, curators=curators)
            for link, curators in holders.items()
            if len(curators) < len(work)
        ],
        remarks=[
            Remark(start=key.start, end=key.end, curator=name, note=held.note, doubt=held.doubt)
            for key in sorted(versions)
            for name, held in versions[key].items()
            if held.note or held.doubt
        ],
    )


def _with_undisputed_ids(by_curator: dict[str, Decision]) -> dict[str, Decision]:
    """A curator who gave a mention no ids has not said that it has none, and so disputes none."""
    given = [mention.concept_ids for mention in by_curator.values() if mention.concept_ids]
    if (
        len(given) in (0, len(by_curator))
        or len({frozenset(map(bare_id, ids)) for ids in given}) > 1
    ):
        return by_curator
    return {
        curator: mention.model_copy(update={"concept_ids": given[0]})
        for curator, mention in by_curator.items()
    }


def _joined(alike: Sequence[Decision]) -> Decision:
    if len(alike) == 1:
        return alike[0]
    return alike[0].model_copy(
        update={
            "how": min((mention.how for mention in alike), key=_MOST_DELIBERATE_FIRST.index),
            "note": " / ".join(dict.fromkeys(mention.note for mention in alike if mention.note)),
            "doubt": any(mention.doubt for mention in alike),
            "origin": next((mention.origin for mention in alike if mention.origin), None),
        }
    )


def _dispute(
    keys: Sequence[Key], versions: Mapping[Key, Mapping[str, Decision]], curators: Sequence[str]
) -> Dispute:
    sides: dict[tuple[str, ...], Side] = {}
    for curator in curators:
        mentions = [versions[key][curator] for key in keys if curator in versions[key]]
        reading = tuple(map(content_of, mentions))
        sides.setdefault(reading, Side(curators=[], mentions=mentions)).curators.append(curator)
    return Dispute(
        start=keys[0].start,
        end=max(key.end for key in keys),
        sides=sorted(sides.values(), key=lambda side: -len(side.curators)),
    )


def _joint_sign_off(work: Mapping[str, FinishedWork]) -> SignOff:
    sign_offs = [finished.sign_off for finished in work.values()]
    passed_over = list(sign_offs[0].passed_over)
    for other in sign_offs[1:]:
        passed_over = difference(passed_over, difference(passed_over, other.passed_over))
    return SignOff(
        types=tuple(dict.fromkeys(type_id for each in sign_offs for type_id in each.types)),
        passed_over=tuple(passed_over),
        guideline=min(each.guideline for each in sign_offs),
        at=max(each.at for each in sign_offs),
    )
