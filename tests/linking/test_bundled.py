"""Linking with the vocabularies that ship, as a new user does."""

import json

import pytest

import bioner_core
from bioner_core import BionerError, paths
from bioner_core.learning.jobs.program_files import engine_files
from bioner_core.linking.bundled import bundled_vocabularies, default_vocabulary_name
from bioner_core.linking.choosing import choose_linker
from bioner_core.linking.linker import Linker
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import any_order, words_of
from bioner_core.linking.ranking import search
from bioner_core.linking.scores import is_likely, named_ids
from bioner_core.linking.store import NameTakenError, Vocabularies
from bioner_core.progress import run_to_end
from tests.curation.helpers import marked
from tests.linking.samples import saved, stored


def linked(text, *entities, **options):
    return bioner_core.link(marked(text, *entities), notify=print, **options)[0].mentions


def first_ids(text, name, type_name, *others):
    return linked(text, (name, type_name), *others)[0].concept_ids


@pytest.mark.parametrize(
    ("type_name", "name", "expected"),
    [
        ("Chemical", "Aspirin", "MESH:D001241"),
        ("Chemical", "paracetamol", "MESH:D000082"),
        ("Chemical", "escitalopram", "MESH:D000089983"),
        ("Chemical", "cortisol", "MESH:D006854"),
        ("Chemical", "aspartate", "MESH:D001224"),
        ("Chemical", "propranolol hydrochloride", "MESH:D011433"),
        ("Chemical", "sildenafil", "MESH:D000068677"),
        ("Chemical", "amoxycillin", "MESH:D000658"),
        ("Chemical", "Ca2+", "MESH:D002118"),
        ("Chemical", "zorbatinib", None),
        ("Disease", "breast cancer", "MESH:D001943"),
        ("Disease", "type II diabetes", "MESH:D003924"),
        ("Disease", "diarrhoea", "MESH:D003967"),
        ("Disease", "Covid-19", "MESH:D000086382"),
        ("Disease", "Zorblatt syndrome", None),
        ("Gene", "TP53", "NCBIGene:7157"),
        ("Gene", "p53", "NCBIGene:7157"),
        ("Gene", "TNF-α", "NCBIGene:7124"),
        ("Gene", "IFN-γ", "NCBIGene:3458"),
        ("Gene", "interleukin-6", "NCBIGene:3569"),
        ("Gene", "factor V", "NCBIGene:2153"),
        ("Gene", "hMLH1", "NCBIGene:4292"),
        ("Gene", "miR-21", "NCBIGene:406991"),
        ("Gene", "BRCA7", None),
        ("Gene", "caspases", None),
        ("Gene", "Wnt", None),
        ("Gene", "BCL2 family", None),
        ("Gene", "protein kinases", None),
        ("Species", "women", "NCBITaxon:9606"),
        ("Species", "mice", "NCBITaxon:10090"),
        ("Species", "Wistar rats", "NCBITaxon:10116"),
        ("Species", "SARS-CoV-2", "NCBITaxon:2697049"),
        ("Species", "E. coli", "NCBITaxon:562"),
        ("Species", "wheat", "NCBITaxon:4565"),
        ("CellLine", "HeLa", "CVCL_0030"),
        ("CellLine", "MCF7 cells", "CVCL_0031"),
        ("CellLine", "H1299", "CVCL_0060"),
        ("CellLine", "MCF-71", None),
        ("Variant", "rs334", "dbSNP:rs334"),
    ],
)
def test_a_name_gets_its_id_or_none(type_name, name, expected):
    text = f"{name} was studied in patients."
    assert first_ids(text, name, type_name) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TP53 is lost in tumours.", ["NCBIGene:7157"]),
        ("p53 is lost in knockout mice.", ["NCBIGene:22059"]),
        ("Mice were given human p53.", ["NCBIGene:7157"]),
        ("In the rat liver, p53 rose. The rats recovered.", []),
    ],
)
def test_a_gene_is_of_the_documents_species_or_gets_no_id(text, expected):
    assert first_ids(text, "TP53" if "TP53" in text else "p53", "Gene") == expected


def test_the_long_form_tells_which_gene_an_alias_means():
    for long_form, expected in (("androgen receptor", "367"), ("amphiregulin", "374")):
        assert first_ids(f"Human {long_form} (AR) rose.", "AR", "Gene") == [f"NCBIGene:{expected}"]


@pytest.mark.parametrize(
    ("text", "expected", "is_remembered"),
    [
        ("Zork fell.", ["NCBIGene:7157"], True),
        ("Zork fell in patients.", ["NCBIGene:7157"], True),
        ("Zork fell in mice.", ["NCBIGene:22059"], False),
        ("Zork fell in rats.", [], False),
        ("Zebrafish Zork fell.", [], False),
        ("ZORK fell in dogs.", [], False),
    ],
)
def test_a_remembered_gene_takes_the_documents_species(text, expected, is_remembered):
    (memory := Memory()).add(any_order(words_of("zork")), ("NCBIGene:7157",))
    linker = Linker(choose_linker().indexes, {"Gene": memory})
    document = marked(text, ("ZORK" if "ZORK" in text else "Zork", "Gene"))
    (link,) = linker.links(text, document.mentions)
    assert (link.ids, link.is_remembered) == (expected, is_remembered)


def test_a_variant_has_its_own_gene_whatever_was_chosen_for_it_before():
    (memory := Memory()).add(any_order(words_of("G12D")), ("HGVS:KRAS:p.G12D",))
    linker = Linker(choose_linker().indexes, {"Variant": memory})
    document = marked("NRAS G12D is rare.", ("G12D", "Variant"))
    assert linker.linked(document).mentions[0].concept_ids == ["HGVS:NRAS:p.G12D"]


