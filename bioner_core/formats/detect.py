"""Recognising a file's format from its name and its first bytes."""

import re

from bioner_core.errors import InputError
from bioner_core.formats import format_by_suffix
from bioner_core.formats.csv_table import find_separator
from bioner_core.formats.decoding import head_to_text
from bioner_core.formats.document_rows import find_columns
from bioner_core.formats.references.signatures import reference_format
from bioner_core.formats.table_rows import heading
from bioner_core.formats.tags import is_tag
from bioner_core.formats.text_columns import TextColumns

HEAD_BYTES = 16_384

_JSON = re.compile(r'\[?\s*\{\s*"')
_PUBTATOR = re.compile(r"^[^|\s][^|\t\n]*\|t\|", re.MULTILINE | re.IGNORECASE)
_MEDLINE = re.compile(r"^PMID- ", re.MULTILINE)
_JATS = re.compile(r"<pmc-articleset[\s>]|<(\w+:)?(journal|article)-meta[\s>]|<front>")
_MAY_BE_TABLES = (None, "text", "csv", "tsv", "xls")
_LINES_ABOVE_HEADER = 4
_LONGEST_TITLE_CHARS = 150
_WEB_PAGE = re.compile(
    r"(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# Readers allow a little before the signature, which some servers put there.
_PDF = re.compile(rb"%PDF-\d\.\d")
_PDF_START_BYTES = 1024
_MARKUP = {
    re.compile(r"<\?xml|<!DOCTYPE|<[A-Za-z][^<>]*>\s*<[A-Za-z]"): (
        "This XML is of no kind that can be read. From a database, export RIS or CSV instead."
    ),
    re.compile(r"\{\\rtf"): "This is RTF. Save it as .docx or plain text.",
    re.compile(r"(?:%.*\s+)*+\\documentclass"): "This is LaTeX source. Give its PDF instead.",
}


def is_pdf(file_name: str, head: bytes) -> bool:
    if head.startswith(b"%PDF"):
        return True
    if format_by_suffix(file_name) != "pdf" or not head.strip():
        return False
    if _WEB_PAGE.match(head_to_text(head).lstrip()):
        raise InputError(
            "This is a web page, not the PDF that its name says. "
            "The publisher may have asked for a sign-in. Download it again."
        )
    if not _PDF.search(head, 0, _PDF_START_BYTES):
        raise InputError("This is not the PDF that its name says. It may be damaged.")
    return True


def check_is_text(head: bytes) -> None:
    if "\0" in head_to_text(head):
        raise InputError("This is a binary file, not text.")


def detect_format(file_name: str, head: bytes) -> str:
    """Content comes before the name, since PubTator, MEDLINE and CoNLL often end in `.txt`."""
    text = head_to_text(head).lstrip()
    suffix_format = format_by_suffix(file_name)
    first_lines = "\n".join(text.splitlines()[:5])
    if _WEB_PAGE.match(text) and suffix_format != "xls":
        return "web-page"
    if text.startswith("<") and re.search(r"<Pubmed(Book)?Article", text):
        return "pubmed-xml"
    if text.startswith("<") and _JATS.search(text):
        return "jats"
    if text.startswith("<") and re.search(r"<collection[\s>/]", text):
        return "bioc-xml"
    if text.startswith("<") and re.search(r"<document\s[^>]*>\s*<sentence\s[^>]*\btext=", text):
        return "ddi"
    if _JSON.match(text):
        return "jsonl"
    if re.search(r"^#FORMAT=WebAnno TSV 3", first_lines, re.MULTILINE):
        return "webanno"
    if _PUBTATOR.search(first_lines):
        return "pubtator"
    if _MEDLINE.search(first_lines):
        return "medline"
    known_columns = _known_columns(text) if suffix_format in _MAY_BE_TABLES else 0
    if _is_conll(text) and known_columns < 2:
        return "conll"
    if known_columns < 2 and (format := reference_format(text)):
        return format
    if suffix_format in ("docx", "xlsx") or file_name.lower().endswith(".zip"):
        raise InputError(
            "This is not the zip archive, Word file or workbook that its name says. "
            "It may be damaged."
        )
    if suffix_format == "relations-csv":
        return "csv"
    if known_columns:
        return "tsv" if suffix_format == "tsv" else "csv"
    if suffix_format == "xls":
        # Some programs save a table of text under Excel's suffix.
        suffix_format = "csv"
    if suffix_format in (None, "text", "csv"):
        _refuse_markup(text)
    return suffix_format or "text"


def _refuse_markup(text: str) -> None:
    """Read as plain text, it would be tagged markup and all."""
    for kind, problem in _MARKUP.items():
        if kind.match(text):
            raise InputError(f"{problem} To tag it with its markup, give the format as “text”.")


def _known_columns(text: str) -> int:
    """How many known columns there are in the header that the text opens with. Prose gives 0."""
    lines = [line for line in text.splitlines() if line.strip(" \t,;")]
    for index, line in enumerate(lines[: _LINES_ABOVE_HEADER + 1]):
        separator, header = find_separator([line], find_columns)
        known = find_columns(header) or set()
        # “Abstract”, a tab and a paragraph is no header.
        is_tabbed = separator == "\t" and (known != {0} or heading(header[0]) == "text")
        has_rows = separator in "".join(lines[index + 1 : index + 2])
        if (len(known) > 1 and (index == 0 or has_rows)) or (is_tabbed and has_rows):
            return len(known)
        if _is_header_over_ids(line, lines[index + 1 : index + 3]):
            return 1
        if len(line) > _LONGEST_TITLE_CHARS:
            break
    return 0


def _is_header_over_ids(line: str, rows: list[str]) -> bool:
    """A column of ids makes it a table, even if no column is known to hold its text."""
    header = line.split("\t")
    id_columns = TextColumns.of(header).ids if len(header) > 1 else []
    cells = [row.split("\t") for row in rows]
    return bool(id_columns and cells) and all(
        len(row) == len(header) and re.search(r"\d", row[id_columns[0]]) for row in cells
    )


def _is_conll(text: str) -> bool:
    """Whether most lines are a token with a tag, such as B-Gene."""
    lines = text.splitlines()
    # The last line may be cut short.
    rows = [line.split() for line in lines[:-1] or lines if line.strip() and line[:2] != "# "]
    tagged = sum(2 <= len(row) <= 12 and any(map(is_tag, row[1:])) for row in rows)
    unambiguous = any(row[-1] == "O" or row[-1][:2] in ("B-", "S-") for row in rows)
    return unambiguous and len(rows) > 1 and tagged >= 0.8 * len(rows)
