"""Plain text, for a teacher to label."""

import tarfile
from pathlib import Path

from bioner_core.documents import Document

_MIN_PARAGRAPH_CHARS = 200


def read_paragraphs(packed: Path) -> list[Document]:
    """A tar of articles with a paragraph on each line. Headings and table rows are left out."""
    with tarfile.open(packed) as archive:
        articles = {
            member.name: file.read().decode()
            for member in archive
            if (file := archive.extractfile(member))
        }
    return [
        Document(line, id=f"{name}:{number}")
        for name in sorted(articles)
        for number, line in enumerate(articles[name].splitlines(), start=1)
        if len(line) >= _MIN_PARAGRAPH_CHARS
    ]
