"""brat standoff: a `.txt` and an `.ann` file for each document, in a folder or a zip archive."""

import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from bioner_core.documents import Document, Mention, Relation
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.attributes import text_to_value
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source

OTHER_LINES = "brat_lines"
"""The key of `Document.meta` that carries events and equivalences through unchanged."""
# brat wants `database:id`, so a bare id gets this database.
_NO_DATABASE = "Concept:"
_MENTION = re.compile(
    r"(T\S*)\s+(\S+) +(\d{1,15} +\d{1,15}(?: *; *\d{1,15} +\d{1,15})*)(?:\s(.*))?", re.DOTALL
)
_BARE_EVENT = re.compile(r"E\S*\s+\S+:T\S+\s*")
_LINE = re.compile(r"[^\s](?:[^\r\n\x0b\x0c\x1c-\x1e\x85\u2028\u2029]*[^\s])?")


def read(source: Source) -> Iterator[Document]:
    given_annotations = source.name.endswith(".ann")
    text_file = source.sibling(".txt") if given_annotations else source
    annotations = source if given_annotations else source.sibling(".ann")
    if text_file is None:
        raise source.error("brat needs the .txt file of the same name beside it. Give both.")
    document = Document(text_file.document_text(), id=source.stem)
    yield _annotated(document, annotations) if annotations else document


def _annotated(document: Document, source: Source) -> Document:
    """The document, with the annotations of the `.ann` file that `source` reads."""
    mentions: dict[str, Mention] = {}
    lines = [(number, line) for number, line in source.lines() if line.strip()]
    # Mentions first, since other lines may refer to one that comes later.
    for number, line in sorted(lines, key=lambda pair: not _MENTION.fullmatch(pair[1])):
        with source.at(number):
            if match := _MENTION.fullmatch(line):
                if match[1] in mentions:
                    raise InputError(f"The id {match[1]} is used twice.")
                mentions[match[1]] = mention = _mention(match, document)
                source.check_quotation(document.text, mention, number)
            else:
                _apply_line(line, mentions, document)
    return replace(document, mentions=list(mentions.values()))


def _joined_across_lines(pieces: Iterable[tuple[int, ...]], text: str) -> list[tuple[int, int]]:
    """brat cuts a mention at a line break. That is layout, not a discontinuous mention."""
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(pieces):
        gap = text[ranges[-1][1] : start] if ranges else ""
        wrapped = gap.isspace() and not _LINE.fullmatch(f"x{gap}x")
        ranges.append((ranges.pop()[0] if wrapped else start, end))
    return ranges


def _mention(match: re.Match[str], document: Document) -> Mention:
    pieces = (tuple(map(int, part.split())) for part in match[3].split(";"))
    ranges = _joined_across_lines(pieces, document.text)
    fragments = ranges if len(ranges) > 1 else []
    mention = Mention(
        ranges[0][0], ranges[-1][1], match[2], text=match[4] or "", id=match[1], fragments=fragments
    )
    document.check(mention)
    return mention


def _apply_line(line: str, mentions: dict[str, Mention], document: Document) -> None:
    """Add what a line other than a mention says. Lines that we cannot use are kept in `meta`."""
    if _BARE_EVENT.fullmatch(line):
        document.meta.setdefault(OTHER_LINES, []).append(line)
        return
    name, *words = line.split()
    if len(words) < 2 or not re.fullmatch(r"[RNAME#]\S*|\*", name):
        raise InputError(
            f"“{line[:60]}” is not a brat annotation, like “T1⇥Gene 0 5⇥BRCA1”. "
            "The file may be cut off."
        )
    target = mentions.get(words[1])
    ends = [word.partition(":")[2] for word in words[1:3]]
    if name[0] == "R" and len(ends) == 2 and all(end in mentions for end in ends):
        document.relations.append(Relation(words[0], ends[0], ends[1]))
    elif name[0] == "N" and target and len(words) > 2:
        target.concept_ids.append(words[2].removeprefix(_NO_DATABASE))
    elif name[0] in "AM" and target:
        target.attributes[words[0]] = text_to_value(words[0], " ".join(words[2:]) or "true")
    elif name[0] == "#" and target and "note" not in target.meta:
        target.meta["note"] = "".join(line.split(None, 3)[3:])
    else:
        document.meta.setdefault(OTHER_LINES, []).append(line)


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(documents, losses):
            archive.writestr(name, content)


def write_folder(documents: Iterable[Document], folder: Path, losses: Losses) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BionerError(f"{folder} is in use. Name a new or empty folder, or a .zip file.")
    with TemporaryDirectory() as staging:
        for name, content in _files(documents, losses):
            Path(staging, name).write_bytes(content.encode())
        folder.mkdir(parents=True, exist_ok=True)
        for file in Path(staging).iterdir():
            shutil.move(file, folder)


