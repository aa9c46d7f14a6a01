import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bioner_core
from bioner_core import Document, Mention
from bioner_core.evaluation.concept_scores import score_concepts
from bioner_core.linking.linker import linker_of
from tests.curation.helpers import marked
from tests.linking.samples import CTD, GENES, ILLNESSES, SPECIES, saved, stored
from tests.strategies import with_examples


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    home = tmp_path_factory.mktemp("vocabularies")
    contents = {"ills": ILLNESSES, "genes": GENES, "species": SPECIES}
    return linker_of(("", stored(home, *item, home=home)) for item in contents.items())


def ids(linker, text, *entities):
    document = marked(
        text, *(entity if isinstance(entity, tuple) else (entity, "Disease") for entity in entities)
    )
    return [mention.concept_ids for mention in linker.linked(document).mentions]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("GOUT", ["X:6"]),
        ("kidney failures", ["X:3"]),
        ("mammary tumours", ["X:1"]),
        ("leukaemia", ["X:11"]),
        ("type II diabetes mellitus", ["X:8"]),
        ("hypertention", ["X:9"]),
        ("severe hypertension", ["X:9"]),
        ("nephropathy", ["X:10"]),
        ("breast and ovarian cancer", ["X:1", "X:2"]),
        ("gout, leukemia or hypertension", ["X:6", "X:11", "X:9"]),
        ("hypotension", []),
        ("heart failure", []),
        ("frostbite", []),
        ("MS", []),
        ("…", []),
    ],
)
def test_names_are_matched_exactly_fuzzily_in_parts_or_not_at_all(linker, name, expected):
    assert ids(linker, f"She had {name}.", name) == [expected]


def test_an_abbreviation_takes_its_long_forms_id_even_if_that_is_none(linker):
    assert ids(linker, "MM recurred.", "MM") == [["X:5"]]
    assert (
        ids(linker, "Relapsed MM. Multiple myeloma (MM) recurs.", "MM", "Relapsed MM")
        == [["X:4"]] * 2
    )
    assert ids(linker, "Mad mood (MM) recurred.", "MM") == [[]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zork is a kinase.", "11"),
        ("Zork is lost in mice.", "21"),
        ("Mice and more mice were given human zork.", "11"),
        ("In rats, ZRK1 fell.", "31"),
        ("In the paper dormouse, ZRK1 fell.", "41"),
    ],
)
def test_genes_prefer_the_species_that_the_document_names(linker, text, expected):
    name = next(spelling for spelling in ("Zork", "zork", "ZRK1") if spelling in text)
    species = [("paper dormouse", "Species")] * ("dormouse" in text)
    assert ids(linker, text, (name, "Gene"), *species)[0] == [f"NCBIGene:{expected}"]


@with_examples(60)
@given(
    st.lists(
        st.sampled_from(["gout", " and ", "MM", "(", ")", ", ", "/", " "]) | st.text(max_size=4),
        min_size=1,
    )
)
def test_any_text_keeps_its_mentions_and_gets_ranked_candidates(linker, pieces):
    text = "".join(pieces) + "x"
    before = Document(
        text, mentions=[Mention(0, len(text), type_name) for type_name in ("Disease", "Gene")]
    )
    for old, new in zip(before.mentions, linker.linked(before).mentions, strict=True):
        scores = [candidate.score for candidate in new.candidates]
        assert replace(new, concept_ids=[], candidates=[]) == old
        assert len(new.concept_ids) > 1 or scores == sorted(scores, reverse=True)
        assert sum(scores) < max(1, len(new.concept_ids)) + 0.01
        assert (
            new.concept_ids
            == [candidate.id for candidate in new.candidates][: len(new.concept_ids)]
        )


def test_the_command_keeps_what_the_input_had_and_says_what_it_passed(bioner, tmp_path):
    document = marked(
        "Tea eased podagra and gout.",
        ("Tea", "Chemical"),
        ("podagra", "Disease"),
        ("gout", "Disease"),
    )
    document.mentions[2].concept_ids = ["MINE:1"]
    bioner_core.write([document], source := tmp_path / "in.jsonl")
    vocabulary = saved(tmp_path, "diseases.tsv", CTD)
    _, output, errors = bioner("link", source, "--vocabulary", vocabulary)
    tea, podagra, gout = json.loads(output)["mentions"]
    assert (tea.get("candidates"), podagra["concept_ids"], gout["concept_ids"]) == (
        None,
        ["MESH:D000006"],
        ["MINE:1"],
    )
    assert all(expected in errors for expected in ("not linked: Chemical (1)", "replace them: 1"))
    (linked,) = bioner_core.link([document], {"Disease": vocabulary}, replace=True, notify=print)
    assert linked.mentions[2].concept_ids == ["MESH:D000006"]
    bioner_core.write([linked], source)
    assert bioner_core.read(source)[0].mentions == linked.mentions
    # Only a candidate that is not the mention's id is lost with a format that has none.
    linked.mentions[1].candidates.append(bioner_core.ConceptCandidate("MESH:D000007", "Other", 0))
    assert "candidate concepts (1)" in str(
        bioner_core.write([linked], io.BytesIO(), "pubtator", notify=print)
    )
    assert "no file and no vocabulary" in bioner("link", source, "--vocabulary", "absent")[2]


