"""JSON Lines with `tokens` and `ner_tags`, as Hugging Face's datasets have them."""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, BinaryIO

from bioner_core.documents import Document, Mention, Passage
from bioner_core.errors import InputError
from bioner_core.formats.conll import SENTENCE, tagged_sentences
from bioner_core.formats.json_records import Record, read_records, to_name
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source
from bioner_core.formats.tags import is_tag, tags_to_spans

TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "bio_tags", "ner_labels")


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def recognises(record: Record) -> bool:
    """Prodigy's tokens are objects. Beside a `text`, `labels` may classify the whole of it."""
    tokens, tags = record.peek("tokens"), record.peek(*TAG_KEYS)
    if not isinstance(tokens, list) or any(isinstance(token, dict) for token in tokens):
        return False
    has_tag_for_each = isinstance(tags, list) and len(tags) == len(tokens) and _are_plain(tags)
    return record.has("ner_tags") or has_tag_for_each or (tags is None and not record.has("text"))


def _are_plain(tags: list[Any]) -> bool:
    return not any(isinstance(tag, list | dict) for tag in tags)


def parse(record: Record, source: Source, line: int | None) -> Iterator[Document]:
    tokens = [to_name(token, "tokens") for token in record.take(list, "tokens")]
    tags = record.take(list, *TAG_KEYS, default=None)
    if tags is not None and len(tags) != len(tokens):
        raise InputError(f"There are {len(tokens):,} tokens, and {len(tags):,} tags.")
    given_text = record.peek("text")
    starts = _starts_in(given_text, tokens) if isinstance(given_text, str) else None
    if starts is None:
        text, starts = " ".join(tokens), [0, *accumulate(len(token) + 1 for token in tokens)]
        passages = [Passage(0, len(text), SENTENCE)]
    else:
        text, passages = record.take(str, "text"), []
    mentions = None
    if tags is not None:
        mentions = [
            Mention(starts[first], starts[last - 1] + len(tokens[last - 1]), type_name)
            for first, last, type_name in tags_to_spans([_tag(tag) for tag in tags])
        ]
    document_id = record.name("id", default="")
    yield Document(text, id=document_id, mentions=mentions, passages=passages, meta=record.meta())


def _starts_in(text: str, tokens: list[str]) -> list[int] | None:
    """None if the tokens are not the text's own, as where they were put into lower case."""
    starts, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        starts.append(start)
        position = start + len(token)
    return starts


def _tag(value: Any) -> str:
    tag = to_name(value, "ner_tags").strip()
    if tag.lstrip("-").isdecimal():
        raise InputError(
            f"The tag {tag} is a number, and the file does not say what it stands for. Give the "
            "dataset's Parquet file, which does, or replace the numbers with tags such as B-Gene."
        )
    if not tag or value is None:
        raise InputError("A tag is empty. Write O for a token outside any mention.")
    if len(tag) == 1 or tag[1] == "-":
        tag = tag[0].upper() + tag[1:]
    # A bare type name continues any mention of that type.
    return tag if is_tag(tag) or (tag[0] in "BIESLU" and tag[1:2] == "-") else f"I-{tag}"


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    """A document a line. One that nobody has looked at has no `ner_tags`."""
    for document in documents:
        rows = [row for sentence in tagged_sentences(document, losses) for row in sentence]
        if not rows:
            losses.add("documents without a word", document.id)
            continue
        tokens, tags = zip(*rows, strict=True)
        if document.text != " ".join(tokens):
            losses.add("the spacing of a text, so that its offsets change")
        if document.passages != [Passage(0, len(document.text), SENTENCE)]:
            losses.add("the edges of passages", count=len(document.passages))
        record: dict[str, Any] = {"id": document.id, "tokens": tokens}
        if document.mentions is not None:
            record["ner_tags"] = tags
        output.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
