import gzip
import io
import zipfile
from random import Random

import pytest

from bioner_core import BionerError, Document, Mention, Passage, Relation, read, write
from bioner_core.formats import READABLE, WRITABLE
from tests.formats.helpers import export, parse


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


ENTITY = (
    '<!DOCTYPE collection [<!ENTITY a "aaaa">]><collection><document>&a;</document></collection>'
)
GOOD = '{"text": "a"}\n'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "a.txt: The file is empty"),
        ("a.jsonl", "\ufeff \n", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("a.pdf", b"%PDF-1.7", "PDF"),
        (
            "a.nxml",
            '<?xml version="1.0"?>\n<article id="a">\n<front></front></article>',
            "no title",
        ),
        ("a.json", '[{"id": 1, "data": {"text": "/data/upload/1/a.txt"}}]', "address"),
        (
            "a.json",
            '[{"text": "a", "label": [{"start": 0, "end": 1, "labels": ["X"]}]}]',
            "JSON-MIN",
        ),
        ("a.csv", "text\nGout".encode("utf-16")[:-1], "cut off .*UTF-16"),
        ("a.txt", b"one\ntwo\n\x81\x8d", "line 3: This is not text in UTF-8"),
        ("a.gz", gzip.compress(GOOD.encode() * 99)[:-12], "cut off"),
        ("a.zip", zipped({"a.txt": "Gout"})[:-9], "cut off or damaged"),
        ("a.jsonl", GOOD + '{"text": "cu', "line 2: .*cut off"),
        ("a.jsonl", GOOD + '{"text": oops}', "line 2: This is not valid JSON"),
        ("a.jsonl", GOOD + '{"words": "a"}', "line 2: .*needs “text”.*words"),
        (
            "a.jsonl",
            '{"text": "a", "mentions": [{"start": 0, "end": 5, "type": "X"}]}',
            "line 1: .*0-5 lies outside",
        ),
        (
            "a.jsonl",
            '{"text": "a", "mentions": [{"start": 0.5, "end": 1, "type": "X"}]}',
            "whole number",
        ),
        ("a.jsonl", '{"text": "\\ud800"}', "half of a character"),
        ("a.json", '{"text": ' + "[" * 99_999, "nested too deep"),
        ("a.xml", "<collection>\n<document><id>1", "line 2: .*cut off"),
        ("a.xml", ENTITY, "entities"),
        ("a.xml", "<!--" + " " * 99_999 + "-->" + ENTITY, "entities"),
        ("a.xml", "<article/>", "No documents"),
        ("a.txt", "1|t|Gout\n1|a|Bad\n1\t0\t4\tGo", "line 3: .*cut off"),
        ("a.txt", "1|t|Gout\n1|a|\n1\t0\t40\tGout\tD", "line 3: .*lies outside"),
        ("a.conll", "a\tO\nb", "line 2: .*not a token followed by a tag"),
        ("a.csv", 'id,text\n1,"never closed', "line 2: .*cut off"),
        ("a.csv", "id,text\n1,one, two", "line 2: The row has 3 cells"),
        ("a.csv", "id,words\n1,Gout", "No column is named “text”"),
        ("a.ann", "T1\tX 0 1\ta", "needs the .txt file"),
        (
            "a.zip",
            zipped({"a.txt": "a", "a.ann": "T1\tX 0 9\ta"}),
            r"a.zip/a.ann, line 1: .*outside",
        ),
        ("a.zip", zipped({"../up.txt": "a"}), "leaves the archive"),
        ("a.zip", zipped({"C:\\root.txt": "a"}), "leaves the archive"),
        ("a.zip", zipped({"bomb.txt": "\n" * 30_000_000}), "zip bombs"),
        ("a.zip", zipped({"b.zip": zipped({"a.txt": "a"})}), "a.zip/b.zip: An archive inside"),
        ("a.docx", zipped({"[Content_Types].xml": ""}), "Office file"),
        ("a.xlsx", zipped({"xl/workbook.xml": "", "[Content_Types].xml": ENTITY}), "XML entities"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_gets_a_message_that_names_the_cause(name, content, message):
    with pytest.raises(BionerError, match=message):
        parse(content, name)


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("DOCUMENT_CHARS", "a.txt", "x" * 200),
        ("DOCUMENT_CHARS", "a.jsonl", '{"text": "%s"}' % ("x" * 200)),
        ("DOCUMENT_CHARS", "a.json", '{"passages": [{"offset": 9999999999, "text": "a"}]}'),
        ("UNPACKED_BYTES", "a.gz", gzip.compress(GOOD.encode() * 99)),
        ("UNPACKED_BYTES", "a.zip", zipped({"a.txt": "x" * 200})),
    ],
    ids=range(5),
)
def test_input_past_a_limit_is_refused_by_name(limit, name, content, monkeypatch):
    monkeypatch.setenv(f"BIONER_MAX_{limit}", "100")
    with pytest.raises(BionerError, match=f"over the limit of 100 .*BIONER_MAX_{limit}"):
        parse(content, name, upload=True)


def test_one_bad_file_in_an_archive_need_not_stop_the_rest():
    files = {"a.jsonl": "{", "b.txt": "Gout", "c.png": "", "__MACOSX/._b.txt": "\0"}
    failures = []
    documents, notices = parse(zipped(files), "x.zip", on_failure=failures.append)
    assert [document.text for document in documents] == ["Gout"]
    assert [failure.source for failure in failures] == ["x.zip/a.jsonl"]
    assert [notice.split(":")[0] for notice in notices] == ["x.zip/c.png"]


@pytest.mark.parametrize("format", [name for name in WRITABLE if name in READABLE])
def test_a_damaged_file_never_gives_a_traceback(format):
    document = Document(
        "TNF-α rose. Gout fell.",
        id="1",
        passages=[Passage(0, 11, "title"), Passage(12, 22, "abstract")],
        mentions=[Mention(0, 5, "Gene", score=0.5, concept_ids=["7"]), Mention(12, 16, "Disease")],
        relations=[Relation("with", "T1", "T2")],
    )
    content, random, refusals = export([document], format)[0], Random(0), 0
    for _ in range(250):
        start = random.randrange(len(content))
        junk = random.choice([b"", b"\t", b"\n", b'"', b"9", b"-", b"[]", b"null", b"\xff"])
        try:
            parse(
                content[:start] + junk + content[start + random.choice([len(junk), 9, 9999]) :],
                format=format,
            )
        except BionerError:
            refusals += 1
    assert refusals


def test_python_callers_slips_are_forgiven_or_named():
    write(Document("Gout.", id="1"), written := io.BytesIO(), "CSV")
    assert read(io.BytesIO(written.getvalue()), "CSV")[0].text == "Gout."
    for slip, message in (
        (lambda: write(["Gout."], io.BytesIO()), "Only Documents"),
        (lambda: write([], io.StringIO()), '"wb"'),
        (lambda: read(io.StringIO("Gout.")), '"rb"'),
    ):
        with pytest.raises(BionerError, match=message):
            slip()
