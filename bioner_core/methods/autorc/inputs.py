"""Showing one or two entities to the encoder, and finding the five pieces in what it reads."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from bioner_core.errors import ModelError
from bioner_core.methods.autorc.settings import AutoRcSettings
from bioner_core.models.subwords import NO_SHAPE, CutWord, EncoderInput, Subwords

Range = tuple[int, int]
# In trimming, an entity's own tokens count as so many times nearer than the context's.
_ENTITY_NEARNESS = 3


class Instance(NamedTuple):
    """The ranges are of `words`. A span to classify has no `second`."""

    words: Sequence[CutWord]
    first: Range
    second: Range | None

    @property
    def overlaps(self) -> bool:
        return bool(
            self.second and self.first[0] < self.second[1] and self.second[0] < self.first[1]
        )


class Rewritten(NamedTuple):
    input: EncoderInput
    pieces: tuple[Range, ...]
    """Five ranges of `input`: before, the first entity, between, the second entity, and after."""


class _Token(NamedTuple):
    id: int
    shape: int
    in_first: bool = False
    in_second: bool = False


class Rewriter:
    def __init__(self, subwords: Subwords, settings: AutoRcSettings) -> None:
        self._subwords, self._settings = subwords, settings
        self._markers: list[int] = []
        for marker in settings.markers:
            if (token := subwords.tokenizer.token_to_id(marker)) is None:
                raise ModelError(f"The marker “{marker}” is not one of the base's tokens.")
            self._markers.append(token)

    def __call__(self, instance: Instance, identification: str) -> Rewritten:
        """The instance as the encoder's input, with its entities marked by `identification`."""
        if identification == "entity_tokens" and instance.overlaps:
            raise ModelError("Entities that overlap cannot be replaced by placeholders.")
        tokens = self._trimmed(self._tokens(instance, identification))
        opening, closing = (
            [_Token(token_id, NO_SHAPE) for token_id in ids]
            for ids in (self._subwords.opening, self._subwords.closing)
        )
        tokens = opening + tokens + closing
        first, second = (
            _extent([token.in_first for token in tokens]),
            _extent([token.in_second for token in tokens]),
        )
        earlier, later = sorted([first, second]) if instance.second else (first, first)
        middle = (earlier[1], max(earlier[1], later[0]))
        pieces = ((0, earlier[0]), first, middle, second, (max(earlier[1], later[1]), len(tokens)))
        return Rewritten(
            EncoderInput([token.id for token in tokens], [token.shape for token in tokens], []),
            pieces,
        )

    def _tokens(self, instance: Instance, identification: str) -> list[_Token]:
        """The tokens near the entities, with the markers or placeholders of `identification`."""
        words, settings = instance.words, self._settings
        entities = [instance.first, instance.second or (0, 0)]
        # Each word has at least one sub-word, so words further off than this could never be kept.
        edges = [edge for entity in entities if entity[1] for edge in entity]
        reach = min(settings.context_subwords, settings.max_subwords)
        first, last = max(0, min(edges) - reach), min(len(words), max(edges) + reach)
        max_subwords, tokens = settings.max_subwords, []
        near = (
            range(max(first, edge - max_subwords), min(last, edge + max_subwords)) for edge in edges
        )
        for index in sorted(set().union(*near)):
            inside = [start <= index < end for start, end in entities]
            starting = [role for role in (0, 1) if inside[role] and entities[role][0] == index]
            ending = [role for role in (1, 0) if inside[role] and entities[role][1] == index + 1]
            ids, shape, _ = words[index]
            if identification == "entity_tokens" and any(inside):
                tokens += [self._marker(4 + role, role) for role in starting]
                continue
            marked = identification == "entity_markers"
            tokens += [self._marker(2 * role, role) for role in starting if marked]
            tokens += [_Token(token_id, shape, inside[0], inside[1]) for token_id in ids]
            tokens += [self._marker(2 * role + 1, role) for role in ending if marked]
        return tokens

    def _marker(self, index: int, role: int) -> _Token:
        return _Token(self._markers[index], NO_SHAPE, role == 0, role == 1)

    def _trimmed(self, tokens: list[_Token]) -> list[_Token]:
        """Cut to `max_subwords`: the outer contexts first, then the middle of what is left."""
        settings = self._settings
        room = settings.max_subwords - len(self._subwords.opening) - len(self._subwords.closing)
        start, end = _extent([token.in_first or token.in_second for token in tokens])
        core = tokens[start:end] if end - start <= room else _shortened(tokens[start:end], room)
        spare = room - len(core)
        before, after = (
            min(size, settings.context_subwords) for size in (start, len(tokens) - end)
        )
        before = min(before, max(spare // 2, spare - after))
        return (
            tokens[start - before : start] + core + tokens[end : end + min(after, spare - before)]
        )


def _extent(flags: list[bool]) -> Range:
    """The range from the first true flag to the last, or (0, 0) if there is none."""
    return (flags.index(True), len(flags) - flags[::-1].index(True)) if True in flags else (0, 0)


def _shortened(tokens: list[_Token], room: int) -> list[_Token]:
    """Keeps the tokens nearest to where an entity starts or ends, so markers always stay."""
    extents = (
        _extent([token.in_first for token in tokens]),
        _extent([token.in_second for token in tokens]),
    )
    edges = [edge for start, end in extents if end for edge in (start, end - 1)]

    def distance(index: int) -> float:
        is_entity = tokens[index].in_first or tokens[index].in_second
        return min(abs(index - edge) for edge in edges) / (_ENTITY_NEARNESS if is_entity else 1)

    return [tokens[index] for index in sorted(sorted(range(len(tokens)), key=distance)[:room])]


def starts_of(inputs: Sequence[EncoderInput]) -> list[int]:
    """Where each input starts when they are concatenated, and then their total length."""
    return list(accumulate((len(encoder_input.ids) for encoder_input in inputs), initial=0))
