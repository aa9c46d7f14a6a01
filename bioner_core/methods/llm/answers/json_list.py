"""A list of objects with `start_idx`, `end_idx`, `type` and `entity`."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from bioner_core.methods.llm.answers.reading import (
    MISPLACED,
    UNKNOWN,
    Reading,
    Span,
    TypeNames,
    outer_first,
)

_BROKEN = "parts that are not JSON"
# With no object inside it, so that a list which is cut short or wrapped still gives its items.
_OBJECT = re.compile(r'\{(?:[^{}"]|"(?:\\.|[^"\\])*+")*+\}')


def write(sentence: str, spans: Collection[Span], types: Sequence[str]) -> str:
    items = [
        {"start_idx": start, "end_idx": end, "type": name, "entity": sentence[start:end]}
        for start, end, name in outer_first(spans)
    ]
    return json.dumps(items, ensure_ascii=False)


def read(answer: str, sentence: str, types: Sequence[str], *, lenient: bool = True) -> Reading:
    """An item whose offsets miss its text moves to the nearest occurrence, if `lenient`."""
    reading, names = Reading(), TypeNames(types)
    for item in _items(answer, reading):
        start, text = item.get("start_idx"), item.get("entity")
        if not (name := names.named(str(item.get("type")))):
            reading.problems[UNKNOWN] += 1
            continue
        text = text if isinstance(text, str) and text.strip() else ""
        places = [
            offset for offset in range(len(sentence)) if text and sentence.startswith(text, offset)
        ]
        if not lenient:
            places = [
                offset
                for offset in places
                if (offset, offset + len(text)) == (start, item.get("end_idx"))
            ]
        if places and isinstance(start, int):
            _, place = min((abs(offset - start), offset) for offset in places)
            reading.spans.add(Span(place, place + len(text), name))
        else:
            reading.problems[MISPLACED] += 1
    return reading


def _items(answer: str, reading: Reading) -> Iterator[dict[str, Any]]:
    for item_text in _OBJECT.findall(answer):
        try:
            yield json.loads(item_text)
        except (ValueError, RecursionError):
            reading.problems[_BROKEN] += 1
    if not re.search(r"\[[\s,]*\]", _OBJECT.sub("", answer)):
        reading.problems[_BROKEN] += 1