def test_a_curators_no_id_stands_unless_it_is_to_be_replaced(bioner, tmp_path):
    document = marked("Gout flared.", ("Gout", "Disease"))
    document.mentions[0].meta["no_concept"] = True
    bioner_core.write([document], source := tmp_path / "in.jsonl")
    command = ("link", source, "--vocabulary", saved(tmp_path, "diseases.tsv", CTD))
    (kept,) = json.loads(bioner(*command)[1])["mentions"]
    assert (kept.get("concept_ids"), kept["meta"]) == (None, {"no_concept": True})
    (replaced,) = json.loads(bioner(*command, "--replace")[1])["mentions"]
    assert (replaced["concept_ids"], replaced.get("meta")) == (["MESH:D000006"], None)


def test_linking_in_place_is_refused_where_ids_or_a_vocabulary_would_be_lost(bioner, tmp_path):
    document = marked("Gout flared.", ("Gout", "Disease"))
    document.mentions[0].concept_ids = ["MINE:1"]
    bioner_core.write([document], source := tmp_path / "in.jsonl")
    vocabulary, before = saved(tmp_path, "own.csv", ILLNESSES), source.read_bytes()
    assert bioner("link", source, "--replace", "-o", source)[0] == 1
    assert bioner("link", source, "--vocabulary", f"Disease={vocabulary}", "-o", vocabulary)[0] == 1
    assert (source.read_bytes(), vocabulary.read_text()) == (before, ILLNESSES)
    assert bioner("link", source, "-o", source)[0] == 0


def with_ids(*ids):
    mentions = [
        Mention(at, at + 1, "Disease", concept_ids=concept_ids)
        for at, concept_ids in enumerate(ids)
    ]
    return Document("abcdef", mentions=mentions)


def test_ids_are_scored_as_sets_whatever_their_prefix():
    gold = with_ids(["D1"], ["D1", "D2"], ["D3"], [], ["D5"])
    predicted = with_ids(["MESH:D1"], ["MESH:D1"], [], ["MESH:D4"])
    predicted.mentions[1].candidates = [bioner_core.ConceptCandidate("MESH:D2", "", 0)]
    report = score_concepts([(gold, predicted)])
    overall = report.with_spans.overall
    assert (report.mentions, report.top_1, report.top_5) == (3, 1 / 3, 2 / 3)
    assert (overall.gold, overall.predicted, overall.correct) == (4, 3, 1)
    assert score_concepts([(gold, with_ids([]))]) is None


def test_evaluate_links_a_models_mentions_and_knows_a_concepts_other_ids(bioner, tmp_path):
    gold = marked("Aspirin eased gout.", ("gout", "Disease"))
    gold.mentions[0].concept_ids = ["OMIM:6"]
    bioner_core.write([gold], source := tmp_path / "gold.jsonl")
    options = ("--model", "default", "--vocabulary", saved(tmp_path, "diseases.tsv", CTD))
    assert (
        json.loads(bioner("evaluate", source, *options, "--json")[1])["concepts"]["with_spans"][
            "f1"
        ]
        == 1
    )
    assert "100.0% have the right ids" in bioner("evaluate", source, *options)[1]


DRUGS = "id,name\n1,lovastatin\n2,omeprazole\n3,citalopram\n4,prednisone\n5,Aspartame\n6,cephalexin\n7,fluoxetine hydrochloride\n8,IL-2\n"


@pytest.mark.parametrize("type_name", ["Chemical", "Drug", "Disease"])
def test_a_look_alike_in_a_users_vocabulary_gets_no_id_but_a_salt_or_a_spelling_does(
    tmp_path, type_name
):
    linker = linker_of([("", stored(tmp_path, "drugs", DRUGS))])
    expected = {
        **dict.fromkeys(["Fluvastatin", "esomeprazole", "escitalopram", "prednisolone"], ""),
        **dict.fromkeys(["aspartate", "simvastatin", "norfluoxetine", "IL-12"], ""),
        "cefalexin": "6",
        "citalopram hydrobromide": "3",
        "fluoxetine": "7",
        "IL2": "8",
    }
    if type_name == "Disease":
        # A drug that the tagger has mistaken is not looked up by its salt.
        del expected["citalopram hydrobromide"], expected["fluoxetine"]
    given = {name: "".join(ids(linker, f"{name}.", (name, type_name))[0]) for name in expected}
    assert given == expected


def test_a_shared_word_or_stem_alone_gives_no_id(tmp_path):
    content = "id,name\n1,Syndrome\n2,Chromosome Fragility\n3,Down Syndrome\n"
    linker = linker_of([("", stored(tmp_path, content=content))])
    assert ids(linker, "VEXAS syndrome and frailty.", "VEXAS syndrome", "frailty") == [[], []]
