"""Plain text: a whole file as one document, or a document a line."""

from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    yield Document(source.document_text(), id=source.stem)


def read_lines(source: Source) -> Iterator[Document]:
    for number, line in source.lines(checked=False):
        if line.strip():
            with source.one_document(number):
                source.check_line(line, number)
                yield Document(line, id=str(number))
