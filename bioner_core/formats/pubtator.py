"""PubTator: `id|t|title`, `id|a|abstract`, then a tab-separated line a mention or relation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import BinaryIO

from bioner_core.documents import Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.formats.concept_ids import ids_field, set_ids, split_ids
from bioner_core.formats.losses import Losses
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source, unlabelled_if_bare

EXTRA_COLUMNS = "pubtator_columns"
# BioRED's fifth column, which its BioC files hold in an infon of this name.
_NOVEL = "novel"
_TEXT_LINE = re.compile(r"([^|\t]+)\|([taTA])\|(.*)", re.DOTALL)
_OFFSET = re.compile(r" *-?\d{1,15} *")
_LINE_BREAK = re.compile(r"[\r\n]")
_FIELD_BREAK = re.compile(r"[\t\r\n]")


@dataclass
class _Block:
    """The numbered lines of one document. `rows` are its annotations, split into columns."""

    id: str
    line: int
    title: str = ""
    abstract: str | None = None
    lines: list[tuple[int, str]] = field(default_factory=list)
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


def read(source: Source) -> Iterator[Document]:
    def documents() -> Iterator[Document]:
        for block in _blocks(source):
            with source.one_document(block.line):
                yield _document(block, source)

    return unlabelled_if_bare(documents())


def _blocks(source: Source) -> Iterator[_Block]:
    """Groups the file's lines by document."""
    block = None
    for number, line in source.lines(checked=False):
        if not line.strip():
            continue
        if match := _TEXT_LINE.fullmatch(line):
            name, is_title = match[1].strip(), match[2].lower() == "t"
            if is_title or not block or block.id != name or block.abstract is not None:
                if block:
                    yield block
                block = _Block(name, number)
            if is_title:
                block.title = match[3]
            else:
                block.abstract = match[3]
            block.lines.append((number, line))
        elif block is None and "\t" not in line:
            source.check_line(line, number)
            source.notice(f"“{line[:60]}” comes before the first document, and is passed.", number)
        elif block is None or (columns := line.split("\t"))[0].strip() != block.id:
            with source.one_document(number):
                source.check_line(line, number)
                source.stray_line(
                    f"“{line[:60]}” is neither a title (id|t|…), an abstract (id|a|…) nor a "
                    "tab-separated annotation of the document above it. The file may be cut off.",
                    number,
                )
        else:
            block.lines.append((number, line))
            block.rows.append((number, columns))
    if block:
        if block.abstract is None and not block.rows:
            source.notice(f"{block.id} has no abstract line. The file may be cut off.", block.line)
        yield block


def _document(block: _Block, source: Source) -> Document:
    for number, line in block.lines:
        source.check_line(line, number)
    document = abstract_to_document(block.id, block.title, block.abstract or "")
    for passage in document.passages:
        # So that an export reads back unchanged. The passages' types name their sections.
        passage.meta.clear()
    if block.abstract and not block.title:
        # The space after an empty title counts in the offsets.
        abstract = replace(document.passages[0], start=1, end=len(document.text) + 1)
        document = replace(document, text=f" {document.text}", passages=[abstract])
    mentions = []
    for number, columns in block.rows:
        with source.at(number):
            if len(columns) > 1 and _OFFSET.fullmatch(columns[1]):
                mention = _mention(columns)
                document.check(mention)
                source.check_quotation(document.text, mention, number)
                mentions.append(mention)
            else:
                document.relations.append(_relation(columns))
    return replace(document, mentions=mentions)


def _mention(columns: list[str]) -> Mention:
    if len(columns) < 5 or not _OFFSET.fullmatch(columns[2]):
        raise InputError(
            "A mention needs id, start, end, text and type, with tabs between them. "
            "The file may be cut off."
        )
    _, start, end, text, type_name = columns[:5]
    mention = Mention(int(start), int(end), type_name.strip(), text=text)
    set_ids(mention, "".join(columns[5:6]).strip())
    if any(map(str.strip, columns[6:])):
        mention.meta[EXTRA_COLUMNS] = columns[6:]
    return mention


