import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

import bioner_core
from bioner_core import BionerError
from tests.curation.helpers import marked


def listed(spans):
    return [(span.text, span.label_, span.kb_id_) for span in spans]


def test_the_component_fills_ents_and_spans_and_splits_a_token_where_it_must():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("bioner")
    empty, doc = pickle.loads(pickle.dumps(nlp)).pipe(
        ["", text := "We gave aspirin+heparin. It did not cause seizures."]
    )
    assert (doc.text, len(list(doc.sents)), empty.ents) == (text, 2, ())
    assert (
        listed(doc.ents)
        == listed(doc.spans["sc"])
        == [
            ("aspirin", "Chemical", "MESH:D001241"),
            ("heparin", "Chemical", "MESH:D006493"),
            ("seizures", "Disease", "MESH:D012640"),
        ]
    )
    assert (doc.ents[2]._.attributes, doc.ents[2]._.score > 0.5) == ({"negated": True}, True)


def test_other_components_entities_and_whole_tokens_can_be_kept():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "STUDY", "pattern": "the gout trial"}])
    nlp.add_pipe("bioner", config={"link": False, "split_tokens": False})
    doc = nlp("We gave aspirin+heparin in the gout trial.")
    assert listed(doc.ents) == [
        ("aspirin+heparin", "Chemical", ""),
        ("the gout trial", "STUDY", ""),
    ]
    assert ("gout", "Disease", "") in listed(doc.spans["sc"])


@pytest.mark.parametrize("name", ["gold.spacy", "gold.spacy.jsonl"])
def test_spacy_reads_what_is_written(tmp_path, name):
    text = "😀 hTNF  and\nlung cancer. "
    document = marked(text, ("TNF", "Gene"), ("lung cancer", "Disease"), ("lung", "Organ"))
    document.mentions[0].concept_ids = ["NCBIGene:7124"]
    bioner_core.write([document], path := tmp_path / name)
    vocab = spacy.blank("en").vocab
    if name.endswith(".spacy"):
        (doc,) = DocBin().from_disk(path).get_docs(vocab)
        assert (doc[0].ent_iob_, doc.ents[0].kb_id_) == ("O", "NCBIGene:7124")
    else:
        doc = Doc(vocab).from_json(json.loads(path.read_text()), validate=False)
    assert (doc.text, [entity.text for entity in doc.ents]) == (text, ["TNF", "lung cancer"])
    assert [span.text for span in doc.spans["sc"]] == ["TNF", "lung cancer", "lung"]
    (read,) = bioner_core.read(path)
    assert read.mentions == document.mentions


def test_what_spacy_writes_is_read_under_any_name(tmp_path):
    nlp = spacy.blank("en")
    labelled, unlabelled = nlp("Aspirin eased gout."), nlp("Nobody has read this.")
    labelled.ents = [Span(labelled, 2, 3, "Disease")]
    DocBin(docs=[labelled, unlabelled]).to_disk(tmp_path / "train.bin")
    (tmp_path / "docs.json").write_text(json.dumps([labelled.to_json(), unlabelled.to_json()]))
    for name in ("train.bin", "docs.json"):
        first, second = bioner_core.read(tmp_path / name)
        assert ([mention.text for mention in first.mentions], second.mentions) == (["gout"], None)
    labelled.set_ents([], missing=[labelled[:2]], default="unmodified")
    DocBin(docs=[labelled]).to_disk(tmp_path / "partly.spacy")
    assert bioner_core.read(tmp_path / "partly.spacy")[0].unlabelled_ranges == [(0, 13)]
    (cut := tmp_path / "cut.spacy").write_bytes((tmp_path / "train.bin").read_bytes()[:40])
    with pytest.raises(BionerError, match=r"cut\.spacy: This is not a DocBin"):
        bioner_core.read(cut)
