"""File formats, a module each. `FORMATS` is the one place where a format is registered."""

from collections.abc import Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from bioner_core.errors import InputError
from bioner_core.formats.losses import Feature


@dataclass(frozen=True, slots=True)
class Format:
    """A format's functions are named as `module:function`, and imported on first use."""

    title: str
    suffixes: tuple[str, ...] = ()
    reader: str | None = None
    """A function from a `Source` to its documents."""
    writer: str | None = None
    """A function of documents, a binary stream and a `Losses`."""
    lacks: Feature = Feature(0)  # noqa: RUF009
    """What the format cannot store at all. Its writer reports any finer losses."""
    holds_curation: bool = False
    """Whether `meta["curation"]`, `labelled_types` and `unlabelled_ranges` read back."""
    loss_finder: str | None = None
    """A function of documents and a `Losses`, which counts losses faster than the writer does."""


_NO_EXTRAS = (
    Feature.PASSAGE_DETAILS | Feature.SECTIONS | Feature.DOCUMENT_DETAILS | Feature.LABELLED_TYPES
)
_NO_PASSAGES = Feature.PASSAGES | Feature.PASSAGE_DETAILS
_ONLY_SPANS = _NO_EXTRAS | Feature.MENTION_DETAILS | Feature.SCORES | Feature.ATTRIBUTES
_ONLY_TAGS = _ONLY_SPANS | Feature.RELATIONS | Feature.CONCEPT_IDS
_NOT_IN_WEBANNO = _ONLY_SPANS | Feature.PASSAGES
_NOT_IN_SPACY = _ONLY_SPANS | Feature.PASSAGES | Feature.RELATIONS

