import copy
import pickle
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bioner_core
from bioner_core import BionerError, Document, Relation
from bioner_core.curation.team import releases
from bioner_core.curation.team.splits import SplitPlan
from bioner_core.curation.workspace import Workspace
from tests.curation.helpers import add, marked

ROOT = Path(__file__).parents[2]
PROGRAMS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/pipelines.md").read_text(), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("program", PROGRAMS, ids=["pandas", "processes", "spacy"])
def test_the_manuals_programs_run(program, tmp_path):
    (script := tmp_path / "program.py").write_text(program)
    subprocess.run([sys.executable, "-W", "error::UserWarning", script], check=True)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
@pytest.mark.parametrize("index", [[7, 7, 3], ["a", "b", "c"], [(1, "x"), (1, "y"), (2, "x")]])
def test_a_series_keeps_its_index_and_its_missing_values(default, index, missing):
    texts = pd.Series(["We gave aspirin.", missing, "He had gout."], index=index, dtype=object)
    documents = pickle.loads(pickle.dumps(default.tag(texts)))
    assert [document.id for document in documents] == list(map(str, index))
    assert (documents[1].text, documents[1].mentions) == ("", [])
    table = bioner_core.to_dataframe(documents)
    assert table[["document", "text"]].values.tolist() == [
        [index[0], "aspirin"],
        [index[2], "gout"],
    ]


def test_an_id_from_an_index_is_written_like_any_other(default, tmp_path):
    documents = default.tag(pd.Series(["We gave aspirin."], index=[41]))
    for suffix in ("jsonl", "parquet", "xlsx", "bioc.xml"):
        bioner_core.write(documents, path := tmp_path / f"tagged.{suffix}", notify=print)
        assert bioner_core.read(path)[0].id == "41"


def test_records_keep_their_ids_and_other_fields(default):
    records = [{"id": 12, "text": "He had gout.", "ward": "B"}, {"id": "x", "text": np.nan}]
    first, second = default.tag(records)
    assert (first.id, first.meta, first.mentions[0].text) == ("12", {"ward": "B"}, "gout")
    assert (second.id, second.text) == ("x", "")
    with pytest.raises(BionerError, match="Item 1 has no “text”"):
        default.tag([{"ward": "B"}])
    with pytest.raises(BionerError, match="is int, not text"):
        default.tag(pd.Series([4], dtype=object))


def test_tables_of_mentions_and_relations_have_their_columns_even_when_empty():
    document = marked("Aspirin eased gout.", ("Aspirin", "Chemical"), ("gout", "Disease"), id="a")
    document.mentions[0].concept_ids = ["D1"]
    document.relations = [Relation("treats", "D1", "gout", meta={"evidence": [[0, 19]]})]
    (row,) = bioner_core.to_dataframe(document, "relations").to_dict("records")
    assert [row[key] for key in ("head_text", "tail_type", "evidence")] == [
        *("Aspirin", "Disease", [document.text])
    ]
    mentions = bioner_core.to_dataframe([document, Document("Untagged.")])
    assert mentions["concept_ids"].tolist() == [["D1"], []]
    assert list(bioner_core.to_dataframe([]).columns) == list(mentions.columns)


def test_a_document_has_sentences_and_draws_its_text_as_text():
    document = marked("Aspirin <b>helped</b>. He had gout.", ("gout", "<i>"))
    assert [(sentence.text, len(sentence.mentions)) for sentence in document.sentences] == [
        ("Aspirin <b>helped</b>.", 0),
        ("He had gout.", 1),
    ]
    markup = document._repr_html_()
    assert ("<b>" in markup, "<i>" in markup, "gout</mark>" in markup) == (False, False, True)


def test_a_pickled_model_is_small_and_is_refused_if_its_weights_have_changed(tiny_model, default):
    pickled = pickle.dumps(tagger := bioner_core.load(tiny_model))
    assert len(pickled) < 1000
    assert pickle.loads(pickled).tag("We saw gout.") == tagger.tag("We saw gout.")
    other = pickled.replace(tagger.manifest.sha256.encode(), default.manifest.sha256.encode())
    with pytest.raises(BionerError, match="other weights"):
        pickle.loads(other)
    assert copy.copy(tagger) is not copy.copy(tagger)


@pytest.mark.slow
def test_datasets_map_tags_in_several_processes(default):
    from datasets import Dataset

    def names(batch, tagger):
        return {"names": [document.mentions[0].text for document in tagger.tag(batch["text"])]}

    texts = Dataset.from_dict({"text": ["We gave aspirin.", "He had gout."]})
    tagged = texts.map(names, batched=True, num_proc=2, fn_kwargs={"tagger": default})
    assert list(tagged["names"]) == ["aspirin", "gout"]
    assert default.tag(texts)[1].mentions[0].text == "gout"


def test_requirements_are_the_package_with_its_extra_train():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + project["optional-dependencies"]["train"]
    assert sorted((ROOT / "requirements.txt").read_text().split()) == sorted(declared)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "parquet", "tokens"])
def test_datasets_loads_a_release_by_its_folder(format, tmp_path):
    from datasets import load_dataset

    documents = [marked(f"Case {n} had gout.", ("gout", "Disease"), id=str(n)) for n in range(9)]
    documents.append(
        marked("Aspirin helped.", ("Aspirin", "Chemical"), id="9", meta={"year": "2001"})
    )
    documents[-1].mentions[0].concept_ids = ["MESH:D001241"]
    with Workspace().create("Gout", model="") as project:
        add(project, *documents, mentions_are="finished")
        releases.make_release(project, "1.0", SplitPlan())
        archive = tmp_path / "release.zip"
        releases.export_release(project, "1.0", archive, format, with_curators=True, notify=print)
    shutil.unpack_archive(archive, folder := tmp_path / "release")
    splits = load_dataset(str(folder), cache_dir=tmp_path / "cache")
    assert {name: len(split) for name, split in splits.items()} == {
        "train": 8,
        "validation": 1,
        "test": 1,
    }
    assert sorted(row["id"] for split in splits.values() for row in split) == list("0123456789")
