"""Models' suggestions: storing them, and working out which ones a curator is shown."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from bioner_core.curation.decisions import Decision, Key
from bioner_core.curation.project import Project, now
from bioner_core.documents import Mention

# A document is as uncertain as its few weakest suggestions, however many sure ones it has.
_WEAKEST_COUNT = 3
_BUCKET_CHARS = 64


@dataclass(slots=True)
class Suggestion:
    key: Key
    score: float | None = None
    concept_ids: list[str] = field(default_factory=list)
    origin: int | None = None
    model: str = ""

    @classmethod
    def of_mention(cls, mention: Mention, type_id: int) -> Self:
        return cls(Key(mention.start, mention.end, type_id), mention.score, mention.concept_ids)


@dataclass(slots=True)
class Tagging:
    """One model's suggestions for one document. `types` are the ids of all that it looks for."""

    model: str
    types: list[int]
    suggestions: list[Suggestion]
    sha256: str = ""
    notices: list[str] = field(default_factory=list)
    may_echo: bool = False
    """The model may have learnt someone's decisions in this document, so curators do not see it."""


def store_tagging(project: Project, document: int, tagging: Tagging) -> None:
    """Earlier taggings stay on record. Only the latest by each model is shown."""
    with project.transaction():
        tagging_id = project.insert(
            "taggings",
            document=document,
            model=tagging.model,
            model_sha256=tagging.sha256,
            types=json.dumps(tagging.types),
            notices=json.dumps(tagging.notices),
            may_echo=tagging.may_echo,
            at=now(),
        )
        for suggestion in tagging.suggestions:
            project.insert(
                "suggestions",
                replace=True,
                tagging=tagging_id,
                score=suggestion.score,
                concept_ids=json.dumps(suggestion.concept_ids),
                origin=suggestion.origin,
                **suggestion.key.columns(),
            )
        taggings = current_taggings(project, document)
        scores = (suggestion.score for current in taggings for suggestion in current.suggestions)
        project.db.execute(
            "UPDATE documents SET uncertainty = ?, disagreement = ? WHERE id = ?",
            (uncertainty_of(scores), _disagreement(taggings), document),
        )


def current_taggings(project: Project, document: int) -> list[Tagging]:
    """Each model's latest, newest first, with its suggestions of the project's types."""
    taggings = []
    latest = "SELECT *, max(id) FROM taggings WHERE document = ? GROUP BY model ORDER BY id DESC"
    wanted = """SELECT s.* FROM suggestions s JOIN entity_types t ON t.id = s.type
        WHERE tagging = ? AND active"""
    successive = project.settings.successive_models
    has_newer = False
    for row in project.rows(latest, document):
        if row["model"] in successive:
            if has_newer:
                continue
            has_newer = True
        suggestions = [
            Suggestion(
                Key.of_row(stored),
                stored["score"],
                json.loads(stored["concept_ids"]),
                stored["origin"],
                row["model"],
            )
            for stored in project.rows(wanted, row["id"])
        ]
        types, notices = json.loads(row["types"]), json.loads(row["notices"])
        taggings.append(Tagging(row["model"], types, suggestions, row["model_sha256"], notices))
    return taggings


def shown_suggestions(
    taggings: list[Tagging], decisions: Mapping[Key, Decision]
) -> dict[Key, Suggestion]:
    """All models' suggestions, except any that rivals a confirmed mention or a newer model's.

    Those with a decision are included, since undoing it makes them suggestions again.
    """
    accepted = KeyIndex(key for key, decision in decisions.items() if decision.status == "accepted")
    # Kept by type, since a newer model overrules only suggestions of the types that it knows.
    newer: defaultdict[int, KeyIndex] = defaultdict(lambda: KeyIndex(()))
    shown: dict[Key, Suggestion] = {}
    for tagging in taggings:
        # A model's own mentions may nest in one another.
        same_model = {suggestion.key for suggestion in tagging.suggestions}
        for suggestion in tagging.suggestions:
            key = suggestion.key
            overlapping = accepted.overlapping(key.start, key.end)
            overlapping |= newer[key.type].overlapping(key.start, key.end)
            if key in decisions or not any(map(key.is_rival_of, overlapping - same_model)):
                shown.setdefault(key, suggestion)
        if tagging is not taggings[-1]:
            for type_id in tagging.types:
                newer[type_id].add(same_model & shown.keys())
    return shown


class KeyIndex:
    """Finds the mentions at a place without going through them all."""

    def __init__(self, keys: Iterable[Key]) -> None:
        self._buckets: defaultdict[int, set[Key]] = defaultdict(set)
        self.add(keys)

    def add(self, keys: Iterable[Key]) -> None:
        for key in keys:
            for bucket in range(key.start // _BUCKET_CHARS, key.end // _BUCKET_CHARS + 1):
                self._buckets[bucket].add(key)

    def overlapping(self, start: int, end: int) -> set[Key]:
        buckets = range(start // _BUCKET_CHARS, end // _BUCKET_CHARS + 1)
        near = (key for bucket in buckets for key in self._buckets.get(bucket, ()))
        return {key for key in near if key.start < end and start < key.end}


def uncertainty_of(scores: Iterable[float | None]) -> float:
    weakest = sorted(score for score in scores if score is not None)[:_WEAKEST_COUNT]
    return sum(1 - score for score in weakest) / _WEAKEST_COUNT


def _disagreement(taggings: list[Tagging]) -> float:
    """How many suggestions some other model, which knows their type, did not make."""
    made = [{suggestion.key for suggestion in tagging.suggestions} for tagging in taggings]
    suggested_by_any = set().union(*made)
    disputed = set()
    for tagging, keys in zip(taggings, made, strict=True):
        disputed |= {key for key in suggested_by_any - keys if key.type in tagging.types}
    return len(disputed)
