"""Tagging by asking a language model about each sentence, wherever that model runs."""

import copy
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self

from bioner_core.documents import Document, EntityType, Mention
from bioner_core.limits import Limits
from bioner_core.methods.llm.answers import ANSWER_FORMATS
from bioner_core.methods.llm.answers.reading import Reading, Span
from bioner_core.methods.llm.pieces import document_pieces
from bioner_core.methods.llm.prompts import tagging_prompt
from bioner_core.methods.llm.settings import LlmSettings
from bioner_core.models.chat_client import Prompt
from bioner_core.models.manifest import Manifest
from bioner_core.models.tagger import Found, Tagger

CUT_SHORT = "answers that were cut short"
_KEPT_EXCHANGES = 200
# JSON and HTML spend several tokens on a mention for each of the sentence's.
_COPIES_IN_OTHER_FORMATS = 10


@dataclass
class Exchange:
    prompt: Prompt
    answer: str
    reading: Reading
    scores: dict[Span, float] = field(default_factory=dict)


class LlmTagger(Tagger):
    def __init__(self, manifest: Manifest, *, memory_bytes: int = 0) -> None:
        super().__init__(manifest, memory_bytes=memory_bytes)
        self.settings = LlmSettings.model_validate(manifest.settings)
        self.first_exchanges: list[Exchange] = []
        """For display: the prompts and answers of the first document tagged with these types."""

    @property
    def relative_work(self) -> float:
        return 100

    @property
    def type_names(self) -> list[str]:
        return [entity_type.name for entity_type in self.manifest.types]

    def with_settings(self, **changes: Any) -> Self:
        """A tagger with these settings changed, which shares this one's model."""
        other = self._for_types(self.manifest.types)
        other.settings = LlmSettings.model_validate(self.settings.model_dump() | changes)
        return other

    def _for_types(self, types: list[EntityType]) -> Self:
        Limits.from_environment().check("types", len(types), f"A set of {len(types):,} types")
        other = copy.copy(self)
        other.manifest = self.manifest.model_copy(update={"types": types})
        other.first_exchanges = []
        return other

    @abstractmethod
    def _ask(self, sentences: Sequence[str]) -> list[Exchange]: ...

    def _prompt(self, sentence: str) -> Prompt:
        return tagging_prompt(sentence, self.manifest.types, self.settings)

    def _max_answer_tokens(self, sentence_tokens: int) -> int:
        """Enough tokens for any valid answer, since one that is cut loses its last mentions."""
        names = sum(len(name.encode()) + 4 for name in self.type_names)
        is_symbolic = self.settings.answers == "symbolic"
        copies = len(self.type_names) + 1 if is_symbolic else _COPIES_IN_OTHER_FORMATS
        return names + copies * (sentence_tokens + 8)

    def _read(self, sentence: str, answer: str, *, is_whole: bool) -> Exchange:
        reading = ANSWER_FORMATS[self.settings.answers].read(answer, sentence, self.type_names)
        if not is_whole:
            reading.problems[CUT_SHORT] += 1
        if not answer.strip():
            reading.problems["empty answers"] += 1
        return Exchange(self._prompt(sentence), answer, reading)

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        return map(self._tag_document, documents)

    def _tag_document(self, document: Document) -> Found:
        mentions: list[Mention] = []
        problems: Counter[str] = Counter()
        exchanges: list[Exchange] = []
        for piece_mentions, exchange in self._answered(document):
            mentions += piece_mentions
            problems += exchange.reading.problems
            if len(exchanges) < _KEPT_EXCHANGES:
                exchanges.append(exchange)
        self.first_exchanges = self.first_exchanges or exchanges
        listed = "; ".join(f"{problem}: {count:,}" for problem, count in problems.items())
        notice = f"Some of what {self.manifest.name} wrote could not be used ({listed})."
        return Found(mentions, [notice] if problems else [])

    def _answered(self, document: Document) -> Iterator[tuple[list[Mention], Exchange]]:
        """For each piece of the document: its mentions, and its prompt and answer."""
        # A batch holds one document's sentences, since its other rows shift a model's rounding.
        pieces = document_pieces(document, max_bytes=self.settings.sentence_bytes)
        while batch := list(islice(pieces, self.settings.sentences_at_once)):
            exchanges = self._ask([piece.text for piece in batch])
            for piece, exchange in zip(batch, exchanges, strict=True):
                mentions = (
                    piece.to_mention(span, exchange.scores.get(span))
                    for span in exchange.reading.spans
                )
                yield [mention for mention in mentions if mention.start in piece.decides], exchange
