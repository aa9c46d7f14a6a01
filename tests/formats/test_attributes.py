import io
import json
import zipfile
from dataclasses import replace

import pytest

from bioner_core import BionerError, Document, Mention
from tests.formats.helpers import export, parse

GOUT = Mention(
    8,
    12,
    "Disease",
    attributes={"negated": True, "severity": "mild"},
    attribute_scores={"negated": 0.9},
)
NOTE = Document("No mild gout.", id="1", mentions=[GOUT])


def only_mention(content, name="file"):
    (document,), _ = parse(content, name)
    (mention,) = document.mentions
    return mention


@pytest.mark.parametrize("format", ["jsonl", "parquet", "bioc-xml", "bioc-json", "csv", "xlsx"])
def test_a_guessed_attribute_reads_back_as_a_guess(format):
    content, losses = export([NOTE], format)
    assert (only_mention(content), losses) == (NOTE.mentions[0], [])


def test_brat_declares_the_attributes_that_it_writes():
    content, _ = export([NOTE], "brat")
    configuration = zipfile.ZipFile(io.BytesIO(content)).read("annotation.conf").decode()
    assert configuration.endswith("negated\tArg:<ENTITY>\nseverity\tArg:<ENTITY>, Value:mild\n")
    assert only_mention(content).attributes == GOUT.attributes


def test_brat_leaves_out_a_guess_that_would_pass_for_a_curators_decision():
    content, losses = export([replace(NOTE, meta={"curation": "unfinished"})], "brat")
    assert only_mention(content).attributes == {"severity": "mild"}
    assert "1 unconfirmed attribute" in losses[0]


@pytest.mark.parametrize(
    ("column", "cell", "attributes"),
    [
        ("Attributes", "Negated ; severity = mild;", {"negated": True, "severity": "mild"}),
        ("attributes", "negated=No; smoker=no", {"negated": False, "smoker": "no"}),
        ("Negated", "YES", {"negated": True}),
        ("Negation", "maybe", {}),
    ],
)
def test_attributes_as_people_type_them_in_a_table(column, cell, attributes):
    table = f"id,document_text,start,end,type,{column}\n1,No gout.,3,7,Disease,{cell}\n"
    assert only_mention(table, "a.csv").attributes == attributes


def test_a_cell_of_broken_json_names_its_line():
    with pytest.raises(BionerError, match=r"line 2.*must be like"):
        parse("id,document_text,start,end,type,attributes\n1,No gout.,3,7,Disease,{x\n", "a.csv")


def test_an_infon_that_another_tool_edited_is_a_decision():
    content = export([NOTE], "bioc-xml")[0].replace(b'"negated">true', b'"negated">False')
    mention = only_mention(content)
    assert (mention.attributes["negated"], mention.attribute_scores) == (False, {})


@pytest.mark.parametrize(
    ("fields", "attributes", "meta"),
    [
        ({"meta": {"attributes": {"Speculation": True}}}, {"Speculation": True}, {}),
        ({"attributes": {"negated": "yes", "grade": 2}}, {"negated": True, "grade": "2"}, {}),
        ({"attributes": ["x"]}, {}, {"attributes": ["x"]}),
    ],
)
def test_attributes_in_other_shapes_of_json(fields, attributes, meta):
    record = {"text": "gout", "mentions": [{"start": 0, "end": 4, "type": "Disease", **fields}]}
    mention = only_mention(json.dumps(record))
    assert (mention.attributes, mention.meta) == (attributes, meta)


def test_label_studios_choices_for_a_region_are_its_attributes():
    span = {"start": 3, "end": 7, "text": "gout"}
    results = [{"id": "a", "type": "labels", "value": span | {"labels": ["Disease"]}}] + [
        {"id": "a", "type": "choices", "from_name": name, "value": span | {"choices": [choice]}}
        for name, choice in [("status", "Negated"), ("severity", "mild")]
    ]
    task = {"data": {"text": "No gout."}, "annotations": [{"result": results}]}
    assert only_mention(json.dumps([task])).attributes == GOUT.attributes
