"""`bioner tag --link`, `--qualify` and `--terms`, in one process and in a large run."""

import csv
import io
import json

import pytest

from tests.bulk.helpers import joined, write_inputs

TEXT = "Here aspirin eased gout. We gave metformin daily."


@pytest.fixture
def terms(tmp_path):
    (path := tmp_path / "terms.csv").write_text("term,type,id\ndaily,Dose,DOSE:1\ngout,none,\n")
    return path


def linked_mentions(output):
    return [
        (mention["text"], mention["type"], mention.get("concept_ids"))
        for mention in json.loads(output)["mentions"]
    ]


def test_ids_are_added_only_when_asked_for(bioner, tiny_model):
    command = ("tag", "--text", TEXT, "--model", tiny_model)
    assert [ids for *_, ids in linked_mentions(bioner(*command)[1])] == [None] * 3
    linked = [ids for *_, ids in linked_mentions(bioner(*command, "--link")[1])]
    assert linked == [["MESH:D001241"], ["MESH:D006073"], ["MESH:D008687"]]


def test_a_table_has_the_name_and_score_of_each_id(bioner, tiny_model):
    output = bioner("tag", "--text", TEXT, "--model", tiny_model, "--link", "--to", "csv")[1]
    row = next(csv.DictReader(io.StringIO(output)))
    assert (row["concept_ids"], row["concept_names"]) == ("MESH:D001241", "Aspirin")
    assert 0.5 <= float(row["concept_scores"]) <= 1


def test_terms_are_always_or_never_marked(bioner, tiny_model, terms):
    output = bioner("tag", "--text", TEXT, "--model", tiny_model, "--terms", terms, "--link")[1]
    assert linked_mentions(output) == [
        ("aspirin", "Chemical", ["MESH:D001241"]),
        ("metformin", "Chemical", ["MESH:D008687"]),
        ("daily", "Dose", ["DOSE:1"]),
    ]


def test_a_bad_terms_file_is_refused_with_its_line(bioner, tiny_model, terms):
    terms.write_text("term,type\ndaily,Dose\nweekly,\n")
    status, output, errors = bioner("tag", "--text", TEXT, "--model", tiny_model, "--terms", terms)
    assert (status, output) == (1, "")
    assert "terms.csv, line 3" in errors


@pytest.mark.slow
def test_workers_link_as_one_process_does_and_a_run_keeps_its_terms(
    bioner, tiny_model, terms, tmp_path
):
    command = (
        "tag",
        write_inputs(tmp_path / "in"),
        "--model",
        tiny_model,
        "--link",
        "--terms",
        terms,
    )
    sharded = (*command, "--workers", 2, "--shard-size", 10, "-o", f"{tmp_path / 'out'}/")
    assert bioner(*sharded)[0] == 0
    assert joined(tmp_path / "out") == bioner(*command)[1].encode()
    assert b"MESH:D001241" in joined(tmp_path / "out")
    terms.write_text("term,type\nweekly,Dose\n")
    status, _, errors = bioner(*sharded)
    assert status == 1
    assert "other terms" in errors


def test_qualifying_while_tagging_is_qualifying_afterwards(bioner, tiny_model, tmp_path):
    (source := tmp_path / "note.txt").write_text("Here aspirin eased gout. We saw no gout.")
    command = ("tag", source, "--model", tiny_model)
    bioner(*command, "-o", tagged := tmp_path / "tagged.jsonl")
    assert "attributes" not in tagged.read_text()
    afterwards = bioner("qualify", tagged)[1]
    assert json.loads(afterwards)["mentions"][-1]["attributes"] == {"negated": True}
    assert bioner(*command, "--qualify")[1] == afterwards
    sharded = (*command, "--workers", 1, "-o", f"{tmp_path / 'out'}/")
    bioner(*sharded, "--qualify")
    assert joined(tmp_path / "out") == afterwards.encode()
    assert "--qualify" in bioner(*sharded)[2]
