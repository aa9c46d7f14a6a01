"""Agreement in a project: between curators, with the model, and with or without suggestions."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, groupby
from operator import itemgetter
from typing import Any

from bioner_core.curation import gold
from bioner_core.curation.decisions import NO_ID
from bioner_core.curation.project import Project
from bioner_core.curation.project_terms import TERMS
from bioner_core.curation.project_types import type_names
from bioner_core.curation.relations import RelationKey, concept_types
from bioner_core.curation.team.held_relations import (
    GivenRelations,
    HeldMention,
    HeldRelations,
    held_relations,
)
from bioner_core.curation.team.members import members
from bioner_core.evaluation.agreement.annotations import (
    AnnotatedText,
    Annotation,
    Mark,
    RelationMark,
)
from bioner_core.evaluation.agreement.disagreements import Disagreement
from bioner_core.evaluation.agreement.measuring import (
    Agreement,
    comparable,
    count_pair,
    figures_of,
    measure_agreement,
)
from bioner_core.evaluation.agreement.tallies import Tally

MODEL = "the model"
"""The model's name as one more curator. No member can have it, as it holds a space."""
_FINISHED = """SELECT document, layer, unaided FROM assignments
    JOIN progress USING (document, layer) WHERE status = 'finished' ORDER BY document"""


def project_agreement(
    project: Project, *, with_model: bool = False, without: Collection[int] = ()
) -> tuple[Agreement, list[Disagreement]]:
    """`without` names documents to leave out, such as those from `still_to_mark`."""
    with project.transaction(writing=False):
        reader = _Reader(project)
        finished = {layer for (layer,) in project.rows(f"SELECT DISTINCT layer FROM ({_FINISHED})")}
        curators = [name for layer, name in reader.curators.items() if layer in finished]
        texts = (
            text for text, _ in reader.texts(with_model=with_model) if text.document not in without
        )
        return measure_agreement(texts, [*curators, *[MODEL] * with_model], apart=[MODEL])


def still_to_mark(project: Project) -> frozenset[int]:
    """Documents that others have finished, and whoever has the project open has yet to."""
    query = """SELECT document FROM assignments mine LEFT JOIN progress USING (document, layer)
        WHERE layer = ? AND status IS NOT 'finished'
        AND EXISTS (SELECT 1 FROM progress
            WHERE document = mine.document AND status = 'finished')"""
    return frozenset(document for (document,) in project.rows(query, project.seat.own_layer))


def agreement_stamp(project: Project) -> tuple[object, ...]:
    """Changes whenever the project's agreement may have."""
    query = """SELECT count(*), total(revision), max(finished_at), (SELECT max(id) FROM taggings)
        FROM assignments JOIN progress USING (document, layer) WHERE status = 'finished'"""
    return (*project.rows(query)[0], *type_names(project).items())


@dataclass(frozen=True, slots=True)
class Sway:
    """Exact F1 in the work that was done with suggestions shown, or with them hidden."""

    suggestions_shown: bool
    documents: int
    with_model: float | None
    between_curators: float | None


def suggestion_sway(project: Project) -> list[Sway]:
    """Empty until a document has been finished with its suggestions hidden."""
    if not project.value(f"SELECT 1 FROM ({_FINISHED}) WHERE unaided"):
        return []
    with_model, between = ({shown: Tally() for shown in (True, False)} for _ in range(2))
    documents = dict.fromkeys(with_model, 0)
    with project.transaction(writing=False):
        for text, unaided in _Reader(project).texts(with_model=True):
            model = text.by_curator.pop(MODEL, None)
            for shown in (True, False):
                group = [
                    annotation
                    for curator, annotation in text.by_curator.items()
                    if (curator not in unaided) == shown
                ]
                documents[shown] += bool(group)
                for pair in combinations(group, 2):
                    count_pair(between[shown], text.text, *comparable(*pair))
                for annotation in group if model else []:
                    assert model
                    count_pair(with_model[shown], text.text, *comparable(annotation, model))
    return [
        Sway(shown, count, figures_of(with_model[shown], ()).f1, figures_of(between[shown], ()).f1)
        for shown, count in documents.items()
    ]


