"""A report to read in any browser: one file, with no script and nothing to fetch."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape
from typing import BinaryIO

from bioner_core import paths
from bioner_core.documents import Document, Mention
from bioner_core.entity_types.colours import type_colour
from bioner_core.formats.attributes import attributes_to_label
from bioner_core.formats.html_layout import blocks_markup, outline_markup
from bioner_core.formats.losses import Losses
from bioner_core.text.layout import DRAWN_DETAILS, is_paper, layout
from bioner_core.text.outline import outline
from bioner_core.text.plurals import counted
from bioner_core.text.segments import segment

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
nav ol { display: flex; flex-wrap: wrap; gap: 0.2rem 1.2rem; padding: 0; list-style: none; }
%s</style></head><body>
"""
_MAX_DEPTH = 12


def is_report(head: bytes) -> bool:
    """Whether a web page is one of these reports, whose mentions would be lost in reading it."""
    return head.startswith(_HEAD.partition("<title")[0].encode())


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    output.write((_HEAD % paths.bundled("assets/mentions.css").read_text("utf-8")).encode())
    totals: Counter[str] = Counter()
    count = 0
    for document in documents:
        count += 1
        totals.update(mention.type for mention in document.mentions or [])
        output.write(_article(document, f"document-{count}", losses).encode())
    legend = " ".join(
        f'<mark style="--colour:{type_colour(name)}" data-label="{escape(name)}">{total:,}</mark>'
        for name, total in totals.most_common()
    )
    heading = f"{counted(totals.total(), 'mention')} in {counted(count, 'document')}"
    output.write(
        f'<header><h1>{heading}</h1><p class="marked-text">{legend}</p></header>'
        "</body></html>\n".encode()
    )


def notebook_markup(document: Document) -> str:
    """One document with its styles. Its labels take the notebook's ink, light or dark."""
    style = paths.bundled("assets/mentions.css").read_text("utf-8")
    article = _article(document, "document", Losses("notebook"))
    heading = ".bioner-document h2 { font-size: 0.85rem; opacity: 0.75; }"
    # The second class keeps Jupyter's MathJax from taking dollar signs in the text for a formula.
    opening = '<div class="bioner-document tex2jax_ignore" style="--ink: currentColor">'
    return f"{opening}<style>{style}{heading}</style>{article}</div>"


def _article(document: Document, anchor: str, losses: Losses) -> str:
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
            *_text(document, anchor, losses),
            relations,
            "</article>\n",
        ]
    )


def _text(document: Document, anchor: str, losses: Losses) -> Iterator[str]:
    details = (key for passage in document.passages for key in passage.meta)
    losses.add_details("passages", (key for key in details if key not in DRAWN_DETAILS))
    sections = outline(document, document.unlabelled_ranges)
    blocks = layout(document, segment(document), (section.start for section in sections))
    edges = [*(block.start for block in blocks), len(document.text)]
    pieces: list[list[tuple[int, int, Mention]]] = [[] for _ in blocks]
    for mention in document.mentions or []:
        for start, end in mention.ranges:
            for index in range(bisect_right(edges, start) - 1, bisect_right(edges, end - 1)):
                pieces[index].append(
                    (max(start, edges[index]), min(end, edges[index + 1]), mention)
                )
    contents = [
        "".join(_marked(document, edges[index], edges[index + 1], pieces[index], losses))
        for index in range(len(blocks))
    ]
    yield outline_markup(document, sections, anchor)
    yield '<div class="marked-text paper">' if is_paper(blocks) else '<div class="marked-text">'
    yield from blocks_markup(document, blocks, contents, sections, anchor)
    yield "</div>"


@dataclass
class _OpenMark:
    end: int
    mention: Mention
    content: list[str] = field(default_factory=list)
    height: int = 0
    """How many levels of marks it holds."""


def _marked(
    document: Document,
    block_start: int,
    block_end: int,
    pieces: list[tuple[int, int, Mention]],
    losses: Losses,
) -> Iterator[str]:
    """Nested marks. Where two mentions cross, the inner mark is closed and opened again."""
    opening: defaultdict[int, list[tuple[int, Mention]]] = defaultdict(list)
    edges = {block_end}
    for start, end, mention in pieces:
        opening[start].append((end, mention))
        edges.update((start, end))
    stack: list[_OpenMark] = []
    position = block_start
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
    shown = " · ".join(filter(None, [mention.type, attributes_to_label(mention.attributes)]))
    label = f' data-label="{escape(shown)}"' if labelled else ""
    style = f"--colour:{type_colour(mention.type)};--height:{height}"
    return f'<mark style="{style}" title="{title}"{label}>{content}</mark>'