def _relation(columns: list[str]) -> Relation:
    if len(columns) < 4:
        raise InputError("A relation needs id, type and two concept ids. The file may be cut off.")
    meta: dict[str, object] = {}
    if columns[4:] in (["Novel"], ["No"]):
        meta[_NOVEL] = columns[4]
    elif any(map(str.strip, columns[4:])):
        meta[EXTRA_COLUMNS] = columns[4:]
    type_name, head, tail = map(str.strip, columns[1:4])
    return Relation(type_name, head, tail, meta=meta)


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    for number, document in enumerate(documents, start=1):
        name = re.sub(r"[|\t\r\n]", "_", document.id).strip() or str(number)
        if document.id and name != document.id:
            losses.add("pipes, tabs and outer spaces in document ids", document.id)
        text, breaks = _LINE_BREAK.subn(" ", document.text)
        losses.add("line breaks, each written as a space", count=breaks)
        title_end = _title_end(document, text, losses)
        lines = [f"{name}|t|{text[:title_end]}", f"{name}|a|{text[title_end + 1 :]}"]
        for row in [*_mention_rows(document, losses), *_relation_rows(document, losses)]:
            lines.append("\t".join(_FIELD_BREAK.sub(" ", str(cell)) for cell in [name, *row]))
        output.write("\n".join([*lines, "", ""]).encode())


def _title_end(document: Document, text: str, losses: Losses) -> int:
    """Where the title ends: at a space, which reading puts back between title and abstract."""
    passages = document.passages
    end = len(text)
    if passages:
        first = passages[0]
        cut = 0 if (first.start, first.type) == (1, "abstract") else first.end
        end = cut if text[cut : cut + 1] == " " and cut + 1 < len(text) else end
    kept = [(0, end, "title"), (end + 1, len(text), "abstract")]
    kept += [(start, stop, "") for start, stop, _ in kept]
    lost = sum((passage.start, passage.end, passage.type) not in kept for passage in passages)
    losses.add("passages other than a title and an abstract", count=lost)
    return end


def _mention_rows(document: Document, losses: Losses) -> Iterator[list[object]]:
    for mention in document.mentions or []:
        if len(mention.ranges) > 1:
            losses.add_mention("discontinuous mentions", document, mention)
            continue
        losses.add_details("mentions", mention.meta.keys() - {EXTRA_COLUMNS})
        ids, extra = ids_field(mention), _extra_columns(mention)
        if split_ids(ids) != mention.concept_ids or _FIELD_BREAK.search(ids + mention.type):
            losses.add_mention("separators inside a type or concept id", document, mention)
        row = [mention.start, mention.end, mention.text, mention.type]
        yield [*row, ids, *extra] if ids or extra else row


def _relation_rows(document: Document, losses: Losses) -> Iterator[list[object]]:
    """PubTator relates concept ids, so a relation between mentions is written with theirs."""
    concepts = {mention.id: mention.concept_ids for mention in document.mentions or []}
    for relation in document.relations:
        heads, tails = (concepts.get(end, [end]) for end in (relation.head, relation.tail))
        where = f"{relation.type} in document {document.id}"
        if len(heads) != 1 or len(tails) != 1 or _OFFSET.fullmatch(relation.type):
            losses.add("relations between mentions without one concept id each", where)
            continue
        if [*heads, *tails] != [relation.head, relation.tail]:
            losses.add("which mentions a relation joins; it joins their concept ids", where)
        losses.add_details("relations", relation.meta.keys() - {EXTRA_COLUMNS, _NOVEL})
        novelty = [relation.meta[_NOVEL]] if _NOVEL in relation.meta else []
        yield [relation.type, *heads, *tails, *novelty, *_extra_columns(relation)]


def _extra_columns(annotation: Mention | Relation) -> list[object]:
    columns = annotation.meta.get(EXTRA_COLUMNS, [])
    return columns if isinstance(columns, list) else [columns]