class _Reader:
    """Reads rows straight into `Annotation`s, since a large project has a million of them."""

    def __init__(self, project: Project) -> None:
        self._project, self._type_names = project, type_names(project)
        self._concept_types = concept_types(project)
        self.curators = {member.layer: member.label for member in members(project)}

    def texts(self, *, with_model: bool) -> Iterator[tuple[AnnotatedText, set[str]]]:
        """Each text that has something to compare, and its curators who saw no suggestions."""
        for document, group in groupby(self._project.rows(_FINISHED), itemgetter("document")):
            rows = list(group)
            if len(rows) + with_model < 2:
                continue
            given = GivenRelations.read(self._project, document)
            by_curator = {
                self.curators[row["layer"]]: self._curators_own(given, row["layer"]) for row in rows
            }
            if with_model and (suggested := self._models_own(document)):
                by_curator[MODEL] = suggested
            unaided = {self.curators[row["layer"]] for row in rows if row["unaided"]}
            yield AnnotatedText(document, given.text, by_curator), unaided

    def _curators_own(self, given: GivenRelations, layer: int) -> Annotation:
        in_layer = self._project.in_layer(layer)
        sign_off = gold.read_gold(in_layer, given.document)
        assert sign_off
        query = """SELECT start, end, type, fragments, concept_ids, origin FROM decisions
            WHERE document = ? AND layer = ? AND status = 'accepted'"""
        marks, mentions = {}, []
        rows = self._project.db.execute(query, (given.document, layer))
        for start, end, type_id, fragments, listed_ids, origin in rows:
            ids = _parsed(listed_ids)
            marks[Mark(start, end, self._type_names[type_id], _parsed(fragments))] = ids
            mention_id = given.mention_ids.get(origin, "")
            mentions.append(HeldMention(start, end, () if NO_ID in ids else ids, mention_id))
        held = held_relations(in_layer, given, mentions, self._concept_types)
        relations = {mark for link in held.accepted for mark in _relation_marks(link, held)}
        types = frozenset(self._type_names[type_id] for type_id in sign_off.types)
        return Annotation(marks, relations, types, sign_off.passed_over)

    def _models_own(self, document: int) -> Annotation | None:
        """For each type, the latest suggestions by a model that has not learnt this text."""
        query = """SELECT id, types FROM taggings
            WHERE document = ? AND model != ? AND NOT may_echo ORDER BY id DESC"""
        marks: dict[Mark, tuple[str, ...]] = {}
        covered: set[str] = set()
        for tagging, type_ids in self._project.rows(query, document, TERMS):
            types = {self._type_names[type_id] for type_id in _parsed(type_ids)} - covered
            suggested = self._suggested(tagging)
            marks |= {mark: ids for mark, ids in suggested.items() if mark.type in types}
            covered |= types
        return Annotation(marks, types=frozenset(covered)) if covered else None

    def _suggested(self, tagging: int) -> dict[Mark, tuple[str, ...]]:
        query = "SELECT start, end, type, fragments, concept_ids FROM suggestions WHERE tagging = ?"
        return {
            Mark(start, end, self._type_names[type_id], _parsed(fragments)): _parsed(ids)
            for start, end, type_id, fragments, ids in self._project.db.execute(query, [tagging])
        }


def _relation_marks(link: RelationKey, held: HeldRelations) -> list[RelationMark]:
    if link not in held.concept_pairs:
        return [RelationMark(link.head, link.tail, link.type)]
    return [RelationMark(min(ends), max(ends), name) for ends, name in held.concept_pairs[link]]


@lru_cache(4096)
def _parsed(json_list: str) -> tuple[Any, ...]:
    return tuple(tuple(item) if isinstance(item, list) else item for item in json.loads(json_list))
