"""seqeval's score over a CoNLL file's own tokens: the figure that papers on such corpora give."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping

from bioner_core.documents import Document
from bioner_core.entity_types import mapped_name
from bioner_core.formats.conll import token_ranges
from bioner_core.formats.tags import spans_to_tags
from bioner_core.text.unlabelled import labelled_in_both


def seqeval_scores(
    pairs: Iterable[tuple[Document, Document]], *, type_map: Mapping[str, str]
) -> dict[str, float]:
    """A prediction that covers part of a token counts as covering all of it."""
    from seqeval import metrics

    gold_tags, predicted_tags = [], []
    for gold, predicted in (labelled_in_both(*pair) for pair in pairs):
        labelled = {mapped_name(name, type_map) for name in gold.labelled_types or []}
        tokens = token_ranges(gold)
        gold_tags.append(_tags(gold, tokens, labelled, type_map))
        predicted_tags.append(_tags(predicted, tokens, labelled, type_map))
    return {
        name: float(getattr(metrics, f"{name}_score")(gold_tags, predicted_tags, zero_division=0))
        for name in ("precision", "recall", "f1")
    }


def _tags(
    document: Document, tokens: list[tuple[int, int]], types: set[str], type_map: Mapping[str, str]
) -> list[str]:
    """A BIO tag for each token. Of mentions that overlap, only the first and longest is tagged."""
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    spans, reach = [], 0
    for mention in sorted(
        document.mentions or [], key=lambda mention: (mention.start, -mention.end)
    ):
        first, last = bisect_right(ends, mention.start), bisect_left(starts, mention.end)
        if (name := mapped_name(mention.type, type_map)) in types and reach <= first < last:
            spans.append((first, last, name))
            reach = last
    return spans_to_tags(spans, len(tokens))
