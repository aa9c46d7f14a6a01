"""Which columns of a table hold a document's text and id, under the names that exports use."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bioner_core.documents import Document
from bioner_core.formats.citation_columns import (
    PMID_COLUMNS,
    cells_to_citation,
    find_citation_columns,
)
from bioner_core.formats.citations import find_doi, to_pmid
from bioner_core.formats.sections import sections_to_document
from bioner_core.formats.table_rows import heading, typed_id

# Each list is in order of preference, and spelt as `heading` gives it.
_TITLES = (
    *("title", "articletitle", "titles", "ti", "documenttitle", "primarytitle"),
    *("papertitle", "itemtitle", "studytitle", "brieftitle", "officialtitle"),
    *("titleprimary", "displayname"),
)
_ABSTRACTS = (
    *("abstract", "abstracttext", "abstractnote", "abstracts", "articleabstract"),
    *("paperabstract", "ab", "briefsummary", "notesabstract"),
)
_BODIES = (
    *("documenttext", "text", "sentence", "body", "content", "texts", "sentences", "fulltext"),
    *("bodytext", "detaileddescription"),
)
# Beside an abstract or a text, these are more likely to be somebody's remarks on it.
_FALLBACK_TEXTS = ("summary", "description", "paragraph", "passage", "abs", "snippet", "excerpt")
_MAIN_IDS = ("documentid", "docid", *PMID_COLUMNS, "id")
_OTHER_IDS = (
    *("nctnumber", "nctid", "externalid", "recordid", "articleid", "paperid", "pmcid"),
    *("doi", "eid", "pui", "utuniquewosid", "key"),
)
# In Web of Science's two-letter headers, ID holds keywords.
_WEB_OF_SCIENCE_IDS = ("pmid", "pm", "di", "ut")
_MISSING = ("[no abstract available]", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_IN_ENGLISH = re.compile(r"[\W_](?:en|eng|english)\W*$", re.IGNORECASE)
# These are long, but nobody expects them to be tagged.
_BIBLIOGRAPHIC = re.compile(
    r"(?:authors?(?:full)?(?:names|id)?|affiliations?|address(?:es)?|citation|editors?|copyright"
    r"|journal(?:book|name)?|(?:journal|source|publication)title|publisher)$"
)
_WORDS_OF_PROSE = 6
_MAX_LISTED = 8


@dataclass(frozen=True)
class TextColumns:
    header: Sequence[str]
    sections: dict[str, int]
    """The column of the "title", the "abstract" and the "text", for those that there are."""
    ids: list[int]
    """A row's id is the first of these that it fills."""
    spares: dict[str, list[int]]
    """Other columns for the title or the abstract, for a row that leaves the first empty."""

    @classmethod
    def of(cls, header: Sequence[str]) -> "TextColumns":
        exact = list(map(heading, header))
        in_any_language = (heading(_IN_ENGLISH.sub("", cell)) for cell in header)
        headings = [
            full if short in exact else short
            for full, short in zip(exact, in_any_language, strict=True)
        ]

        def columns_named(names: Iterable[str]) -> list[int]:
            return [headings.index(name) for name in names if name in headings]

        candidates = {
            "title": columns_named(_TITLES),
            "abstract": columns_named(_ABSTRACTS),
            "text": columns_named(_BODIES),
        }
        spares = {name: candidates[name][1:] for name in ("title", "abstract")}
        if not candidates["abstract"]:
            candidates["abstract"] = candidates.pop("text") or columns_named(_FALLBACK_TEXTS)
        is_web_of_science = "ti" in headings and ("pt" in headings or "ut" in headings)
        ids = columns_named(_WEB_OF_SCIENCE_IDS if is_web_of_science else (*_MAIN_IDS, *_OTHER_IDS))
        sections = {name: columns[0] for name, columns in candidates.items() if columns}
        return cls(header, sections, ids, spares)

    def row_id(self, cells: Sequence[str]) -> tuple[str, int | None]:
        """The id, and its column unless that is worth keeping under its own name, like a DOI."""
        if (column := _first_filled(cells, self.ids)) is None:
            return "", None
        cell, name = cells[column].strip(), heading(self.header[column])
        if name in PMID_COLUMNS:
            cell = to_pmid(cell) or cell
        elif name in ("doi", "di"):
            cell = find_doi([cell]) or cell
        return typed_id(cell), column if name in _MAIN_IDS else None

    def is_pubmed_record(self, cells: Sequence[str]) -> bool:
        """A PMID with its abstract. Rows of sentences or full text may rightly share a PMID."""
        id_column, abstract = (
            _first_filled(cells, self.ids),
            self._sections_of(cells).get("abstract"),
        )
        return (
            id_column is not None
            and heading(self.header[id_column]) in (*PMID_COLUMNS, "pm")
            and abstract is not None
            and heading(self.header[abstract]) in _ABSTRACTS
            and _is_filled(cells[abstract])
            and "text" not in self.sections
        )

    def _sections_of(self, cells: Sequence[str]) -> dict[str, int]:
        sections = dict(self.sections)
        for name, usual in self.sections.items():
            filled = _first_filled(cells, [usual, *self.spares.get(name, [])])
            sections[name] = usual if filled is None else filled
        return sections

    def document(self, cells: Sequence[str]) -> tuple[Document, list[int]]:
        """A row's document, with no `meta` yet, and the columns that it does not use."""
        sections = self._sections_of(cells)
        texts = {name: cells[column] for name, column in sections.items()}
        if len(texts) > 1:
            texts = {
                name: "" if text.strip().lower() in _MISSING else text
                for name, text in texts.items()
            }
        if "text" in texts and texts["abstract"].strip() in texts["text"]:
            del texts["abstract"]
        document_id, id_column = self.row_id(cells)
        document = sections_to_document(
            document_id, [(name, text, {}) for name, text in texts.items()], {}
        )
        if len(self.sections) == 1 and "title" not in self.sections:
            document = replace(document, passages=[])
        used = {id_column, *sections.values()}
        return document, [column for column in range(len(cells)) if column not in used]

    @cached_property
    def _citation_columns(self) -> dict[str, list[int]] | None:
        """None unless each row is a paper. Rows of sentences share their paper's ids."""
        headings = list(map(heading, self.header))
        abstract = self.sections.get("abstract")
        is_paper = (
            abstract is None or heading(_IN_ENGLISH.sub("", self.header[abstract])) in _ABSTRACTS
        )
        return find_citation_columns(headings) if is_paper else None

    def add_citation(self, document: Document, cells: Sequence[str]) -> None:
        """Beside the row's own columns, which keep their names and values in `meta`."""
        if self._citation_columns is None:
            return
        filled = [cell if _is_filled(cell) else "" for cell in cells]
        citation = cells_to_citation(filled, self._citation_columns)
        document.meta = citation.to_meta() | document.meta
        if citation.pmid and self.row_id(cells)[1] is None:
            document.id = citation.pmid

    def notice(self, unread: "UnreadText") -> str | None:
        """Which columns were read, unless that goes without saying."""
        names = [self.header[column].strip() for column in self.sections.values()]
        remarks = []
        if list(self.sections) == ["title"]:
            remarks.append("No abstracts were found.")
        if unread:
            remarks.append(f"Kept as extra fields, and not tagged: {quoted(unread.columns())}.")
            if "text" not in self.sections and "text" not in map(heading, names):
                remarks.append("A column is tagged if it is named “text”.")
        is_plain = {*map(heading, names)} <= {"title", "abstract", "text"}
        if is_plain and not remarks and "text" not in self.sections:
            return None
        return " ".join([f"The text is read from {quoted(names)}.", *remarks])


