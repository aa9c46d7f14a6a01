"""Finding the papers that several sources both hold, by PMID, PMC id, DOI or title.

A paper's full text is no duplicate of its abstract. Nor are two papers whose PMIDs differ, or
whose titles agree while their DOIs or years do not.
"""

import json
import re
import sqlite3
import unicodedata
import weakref
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from itertools import count
from typing import NamedTuple, Self

from bioner_core.documents import Document
from bioner_core.formats.citations import find_doi, find_pmcid, find_year, to_pmid
from bioner_core.passages import TITLE, is_full_text, section_of

_WORD = re.compile(r"[^\W_]+")
_SKETCH_WORDS = 16
_ALIKE_TEXTS = 0.4
"""The share of their words that two copies of an abstract have in common, at least."""
_ALIKE_TITLES = 80
_MAX_TITLE_CHARS = 300
# “Editorial” and “Authors' reply” are the titles of many papers.
_MIN_TITLE_WORDS = 3
_DISTINCTIVE_TITLE_WORDS = 5
# Bounds the work where thousands share a title.
_MAX_CANDIDATES = 20


class Paper(NamedTuple):
    """What is needed to recognise a document again, in a few hundred bytes."""

    id: str
    source: str
    title: str
    pmid: str
    pmcid: str
    doi: str
    year: str
    is_full_text: bool
    sketch: list[int]
    """The lowest hashes of the words after the title (MinHash). Empty for a title alone."""

    @classmethod
    def of(cls, document: Document, source: str = "") -> Self | None:
        """None for a text that is not a paper, having no passages, or neither title nor id."""
        passage = next(
            (passage for passage in document.passages if section_of(passage) == TITLE), None
        )
        title = document.text[passage.start : passage.end] if passage else ""
        pmid, pmcid, doi, year = (
            str(document.meta.get(key, "")) for key in ("pmid", "pmcid", "doi", "year")
        )
        ids = to_pmid(pmid), find_pmcid([pmcid]), find_doi([doi]).lower()
        if not document.passages or not (title or any(ids)):
            return None
        words = set(_WORD.findall(document.text[passage.end if passage else 0 :].lower()))
        hashes = (zlib.crc32(word.encode(errors="replace")) for word in words)
        return cls(
            document.id,
            source,
            title[:_MAX_TITLE_CHARS],
            *ids,
            year=find_year([year]),
            is_full_text=is_full_text(document),
            sketch=nsmallest(_SKETCH_WORDS, hashes),
        )

    def keys(self) -> dict[str, str]:
        """By the name that a person is shown, with the surest first."""
        words = _title_words(self.title)
        title = "".join(words) if len(words) >= _MIN_TITLE_WORDS else ""
        keys = {"PMID": self.pmid, "PMC id": self.pmcid, "DOI": self.doi, "title": title}
        return {name: key for name, key in keys.items() if key}


@dataclass(frozen=True, slots=True)
class Duplicate:
    """A document that is the same paper as an earlier one. Positions count from 0."""

    position: int
    id: str
    source: str
    title: str
    original_position: int
    original_id: str
    original_source: str
    matched_by: str
    """“PMID”, “PMC id”, “DOI” or “title”."""
    adds_abstract: bool
    """The earlier one is only a title."""
    texts_differ: bool
    """Both have an abstract or a body, with few words in common, as a translation has."""

    def __str__(self) -> str:
        this, original = (
            _named(self.id, self.source),
            _named(self.original_id, self.original_source),
        )
        return f"{this} has the same {self.matched_by} as {original}."


