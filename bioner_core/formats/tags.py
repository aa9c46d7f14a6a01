"""Flat tag sequences, such as `B-Gene I-Gene O`, and the spans of tokens that they stand for."""

import re
from collections.abc import Iterable, Sequence

Span = tuple[int, int, str]

UNNAMED_TYPE = "Entity"
_TAG = re.compile(r"O|[BIESLU](?:[-_]\S+)?")


def is_tag(text: str) -> bool:
    return _TAG.fullmatch(text) is not None


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix, with BILOU's letters as IOBES's, and its type."""
    prefix = {"L": "E", "U": "S"}.get(tag[0], tag[0])
    return prefix, "" if prefix == "O" else tag[2:] or UNNAMED_TYPE


def tags_to_spans(tags: Sequence[str]) -> list[Span]:
    """Reads IOB1, IOB2, IOBES and BILOU. An `I` that continues nothing starts a span."""
    spans: list[Span] = []
    open_type = ""
    for index, tag in enumerate(tags):
        prefix, type_name = split_tag(tag)
        if prefix in "IE" and type_name == open_type:
            spans[-1] = (spans[-1][0], index + 1, type_name)
        elif prefix != "O":
            spans.append((index, index + 1, type_name))
        open_type = type_name if prefix in "BI" else ""
    return spans


def spans_to_tags(spans: Iterable[Span], length: int) -> list[str]:
    """IOB2 tags for spans that do not overlap."""
    tags = ["O"] * length
    for start, end, type_name in spans:
        tags[start:end] = [f"B-{type_name}", *[f"I-{type_name}"] * (end - start - 1)]
    return tags
