"""BibTeX and BibLaTeX. bibtexparser is given one entry at a time, so a file of any size streams."""

import logging
import re
from collections.abc import Iterator

from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Block, Entry, ParsingFailedBlock, String
from bibtexparser.splitter import Splitter

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.citations import (
    Citation,
    doi_addresses,
    find_doi,
    find_pmcid,
    find_pmid,
    find_year,
    to_pmid,
)
from bioner_core.formats.references.latex import latex_to_text, without_braces
from bioner_core.formats.references.records import Fields, Reference
from bioner_core.formats.source import Source

_BLOCK_START = re.compile(r"[\s\ufeff]*@\w+[ \t]*[{(]")
_MARK = re.compile(r'\\.|[{}"#]', re.DOTALL)
_PROSE = ("title", "subtitle", "abstract", "journal", "journaltitle", "booktitle")

# It logs a broken entry, which would be printed beside our own message.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read(source: Source) -> Iterator[Document]:
    abbreviations: dict[str, str] = {}
    count = 0
    for lines in _block_lines(source):
        first_line = lines[0][0]
        with source.one_document(first_line):
            for number, line in lines:
                source.check_line(line, number)
            for block in map(
                _usable, Splitter("\n".join(line for _, line in lines)).split().blocks
            ):
                if isinstance(block, String):
                    value = _expanded(block.value, abbreviations, source)
                    abbreviations[block.key.lower()] = value
                elif isinstance(block, Entry):
                    count += 1
                    reference = _to_reference(block, abbreviations, source)
                    yield reference.to_document(source, count, first_line)


def _block_lines(source: Source) -> Iterator[list[tuple[int, str]]]:
    lines: list[tuple[int, str]] = []
    for number, line in source.lines(checked=False):
        if lines and _BLOCK_START.match(line):
            yield lines
            lines = []
        # An entry that is commented out stays out, though BibTeX itself would read it.
        if not re.match(r"\s*%+\s*(?:@|\w+\s*=)", line):
            lines.append((number, line.lstrip("\ufeff")))
    yield from filter(None, [lines])


def _usable(block: Block) -> Block:
    if not isinstance(block, ParsingFailedBlock):
        return block
    # Scopus repeats field names, which the library reports as a failure.
    if block.ignore_error_block:
        return _usable(block.ignore_error_block)
    opening = (block.raw or "").partition("\n")[0][:60]
    raise InputError(
        f"The entry “{opening}” lacks a brace, a quote or a comma, or the file is cut off."
    )


def _expanded(value: str, abbreviations: dict[str, str], source: Source) -> str:
    """A value is pieces joined by `#`: each in braces, in quotes, or an `@string`'s name."""
    cuts, depth, is_quoted = [-1], 0, False
    for mark in _MARK.finditer(value):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        is_quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not is_quoted:
            cuts.append(mark.start())
    pieces, length = [], 0
    for start, end in zip(cuts, [*cuts[1:], len(value)], strict=True):
        piece = value[start + 1 : end].strip()
        is_enclosed = piece[:1] + piece[-1:] in ("{}", '""')
        pieces.append(piece[1:-1] if is_enclosed else abbreviations.get(piece.lower(), piece))
        length += len(pieces[-1])
        source.limits.check("document_chars", length, "A field")
    return "".join(pieces)


def _to_reference(entry: Entry, abbreviations: dict[str, str], source: Source) -> Reference:
    fields = Fields()
    fields.add("entry_type", entry.entry_type)
    fields.add("citation_key", entry.key)
    authors = []
    for field in entry.fields:
        name, value = field.key.lower(), _expanded(field.value, abbreviations, source)
        if name == "author":
            names = split_multiple_persons_names(value)
            authors += [" ".join(latex_to_text(person).split()) for person in names]
        elif name != "file":  # That is a path on its owner's disk.
            fields.add(name, latex_to_text(value) if name in _PROSE else without_braces(value))
    addresses = fields.peek("url", "eprint", "howpublished")
    notes = fields.peek("note", "unique-id", "annote")
    is_pubmed_eprint = "pubmed" in "".join(fields.peek("eprinttype", "archiveprefix")).lower()
    pmids = fields.peek("pmid", "pubmed_id", "pubmed-id", "pubmedid", "pubmed")
    pmids += fields.peek("eprint") if is_pubmed_eprint else []
    citation = Citation(
        pmid=next(filter(None, map(to_pmid, pmids)), "") or find_pmid([*addresses, *notes]),
        pmcid=find_pmcid([*fields.peek("pmcid", "pmc"), *addresses, *notes]),
        doi=find_doi([*fields.peek("doi"), *doi_addresses(addresses)]),
        year=find_year(fields.peek("year", "date")),
        journal=fields.take_first("journal", "journaltitle", "booktitle"),
        authors=authors,
    )
    title = ": ".join(filter(None, [fields.take_text("title"), fields.take_text("subtitle")]))
    return Reference(title, fields.take_text("abstract"), citation, fields, entry.key)
