"""From a `Document` to a BioC document, in the shape of its JSON. Offsets count characters."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from bioner_core.documents import Document, Mention, Passage, Relation
from bioner_core.formats.attributes import QUALIFIER_FIELDS, value_to_text
from bioner_core.formats.bioc_reading import EXTRAS_INFON
from bioner_core.formats.concept_ids import WRITTEN_AS, ids_field, split_ids
from bioner_core.formats.losses import Losses

COLLECTION_SOURCE = "BioNER Workbench"
# Reading gives these infons a meaning, so an extra field of that name goes into our own infon.
_RESERVED = {
    *(EXTRAS_INFON, "type", "relation", "identifier", "mesh", "concept_id", "ncbi gene"),
    *("normalized_id", "entity1", "entity2", "role1", "role2", "chemical", "disease"),
}


def document_to_bioc(document: Document, losses: Losses) -> dict[str, Any]:
    covering = list(_covering_passages(document, losses))
    passages = [
        {
            "offset": passage.start,
            "infons": _infons({"type": passage.type}, passage.meta, filler=is_filler),
            "text": document.text[passage.start : passage.end],
            "sentences": [],
            "annotations": [],
            "relations": [],
        }
        for passage, is_filler in covering
    ]
    starts = [passage.start for passage, _ in covering]
    ends = [passage.end for passage, _ in covering]
    for mention in document.mentions or []:
        index = max(0, bisect_right(starts, mention.start) - 1)
        passages[index]["annotations"].append(_annotation(mention))  # type: ignore[attr-defined]
    edges = zip([0, *ends], [*starts, len(document.text)], strict=True)
    gaps = [document.text[start:end] for start, end in edges]
    mention_ids = {mention.id for mention in document.mentions or []}
    return {
        "id": document.id,
        "infons": _infons(
            {},
            document.meta,
            labelled_types=document.labelled_types,
            unlabelled=document.mentions is None,
            unlabelled_ranges=document.unlabelled_ranges or None,
            gaps=gaps if gaps[-1] or "".join(gaps).strip(" ") else None,
        ),
        "passages": passages,
        "annotations": [],
        "relations": [
            _relation(relation, f"R{number}", mention_ids)
            for number, relation in enumerate(document.relations, start=1)
        ],
    }


def _covering_passages(document: Document, losses: Losses) -> Iterator[tuple[Passage, bool]]:
    """The passages in order, each with whether it is a filler.

    BioC has text only in passages, so text outside any gets a filler passage.
    """
    position = 0
    for passage in sorted(document.passages, key=lambda passage: (passage.start, passage.end)):
        if passage.start < position:
            losses.add("passages that overlap another", f"document {document.id}")
            continue
        if document.text[position : passage.start].strip():
            yield Passage(position, passage.start), True
        yield passage, False
        position = passage.end
    if document.text[position:].strip() or not document.passages:
        yield Passage(position, len(document.text)), True


def _annotation(mention: Mention) -> dict[str, Any]:
    ids = ids_field(mention)
    meta = {key: value for key, value in mention.meta.items() if key != WRITTEN_AS}
    exact_ids = None if split_ids(ids) == mention.concept_ids else mention.concept_ids
    # For other tools, each attribute is also an infon of its own, if its name is free.
    attribute_infons = {
        name: value_to_text(value)
        for name, value in mention.attributes.items()
        if name.strip().lower() not in _RESERVED
    }
    return {
        "id": mention.id,
        "infons": _infons(
            {"type": mention.type, "identifier": ids} | attribute_infons,
            meta,
            score=mention.score,
            concept_ids=exact_ids,
            candidates=list(map(asdict, mention.candidates)) or None,
            attributes=mention.attributes or None,
            attribute_scores=mention.attribute_scores or None,
        ),
        "text": mention.text,
        "locations": [{"offset": start, "length": end - start} for start, end in mention.ranges],
    }


def _relation(relation: Relation, relation_id: str, mention_ids: set[str]) -> dict[str, Any]:
    known, nodes = {"type": relation.type}, []
    if mention_ids.issuperset((relation.head, relation.tail)):
        nodes = [{"refid": relation.head, "role": "head"}, {"refid": relation.tail, "role": "tail"}]
    else:
        known |= {"entity1": relation.head, "entity2": relation.tail}
    infons = _infons(known, relation.meta, score=relation.score)
    return {"id": relation_id, "infons": infons, "nodes": nodes}


def _infons(known: dict[str, str], meta: dict[str, Any], **extras: Any) -> dict[str, str]:
    """Plain strings become ordinary infons. Everything else goes into one infon, as JSON."""
    plain = {
        key: value
        for key, value in meta.items()
        if isinstance(value, str)
        and key not in known
        and key.strip().lower() not in (*_RESERVED, *QUALIFIER_FIELDS)
    }
    extras["meta"] = {key: value for key, value in meta.items() if key not in plain} or None
    extras = {
        key: value for key, value in extras.items() if value is not None and value is not False
    }
    infons = {key: value for key, value in known.items() if value} | plain
    return infons | {EXTRAS_INFON: json.dumps(extras, default=str)} if extras else infons