class UnreadText:
    """Notices prose in the columns that are not read as text."""

    def __init__(self) -> None:
        self._chars: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self._chars)

    def see(self, name: str, cell: str) -> None:
        if is_prose(cell) and not _BIBLIOGRAPHIC.search(heading(name)):
            self._chars[name] += len(cell)

    def columns(self) -> list[str]:
        """Their names, with the most text first."""
        return [name for name, _ in self._chars.most_common()]


def _is_filled(cell: str) -> bool:
    return cell.strip().lower() not in ("", *_MISSING)


def _first_filled(cells: Sequence[str], columns: Iterable[int]) -> int | None:
    return next((column for column in columns if _is_filled(cells[column])), None)


def is_prose(cell: str) -> bool:
    """A sentence or more. Chinese and Japanese have no spaces to count."""
    is_unspaced = len(cell) > 30 and len(cell.encode(errors="replace")) > 2 * len(cell)
    return is_unspaced or len(cell.split(maxsplit=_WORDS_OF_PROSE)) >= _WORDS_OF_PROSE


def quoted(names: Sequence[str]) -> str:
    """The names as a list for a message: “A”, “B” and “C”."""
    listed = [f"“{name[:60]}”" for name in names[:_MAX_LISTED]]
    if len(names) > _MAX_LISTED:
        listed.append(f"{len(names) - _MAX_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(listed[:-1]), listed[-1]]))
