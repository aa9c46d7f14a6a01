"""Labelled documents as prompts with their answers, and the order in which those are learnt."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from bioner_core.documents import Document, EntityType
from bioner_core.methods.llm.answers import ANSWER_FORMATS
from bioner_core.methods.llm.pieces import document_pieces
from bioner_core.methods.llm.prompts import tagging_prompt
from bioner_core.methods.llm.settings import LlmSettings
from bioner_core.models.chat_client import Prompt

_BATCHES_SORTED_TOGETHER = 30


class Example(NamedTuple):
    prompt: Prompt
    answer: str
    types: tuple[str, ...]
    sentence: str
    marked_types: frozenset[str]


def document_examples(
    document: Document, types: Sequence[EntityType], settings: LlmSettings, lost: Counter[str]
) -> Iterator[Example]:
    """`types` are those that it is labelled for. `lost` counts the mentions that no answer has."""
    answers, names = ANSWER_FORMATS[settings.answers], [entity_type.name for entity_type in types]
    mentions = [mention for mention in document.mentions or [] if mention.type in names]
    lost["are discontinuous"] += sum(bool(mention.fragments) for mention in mentions)
    by_start = defaultdict(list)
    for mention in (mention for mention in mentions if not mention.fragments):
        by_start[mention.start].append(mention)
    unseen = {mention.id for group in by_start.values() for mention in group}
    for piece in document_pieces(document, max_bytes=settings.sentence_bytes):
        near = (mention for place in piece.places for mention in by_start.get(place, ()))
        placed = {mention.id: span for mention in near if (span := piece.to_span(mention))}
        unseen -= placed.keys()
        spans = answers.writable({*placed.values()})
        lost["cross another of their type"] += len({*placed.values()}) - len(spans)
        prompt = tagging_prompt(piece.text, types, settings)
        answer, marked = answers.write(piece.text, spans, names), (span.type for span in spans)
        yield Example(prompt, answer, tuple(names), piece.text, frozenset(marked))
    lost["span sentences"] += len(unseen)


def favouring_rare(examples: Sequence[Example], count: int, random: Random) -> list[Example]:
    """A sample in which an example weighs the inverse of its rarest type's share of them all."""
    with_type = Counter(name for example in examples for name in example.marked_types)

    def drawn_at(example: Example) -> float:
        rarest = min((with_type[name] for name in example.marked_types), default=len(examples))
        return random.expovariate(len(examples) / rarest)

    return sorted(examples, key=drawn_at)[:count]


def mixed_batches(
    languages: Sequence[str], shapes: Sequence[Any], size: int, random: Random
) -> list[list[int]]:
    """Each example once, with the languages spread evenly, in batches of similar shape."""
    by_language: Mapping[str, list[int]] = defaultdict(list)
    for index in random.sample(range(len(languages)), len(languages)):
        by_language[languages[index]].append(index)
    # Where each example falls, from 0 to 1, if its language's examples are spaced evenly.
    shares = {
        index: (rank + 0.5) / len(indexes)
        for indexes in by_language.values()
        for rank, index in enumerate(indexes)
    }
    spread, batches = sorted(shares, key=shares.__getitem__), []
    for first in range(0, len(spread), size * _BATCHES_SORTED_TOGETHER):
        pool = spread[first : first + size * _BATCHES_SORTED_TOGETHER]
        in_order = {
            name: iter(
                sorted(
                    (index for index in pool if languages[index] == name), key=shapes.__getitem__
                )
            )
            for name in by_language
        }
        ordered = [next(in_order[languages[index]]) for index in pool]
        pool_batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
        batches += random.sample(pool_batches, len(pool_batches))
    return batches
