"""The selected mentions as rows, for the table and the chart."""

from collections.abc import Iterable
from statistics import fmean

import pandas as pd

from bioner_core.documents import Document, Mention
from bioner_core.formats.attributes import attributes_to_label
from bioner_core.linking.scores import named_ids

_COLUMNS = ["position", "document", "text", "type", "score", "start", "end", "attributes"]
CONCEPT_COLUMNS = ["concept", "id", "id score"]


def mention_rows(documents: Iterable[Document]) -> pd.DataFrame:
    rows = [
        (
            position,
            document.id,
            mention.text,
            mention.type,
            mention.score,
            mention.start,
            mention.end,
            attributes_to_label(mention.attributes),
            *_concept_cells(mention),
        )
        for position, document in enumerate(documents)
        for mention in document.mentions or []
    ]
    return pd.DataFrame(rows, columns=_COLUMNS + CONCEPT_COLUMNS).astype({"score": float})


def _concept_cells(mention: Mention) -> tuple[str, str, str]:
    """A composite, such as `breast and ovarian cancer`, has a name, an id and a score a part."""
    concepts = named_ids(mention)
    return (
        " + ".join(concept.name for concept in concepts),
        " + ".join(concept.id for concept in concepts),
        " + ".join(f"{concept.score:.2f}" for concept in concepts if concept.score is not None),
    )


def commonest_rows(documents: Iterable[Document], *, limit: int) -> pd.DataFrame:
    """A row for each concept, and for each text that has none, whatever its letter case.

    Negated mentions are not counted.
    """
    # By type, id and folded text. The score is the id's, and a text's entries have none.
    found: dict[tuple[str, str, str], list[tuple[str, float | None]]] = {}
    for mention in (mention for document in documents for mention in document.mentions or []):
        if mention.is_negated:
            continue
        for concept_id, name, score in named_ids(mention):
            found.setdefault((mention.type, concept_id, ""), []).append((name, score))
        if not mention.concept_ids:
            key = (mention.type, "", mention.text.casefold())
            found.setdefault(key, []).append((mention.text, None))
    rows = []
    for key in sorted(found, key=lambda key: -len(found[key]))[:limit]:
        (type_name, concept_id, _), (name, _) = key, found[key][0]
        scores = [score for _, score in found[key] if score is not None]
        mean_score = fmean(scores) if scores else None
        rows.append((name or concept_id, type_name, len(found[key]), concept_id, mean_score))
    return pd.DataFrame(rows, columns=["name", "type", "count", "id", "id score"])
