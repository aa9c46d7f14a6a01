import shutil

import pytest

import bioner_core
from bioner_core.errors import BionerError

CHEMPROT = {
    "x_abstracts_gs.tsv": "7\tZinc and ZZ1\tZinc blocks ZZ1.\n8\tNothing\tAt all.\n",
    "x_entities_gs.tsv": "7\tT1\tCHEMICAL\t13\t17\tZinc\n7\tT2\tGENE-Y\t25\t28\tZZ1\n",
    "x_relations_gs.tsv": "7\tCPR:4\tY \tINHIBITOR\tArg1:T1\tArg2:T2\n7\tCPR:2\tN \tREGULATOR\tArg1:T1\tArg2:T2\n",
}
DDI = """<?xml version="1.0" encoding="UTF-8"?>
<document id="d1">
  <sentence id="s0" text="No drug here."/>
  <sentence id="s1" text="Loop or thiazide diuretics raise lithium.">
    <entity id="e0" charOffset="0-3;17-25" type="group" text="Loop diuretics"/>
    <entity id="e1" charOffset="8-25" type="group" text="thiazide diuretics"/>
    <entity id="e2" charOffset="33-39" type="drug" text="lithium"/>
    <pair id="p0" e1="e0" e2="e1" ddi="false"/>
    <pair id="p1" e1="e0" e2="e2" ddi="true" type="mechanism"/>
  </sentence>
</document>"""


def saved(folder, files, change=str):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(change(content).encode())
    return folder


@pytest.mark.parametrize("change", [str, lambda text: "\ufeff" + text.replace("\n", "\t\r\n\r\n")])
def test_chemprot_is_read_from_its_abstracts_a_folder_or_a_zip(tmp_path, change):
    folder = saved(tmp_path / "set", CHEMPROT, change)
    for source in (
        folder / "x_abstracts_gs.tsv",
        folder,
        shutil.make_archive(folder, "zip", folder),
    ):
        first, second = bioner_core.read(source, notify=(notices := []).append)
        assert [(mention.text, mention.id) for mention in first.mentions] == [
            ("Zinc", "T1"),
            ("ZZ1", "T2"),
        ]
        assert [(relation.type, relation.head, relation.tail) for relation in first.relations] == [
            ("CPR:4", "T1", "T2")
        ]
        assert (second.text, second.mentions) == ("Nothing At all.", [])
        assert ["CPR:2, which the task does not score" in notice for notice in notices] == [True]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t25\t28", "\t25\t99", r"entities_gs.tsv, line 2: .*outside the text"),
        ("\t13\t", "\tx\t", "line 1: The fourth and fifth columns"),
        (
            "Y \tINHIBITOR\tArg1:T1",
            "Y \tINHIBITOR\tArg1:T9",
            "relations_gs.tsv, line 1: .*no entity T9",
        ),
        ("7\tCPR:4", "7\t", "line 1: The relation has no type"),
        ("7\tCPR:2", "9\tCPR:2", "line 2: There is no abstract 9"),
        ("\tAt all.", "", "abstracts_gs.tsv, line 2: Expected 3 columns"),
    ],
)
def test_a_fault_in_chemprot_is_placed(tmp_path, old, new, message):
    with pytest.raises(BionerError, match=message):
        bioner_core.read(
            saved(tmp_path / "set", CHEMPROT, lambda text: text.replace(old, new)), notify=id
        )


def test_ddi_has_inclusive_offsets_fragments_and_only_true_pairs(tmp_path):
    (document,) = bioner_core.read(saved(tmp_path / "set", {"a.xml": DDI}))
    assert [mention.text for mention in document.mentions] == [
        "Loop diuretics",
        "thiazide diuretics",
        "lithium",
    ]
    assert [(relation.type, relation.head, relation.tail) for relation in document.relations] == [
        ("mechanism", "e0", "e2")
    ]
    for old, new, message in (
        ("33-39", "33-99", "s1: .*outside"),
        ('e2="e2"', 'e2="e7"', "“e7”, which is no entity"),
    ):
        with pytest.raises(BionerError, match=message):
            bioner_core.read(saved(tmp_path / "set", {"a.xml": DDI.replace(old, new)}))
