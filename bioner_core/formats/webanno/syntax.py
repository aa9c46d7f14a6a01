"""What reading and writing share: escapes, offsets and the names of layers."""

import re

NAMED_ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
DOCUMENT_MARK = "document:"
"""A sentence id that starts with this begins a document. The rest of it is the document's id."""

_LETTERS = {"\t": "t", "\n": "n", "\r": "r", "\f": "f", "\b": "b"}
_CONTROLS = {letter: control for control, letter in _LETTERS.items()}
_RESERVED_IN_VALUES = re.compile(r"[\\\[\]|_;*\t\n\r]|-(?=>)")
_RESERVED_IN_TEXT = re.compile(r"[\\\x00-\x0a\x0c-\x1f]")
_ESCAPE = re.compile(r"\\([\\\[\]|_;*tnrfb\x00-\x1f]|-(?=>))")


def escape_value(value: str) -> str:
    return _RESERVED_IN_VALUES.sub(_escaped, value)


def escape_text(text: str) -> str:
    return _RESERVED_IN_TEXT.sub(_escaped, text)


def _escaped(match: re.Match[str]) -> str:
    return "\\" + _LETTERS.get(match[0], match[0])


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
