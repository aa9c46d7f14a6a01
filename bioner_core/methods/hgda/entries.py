"""An episode as an entry in the run's record."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bioner_core.formats.conll import SENTENCE
from bioner_core.learning.records import Entry
from bioner_core.methods.hgda.bilevel import GROUPS
from bioner_core.methods.hgda.episodes import Source
from bioner_core.methods.hgda.network import ModelOutput
from bioner_core.methods.hgda.objectives import Outcome
from bioner_core.methods.hgda.sentences import Sentence, text_hash


def to_entries(outcomes: Sequence[Outcome], weights: Mapping[str, list[float]]) -> Iterator[Entry]:
    """An entry of the run's record for each episode of a step."""
    for index, (episode, support, query) in enumerate(outcomes):
        source = episode.source
        spans = [span for sentence in episode.query for span in sentence.spans[source.domain]]
        yield {
            "domain": source.domain,
            "source": source.dataset.name,
            "tagging_loss": round(query.tagging.item(), 5),
            "domain_loss": round(query.domain.item(), 5),
            "weights": [round(weights[group][index], 5) for group in GROUPS],
            "density": round(
                sum(end - start for start, end in spans) / sum(map(len, episode.query)), 4
            ),
            "support": _sentences(episode.support, support, source) if support else [],
            "query": _sentences(episode.query, query, source),
        }


def _sentences(sentences: list[Sentence], output: ModelOutput, source: Source) -> list[Entry]:
    return [
        (_reference(sentence) if source.dataset.corpus else {"text": sentence.segments.text})
        | {
            "gold": sentence.to_chars(sentence.spans[source.domain]),
            "found": sentence.to_chars(predicted),
        }
        for sentence, predicted in zip(sentences, output.spans(), strict=True)
    ]


def _reference(sentence: Sentence) -> dict[str, Any]:
    """A known corpus's text is not stored: only its passage's or document's hash, and offsets."""
    text, start = sentence.document.text, sentence.start_char
    end = start + len(sentence.segments.text)
    # Training joins a corpus of single sentences into longer documents.
    for passage in sentence.document.passages:
        if passage.type == SENTENCE and passage.start <= start and end <= passage.end:
            passage_text = text[passage.start : passage.end]
            return {"at": [text_hash(passage_text), start - passage.start, end - passage.start]}
    return {"at": [text_hash(text), start, end]}
