"""Scoring concept ids: on the mentions that were found, and with the spans."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import mapped_name
from bioner_core.evaluation.scores import Report, counts_to_report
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
        return {(tuple(m.ranges), mapped_name(m.type, names)): m for m in document.mentions or []}

    scored_pairs = (labelled_in_both(*pair) for pair in pairs)
    sides = [(keyed(gold), keyed(found), gold.labelled_types) for gold, found in scored_pairs]
    in_gold, in_found = (
        {key[1] for own in side for key, mention in own.items() if mention.concept_ids}
        for side in ([own[0] for own in sides], [own[1] for own in sides])
    )
    if not (linked := in_gold & in_found):
        return None
    rows, tally = [], Counter[str]()
    for gold, found, labelled in sides:
        scored = linked if labelled is None else linked & {mapped_name(n, names) for n in labelled}
        row = Counter((k[1], 1) for k, own in found.items() if own.concept_ids and k[1] in scored)
        for key, mention in gold.items():
            if not (mention.concept_ids and key[1] in scored):
                continue
            row[key[1], 0] += 1
            if own := found.get(key):
                wanted = [{*map(bare_id, [i, *other_ids(key[1], i)])} for i in _ids(mention)]
                given = set(map(bare_id, _ids(own)))
                listed = given | {bare_id(candidate.id) for candidate in own.candidates[:5]}
                is_right = all(given & ids for ids in wanted) and given <= set().union(*wanted)
                row[key[1], 2] += is_right
                tally.update(all=1, right=is_right, listed=all(listed & ids for ids in wanted))
        rows.append(row)
    shares = (tally[name] / max(1, tally["all"]) for name in ("right", "listed"))
    return ConceptReport(tally["all"], next(shares), next(shares), counts_to_report(rows))


def _ids(mention: Mention) -> list[str]:
    """NCBI Disease joins the parts of one meaning with a plus."""
    return [part for own in mention.concept_ids for part in own.split("+") if part]