FORMATS = {
    "jsonl": Format(
        "JSON Lines",
        (".jsonl", ".ndjson", ".json"),
        "jsonl:read",
        "jsonl:write",
        holds_curation=True,
    ),
    "parquet": Format(
        "Parquet", (".parquet",), "parquet:read", "parquet:write", holds_curation=True
    ),
    "pubtator": Format(
        "PubTator",
        (".pubtator",),
        "pubtator:read",
        "pubtator:write",
        _NO_EXTRAS | Feature.SCORES | Feature.ATTRIBUTES,
    ),
    "bioc-xml": Format(
        "BioC XML", (".bioc.xml", ".xml"), "bioc_xml:read", "bioc_xml:write", holds_curation=True
    ),
    "bioc-json": Format(
        "BioC JSON", (".bioc.json",), "bioc_json:read", "bioc_json:write", holds_curation=True
    ),
    "brat": Format(
        "brat",
        (".brat.zip", ".zip", ".ann"),
        "brat:read",
        "brat:write",
        Feature.SCORES | Feature.PASSAGES | Feature.LABELLED_TYPES,
    ),
    "conll": Format(
        "CoNLL",
        (".conll", ".iob", ".bio"),
        "conll:read",
        "conll:write",
        _ONLY_TAGS,
    ),
    "tokens": Format(
        "Tokens and tags (Hugging Face)",
        (".tokens.jsonl",),
        "token_tags:read",
        "token_tags:write",
        _ONLY_TAGS,
    ),
    "webanno": Format(
        "WebAnno TSV (INCEpTION)",
        (".webanno.tsv",),
        "webanno.reading:read",
        "webanno.writing:write",
        _NOT_IN_WEBANNO,
    ),
    "webanno-zip": Format(
        "WebAnno TSV, a file a document",
        (".webanno.zip",),
        "webanno.reading:read",
        "webanno.writing:write_archive",
        _NOT_IN_WEBANNO,
    ),
    "spacy": Format(
        "spaCy DocBin", (".spacy",), "spacy_docbin:read", "spacy_docbin:write", _NOT_IN_SPACY
    ),
    "spacy-json": Format(
        "spaCy JSON", (".spacy.jsonl",), "spacy_json:read", "spacy_json:write", _NOT_IN_SPACY
    ),
    "csv": Format(
        "CSV",
        (".csv",),
        "csv_table:read",
        "csv_table:write",
        _NO_PASSAGES | Feature.RELATIONS,
        holds_curation=True,
    ),
    "tsv": Format(
        "TSV",
        (".tsv", ".tab"),
        "csv_table:read",
        "csv_table:write_tabs",
        _NO_PASSAGES | Feature.RELATIONS,
        holds_curation=True,
    ),
    "relations-csv": Format(
        "CSV of relations", (".relations.csv",), writer="csv_table:write_relations"
    ),
    "xlsx": Format(
        "Excel",
        (".xlsx",),
        "xlsx_table:read",
        "xlsx_table:write",
        _NO_PASSAGES,
        holds_curation=True,
        loss_finder="xlsx_table:find_losses",
    ),
    "html": Format(
        "HTML report",
        (".html", ".htm"),
        writer="html_report:write",
        lacks=Feature.DOCUMENT_DETAILS | Feature.MENTION_DETAILS,
    ),
    "text": Format("Plain text", (".txt", ".text", ".md"), "plain_text:read"),
    "lines": Format("Plain text, a document a line", reader="plain_text:read_lines"),
    "pubmed-xml": Format("PubMed XML", reader="pubmed_xml:read"),
    "pdf": Format("PDF", (".pdf",), "papers.pdf.reader:read"),
    "docx": Format("Word", (".docx",), "papers.word:read"),
    "web-page": Format("Web page", (".html", ".htm", ".xhtml"), "papers.web_page:read"),
    "jats": Format("JATS", (".nxml", ".jats"), "papers.jats:read"),
    "medline": Format("MEDLINE", (".nbib",), "medline:read"),
    "pubmed-text": Format("PubMed's Abstract (text)", reader="references.pubmed_text:read"),
    "ris": Format("RIS", (".ris",), "references.ris:read"),
    "bibtex": Format("BibTeX", (".bib", ".bibtex"), "references.bibtex:read"),
    "endnote": Format("EndNote, tagged", (".enw",), "references.endnote:read_text"),
    "endnote-xml": Format("EndNote XML", reader="references.endnote:read_xml"),
    "wos": Format("Web of Science text", (".ciw", ".isi"), "references.web_of_science:read"),
    "embase": Format("Embase text", reader="references.embase:read"),
    "ovid": Format("Ovid Reprint/Medlars", reader="references.labelled_text:read_ovid"),
    "cochrane": Format("Cochrane Library text", reader="references.labelled_text:read_cochrane"),
    "refworks": Format("RefWorks, tagged", reader="references.labelled_text:read_refworks"),
    "csl-json": Format("CSL JSON", reader="references.csl_json:read"),
    "xls": Format("Excel 97-2003", (".xls",), "xls_table:read"),
    "pubtator3": Format("PubTator3", reader="bioc_json:read"),
    "chemprot": Format("ChemProt or DrugProt", reader="chemprot:read"),
    "ddi": Format("DDI XML", reader="ddi:read"),
    "doccano": Format("doccano", reader="doccano:read"),
    "label-studio": Format("Label Studio", reader="label_studio:read"),
    "prodigy": Format("Prodigy", reader="prodigy:read"),
}
NATIVE = ("jsonl", "parquet")
"""These hold everything that a document can."""
READABLE = [name for name, format in FORMATS.items() if format.reader]
WRITABLE = [name for name, format in FORMATS.items() if format.writer]


def format_function(name: str, role: str) -> Any:
    """The "reader", "writer" or "loss_finder" of the format called `name`."""
    choices, verb = (READABLE, "read") if role == "reader" else (WRITABLE, "written")
    if name not in choices:
        raise InputError(f"{name!r} is not a format that can be {verb}: {', '.join(choices)}.")
    return resolve_name(f"{__name__}.{getattr(FORMATS[name], role)}")


def format_by_suffix(file_name: str, preferred: Collection[str] = READABLE) -> str | None:
    """The format that a file's name suggests. The longest matching suffix wins.

    `preferred` settles a tie: `.html` is read as a web page, but written as a report.
    """
    lowered = file_name.lower().removesuffix(".gz")
    matches = [
        (len(suffix), name in preferred, name)
        for name, format in FORMATS.items()
        for suffix in format.suffixes
        if lowered.endswith(suffix)
    ]
    return max(matches)[-1] if matches else None