class DuplicateFinder:
    """Remembers papers in a temporary database, so that memory stays flat however many come."""

    def __init__(self) -> None:
        self._positions = count()
        # A generator that holds it may be resumed on another thread.
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.executescript(
            """CREATE TABLE papers (position INTEGER PRIMARY KEY, paper TEXT NOT NULL);
            CREATE TABLE keys (key TEXT, position INTEGER, PRIMARY KEY (key, position))
                WITHOUT ROWID;
            """
        )

    def see(self, paper: Paper | None) -> Duplicate | None:
        """For each document in turn. Finds any earlier copy, and remembers this one."""
        position = next(self._positions)
        if paper is None:
            return None
        if duplicate := self.find(paper, position):
            # A copy with no ids must not link two papers whose ids differ.
            query = "SELECT paper FROM papers WHERE position = ?"
            (stored,) = self._db.execute(query, [duplicate.original_position]).fetchone()
            original = Paper(*json.loads(stored))
            paper = paper._replace(pmid=paper.pmid or original.pmid, doi=paper.doi or original.doi)
        self.add(paper, position)
        return duplicate

    def find(self, paper: Paper, position: int) -> Duplicate | None:
        """Of several copies, the first that has more than a title."""
        copies = sorted(
            self._copies(paper, position),
            key=lambda copy: (copy.adds_abstract, copy.texts_differ),
        )
        return copies[0] if copies else None

    def add(self, paper: Paper, position: int) -> None:
        self._db.execute("REPLACE INTO papers VALUES (?, ?)", [position, json.dumps(paper)])
        keys = [(_index_key(paper, name, key), position) for name, key in paper.keys().items()]
        self._db.executemany("REPLACE INTO keys VALUES (?, ?)", keys)

    def forget(self, position: int) -> None:
        self._db.execute("DELETE FROM papers WHERE position = ?", [position])

    def _copies(self, paper: Paper, position: int) -> Iterator[Duplicate]:
        query = (
            "SELECT position, paper FROM keys JOIN papers USING (position) WHERE key = ? LIMIT ?"
        )
        for name, key in paper.keys().items():
            rows = self._db.execute(query, [_index_key(paper, name, key), _MAX_CANDIDATES])
            for earlier_position, stored in rows.fetchall():
                earlier = Paper(*json.loads(stored))
                if _is_same_paper(paper, earlier, name):
                    yield Duplicate(
                        *(position, paper.id, paper.source, paper.title),
                        *(earlier_position, earlier.id, earlier.source),
                        matched_by=name,
                        adds_abstract=bool(paper.sketch and not earlier.sketch),
                        texts_differ=_texts_agree(paper, earlier) is False,
                    )


def find_duplicates(documents: Iterable[Document]) -> list[Duplicate]:
    """Each document that is the same paper as an earlier one, by PMID, PMC id, DOI or title."""
    finder = DuplicateFinder()
    return list(filter(None, (finder.see(Paper.of(document)) for document in documents)))


def without_duplicates(
    documents: Iterable[Document], duplicates: Iterable[Duplicate] | None = None
) -> list[Document]:
    """One copy of each paper: the first that has an abstract.

    A copy whose text really differs stays, and so does an annotated one.
    """
    documents = list(documents)
    spare = {
        duplicate.original_position if duplicate.adds_abstract else duplicate.position
        for duplicate in (find_duplicates(documents) if duplicates is None else duplicates)
        if not duplicate.texts_differ
    }
    return [
        document
        for position, document in enumerate(documents)
        if position not in spare or document.mentions is not None
    ]


def _is_same_paper(paper: Paper, other: Paper, shared_key: str) -> bool:
    texts_agree = _texts_agree(paper, other)
    is_one_source = bool(paper.source) and paper.source == other.source
    # Within one file, texts that differ under one id or title are the parts of a paper.
    if _differ(paper.pmid, other.pmid) or (is_one_source and texts_agree is False):
        return False
    if shared_key == "DOI":
        # All the abstracts of a conference may have the DOI of their supplement.
        return bool(texts_agree) or _titles_agree(paper.title, other.title)
    if shared_key != "title":
        return True
    if _differ(paper.doi, other.doi) or _differ(paper.pmcid, other.pmcid):
        return False
    if paper.year and other.year:
        # A paper that was online in December is in print in January.
        if abs(int(paper.year) - int(other.year)) > 1:
            return False
    elif is_one_source:
        # With no year, it may be a table of notes under one heading.
        return False
    return bool(texts_agree) or len(_title_words(paper.title)) >= _DISTINCTIVE_TITLE_WORDS


def _texts_agree(paper: Paper, other: Paper) -> bool | None:
    """None if either is only a title."""
    if not paper.sketch or not other.sketch:
        return None
    sample = nsmallest(_SKETCH_WORDS, {*paper.sketch, *other.sketch})
    shared = set(sample).intersection(paper.sketch, other.sketch)
    return len(shared) >= _ALIKE_TEXTS * len(sample)


def _titles_agree(title: str, other: str) -> bool:
    """One may lack its subtitle, or spell out a Greek letter. A missing one cannot disagree."""
    # It is slow to import, and every command loads this module.
    from rapidfuzz.fuzz import partial_ratio

    words, other_words = "".join(_title_words(title)), "".join(_title_words(other))
    return not (words and other_words) or partial_ratio(words, other_words) >= _ALIKE_TITLES


def _title_words(title: str) -> list[str]:
    """Without case, accents or punctuation. Each Chinese character counts as a word."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title.casefold()))
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", plain)


def _differ(value: str, other: str) -> bool:
    return bool(value and other) and value != other


def _index_key(paper: Paper, name: str, key: str) -> str:
    return ascii((paper.is_full_text, name, key))


def _named(document_id: str, source: str) -> str:
    return f"{document_id} in {source}" if source else document_id
