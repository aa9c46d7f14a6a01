"""Plain text: a whole file as one document, or a document a line."""

import re
from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.formats.source import Source

_ABSTRACT_LABEL = re.compile(
    r"(?:^|\r)[ \t]*(?:Abstract|ABSTRACT|AB) *(?:[:\r\n]|- )", re.MULTILINE
)


def read(source: Source) -> Iterator[Document]:
    text = source.document_text()
    if len(_ABSTRACT_LABEL.findall(text)) > 1:
        source.tell_once(
            "It looks like a list of references, but is read as one text. "
            "For a document each, export the references as RIS or CSV."
        )
    yield Document(text, id=source.stem)


def read_lines(source: Source) -> Iterator[Document]:
    for number, line in source.lines(checked=False):
        if line.strip():
            with source.one_document(number):
                source.check_line(line, number)
                yield Document(line, id=str(number))
