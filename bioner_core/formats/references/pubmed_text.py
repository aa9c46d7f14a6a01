"""PubMed's “Abstract (text)” and “Summary (text)”, which are laid out for people to read.

No part of an abstract has a label. It is known by its place among the record's paragraphs:
citation, title, authors, affiliations, abstract, copyright, and last the ids.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from bioner_core.documents import Document
from bioner_core.formats.citations import Citation, find_doi, find_pmcid, find_pmid, find_year
from bioner_core.formats.references.records import Fields, Reference
from bioner_core.formats.source import Source

_NUMBER = re.compile(r"^\d+[.:] ")
_DATE = r"\. (?P<year>(?:1[5-9]|20)\d\d)(?: [A-Z][a-z]{2}|[;:.(-])"
_CITATION = re.compile(rf"(?P<journal>.{{1,250}}?){_DATE}")
_END_OF_SUMMARY = re.compile(rf"(?<=[.?!]) (?P<journal>[^.?!]{{1,250}}){_DATE}")
_LONGEST_GROUP_CHARS = 300
_RETRACTED = "RETRACTED ARTICLE"
_IDS = re.compile(r"(?:(?:DOI|PMCID): ?\n?\S+\n)*PMID: *\d+")
_NAME = r"(?:[^\s,.:;]+ ){1,5}[^\W\d_a-z]{1,4}(?: (?:Jr|Sr|\d(?:st|nd|rd|th)))?"
_AUTHORS = re.compile(rf"{_NAME}(?:, [^,;]+)*(?:; .*)?\.")
_AFFILIATION_MARK = re.compile(r"\((?:\d+|#)\)")
_LINKS = (
    "Comment|Erratum|Update|Retraction|Republished|Reprint|Expression of concern|Dataset"
    "|Corrected and republished|Retracted and republished|Summary for patients|Original report"
)
# The paragraphs that are not the abstract, by the name that each gets in `meta`.
_ASIDES = {
    "language": re.compile(r"\[Article in [^\]]*\]"),
    "no_authors": re.compile(r"\[No authors listed\]"),
    "affiliations": re.compile(r"Author information:"),
    "collaborators": re.compile(r"(?:Collaborators|Contributors):"),
    "related": re.compile(rf"(?:{_LINKS})(?: \w+)? (?:in|on|of|for|from)\n", re.IGNORECASE),
    "copyright": re.compile(r"\([cC]\) ?\d{4}|(?:Crown )?Copyright\b|Published by |.{0,40}©"),
    "conflicts": re.compile(r"Conflict of interest statement:"),
    "book": re.compile(r"In: |[A-Z][\w ]{1,30} \([A-Z]\w+\): [^;]{1,200};\s\d{4}"),
}


def read(source: Source) -> Iterator[Document]:
    for count, (line, paragraphs) in enumerate(_records(source), start=1):
        with source.one_document(line):
            for paragraph in paragraphs:
                source.check_line(paragraph, line)
            is_summary = _is_summary(paragraphs[0])
            reference = _from_summary(paragraphs[0]) if is_summary else _from_abstract(paragraphs)
            if not reference.citation.pmid:
                source.notice("The record has no PMID, so the file may be cut off.", line)
            yield reference.to_document(source, count, line)


def recognises(text: str) -> bool:
    """It opens with a number or a citation, and a paragraph of ids soon follows."""
    paragraphs = re.split(r"\n\s*\n", "\n".join(line.strip() for line in text.splitlines()))
    if any(_is_summary(paragraph) for paragraph in paragraphs[:3]):
        return True
    if any(_IDS.match(paragraph) for paragraph in paragraphs[2:25]):
        return any(map(_opens_record, paragraphs[:4]))
    # A consortium's authors and addresses can fill all of the head that we are given.
    has_affiliations = any(_ASIDES["affiliations"].match(part) for part in paragraphs[3:6])
    is_by_many = len(paragraphs) > 2 and len(_AFFILIATION_MARK.findall(paragraphs[2])) > 50
    return bool(_NUMBER.match(text)) and (has_affiliations or is_by_many)


def _paragraphs(source: Source) -> Iterator[tuple[int, str]]:
    for is_filled, group in groupby(source.lines(checked=False), lambda row: bool(row[1].strip())):
        if is_filled:
            numbers, lines = zip(*group, strict=True)
            yield numbers[0], "\n".join(line.lstrip("\ufeff").strip() for line in lines)


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """A record ends with its PMID, or with a statement of conflicts that follows it."""
    paragraphs: list[str] = []
    first_line, has_ids = 1, False
    for line, paragraph in _paragraphs(source):
        if (has_ids or not paragraphs) and _opens_record(paragraph):
            if paragraphs:
                yield first_line, paragraphs
            paragraphs, first_line, has_ids = [paragraph], line, _is_summary(paragraph)
        elif paragraphs:
            paragraphs.append(paragraph)
            has_ids = has_ids or bool(_IDS.match(paragraph))
        else:
            source.check_line(paragraph, line)
            source.notice(
                f"“{_unwrapped(paragraph)[:60]}” comes before the first record, and is passed.",
                line,
            )
    if paragraphs:
        yield first_line, paragraphs


def _opens_record(paragraph: str) -> bool:
    """A single record is saved without its number."""
    if _ASIDES["conflicts"].match(paragraph):
        return False
    return bool(_NUMBER.match(paragraph) or _CITATION.match(_unwrapped(paragraph)))


def _is_summary(paragraph: str) -> bool:
    return bool(
        re.match(r"\d+: ", paragraph) and re.search(r"\.\s(?:PubMed\s)?PMID:\s\d", paragraph)
    )


def _from_abstract(paragraphs: list[str]) -> Reference:
    fields, citation = Fields(), Citation()
    parts = [_NUMBER.sub("", paragraphs[0]), *paragraphs[1:]]
    if parts[0].startswith(_RETRACTED):
        fields.add("retracted", "yes")
        parts[:1] = filter(None, [parts[0].removeprefix(_RETRACTED).strip()])
    # A book's record has no such line, and begins with its title.
    if parts and (source_line := _CITATION.match(_unwrapped(parts[0]))):
        citation.journal, citation.year = source_line["journal"], source_line["year"]
        fields.add("citation", _unwrapped(parts.pop(0)))
    title = _unwrapped(parts.pop(0)) if parts else ""
    abstract: list[str] = []
    authors_index = 1 if parts and _ASIDES["language"].match(parts[0]) else 0
    for index, part in enumerate(parts):
        text = _unwrapped(part)
        if _IDS.match(part):
            citation.pmid = find_pmid([part])
            citation.pmcid, citation.doi = find_pmcid([part]), find_doi([part])
            fields.add("conflicts", " ".join(map(_unwrapped, parts[index + 1 :])))
            break
        if aside := next((name for name, start in _ASIDES.items() if start.match(part)), None):
            fields.add(aside, text)
        elif index == authors_index and (authors := _authors(text, parts[index + 1 :])):
            citation.authors = authors
        else:
            abstract.append(text)
    citation.doi = citation.doi or find_doi(fields.peek("citation"))
    citation.year = citation.year or find_year(fields.peek("book"))
    return Reference(title, " ".join(abstract), citation, fields)


def _authors(text: str, later_parts: list[str]) -> list[str]:
    """Empty if the paragraph after the title is the abstract, as in a record with no authors."""
    names = _AFFILIATION_MARK.sub("", text)
    is_followed = any(
        not _IDS.match(part) and not _ASIDES["copyright"].match(part) for part in later_parts[:1]
    )
    # A group, such as a trial's investigators, has a name of any shape.
    is_group = is_followed and len(names) < _LONGEST_GROUP_CHARS and ". " not in names
    if _AUTHORS.fullmatch(names) or is_group:
        return [name.strip() for name in re.split(r"[,;]", names.rstrip(".")) if name.strip()]
    return []


def _from_summary(paragraph: str) -> Reference:
    """`1: Doe J, Roe K. The title. Journal. 2020;1:1-5. doi: 10.1/x. PMID: 111; PMCID: PMC1.`"""
    text = _NUMBER.sub("", _unwrapped(paragraph))
    source_line = _END_OF_SUMMARY.search(text)
    opening, ending = (
        (text[: source_line.start()], text[source_line.start() :]) if source_line else (text, text)
    )
    names, _, title = opening.partition(". ")
    has_authors = title and _AUTHORS.fullmatch(f"{names}.")
    ids = re.split(r"[.;] ", ending)
    citation = Citation(
        pmid=find_pmid(part.removeprefix("PubMed ") for part in reversed(ids)),
        pmcid=find_pmcid(ids),
        doi=find_doi(ids),
        year=source_line["year"] if source_line else "",
        journal=source_line["journal"] if source_line else "",
        authors=re.split(r"[,;] ", names) if has_authors else [],
    )
    return Reference(title if has_authors else opening, "", citation)


def _unwrapped(paragraph: str) -> str:
    return paragraph.replace("\n", " ")
