"""GENIA's nested mentions, from the original XML or from published token spans."""

import gzip
import json
import re
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from bioner_core.documents import Document, Mention
from bioner_core.learning.corpus_layouts.pieces import filled_lines, join_sentences

_GENIA_TYPE = re.compile(r"G#(protein|DNA|RNA|cell_line|cell_type)")


def read_genia(*files: Path) -> list[Document]:
    """The published development and test files, or the training abstracts of the original XML."""
    if len(files) == 1:
        records = groupby(
            map(json.loads, filled_lines(files[0])), key=lambda record: record["doc_id"]
        )
        return [
            join_sentences(name, [_genia_tokens(row) for row in rows]) for name, rows in records
        ]
    wanted = {line.strip() for line in filled_lines(files[1])}
    with gzip.open(files[0]) as file:
        articles = ElementTree.parse(file).getroot().iter("article")
    # By name, since the file holds one abstract twice.
    named = {article.findtext("articleinfo/bibliomisc"): article for article in articles}
    return [
        join_sentences(name, [_genia_sentence(sentence) for sentence in article.iter("sentence")])
        for name, article in named.items()
        if name in wanted
    ]


def _genia_tokens(record: dict[str, Any]) -> tuple[str, list[Mention]]:
    starts = [0, *accumulate(len(token) + 1 for token in record["tokens"])]
    return " ".join(record["tokens"]), [
        Mention(starts[span["start"]], starts[span["end"]] - 1, span["entity_type"])
        for span in record["entity_mentions"]
    ]


def _genia_sentence(element: Element, start: int = 0) -> tuple[str, list[Mention]]:
    """Coordinations, whose type begins with “(AND”, are discontinuous and are left out."""
    text, mentions = element.text or "", []
    for child in element:
        inner, found = _genia_sentence(child, start + len(text))
        text += inner + (child.tail or "")
        mentions += found
    if (match := _GENIA_TYPE.match(element.get("sem", ""))) and text.strip():
        first = start + len(text) - len(text.lstrip())
        mentions.append(Mention(first, start + len(text.rstrip()), match[1]))
    return text, mentions
