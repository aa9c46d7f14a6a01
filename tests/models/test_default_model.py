"""The bundled model itself, on the inputs that break other tools."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from hypothesis import given

import bioner_core
from bioner_core import BionerError, Document, Mention, Passage, Relation, paths
from bioner_core.models.card import card_markdown
from bioner_core.models.registry import list_models
from bioner_core.text.sentences import sentence_ranges
from bioner_ui.web.page import examples
from tests import toy
from tests.strategies import texts, with_examples


def spans(tagger, text):
    return [
        (mention.start, mention.end, mention.type) for mention in tagger.tag([text])[0].mentions
    ]


def test_the_first_example_in_the_readme(default):
    assert toy.mentions_found(default, "Aspirin eased gout.") == [
        ("Aspirin", "Chemical"),
        ("gout", "Disease"),
    ]


def test_it_finds_all_six_types(default):
    documents = default.tag(examples().values())
    assert {mention.type for document in documents for mention in document.mentions} == set(
        documents[0].labelled_types
    )
    assert len(documents[0].labelled_types) == 6


def test_offsets_count_a_carriage_return(default):
    assert (8, 15, "Chemical") in spans(default, "Fever.\r\nAspirin helped.")


def test_a_mention_after_many_windows_is_found_once(default):
    text = "No change was seen. " * 300 + "Metformin helped."
    assert spans(default, text) == [(6000, 6009, "Chemical")]


def test_windows_are_sized_in_subwords(default):
    assert spans(default, "(p<0.05), " * 100 + "cisplatin") == [(1000, 1009, "Chemical")]


def test_species_names_keep_their_full_stops(default):
    text = "X et al. grew E. coli and S. enterica subsp. arizonae."
    mentions = toy.mentions_found(default, text)
    assert mentions == [("E. coli", "Species"), ("S. enterica subsp. arizonae", "Species")]


def test_part_of_a_hyphenated_word_can_be_marked(default):
    assert (5, 8, "Gene") in spans(default, "anti-TNF therapy")


def test_invisible_characters_move_no_offset_and_are_no_mention(default):
    text = "\u200b\u00ad\x07 The\u00a0dose of\x00 cis\u00adplatin\u200b caused\u00a0nausea."
    assert toy.mentions_found(default, text) == [
        ("cis\u00adplatin", "Chemical"),
        ("nausea", "Disease"),
    ]


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "\ud800"])
def test_a_text_without_words_has_no_mentions(default, text):
    assert default.tag([text])[0].mentions == []


def test_an_abbreviation_has_its_long_forms_type(default):
    mentions = toy.mentions_found(default, "multiple myeloma (MM). MM recurred.")
    assert mentions == [("multiple myeloma", "Disease"), ("MM", "Disease"), ("MM", "Disease")]


def test_a_short_form_may_come_first(default):
    mentions = toy.mentions_found(default, "CKD (chronic kidney disease) worsened.")
    assert mentions == [("CKD", "Disease"), ("chronic kidney disease", "Disease")]


def test_no_mention_crosses_a_passage(default):
    document = Document("lung cancer", passages=[Passage(0, 4), Passage(5, 11)])
    assert (0, 11, "Disease") in spans(default, "lung cancer")
    assert all(end - start < 11 for start, end, _ in spans(default, document))


def test_a_document_is_the_same_alone_and_among_200_others(default):
    documents = list(examples().values())
    sentences = [
        document.text[slice(*span)]
        for document in documents
        for span in sentence_ranges(document.text)
    ]
    random = Random(0)
    others = [" ".join(random.sample(sentences, random.randint(1, 2))) for _ in range(200)]
    together = default.tag([*others[:90], *documents, *others[90:]])[90 : 90 + len(documents)]
    assert together == [default.tag([document])[0] for document in documents]
    assert all(document.mentions for document in together)


def test_threads_may_share_a_tagger(default):
    documents = list(examples().values()) * 2
    with ThreadPoolExecutor(4) as pool:
        assert [tagged for (tagged,) in pool.map(default.tag, documents)] == default.tag(documents)


@with_examples(40)
@given(texts)
def test_mentions_slice_back_to_their_text(default, text):
    document = default.tag([f"{text} aspirin eased gout"])[0]
    assert document.text.startswith(text)
    assert all(
        document.text[mention.start : mention.end] == mention.text == mention.text.strip()
        for mention in document.mentions
    )


def test_text_in_another_script_gets_a_notice(default):
    chinese, greek = default.tag(["阿司匹林缓解了痛风。", "TNF-α and IFN-γ rose."])
    assert "reads only Latin" in chinese.notices[0]
    assert not greek.notices


def test_tagging_replaces_mentions_and_leaves_its_input_alone(default):
    relations = [Relation("is", "old", "old"), Relation("treats", "D1", "D2")]
    given = Document(
        "Aspirin eased gout.", mentions=[Mention(8, 13, "Verb", id="old")], relations=relations
    )
    (tagged,) = default.tag([given])
    assert [mention.type for mention in given.mentions] == ["Verb"]
    assert "Verb" not in [mention.type for mention in tagged.mentions]
    assert tagged.relations == relations[1:]
    assert "Relations left out" in tagged.notices[0]


def test_an_oversized_document_is_refused_after_those_before_it(default, monkeypatch):
    monkeypatch.setenv("BIONER_MAX_DOCUMENT_CHARS", "10")
    results = default.stream(["gout", "x" * 11])
    assert next(results).text == "gout"
    with pytest.raises(BionerError, match=r"Document 2 is over the limit of 10 characters"):
        next(results)


def test_tagging_on_a_cpu_imports_neither_torch_nor_gradio(monkeypatch):
    monkeypatch.setenv("BIONER_DEVICE", "cpu")
    program = """import sys, bioner_core
assert bioner_core.load().tag("gout")[0].mentions
print(sorted({"torch", "transformers", "gradio", "pandas"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


@pytest.mark.slow
def test_the_app_starts_without_torch():
    program = """import sys
from bioner_ui.web import server
server.build_app(server.Hosting())
print(sorted({"torch", "transformers"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


@pytest.mark.slow
def test_it_loads_in_pytorch_and_trains_for_a_step(default, tmp_path):
    corpus, steps = toy.write_corpus(tmp_path / "toy.jsonl", 1, seed=2), []
    options = {
        "epochs": 1,
        "batch_subwords": 4096,
        "learning_rate": 1e-5,
        "head_learning_rate": 1e-4,
    }
    folder = toy.train("default", corpus, teachers="default", on_progress=steps.append, **options)
    trained = bioner_core.load(folder)
    assert [step.step for step in steps] == [1]
    assert trained.manifest.base.sha256 == default.manifest.sha256 != trained.manifest.sha256
    text = "Aspirin eased gout in mice that lack BRCA1."
    assert toy.mentions_found(trained, text) == toy.mentions_found(default, text)


def test_bundled_cards_are_current_and_assets_fit_their_budget():
    for model in list_models():
        assert (
            (model.folder / "README.md").read_text("utf-8").endswith(card_markdown(model.manifest))
        )
    sizes = [file.stat().st_size for file in paths.bundled("assets").rglob("*") if file.is_file()]
    assert max(sizes) < 50e6
    assert sum(sizes) < 180e6
