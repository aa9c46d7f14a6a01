"""Recognising a reference file by its first lines, whatever it is called."""

import re

from bioner_core.formats.references import pubmed_text

_TAGGED = {
    # Each is known by all of its patterns together, so that prose does not pass for it.
    "ris": (r"(?i: ?(?:TY|ER)[ \t\xa0]+-)", r"(?i: ?(?:TI|T1|AU|A1|AB|N2)[ \t\xa0]+- ?\S)"),
    "endnote": (r"%[0AT] \S", r"%[TX] \S", r"%[0ADJ]\b"),
    "wos": (r"PT [A-Z]\w*[ \t]*$", r"TI \S", r"(?:ER|AU|AB)\b"),
    "refworks": (r"RT [A-Z][\w ,/]+$", r"T1 \S", r"(?:A1|YR|JF|SR) \S"),
    "cochrane": (r"Record #\d+ of \d+", r"TI: \S"),
    "ovid": (r"<\d+(?:\. ?)?>[ \t]*$", r"(?:UI|VN|DB|TI) {1,2}- \S"),
    "medline": (r"(?:OWN |PMID)- ", r"(?:TI|AB)  - \S"),
    "embase": (r'"?TITLE"?(?:[,;].*)?$', r'"?(?:AUTHOR NAMES|MEDLINE PMID|PUI)"?(?:[,;].*)?$'),
}
_BIBTEX = re.compile(
    r"^[ \t]*@\w+[ \t]*[{(](?:[^,=]{0,200},)?\s*[\w -]+=|^@(?i:preamble|comment)\{", re.MULTILINE
)
_ENDNOTE_XML = re.compile(
    r"<records>\s*<record>.*<(?:ref-type|titles|contributors)[\s>]", re.DOTALL
)
# A document that quotes a reference further down, such as a README, is no reference file.
_MOST_CHARS_BEFORE = 600


def reference_format(text: str) -> str | None:
    """`text` is the start of a file."""
    if text.startswith("<") and _ENDNOTE_XML.search(text):
        return "endnote-xml"
    text = "\n".join(text.splitlines())
    for name, patterns in _TAGGED.items():
        matches = [re.search(f"^{pattern}", text, re.MULTILINE) for pattern in patterns]
        if all(matches) and _opens(text, min(match.start() for match in matches if match)):
            return name
    if (entry := _BIBTEX.search(text)) and _opens(text, entry.start()):
        return "bibtex"
    return "pubmed-text" if pubmed_text.recognises(text) else None


def _opens(text: str, position: int) -> bool:
    """Only a short heading, comments and the search's query may come before the first record."""
    lines = text[:position].splitlines()
    before = [line for line in lines if not re.match(r'%|"?SEARCH QUERY|\w\w  - ', line)]
    return sum(map(len, before)) <= _MOST_CHARS_BEFORE and "```" not in text[1:position]