def _files(documents: Iterable[Document], losses: Losses) -> Iterator[tuple[str, str]]:
    """The name and content of each file to write, with `annotation.conf` last."""
    taken: set[str] = set()
    types: set[str] = set()
    relation_types: set[str] = set()
    attribute_values: defaultdict[str, set[str]] = defaultdict(set)
    for number, document in enumerate(documents, start=1):
        name = re.sub(r"[^\w.-]|^[._]+", "-", document.id)[:60] or str(number)
        while name.casefold() in taken:
            name = f"{name}-{number}"
        taken.add(name.casefold())
        if document.id and name != document.id:
            losses.add("document ids that cannot name a file", f"{document.id} is now {name}")
        losses.add_document_details(document, {OTHER_LINES})
        # Reading strips one byte-order mark, so a text that starts with one needs a second.
        byte_order_mark = "\ufeff" if document.text.startswith("\ufeff") else ""
        yield f"{name}.txt", byte_order_mark + document.text
        if document.mentions is not None:
            yield (
                f"{name}.ann",
                "".join(f"{line}\n" for line in _annotation_lines(document, losses)),
            )
            types.update(_without_spaces(mention.type) for mention in document.mentions)
            relation_types.update(_without_spaces(relation.type) for relation in document.relations)
            for mention in document.mentions:
                for key, value in mention.attributes.items():
                    choices = [_without_spaces(value)] if isinstance(value, str) else []
                    attribute_values[_without_spaces(key)].update(choices)
    attributes = [
        f"{name}\tArg:<ENTITY>" + (f", Value:{'|'.join(sorted(values))}" if values else "")
        for name, values in sorted(attribute_values.items())
    ]
    relations = [f"{name}\tArg1:<ENTITY>, Arg2:<ENTITY>" for name in sorted(relation_types)]
    overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    sections = ["[entities]", *sorted(types), "[relations]", overlap, *relations]
    yield "annotation.conf", "\n".join([*sections, "[events]", "[attributes]", *attributes, ""])


def _annotation_lines(document: Document, losses: Losses) -> Iterator[str]:
    """The lines of the document's `.ann` file."""
    mentions = document.mentions or []
    other_lines = [str(line) for line in document.meta.get(OTHER_LINES, [])]
    used = {mention.id for mention in mentions} | {line.split("\t")[0] for line in other_lines}
    counters = {kind: count(1) for kind in "TRNA#"}

    def new_id(kind: str) -> str:
        return next(name for number in counters[kind] if (name := f"{kind}{number}") not in used)

    ids: dict[str, str] = {}
    for mention in mentions:
        ranges = [
            line.span()
            for start, end in mention.ranges
            for line in _LINE.finditer(document.text, start, end)
        ]
        if not ranges:
            losses.add_mention("mentions of white space", document, mention)
            continue
        if _joined_across_lines(ranges, document.text) != mention.ranges:
            losses.add_mention(
                "white space at the edge of a mention or fragment", document, mention
            )
        keeps_id = re.fullmatch(r"T\d+", mention.id) and mention.id not in ids
        name = ids[mention.id] = mention.id if keeps_id else new_id("T")
        if not keeps_id:
            losses.add("mention ids that are not like T1; they are renumbered")
        offsets = ";".join(f"{start} {end}" for start, end in ranges)
        text = " ".join(document.text[start:end] for start, end in ranges)
        yield f"{name}\t{_without_spaces(mention.type, losses)} {offsets}\t{text}"
        for concept_id in mention.concept_ids:
            prefix = "" if ":" in concept_id else _NO_DATABASE
            reference = prefix + _without_spaces(concept_id, losses)
            yield f"{new_id('N')}\tReference {name} {reference}\t{text}"
        for key, value in mention.attributes.items():
            if not value:
                losses.add("attributes set to no, which brat cannot tell from unset ones", key)
                continue
            ending = "" if value is True else f" {_without_spaces(value, losses)}"
            yield f"{new_id('A')}\t{_without_spaces(key, losses)} {name}{ending}"
        if note := mention.meta.get("note"):
            yield f"{new_id('#')}\tAnnotatorNotes {name}\t{' '.join(str(note).split())}"
        losses.add_details("mentions", mention.meta.keys() - {"note"})
    for relation in document.relations:
        if relation.head in ids and relation.tail in ids:
            ends = f"Arg1:{ids[relation.head]} Arg2:{ids[relation.tail]}"
            yield f"{new_id('R')}\t{_without_spaces(relation.type, losses)} {ends}"
            losses.add_details("relations", relation.meta)
        else:
            losses.add("relations between concept ids", f"document {document.id}")
    yield from other_lines


def _without_spaces(name: str, losses: Losses | None = None) -> str:
    word = re.sub(r"\s", "_", name)
    if losses and word != name:
        losses.add("spaces in types, ids and attributes, written as _", name)
    return word
