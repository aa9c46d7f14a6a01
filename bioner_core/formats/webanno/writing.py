"""From documents to WebAnno TSV, on INCEpTION's built-in layer of named entities."""

import re
import zipfile
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import BinaryIO

from bioner_core.documents import Document, Mention
from bioner_core.formats.concept_ids import ids_field, split_ids
from bioner_core.formats.conll import sentence_cuts, tokens_cut_at_mentions
from bioner_core.formats.losses import Losses
from bioner_core.formats.webanno.syntax import (
    DOCUMENT_MARK,
    NAMED_ENTITY,
    escape_text,
    escape_value,
    utf16_length,
)

_SPAN_LAYER = f"#T_SP={NAMED_ENTITY}|identifier|value"
_RELATION_LAYER = f"#T_RL=webanno.custom.Relation|label|BT_{NAMED_ENTITY}"


@dataclass(frozen=True)
class _Span:
    mention: Mention
    tokens: range
    number: int


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    """One file, which INCEpTION takes for one text. Reading parts the documents again."""
    # The header must say whether any document has relations.
    for line in _File(list(documents), losses).lines():
        output.write(f"{line}\n".encode())


def write_archive(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    """A zip archive with a file for each document."""
    taken: set[str] = set()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, document in enumerate(documents, start=1):
            name = re.sub(r"[^\w-]+", "_", document.id).strip("_")[:100] or "document"
            while name.casefold() in taken:
                name = f"{name}-{number}"
            taken.add(name.casefold())
            lines = list(_File([document], losses).lines())
            if any(line.startswith("#Text=") for line in lines):
                archive.writestr(f"{name}.tsv", "".join(f"{line}\n" for line in lines))


class _File:
    def __init__(self, documents: Sequence[Document], losses: Losses) -> None:
        self._documents, self._losses = documents, losses
        # INCEpTION refuses a file that declares a layer which the project lacks.
        self._has_spans = any(document.mentions is not None for document in documents)
        self._has_relations = self._has_spans and any(document.relations for document in documents)
        self._sentence_count, self._span_numbers, self._offset = 0, count(1), 0

    def lines(self) -> Iterator[str]:
        yield "#FORMAT=WebAnno TSV 3.3"
        yield from [_SPAN_LAYER] if self._has_spans else []
        yield from [_RELATION_LAYER] if self._has_relations else []
        yield ""
        for document in self._documents:
            yield from self._document_lines(document)

    def _document_lines(self, document: Document) -> Iterator[str]:
        text, tokens = document.text, tokens_cut_at_mentions(document, document.mentions or [])
        if not tokens:
            self._losses.add("documents without a word", document.id)
            return
        if self._has_spans and document.mentions is None:
            self._losses.add("that a document is unlabelled", document.id)
        spans = list(self._spans(document, tokens))
        inside = {index for span in spans for index in span.tokens[1:]}
        sentences = list(pairwise(sentence_cuts(document, tokens, inside)))
        token_ids = [
            f"{number}-{index - first + 1}"
            for number, (first, last) in enumerate(sentences, start=self._sentence_count + 1)
            for index in range(first, last)
        ]
        self._sentence_count += len(sentences)
        cells = self._cells(document, spans, token_ids)
        position, loses_spacing = 0, tokens[-1][1] < len(text)
        for first, last in sentences:
            loses_spacing |= bool(text[position : tokens[first][0]].strip(" "))
            # Reading fills a gap with spaces, so here each of its characters is one unit.
            self._offset += tokens[first][0] - position
            position = tokens[first][0]
            yield ""
            if not first:
                yield f"#Sentence.id={escape_text(DOCUMENT_MARK + document.id)}"
            for line in text[position : tokens[last - 1][1]].split("\n"):
                yield f"#Text={escape_text(line)}"
            for index in range(first, last):
                start, end = tokens[index]
                begin = self._offset + utf16_length(text[position:start])
                self._offset, position = begin + utf16_length(text[start:end]), end
                place = [token_ids[index], f"{begin}-{self._offset}", escape_value(text[start:end])]
                yield "\t".join([*place, *cells[index], ""])
        self._offset += 1
        if loses_spacing:
            self._losses.add("line breaks and other spacing between and after sentences")

    def _spans(self, document: Document, tokens: list[tuple[int, int]]) -> Iterator[_Span]:
        starts = [start for start, _ in tokens]
        for mention in document.mentions or []:
            first, last = bisect_left(starts, mention.start), bisect_left(starts, mention.end)
            if len(mention.ranges) > 1:
                self._losses.add_mention("discontinuous mentions", document, mention)
            elif first == last:
                self._losses.add_mention("mentions of white space", document, mention)
            else:
                if (tokens[first][0], tokens[last - 1][1]) != (mention.start, mention.end):
                    self._losses.add_mention("white space at a mention's edge", document, mention)
                if split_ids(ids_field(mention)) != mention.concept_ids:
                    self._losses.add_mention("separators inside a concept id", document, mention)
                yield _Span(mention, range(first, last), next(self._span_numbers))

    def _cells(
        self, document: Document, spans: list[_Span], token_ids: list[str]
    ) -> list[list[str]]:
        """For each token: its spans' ids and types, and its relations' types and heads."""
        stacks: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for span in spans:
            values = (ids_field(span.mention), span.mention.type)
            for index in span.tokens:
                for column, value in enumerate(values):
                    stacks[index, column].append(f"{escape_value(value) or '*'}[{span.number}]")
        by_id = {span.mention.id: span for span in spans}
        in_text_order = [span.mention.id for span in sorted(spans, key=lambda span: span.tokens[0])]
        if document.relations and in_text_order != [
            f"T{position + 1}" for position in range(len(spans))
        ]:
            self._losses.add("the ids by which relations name mentions; they are renumbered")
        for relation in document.relations:
            if (head := by_id.get(relation.head)) and (tail := by_id.get(relation.tail)):
                self._losses.add_details("relations", relation.meta)
                stacks[tail.tokens[0], 2].append(escape_value(relation.type) or "*")
                source = f"{token_ids[head.tokens[0]]}[{head.number}_{tail.number}]"
                stacks[tail.tokens[0], 3].append(source)
            else:
                what = "relations that do not join two of its mentions"
                self._losses.add(what, f"{relation.type} in document {document.id}")
        width = 4 if self._has_relations else 2 if self._has_spans else 0
        return [
            ["|".join(stacks.get((index, column), "_")) for column in range(width)]
            for index in range(len(token_ids))
        ]
