"""Corpora that come in layouts of their own, each read from a few invented lines."""

import gzip
import json

import pytest

from bioner_core.learning import corpora
from bioner_core.learning.datasets import load_dataset, load_datasets
from bioner_core.learning.recipe import Data, Recipe


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Puts a corpus's files in the folder of corpora. Those that are not given are empty."""
    monkeypatch.setenv("BIONER_CORPORA", str(tmp_path))

    def stored(name, contents):
        (tmp_path / name).mkdir()
        for file in corpora.find_corpus(name).files:
            content = contents.get(file, b"")
            encoded = content.encode() if isinstance(content, str) else content
            (tmp_path / name / f"{file}.gz").write_bytes(gzip.compress(encoded))

    return stored


def labelled(source):
    """Each document's text, with the mentions that a model would learn from."""
    documents = load_dataset(Data(source=source), print).documents
    return [
        (document.text, [(mention.text, mention.type) for mention in document.mentions])
        for document in documents
    ]


def mutation_json(*records):
    """A record is an id, a text, and the quoted text and the type of each mention."""
    documents = []
    for name, text, *mentions in records:
        entities = [
            {
                "type": kind,
                "text": quoted,
                "begin": (at := text.index(quoted)),
                "end": at + len(quoted),
            }
            for quoted, kind in mentions
        ]
        documents.append({"document": {"ID": name, "text": text, "entities": entities}})
    return json.dumps({"documents": documents}, indent=2)


def test_hunflair_sentences_get_their_spacing_back(store):
    rows = "Zinc B-Chemical +\noxide I-Chemical +\n( O -\nZnO B-Chemical -\n) O +\n  O +\nset O +\n"
    store("cemp-part", {"chemical.dev.conll": f"{rows}\nIt O +\ndried O -\n. O +\n"})
    assert labelled("cemp-part/all") == [
        ("Zinc oxide (ZnO)   set", [("Zinc oxide", "Chemical"), ("ZnO", "Chemical")]),
        ("It dried.", []),
    ]


def test_a_sentence_gets_every_types_mentions_whichever_split_each_type_puts_it_in(store):
    def sentence(species="O", line="O", gene="O"):
        return f"Newt {species} +\nQX7 {line} +\nlacks O +\nZZ1 {gene} -\n\n"

    heading = "Results O -\n\n"
    files = {
        "gene.train.conll": heading + sentence(gene="B-Gene") + heading,
        "species.train.conll": heading + sentence(species="B-Species") + heading,
        "cell_line.dev.conll": heading * 2,
        "cell_line.test.conll": sentence(line="B-CellLine"),
    }
    store("cellfinder", files)
    mentions = [("Newt", "Species"), ("QX7", "CellLine"), ("ZZ1", "Gene")]
    assert labelled("cellfinder/all") == [
        ("Results", []),
        ("Newt QX7 lacks ZZ1", mentions),
        ("Results", []),
    ]


def test_seths_variants_and_dbsnp_numbers_are_variants_without_outer_spaces(store):
    mentions = ("ZZ1", "Gene"), (" A5G ", "SNP"), ("rs12", "RS")
    store("seth", {"seth.json": mutation_json(("1", "ZZ1 has A5G or rs12.", *mentions))})
    assert labelled("seth/all") == [
        ("ZZ1 has A5G or rs12.", [("ZZ1", "Gene"), ("A5G", "Variant"), ("rs12", "Variant")])
    ]


def test_variome_loses_its_filler_and_the_word_mutation_is_no_variant(store):
    text = "A mutation, A5G, of ZZ1 in gout of men."
    filled = "** IGNORE LINE **\n" * 3 + text
    mentions = ("mutation", "mutation"), ("ZZ1", "gene"), ("gout", "disease"), ("men", "gender")
    files = {
        "variome.json": mutation_json(("1-Results", filled, *mentions)),
        "variome120.json": mutation_json(("1-Results", filled, ("A5G", "mutation"))),
    }
    store("variome", files)
    assert labelled("variome/all") == [
        (text, [("ZZ1", "Gene"), ("gout", "Disease"), ("A5G", "Variant")])
    ]


