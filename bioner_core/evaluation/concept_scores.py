"""Scoring concept ids: on the mentions that were found, and with the spans."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import mapped_name
from bioner_core.evaluation.scores import CORRECT, GOLD, PREDICTED, Report, counts_to_report
from bioner_core.linking.concepts import bare_id
from bioner_core.text.unlabelled import labelled_in_both

OtherIds = Callable[[str, str], Iterable[str]]
"""From a type and a gold id, to the vocabulary's own ids for that concept."""


@dataclass(frozen=True, slots=True)
class ConceptReport:
    mentions: int
    """Gold mentions with ids, whose span and type were predicted."""
    top_1: float
    """The share of them with exactly the gold's ids."""
    top_5: float
    """The share with all of the gold's ids among their own or their first five candidates."""
    with_spans: Report

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"with_spans": self.with_spans.to_json()}


def score_concepts(
    pairs: Iterable[tuple[Document, Document]],
    *,
    type_map: Mapping[str, str] | None = None,
    other_ids: OtherIds = lambda type_name, concept_id: (),
) -> ConceptReport | None:
    """For the types that have ids on both sides, if any. A mention with no id is no link."""
    names = type_map or {}

    def keyed(document: Document) -> dict[tuple[object, str], Mention]:
        """The mentions, by their ranges and their type."""
        return {
            (tuple(mention.ranges), mapped_name(mention.type, names)): mention
            for mention in document.mentions or []
        }

    scored_pairs = (labelled_in_both(*pair) for pair in pairs)
    documents = [
        (keyed(gold), keyed(predicted), gold.labelled_types) for gold, predicted in scored_pairs
    ]
    linked_in_gold = _types_with_ids(gold for gold, _, _ in documents)
    linked_in_predicted = _types_with_ids(predicted for _, predicted, _ in documents)
    if not (linked := linked_in_gold & linked_in_predicted):
        return None
    rows = []
    compared = top_1 = top_5 = 0
    for gold, predicted, labelled in documents:
        scored = linked
        if labelled is not None:
            scored = linked & {mapped_name(name, names) for name in labelled}
        row = Counter(
            (type_name, PREDICTED)
            for (_, type_name), mention in predicted.items()
            if mention.concept_ids and type_name in scored
        )
        for (ranges, type_name), mention in gold.items():
            if not (mention.concept_ids and type_name in scored):
                continue
            row[type_name, GOLD] += 1
            if prediction := predicted.get((ranges, type_name)):
                # For each gold id, the ids that count as the same concept.
                accepted = [
                    set(map(bare_id, [gold_id, *other_ids(type_name, gold_id)]))
                    for gold_id in _ids(mention)
                ]
                given = set(map(bare_id, _ids(prediction)))
                listed = given | {bare_id(candidate.id) for candidate in prediction.candidates[:5]}
                is_right = all(given & ids for ids in accepted) and given <= set().union(*accepted)
                row[type_name, CORRECT] += is_right
                compared += 1
                top_1 += is_right
                top_5 += all(listed & ids for ids in accepted)
        rows.append(row)
    divisor = max(1, compared)
    return ConceptReport(compared, top_1 / divisor, top_5 / divisor, counts_to_report(rows))


def _types_with_ids(documents: Iterable[dict[tuple[object, str], Mention]]) -> set[str]:
    return {
        type_name
        for mentions in documents
        for (_, type_name), mention in mentions.items()
        if mention.concept_ids
    }


def _ids(mention: Mention) -> list[str]:
    """NCBI Disease joins the parts of one meaning with a plus."""
    return [part for concept_id in mention.concept_ids for part in concept_id.split("+") if part]
