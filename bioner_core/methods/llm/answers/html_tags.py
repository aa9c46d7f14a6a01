"""One copy of the sentence, with tags: `<protein:IL-2>IL-2</protein:IL-2> gene in T cells`."""

import re
from collections import defaultdict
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

_ESCAPED = re.compile(r"\\([<>\\])")


def shown(sentence: str) -> str:
    return re.sub(r"[<>\\]", r"\\\g<0>", sentence)


def write(sentence: str, spans: Collection[Span], types: Sequence[str]) -> str:
    parts = list(map(shown, sentence))
    # Inner ones first, so that each outer one wraps them.
    for start, end, name in reversed(outer_first(spans)):
        tag = f"{one_line(name)}:{shown(sentence[start:end])}>"
        parts[start] = f"<{tag}{parts[start]}"
        parts[end - 1] += f"</{tag}"
    return "".join(parts)


def read(answer: str, sentence: str, types: Sequence[str]) -> Reading:
    reading, names = Reading(), TypeNames(types)
    part = rf"<(/?)({names.pattern}|[^<>:：]+)[:：]((?:\\.|[^<>\\])*+)>|\\([<>\\])|(.)"
    copy, marked = "", []
    starts: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for closing, written, text, escaped, plain in re.findall(part, answer, re.DOTALL):
        if not written:
            copy += escaped or plain
        elif not (name := names.named(written)):
            reading.problems[UNKNOWN] += 1
        elif not closing:
            starts[name, text].append(len(copy))
        elif open_starts := starts[name, text]:
            expected = len(copy) - len(_ESCAPED.sub(r"\1", text))
            start = open_starts.pop(open_starts.index(expected) if expected in open_starts else -1)
            marked.append(Span(start, len(copy), name))
        else:
            reading.problems[UNMATCHED] += 1
    reading.problems.update([UNMATCHED] * sum(map(len, starts.values())))
    reading.add_aligned(marked, copy, sentence)
    return reading