def test_plant_sentences_make_abstracts_and_a_plant_does_not_count_as_every_species(store):
    lines = [
        "7_1\tSage eased gout.",
        "7\t0\t4\tSage\tPlant",
        "7\t11\t15\tgout\tNegative_phenotype",
        "7\tDecrease\t0\t4\tSage\tPlant\t11\t15\tgout\tNegative_phenotype",
        "",
        "7_2\tRats ate rue.",
        "7\t9\t12\true\tPlant",
        "",
        "8_1\tNothing grew.",
    ]
    store("ppr-plants", {"dev.txt": "\n".join(lines)})
    mentions = [("Sage", "Plant"), ("gout", "Negative_phenotype"), ("rue", "Plant")]
    assert labelled("ppr-plants/dev") == [
        ("Sage eased gout. Rats ate rue.", mentions),
        ("Nothing grew.", []),
    ]


def test_a_trials_drugs_and_conditions_count_and_its_modifiers_are_not_diseases(store):
    annotations = [
        "T1\tModifier 0 6\tSevere",
        "T2\tCondition 7 11\tgout",
        "T3\tCondition-Name 7 11\tgout",
        "T4\tDrug-Name 15 19\tzinc",
        "E1\tCondition:T2 Name:T3",
    ]
    files = {
        "nic/batch1/NCT04.txt": b"Severe gout on zinc",
        "nic/batch1/NCT04.ann": "\n".join(annotations).encode(),
        "nic/batch1/NCT11.txt": b"Adults only",
        "nic/batch1/NCT11.ann": b"",
    }
    store("lct-trials", {"brat.tar": corpora.folder_to_tar(files)})
    assert labelled("lct-trials/train") == [
        ("Severe gout on zinc", [("gout", "Disease"), ("zinc", "Chemical")])
    ]
    assert labelled("lct-trials/dev") == [("Adults only", [])]


def test_machine_labelled_abstracts_whose_offsets_do_not_fit_are_left_out(store):
    blocks = [
        b"1|t|5 \xb5g of zinc.\r\n1|a|It set.\r\n1\t8\t12\tzinc\tChemical\tD1\r\n",
        b"2|t|More zinc.\n2|a|It set.\n2\t4\t8\tzinc\tChemical\n",
        b"3|t|Zinc.\n3|a|\n3\t40\t44\tzinc\tChemical\n",
        b"4|t|Nothing.\n4|a|At all.\n",
    ]
    store("silver-tmchem", {"chemicals.pubtator": b"\r\n".join(blocks)})
    assert labelled("silver-tmchem/all") == [
        ("5 µg of zinc. It set.", [("zinc", "Chemical")]),
        ("Nothing. At all.", []),
    ]


def test_machine_made_labels_say_so_in_the_list_and_on_a_models_card():
    silver = [corpus for name, corpus in corpora.known_corpora().items() if "silver" in name]
    assert silver
    assert all(
        "machine-labelled" in corpus.title and "Machine-labelled" in corpus.credit
        for corpus in silver
    )


def test_abstracts_of_a_test_set_are_not_trained_on_even_with_no_keep_out(store):
    records = [(name, f"ZZ1 in {name}.", ("ZZ1", "gene")) for name in ("12915397", "12915398")]
    store("osiris", {"osiris.json": mutation_json(*records)})
    recipe = Recipe(method="token", name="mine", base="token", data="osiris/all", held_out=0)
    (dataset,), _ = load_datasets(recipe, print)
    assert [document.id for document in dataset.documents] == ["12915398"]


def test_sentences_of_a_test_set_are_left_out_by_their_numbers_from_one(store):
    sentences = (f"{number} B-Chemical -\n\n" for number in range(1, 1009))
    store("chemdner-part", {"chemical.dev.conll": "".join(sentences)})
    kept = {text for text, _ in labelled("chemdner-part/all")}
    assert kept & {"1005", "1006", "1007", "1008"} == {"1005", "1007"}


def test_no_document_is_left_out_of_a_corpus_that_has_a_test_split():
    assert not any(
        "test" in corpora.find_corpus(name).splits for name in corpora._overlapping_ids()
    )
