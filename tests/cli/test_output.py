"""What a command does to the file that it writes, and to the files that it reads."""

import io
import json
import os
import subprocess
import sys
import time

import pytest

import bioner_core
from bioner_core import Document, Mention, Relation
from bioner_core.paths import replacing

GOLD = Document(
    "We gave aspirin for gout.",
    id="1",
    mentions=[Mention(8, 15, "Chemical", meta={"curation": "direct"}), Mention(20, 24, "Gene")],
    meta={"curation": "finished", "batch": 3},
)
COMMAND = [sys.executable, "-m", "bioner_ui.cli"]


@pytest.fixture
def gold(tmp_path, monkeypatch):
    """`in/gold.jsonl`, with `in` in the working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    bioner_core.write(GOLD, path := tmp_path / "in/gold.jsonl")
    return path


@pytest.fixture
def refused(bioner, tmp_path):
    """Runs a command that must fail and change no file. Gives its error."""

    def run(*arguments):
        def contents():
            return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

        before = contents()
        status, _, stderr = bioner(*arguments)
        assert (status, contents()) == (1, before)
        return stderr

    return run


@pytest.mark.parametrize(
    "given", ["in/gold.jsonl", "in/../in/gold.jsonl", "in", "in/*", "link", "twin"]
)
def test_tagging_never_replaces_the_mentions_of_its_input(refused, gold, given):
    os.symlink(gold, "link")
    os.link(gold, "twin")
    assert "would lose its mentions" in refused("tag", given, "-o", gold)


def test_a_file_on_standard_input_is_an_input_too(refused, gold, monkeypatch):
    with gold.open() as opened:
        monkeypatch.setattr(sys, "stdin", opened)
        assert "would lose its mentions" in refused("tag", "-", "-o", gold)


def test_a_file_is_never_appended_to_itself(refused, gold, monkeypatch):
    with gold.open("a") as opened, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", opened)
        assert "both read and written" in refused("convert", gold)


@pytest.mark.parametrize("command", ["tag", "convert"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "pmid,abstract,year\n1,Gout.,2020\n"),
        ("a.txt", "Gout."),
        (
            "a.xml",
            "<PubmedArticle><MedlineCitation><PMID>1</PMID></MedlineCitation></PubmedArticle>",
        ),
        ("a.conll", "Gout NN B-Disease\n. . O\n"),
        ("a.jsonl", '{"text": "Gout.", "tokens": [{"text": "Gout"}], "answer": "ignore"}'),
    ],
    ids=lambda value: value[:7],
)
def test_a_file_that_would_not_come_back_whole_is_not_replaced(
    refused, tmp_path, command, name, content
):
    (path := tmp_path / name).write_text(content)
    assert "is also an input" in refused(command, path, "-o", path)


def test_other_commands_and_other_files_are_protected_too(refused, gold):
    assert "new CoNLL file" in refused("convert", gold, "--to", "conll", "-o", gold)
    assert "its documents" in refused("hardness", gold, "-o", gold)
    gold.with_name("types.json").write_text('[{"name": "Assay"}]')
    types = ("--types", "in/types.json", "-o", "in/types.json")
    assert "both read and written" in refused("tag", "--text", "Gout.", *types)
    bioner_core.write(GOLD, "pair", "brat", notify=lambda notice: None)
    assert "both read and written" in refused("convert", "pair/1.ann", "-o", "pair/1.txt")


def test_relating_keeps_the_relations_of_its_input(refused, gold):
    found_type = bioner_core.load("chemprot").manifest.types[0].name
    related = Document(
        GOLD.text, mentions=GOLD.mentions, relations=[Relation(found_type, "T1", "T2")]
    )
    bioner_core.write(related, gold)
    assert "its relations" in refused("relate", gold, "-o", gold)


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.pubtator.gz", "a.csv"])
def test_a_file_that_loses_nothing_is_tagged_in_place_and_keeps_its_mode(
    bioner, tiny_model, tmp_path, name
):
    path = tmp_path / name
    bioner_core.write(Document("We gave aspirin daily.", id="1"), path, notify=lambda notice: None)
    path.chmod(0o640)
    assert bioner("tag", path, "--model", tiny_model, "-o", path)[0] == 0
    assert bioner_core.read(path)[0].mentions[0].text == "aspirin"
    assert (path.stat().st_mode & 0o777, os.listdir(tmp_path)) == (0o640, [name])


def test_a_taggers_result_is_not_marked_as_curated(bioner, tiny_model, gold):
    bioner("tag", gold, "--model", tiny_model, "-o", "tagged.jsonl")
    (tagged,) = bioner_core.read("tagged.jsonl")
    assert (tagged.meta, tagged.mentions[0].meta) == ({"batch": 3}, {})
    assert bioner_core.load("selector").select(GOLD)[0].meta == {"batch": 3}


def test_the_outputs_name_says_its_format_or_is_refused(bioner, refused, gold):
    bioner("convert", gold, "-o", "a.tsv")
    assert (
        gold.parents[1].joinpath("a.tsv").read_text("utf-8-sig").startswith("document_id\tstart\t")
    )
    assert "a.xls: .xls files cannot be written" in refused("convert", gold, "-o", "a.xls")


def test_standard_output_by_its_path_is_not_replaced(gold):
    (log := gold.with_name("log")).write_text("earlier\n")
    with log.open("a") as appended:
        subprocess.run(
            [*COMMAND, "convert", gold, "-o", "/dev/stdout"], stdout=appended, check=True
        )
    assert log.read_text() == f"earlier\n{gold.read_text()}"


def test_ids_are_compared_and_numbered_across_the_inputs(bioner, gold):
    gold.with_name("bare.jsonl").write_text('{"text": "Gout."}')
    _, output, stderr = bioner("convert", gold, "in/bare.jsonl", gold)
    assert [json.loads(line)["id"] for line in output.splitlines()] == ["1", "2", "1"]
    assert "id 1 is repeated" in stderr


def test_an_error_names_the_file_and_not_its_temporary_copy(tmp_path):
    target = tmp_path / "a.jsonl"
    with pytest.raises(OSError, match=r"a\.jsonl'$"), replacing(target) as temporary:
        temporary.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "most_bytes"), [("a.xlsx", 3000), ("a.xlsx", 99), ("a.csv", 99)])
def test_a_full_disk_gets_one_line_and_leaves_nothing(gold, name, most_bytes):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [*COMMAND, "convert", gold, "-o", name],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr.count("\n"), os.listdir()) == (1, 1, ["in"]), done.stderr


def test_a_killed_export_leaves_no_file(tmp_path):
    process = subprocess.Popen(
        [*COMMAND, "convert", "-", "-o", tmp_path / "a.jsonl"], stdin=subprocess.PIPE
    )
    # Far more than a pipe holds, so the export is under way once this returns.
    process.stdin.write(b'{"text": "%s"}\n' % (b"Gout. " * 1000) * 300)
    process.kill()
    process.communicate()
    assert os.listdir(tmp_path) == []


def test_an_export_clears_away_what_was_abandoned_long_ago(tmp_path):
    old, recent = (tmp_path / f".{digit * 32}.part" for digit in "01")
    for path, age_seconds in ((old, 3 * 24 * 3600), (recent, 60)):
        path.touch()
        os.utime(path, (time.time() - age_seconds,) * 2)
    bioner_core.write(GOLD, tmp_path / "a.jsonl")
    assert (old.exists(), recent.exists()) == (False, True)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_letter_that_the_outputs_encoding_lacks_is_escaped(bioner, monkeypatch, encoding):
    bioner("project", "create", "IFN-γ", "--model", "none")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO(), encoding))
        assert [bioner("models", "default")[0], bioner("project", "list")[0]] == [0, 0]
    stdout.flush()
    assert rb"IFN-\u03b3" in stdout.buffer.getvalue()
