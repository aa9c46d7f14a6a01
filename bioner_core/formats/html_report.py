"""A report to read in any browser: one file, with no script and nothing to fetch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import BinaryIO

from bioner_core import paths
from bioner_core.documents import Document, Mention
from bioner_core.entity_types.colours import type_colour
from bioner_core.formats.losses import Losses
from bioner_core.text.plurals import counted

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Mentions</title><style>
:root { color-scheme: light dark; --ink: light-dark(#111, #fff); }
body { display: flex; flex-direction: column; max-width: 54rem; margin: 2rem auto;
  padding: 0 1rem; font-family: system-ui, sans-serif; }
/* The totals are known last, and shown first. */
header { order: -1; }
article { padding-bottom: 1.2rem; border-top: 1px solid #8884; }
h2, li, summary, article > p { font-size: 0.85rem; opacity: 0.75; }
%s</style></head><body>
"""
_MAX_DEPTH = 12


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    output.write((_HEAD % paths.bundled("assets/mentions.css").read_text("utf-8")).encode())
    totals: Counter[str] = Counter()
    count = 0
    for document in documents:
        count += 1
        totals.update(mention.type for mention in document.mentions or [])
        output.write(_article(document, losses).encode())
    legend = " ".join(
        f'<mark style="--colour:{type_colour(name)}" data-label="{escape(name)}">{total:,}</mark>'
        for name, total in totals.most_common()
    )
    heading = f"{counted(totals.total(), 'mention')} in {counted(count, 'document')}"
    output.write(
        f'<header><h1>{heading}</h1><p class="marked-text">{legend}</p></header>'
        "</body></html>\n".encode()
    )


def _article(document: Document, losses: Losses) -> str:
    names = {mention.id: mention.text for mention in document.mentions or []}
    relations = "".join(
        f"<li>{escape(names.get(relation.head, relation.head))} <b>{escape(relation.type)}</b> "
        f"{escape(names.get(relation.tail, relation.tail))}</li>"
        for relation in document.relations
    )
    if relations:
        relations = f"<details><summary>Relations</summary><ul>{relations}</ul></details>"
    notices = list(document.notices)
    if document.mentions is None:
        notices.append("Not annotated.")
    return "".join(
        [
            f"<article><h2>Document {escape(document.id)}</h2>",
            *(f"<p>{escape(notice)}</p>" for notice in notices),
            '<div class="marked-text">',
            *_marked(document, losses),
            "</div>",
            relations,
            "</article>\n",
        ]
    )


@dataclass
class _OpenMark:
    end: int
    mention: Mention
    content: list[str] = field(default_factory=list)
    height: int = 0
    """How many levels of marks it holds."""


def _marked(document: Document, losses: Losses) -> Iterator[str]:
    """Nested marks. Where two mentions cross, the inner mark is closed and opened again."""
    opening: defaultdict[int, list[tuple[int, Mention]]] = defaultdict(list)
    edges = {len(document.text)}
    for mention in document.mentions or []:
        for start, end in mention.ranges:
            opening[start].append((end, mention))
            edges.update((start, end))
    stack: list[_OpenMark] = []
    position = 0
    top: list[str] = []
    for edge in sorted(edges):
        (stack[-1].content if stack else top).append(escape(document.text[position:edge]))
        position, reopened = edge, []
        while any(mark.end == edge for mark in stack):
            closed = stack.pop()
            content = "".join(closed.content)
            markup = _mark(closed.mention, content, closed.height, labelled=closed.end == edge)
            if stack:
                stack[-1].content.append(markup)
                stack[-1].height = max(stack[-1].height, closed.height + 1)
            else:
                top.append(markup)
            if closed.end > edge:
                reopened.append((closed.end, closed.mention))
        for end, mention in sorted(reopened + opening[edge], key=lambda piece: -piece[0]):
            if len(stack) < _MAX_DEPTH:
                stack.append(_OpenMark(end, mention))
            else:
                losses.add_mention(f"mentions nested over {_MAX_DEPTH} deep", document, mention)
    yield from top


def _mark(mention: Mention, content: str, height: int, *, labelled: bool) -> str:
    score = [] if mention.score is None else [f"score {mention.score:.2f}"]
    whole = [f"“{mention.text}”"] if mention.fragments else []
    descriptions = {
        candidate.id: f"{candidate.id} {candidate.name} ({candidate.score:.2f})"
        for candidate in mention.candidates
    }
    concepts = [descriptions.get(concept_id, concept_id) for concept_id in mention.concept_ids]
    title = escape(" · ".join([mention.type, *whole, *score, *concepts]))
    label = f' data-label="{escape(mention.type)}"' if labelled else ""
    style = f"--colour:{type_colour(mention.type)};--height:{height}"
    return f'<mark style="{style}" title="{title}"{label}>{content}</mark>'
