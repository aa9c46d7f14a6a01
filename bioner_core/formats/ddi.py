"""The XML of the DDI corpus: sentences with their drugs, and the pairs that interact."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bioner_core.documents import Document, Mention, Passage, Relation
from bioner_core.errors import InputError
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements

_OFFSETS = re.compile(r"\d{1,9}-\d{1,9}(;\d{1,9}-\d{1,9})*")
_UNTYPED = "int"
"""The corpus's type for an interaction of which no more is said."""


def read(source: Source) -> Iterator[Document]:
    for element in elements(source, ["document"]):
        texts: list[str] = []
        mentions: list[Mention] = []
        relations: list[Relation] = []
        passages: list[Passage] = []
        for sentence in element.iter("sentence"):
            text, start = sentence.get("text", ""), passages[-1].end + 1 if passages else 0
            with source.at(None, f"Sentence {sentence.get('id', len(texts) + 1)}"):
                sentence_mentions = [
                    _mention(entity, text, start, source) for entity in sentence.iter("entity")
                ]
                relations += _relations(sentence, {mention.id for mention in sentence_mentions})
            mentions += sentence_mentions
            texts.append(text)
            passages.append(Passage(start, start + len(text), "sentence"))
        name = element.get("id", source.stem)
        yield Document(
            " ".join(texts), id=name, mentions=mentions, relations=relations, passages=passages
        )


def _mention(entity: Element, sentence: str, shift: int, source: Source) -> Mention:
    offsets = entity.get("charOffset", "").replace(" ", "")
    if not _OFFSETS.fullmatch(offsets):
        raise InputError(f"charOffset must be like 0-6, not “{offsets[:40]}”.")
    # Its offsets include the last character.
    pieces = sorted(
        (int(first), int(last) + 1) for first, last in re.findall(r"(\d+)-(\d+)", offsets)
    )

    def placed(shift: int) -> Mention:
        ranges = [(start + shift, end + shift) for start, end in pieces]
        return Mention(
            ranges[0][0],
            ranges[-1][1],
            entity.get("type", ""),
            text=entity.get("text", ""),
            id=entity.get("id", ""),
            fragments=ranges if len(ranges) > 1 else [],
        )

    Document(sentence).check(placed(0))
    source.check_quotation(sentence, placed(0))
    return placed(shift)


def _relations(sentence: Element, ids: set[str]) -> Iterator[Relation]:
    for pair in sentence.iter("pair"):
        head, tail = pair.get("e1", ""), pair.get("e2", "")
        if not ids >= {head, tail}:
            raise InputError(f"A pair names “{tail if head in ids else head}”, which is no entity.")
        if pair.get("ddi", pair.get("interaction", "")).lower() == "true":
            yield Relation(pair.get("type") or _UNTYPED, head, tail)
