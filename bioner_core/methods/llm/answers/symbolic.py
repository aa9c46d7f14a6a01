"""A line for each type that occurs: `protein: [IL-2] gene in T cells`."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from bioner_core.methods.llm.answers.reading import (
    UNKNOWN,
    UNMATCHED,
    Reading,
    Span,
    TypeNames,
    outer_first,
)
from bioner_core.text.words import one_line

NOTHING = "None"
_PART = re.compile(r"\\([\[\]\\])|(.)", re.DOTALL)


def shown(sentence: str) -> str:
    return re.sub(r"[\[\]\\]", r"\\\g<0>", sentence)


def heading(type_name: str) -> str:
    return f"{one_line(type_name)}: "


def writable(spans: Collection[Span]) -> list[Span]:
    """Brackets cannot show two mentions of one type that cross, so the later is left out."""
    kept: list[Span] = []
    for span in outer_first(spans):
        if not any(other.type == span.type and span.start < other.end < span.end for other in kept):
            kept.append(span)
    return kept


def write(sentence: str, spans: Collection[Span], types: Sequence[str]) -> str:
    lines, kept = [], writable(spans)
    for name in types:
        opened = Counter(span.start for span in kept if span.type == name)
        closed = Counter(span.end for span in kept if span.type == name)
        if opened:
            marked = (
                "[" * opened[place] + shown(character) + "]" * closed[place + 1]
                for place, character in enumerate(sentence)
            )
            lines.append(heading(name) + "".join(marked))
    return "\n".join(lines) or NOTHING


def with_empty_lines(
    answer: str, sentence: str, types: Sequence[str], added: Collection[str]
) -> tuple[str, list[range]]:
    """The answer with an unmarked line for each `added` type, and where those are announced."""
    written = iter(answer.split("\n"))
    pending, longer, announcements = next(written), "", []
    for name in types:
        start, line_break = len(longer), "\n" if longer else ""
        if name in added:
            announcements.append(range(start, start + len(line_break + heading(name).rstrip())))
            longer += line_break + heading(name) + shown(sentence)
        elif pending.startswith(heading(name)):
            longer, pending = longer + line_break + pending, next(written, "")
    return longer or answer, announcements


def read(answer: str, sentence: str, types: Sequence[str]) -> Reading:
    reading, names = Reading(), TypeNames(types)
    # Chat models add bullets and bold type.
    headed = re.compile(rf"[\s*`•-]*?({names.pattern})[\s*`]*[:：](?:\*\*)? *(.*)", re.DOTALL)
    for line in answer.split("\n"):
        if (match := headed.fullmatch(line)) and (name := names.named(match[1])):
            _read_line(match[2], name, sentence, reading)
        elif line.strip(" \r.`").casefold() not in ("", NOTHING.casefold()):
            reading.problems[UNKNOWN] += 1
    return reading


def _read_line(line: str, name: str, sentence: str, reading: Reading) -> None:
    """Adds to `reading` the mentions of the type `name`, which this line has in brackets."""
    copy: list[str] = []
    starts, marked = [], []
    for escaped, plain in _PART.findall(line):
        if plain == "[":
            starts.append(len(copy))
        elif plain != "]":
            copy.append(escaped or plain)
        elif starts:
            marked.append(Span(starts.pop(), len(copy), name))
        else:
            reading.problems[UNMATCHED] += 1
    reading.problems.update([UNMATCHED] * len(starts))
    reading.add_aligned(marked, "".join(copy), sentence)
