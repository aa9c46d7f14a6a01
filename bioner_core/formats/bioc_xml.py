"""BioC XML. The `bioc` library writes it; reading goes through the parser that refuses entities."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element

from bioner_core.documents import Document
from bioner_core.formats.bioc_reading import records_to_documents
from bioner_core.formats.bioc_writing import COLLECTION_SOURCE, document_to_bioc
from bioner_core.formats.json_records import Record
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import NOT_IN_XML, elements

_CHILDREN = {
    "document": ("passage", "annotation", "relation"),
    "passage": ("sentence", "annotation", "relation"),
    "sentence": ("annotation", "relation"),
    "annotation": ("location",),
    "relation": ("node",),
}


def read(source: Source) -> Iterator[Document]:
    records = (
        Record(_to_json(element), "A document") for element in elements(source, ("document",))
    )
    return records_to_documents(records, source, None)


def _to_json(element: Element) -> dict[str, Any]:
    """An element in the shape of BioC's JSON, so that one reader serves both."""
    record: dict[str, Any] = dict(element.attrib)
    record["infons"] = {
        infon.get("key", ""): infon.text or "" for infon in element.findall("infon")
    }
    for tag in ("id", "offset", "text"):
        if (child := element.find(tag)) is not None:
            record[tag] = "".join(child.itertext())
    for tag in _CHILDREN.get(element.tag, ()):
        record[f"{tag}s"] = [_to_json(child) for child in element.findall(tag)]
    return record


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    from bioc import BioCCollection, biocjson, biocxml

    collection = BioCCollection()
    collection.source, collection.date = COLLECTION_SOURCE, f"{date.today():%Y%m%d}"
    with biocxml.iterwrite(output, encoding="utf-8") as writer:
        writer.write_collection_info(collection)
        for document in documents:
            record = _without_control_characters(document_to_bioc(document, losses), losses)
            writer.write_document(biocjson.fromJSON(record, bioctype="BioCDocument"))


def _without_control_characters(value: Any, losses: Losses) -> Any:
    if isinstance(value, dict):
        return {
            _without_control_characters(key, losses): _without_control_characters(item, losses)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_control_characters(item, losses) for item in value]
    if isinstance(value, str):
        value, count = NOT_IN_XML.subn(" ", value)
        losses.add("control characters, each written as a space", count=count)
    return value
