"""spaCy's DocBin, the `.spacy` file that `spacy train` reads. It goes by way of spaCy's JSON."""

import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any, BinaryIO

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.extras import require
from bioner_core.formats import spacy_json
from bioner_core.formats.json_records import Record
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source

if TYPE_CHECKING:
    from spacy.tokens import Doc

_SUBJECT = "A DocBin"
_UNKNOWN_TAG = 0
"""The `ent_iob` of a token that nobody has labelled."""


def read(source: Source) -> Iterator[Document]:
    require("spacy", _SUBJECT)
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    limits = source.limits
    packed = source.binary.read(limits.upload_bytes + 1)
    limits.check("upload_bytes", len(packed), "The file")
    try:
        # spaCy would unpack it whatever its size.
        size = len(zlib.decompressobj().decompress(packed, limits.unpacked_bytes + 1))
        limits.check("unpacked_bytes", size, "The unpacked file")
        records = list(map(_record, DocBin().from_bytes(packed).get_docs(Vocab())))
    except InputError:
        raise
    # What a damaged file raises depends on which of spaCy's libraries meets the damage.
    except Exception:
        raise InputError("This is not a DocBin, or it is damaged.") from None
    for number, record in enumerate(records, start=1):
        with source.one_document(None, f"Document {number}"):
            yield from spacy_json.parse(Record(record, "A document"), source, None)


def _record(doc: "Doc") -> dict[str, Any]:
    record: dict[str, Any] = doc.to_json()
    for listed, entity in zip(record.get("ents", []), doc.ents, strict=False):
        listed["kb_id"] = entity.kb_id_
    if "ents" in record:
        runs = groupby(doc, key=lambda token: token.ent_iob == _UNKNOWN_TAG)
        unknown = (list(tokens) for is_unknown, tokens in runs if is_unknown)
        record["unlabelled_ranges"] = [[run[0].idx, run[-1].idx + len(run[-1])] for run in unknown]
    return record | {"id": doc.user_data.get("id", "")}


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    require("spacy", _SUBJECT)
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    docs, vocab = DocBin(store_user_data=True), Vocab()
    for document in documents:
        record = spacy_json.document_to_spacy(document, losses)
        doc = Doc(vocab).from_json(record)
        doc.user_data["id"] = str(document.id)
        if document.mentions is not None:
            entities = [
                doc.char_span(entity["start"], entity["end"], entity["label"], entity["kb_id"])
                for entity in record["ents"]
            ]
            doc.set_ents(list(filter(None, entities)))
        docs.add(doc)
    output.write(docs.to_bytes())
