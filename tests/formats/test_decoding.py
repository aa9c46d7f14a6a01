"""A file gives the same text in UTF-8, UTF-16 and Windows-1252."""

import codecs
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import Document, EntityType, Mention
from bioner_core.formats.decoding import as_utf8
from bioner_core.formats.reading import stream
from bioner_core.formats.types_file import read_types
from tests.formats.helpers import export, parse

ENCODERS = {
    "utf-8": str.encode,
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("text", ["µ", "±", "37 °C ± 1", "“Ménière’s”", "¼ – ½", "coding: ascii é"])
def test_a_short_western_text_comes_out_right(text, encoding):
    assert parse(ENCODERS[encoding](text), "a.txt")[0][0].text == text


@given(st.text(st.characters(codec="utf-8")))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert as_utf8(io.BytesIO(text.encode())).read() == text.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(4))
def test_a_long_line_is_not_cut_inside_a_character(encoding, shift):
    text = "x" * shift + "🧬α痛" * 20_000
    documents, notices = parse(ENCODERS[encoding](text), "a.txt")
    assert (documents[0].text == text, notices) == (True, [])


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("format", ["jsonl", "pubtator", "bioc-xml", "bioc-json", "conll", "csv"])
def test_every_text_format_reads_in_every_encoding(format, encoding):
    document = Document("Ménière disease", id="1", mentions=[Mention(0, 15, "Disease")])
    content, _ = export([document], format)
    saved = ENCODERS[encoding](content.decode("utf-8-sig"))
    assert parse(saved)[0] == parse(gzip.compress(saved))[0] == parse(content)[0]


@pytest.mark.parametrize("encoding", ENCODERS)
def test_a_large_file_is_streamed_and_its_first_odd_letter_may_come_last(encoding):
    binary = io.BytesIO(ENCODERS[encoding](("It eased. " * 99 + "\n") * 2000 + "Behçet"))
    notices = []
    documents = stream(binary, "lines", name="a.txt", notify=notices.append)
    next(documents)
    assert binary.tell() < 300_000
    assert list(documents)[-1].text == "Behçet"
    expected = "a.txt, line 2001: The text is read as Windows-1252: “Behçet”."
    assert [notice[: len(expected)] for notice in notices] == (
        [expected] if encoding == "cp1252" else []
    )


def test_a_row_in_windows_1252_does_not_spoil_those_in_utf8():
    documents, _ = parse("text\nBehçet\n".encode("cp1252") + "IFN-γ\n".encode(), "a.csv")
    assert [document.text for document in documents] == ["Behçet", "IFN-γ"]


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize(
    "content", ["name\tdescription\nDose\tIn µg\n", '[{"name": "Dose", "description": "In µg"}]']
)
def test_a_types_file_reads_in_every_encoding(tmp_path, content, encoding):
    (tmp_path / "types").write_bytes(ENCODERS[encoding](content))
    assert read_types(tmp_path / "types") == [EntityType("Dose", "In µg")]
