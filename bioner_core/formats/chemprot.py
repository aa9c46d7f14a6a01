"""BioCreative's ChemProt and DrugProt: abstracts, entities and relations, in files side by side."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from bioner_core.documents import Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source

# DrugProt's own file is named “abstracs”.
_ABSTRACTS = re.compile(r"abstract?s(?=(_gs)?\.tsv(\.gz)?$)", re.IGNORECASE)
_ARGUMENT = re.compile(r"arg\d:\s*", re.IGNORECASE)

Rows = defaultdict[str, list[tuple[int, list[str]]]]


def companions(name: str) -> list[str]:
    """For a file of abstracts: the names of its entities, then of its relations, best first."""
    if not _ABSTRACTS.search(name):
        return []
    scored = re.sub(r"_gs(?=\.tsv)", "", _ABSTRACTS.sub("gold_standard", name))
    return [_ABSTRACTS.sub("entities", name), scored, _ABSTRACTS.sub("relations", name)]


def read(source: Source) -> Iterator[Document]:
    companion_files = [source.beside(name) for name in companions(PurePath(source.name).name)]
    entities, *relation_files = companion_files or [None]
    if entities is None:
        raise source.error("Give …abstracts.tsv, with …entities.tsv and any relations beside it.")
    relations = next(filter(None, relation_files), None)
    mention_rows, relation_rows = _by_document(entities, (6,)), _by_document(relations, (4, 6))
    for _, (name, title, abstract) in _rows(source, (3,)):
        document = abstract_to_document(name, title, abstract)
        mentions = [_mention(document, entities, *row) for row in mention_rows.pop(name, [])]
        ids = {mention.id for mention in mentions}
        parsed = (
            _relation(ids, relations, *row) for row in relation_rows.pop(name, []) if relations
        )
        yield replace(document, mentions=mentions, relations=list(filter(None, parsed)))
    for file, unused_rows in ((entities, mention_rows), (relations, relation_rows)):
        if file and unused_rows:
            name, ((line, _), *_) = next(iter(unused_rows.items()))
            raise file.error(f"There is no abstract {name}.", line)
        if file:
            file.finish_notices()


def _rows(source: Source, column_counts: tuple[int, ...]) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells. A line must have one of the `column_counts`."""
    for number, line in source.lines():
        if not line.strip():
            continue
        cells = line.split("\t")
        while len(cells) > min(column_counts) and not cells[-1].strip():
            cells.pop()
        if len(cells) not in column_counts:
            wanted = " or ".join(map(str, column_counts))
            raise source.error(
                f"Expected {wanted} columns with tabs between, not {len(cells)}.", number
            )
        yield number, [cells[0].strip(), *cells[1:]]


def _by_document(source: Source | None, column_counts: tuple[int, ...]) -> Rows:
    rows: Rows = defaultdict(list)
    for number, (name, *cells) in _rows(source, column_counts) if source else ():
        rows[name].append((number, [cell.strip() for cell in cells]))
    return rows


def _mention(document: Document, source: Source, line: int, cells: list[str]) -> Mention:
    mention_id, type_name, start, end, text = cells
    with source.at(line):
        if not re.fullmatch(r"\d{1,15} \d{1,15}", f"{start} {end}"):
            raise InputError("The fourth and fifth columns must be offsets.")
        document.check(
            mention := Mention(int(start), int(end), type_name, text=text, id=mention_id)
        )
    source.check_quotation(document.text, mention, line)
    return mention


def _relation(ids: set[str], source: Source, line: int, cells: list[str]) -> Relation | None:
    """None for a relation that the task does not score. `ids` are its abstract's mentions'."""
    type_name, *details, first, second = cells
    head, tail = (_ARGUMENT.sub("", argument) for argument in (first, second))
    if not type_name:
        raise source.error("The relation has no type.", line)
    if not ids >= {head, tail}:
        raise source.error(f"Its abstract has no entity {tail if head in ids else head}.", line)
    if details and details[0].upper() == "N":
        source.notice(
            f"A relation of {type_name}, which the task does not score, is left out.", line
        )
        return None
    return Relation(type_name, head, tail, meta={"subtype": details[1]} if details else {})
