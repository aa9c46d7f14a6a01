"""Streaming the records of an XML file. Entities are refused, and no DTD is fetched."""

import re
from collections.abc import Collection, Iterator
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers import expat

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, iterparse

from bioner_core.formats.source import Source

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A publisher's DTD defines `&alpha;` and the like, with the same names as HTML has.
_NAMED_CHARACTERS = {name.rstrip(";"): character for name, character in html5.items()}
_CUT_OFF = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
}


def elements(
    source: Source, tags: Collection[str], *, ignore_namespaces: bool = False
) -> Iterator[Element]:
    """Each element with one of `tags`. It is freed once the next is asked for."""
    # The stream is UTF-8 by now, whatever its first line declares.
    parser = DefusedXMLParser(target=TreeBuilder(), encoding="utf-8")
    parser.entity.update(_NAMED_CHARACTERS)
    root = None
    try:
        for event, element in iterparse(source.utf8(), ("start", "end"), parser):
            root = element if root is None else root
            if ignore_namespaces:
                element.tag = element.tag.rpartition("}")[2]
            if event == "end" and element.tag in tags:
                yield element
                root.clear()
    except DefusedXmlException:
        raise source.error("The XML declares entities, which are refused as unsafe.") from None
    except ParseError as error:
        problem = (
            "The XML stops early, so the file may be cut off."
            if error.code in _CUT_OFF
            else f"This is not valid XML: {expat.ErrorString(error.code)}."
        )
        raise source.error(problem, error.position[0]) from None
