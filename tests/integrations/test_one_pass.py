import json

import pytest

import bioner_core

TEXT = "Cisplatin caused hearing loss in mice. It did not cause seizures."
EVERYTHING = ("--link", "--qualify", "--relate", "associations", "--only", "chemical,Disease")


def test_tag_links_qualifies_and_relates_the_chosen_types(bioner):
    document = json.loads(bioner("tag", "--text", TEXT, *EVERYTHING)[1])
    assert [(mention["text"], mention.get("attributes")) for mention in document["mentions"]] == [
        ("Cisplatin", None),
        ("hearing loss", None),
        ("seizures", {"negated": True}),
    ]
    assert sorted(document["labelled_types"]) == ["Chemical", "Disease"]
    (relation,) = document["relations"]
    assert (relation["head"], relation["tail"]) == ("MESH:D002945", "MESH:D034381")


def test_a_lowest_score_drops_mentions_but_not_terms(bioner, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("term,type\nmice,Animal\n")
    mentions = json.loads(bioner("tag", "--text", TEXT, "--only", "disease")[1])["mentions"]
    lowest, other = sorted(mentions, key=lambda mention: mention["score"])
    between = (lowest["score"] + other["score"]) / 2
    options = ("--min-score", between, "--terms", terms, "--only", "Disease", "--only", "animal")
    kept = json.loads(bioner("tag", "--text", TEXT, *options)[1])["mentions"]
    assert {mention["text"] for mention in kept} == {other["text"], "mice"}


def test_an_unknown_type_is_refused_with_the_choices(bioner):
    status, _, errors = bioner("tag", "--text", TEXT, "--only", "Drug")
    assert (status, "no type “Drug”" in errors, "Chemical" in errors) == (1, True, True)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["local", "ray"])
def test_a_large_run_gives_the_same_and_keeps_to_its_options(bioner, tmp_path, engine):
    (texts := tmp_path / "texts.csv").write_text(f"id,text\na,{TEXT}\nb,Aspirin caused asthma.\n")
    shards = ("-o", f"{tmp_path}/run/", "--engine", engine, "--shard-size", 1, "--workers", 2)
    assert bioner("tag", texts, *EVERYTHING, "-o", whole := tmp_path / "whole.jsonl")[0] == 0
    assert bioner("tag", texts, *EVERYTHING, *shards)[0] == 0
    assert bioner_core.read(tmp_path / "run") == bioner_core.read(whole)
    assert bioner("tag", texts, *EVERYTHING, "--min-score", 0.9, *shards)[0] == 1
