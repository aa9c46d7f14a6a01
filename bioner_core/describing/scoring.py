"""Scoring a type's wordings against gold. Each is scored alone, so no other type moves it."""

import hashlib
from collections.abc import Generator, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from bioner_core.describing.type_sets import TypeSets, WordingScore
from bioner_core.documents import Document, EntityType
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError, LimitError
from bioner_core.evaluation.scores import score_documents
from bioner_core.models.tagger import Tagger, for_types
from bioner_core.text.section_choice import ALL_SECTIONS
from bioner_core.text.unlabelled import labelled_part

Place = tuple[int, int, int]
"""A document's index, and a range of its characters."""
_CONTEXT_CHARS = 50
_CHARS_BETWEEN_PROGRESS = 3000


@dataclass(frozen=True, slots=True)
class Shown:
    """A mention in its context, for display."""

    document: str
    before: str
    text: str
    after: str
    correct: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    key: str
    """What its scores are stored under."""
    wording: str
    against: str | None
    gained: list[Shown]
    lost: list[Shown]
    missed: list[Shown]
    wrong: list[Shown]


@dataclass(frozen=True, slots=True)
class Gold:
    """Documents that are labelled for one type, with only its mentions."""

    type: str
    documents: list[Document]

    @classmethod
    def of(cls, documents: Iterable[Document], type_name: str) -> "Gold":
        documents = list(map(labelled_part, documents))
        labelled = labelled_types(documents)
        if (name := matching_type(type_name, labelled)) is None:
            known = ", ".join(labelled[:20]) or "nothing"
            raise InputError(f"The gold is not labelled for “{type_name}”, but for {known}.")
        restricted = [
            replace(
                document,
                mentions=[mention for mention in document.mentions or [] if mention.type == name],
                relations=[],
                labelled_types=[name],
            )
            for document in documents
            if name in (document.labelled_types or [])
        ]
        return cls(name, restricted)

    def key(self, tagger: Tagger) -> str:
        digest = hashlib.sha256(ascii((tagger.manifest.sha256, tagger.manifest.settings)).encode())
        for document in self.documents:
            digest.update(ascii((document.text, sorted(_places([document])))).encode())
        return digest.hexdigest()[:16]


def labelled_types(documents: Iterable[Document]) -> list[str]:
    return sorted({name for document in documents for name in document.labelled_types or []})


def matching_type(name: str, names: Sequence[str]) -> str | None:
    def plain(type_name: str) -> str:
        return "".join(filter(str.isalnum, common_name(type_name))).casefold()

    return (
        name
        if name in names
        else next((other for other in names if plain(other) == plain(name)), None)
    )


def score_wording(
    sets: TypeSets, set_id: str, index: int, gold: Gold, tagger: Tagger, against: int | None = None
) -> Generator[float, None, Comparison]:
    """Scores a type's description, and stores that with its wording. Yields the share done.

    It is compared with the wording `against`: by default the latest one scored on this gold.
    """
    if not _places(gold.documents):
        raise InputError(f"The gold has no mention of “{gold.type}”, so there is nothing to find.")
    with sets.changing(set_id) as type_set:
        saved = type_set.at(index)
        saved.keep_wording()
    current, key = saved.to_entity_type(), gold.key(tagger)
    others = [wording for wording in saved.wordings if wording.text != current.description]
    earlier = [wording for wording in others if key in wording.scores][-1:] or others[-1:]
    if against is not None:
        earlier = [
            wording for wording in saved.wordings[against : against + 1] if wording in others
        ]
    taggers = {current.description: for_types(tagger, [current])}
    for wording in earlier:
        # A draft that was too long to use is passed over, unless it was asked for.
        with suppress(LimitError) if against is None else nullcontext():
            taggers[wording.text] = for_types(tagger, [EntityType(current.name, wording.text)])
    predicted: dict[str, list[Document]] = {text: [] for text in taggers}
    chars = 0
    for number, document in enumerate(gold.documents, start=1):
        for text, wording_tagger in taggers.items():
            predicted[text] += wording_tagger.tag(document, sections=ALL_SECTIONS)
        if (chars := chars + len(document.text)) >= _CHARS_BETWEEN_PROGRESS:
            chars = 0
            yield number / len(gold.documents)
    scores = {text: _score(gold, documents, current.name) for text, documents in predicted.items()}
    with sets.changing(set_id) as type_set:
        for wording in type_set.at(index).wordings:
            if wording.text in scores:
                wording.scores[key] = scores[wording.text]
    return _compared(gold, key, predicted)


def _score(gold: Gold, predicted: list[Document], name: str) -> WordingScore:
    pairs = zip(gold.documents, predicted, strict=True)
    overall = score_documents(pairs, type_map={name: gold.type}).overall
    return WordingScore.model_validate(overall, from_attributes=True)


def _compared(gold: Gold, key: str, predicted: dict[str, list[Document]]) -> Comparison:
    expected = _places(gold.documents)

    def shown(places: set[Place]) -> list[Shown]:
        return [
            Shown(
                (document := gold.documents[index]).id,
                _before(document.text, start),
                document.text[start:end],
                _after(document.text, end),
                (index, start, end) in expected,
            )
            for index, start, end in sorted(places)
        ]

    current, *earlier = predicted
    now, then = _places(predicted[current]), _places(predicted[(earlier or [current])[0]])
    differences = (now - then, then - now, expected - now, now - expected)
    return Comparison(key, current, earlier[0] if earlier else None, *map(shown, differences))


def _before(text: str, start: int) -> str:
    if start <= _CONTEXT_CHARS:
        return text[:start]
    return "…" + text[start - _CONTEXT_CHARS : start].split(" ", 1)[-1]


def _after(text: str, end: int) -> str:
    if len(text) - end <= _CONTEXT_CHARS:
        return text[end:]
    return text[end : end + _CONTEXT_CHARS].rsplit(" ", 1)[0] + "…"


def _places(documents: Sequence[Document]) -> set[Place]:
    return {
        (index, mention.start, mention.end)
        for index, document in enumerate(documents)
        for mention in document.mentions or []
    }
