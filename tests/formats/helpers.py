import io

import bioner_core
from bioner_core.formats.reading import stream


def parse(content, name="file", format=None, **options):
    """The documents in `content`, and the notices."""
    notices = []
    binary = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    return list(stream(binary, format, name=name, notify=notices.append, **options)), notices


def export(documents, format):
    """The bytes of an export, and what it left out."""
    losses = bioner_core.write(
        documents, output := io.BytesIO(), format, notify=lambda notice: None
    )
    return output.getvalue(), losses


def spans(document):
    return [(mention.start, mention.end, mention.type) for mention in document.mentions]


def parts(document):
    """Each passage's kind, section and text."""
    return [
        (passage.type, passage.meta["section"], document.text[passage.start : passage.end])
        for passage in document.passages
    ]


def cells(document):
    """Each table cell's text, by its row and column."""
    return {
        (passage.meta["row"], passage.meta["column"]): document.text[passage.start : passage.end]
        for passage in document.passages
        if passage.type == "table_cell"
    }