def test_an_id_that_a_mention_came_with_gets_no_score():
    document = marked("Gout flared.", ("Gout", "Disease"))
    document.mentions[0].concept_ids = ["MESH:D006073"]
    (mention,) = bioner_core.link(document, notify=print)[0].mentions
    assert named_ids(mention) == [("MESH:D006073", "", None)]


def test_numbered_genes_in_one_mention_get_an_id_each():
    assert first_ids("Human SMAD2/3 rose.", "SMAD2/3", "Gene") == ["NCBIGene:4087", "NCBIGene:4088"]


def test_an_abbreviated_genus_is_the_one_that_the_document_names():
    text = "E. coli is common, unlike Entamoeba histolytica."
    assert first_ids(text, "E. coli", "Species") == ["NCBITaxon:562"]
    text = "E. coli cysts were seen. Entamoeba coli is harmless."
    assert first_ids(text, "E. coli", "Species") == ["NCBITaxon:110766"]


def test_a_mention_carries_its_ids_name_and_score():
    sure, unknown = linked(
        "Aspirin, zorbatinib.", ("Aspirin", "Chemical"), ("zorbatinib", "Chemical")
    )
    ((concept_id, name, score),) = named_ids(sure)
    assert (concept_id, name, score > 0.9) == ("MESH:D001241", "Aspirin", True)
    assert (is_likely(sure), is_likely(unknown)) == (True, False)
    unknown.concept_ids = ["MINE:1"]
    assert (named_ids(unknown), is_likely(unknown)) == ([("MINE:1", "", None)], False)


def test_the_command_needs_no_vocabulary_and_takes_a_lowest_score(bioner, tmp_path, private_home):
    bioner_core.write(
        [marked("Gout flared.", ("Gout", "Disease"))], source := tmp_path / "in.jsonl"
    )
    (mention,) = json.loads(bioner("link", source)[1])["mentions"]
    assert mention["concept_ids"] == ["MESH:D006073"]
    (mention,) = json.loads(bioner("link", source, "--min-score", "1")[1])["mentions"]
    assert (mention.get("concept_ids"), mention["candidates"][0]["name"]) == (None, "Gout")
    assert "from 0 to 1" in bioner("link", source, "--min-score", "50")[2]
    assert not private_home.exists()


def test_a_named_vocabulary_is_used_alone_unless_the_defaults_are_named_too(tmp_path):
    drugs_file = saved(tmp_path, "drugs.csv", "id,name\nMINE:1,aspirin\n")
    entities = ("Aspirin", "Chemical"), ("gout", "Disease")
    for vocabulary, gout in (
        ({"Chemical": drugs_file}, []),
        ({"": "default", "Chemical": drugs_file}, ["MESH:D006073"]),
    ):
        mentions = linked("Aspirin eased gout.", *entities, vocabulary=vocabulary)
        assert [mention.concept_ids for mention in mentions] == [["MINE:1"], gout]


def test_a_users_file_can_replace_a_bundled_vocabulary_until_it_is_deleted(tmp_path):
    with pytest.raises(NameTakenError):
        run_to_end(
            Vocabularies().add([saved(tmp_path, "a.csv", "id,name\n")], "default-diseases", print)
        )
    replacement = stored(tmp_path, "default-diseases")
    assert (replacement.types, first_ids("Gout.", "Gout", "Disease")) == (["Disease"], ["X:6"])
    assert replacement in Vocabularies().available()
    assert all(vocabulary.is_bundled for vocabulary in Vocabularies().available(only_public=True))
    Vocabularies().delete("default-diseases")
    assert first_ids("Gout.", "Gout", "Disease") == ["MESH:D006073"]
    with pytest.raises(BionerError, match="is bundled"):
        Vocabularies().delete("default-diseases")
    with pytest.raises(BionerError, match="can replace default-genes"):
        next(Vocabularies().fetch("ncbi-gene", print, replacing="default-diseases"))


@pytest.mark.parametrize(
    ("type_name", "typed", "expected"),
    [
        ("Chemical", "acetamin", "Acetaminophen"),
        ("Chemical", "acetaminofen", "Acetaminophen"),
        ("Chemical", "D001241", "Aspirin"),
        ("Disease", "hypertens", "Hypertension"),
        ("Disease", "OMIM:143100", "Huntington Disease"),
        ("Gene", "necrosis factor", "TNF"),
        ("CellLine", "hela", "HeLa"),
        ("Variant", "BRAF V600E", "BRAF p.Val600Glu"),
    ],
)
def test_a_search_finds_parts_of_names_misspellings_and_ids(type_name, typed, expected):
    index = Vocabularies().named(default_vocabulary_name(type_name)).open()
    assert expected in [concept.name for concept in search(index, typed)]


def test_odd_and_huge_mentions_get_no_id():
    linker = choose_linker()
    for text in ("\ud800", "\0", "#1", "\t", "a " * 5000, "1/" * 200, "(" * 400):
        for type_name in ("Chemical", "Disease", "Gene", "Species", "CellLine", "Variant"):
            mention = bioner_core.Mention(0, len(text), type_name, text=text)
            assert linker.links(text, [mention])[0].ids == []


def test_every_bundled_file_is_credited_small_enough_and_travels_with_the_program(bioner):
    root = paths.bundled("assets/vocabularies")
    files = {path for path in root.rglob("*") if path.is_file()}
    assert sum(path.stat().st_size for path in files) <= 35_000_000
    assert files <= set(engine_files().values())
    bundled = bundled_vocabularies()
    assert {vocabulary.folder for vocabulary in bundled.values() if vocabulary.credits} == {
        path.parent for path in files
    } - {root}
    listing = bioner("vocabularies")[1]
    assert all(
        expected in listing for expected in (*bundled, "National Library of Medicine", "CC BY 4.0")
    )
