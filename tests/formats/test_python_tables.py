"""A tagger that is given a DataFrame or a mapping tags the texts, never the names or keys."""

from pathlib import Path

import pandas as pd
import pytest

import bioner_core
from bioner_core import BionerError, BionerWarning

TEXT = "We gave aspirin daily."


@pytest.fixture
def tag(tiny_model):
    tagger = bioner_core.load(tiny_model)
    return lambda texts: [(document.id, document.text) for document in tagger.tag(texts)]


def test_a_dataframes_rows_are_documents(tag):
    table = pd.DataFrame({"pmid": [7, None], "title": ["A.", "B."], "abstract": [TEXT, None]})
    assert tag(table.set_axis(["x", "y"])) == [("7", f"A. {TEXT}"), ("y", "B.")]
    with pytest.warns(BionerWarning, match="not tagged: “notes”"):
        tag(pd.DataFrame({"title": ["A."], "notes": [TEXT * 2]}))


def test_a_mapping_gives_texts_by_id_or_one_documents_fields(tag):
    assert tag({"p1": TEXT, 2: "Gout."}) == [("p1", TEXT), ("2", "Gout.")]
    assert tag({"id": "p1", "text": TEXT}) == [("p1", TEXT)]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (pd.DataFrame({"notes": [TEXT]}), r"as in table\['notes'\]"),
        ({"text": [TEXT]}, "value for 'text' is list"),
        (Path("a.csv"), "bioner_core.read"),
    ],
)
def test_what_holds_no_known_text_is_refused(tag, texts, message):
    with pytest.raises(BionerError, match=message):
        tag(texts)
