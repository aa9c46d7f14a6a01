import pytest
from hypothesis import given
from hypothesis import strategies as st

import bioner_core
from bioner_core.formats.concept_ids import ids_field, split_ids
from bioner_core.linking.variants.index import VariantIndex
from bioner_core.linking.variants.notation import AMINO_ACIDS, in_three_letters, read_change
from tests.curation.helpers import marked


@pytest.mark.parametrize(
    ("form", "spellings"),
    [
        ("rs334", ["rs334", "RS 334", "SNP rs334"]),
        ("p.V600E", ["V600E", "Val600Glu", "p.(Val600Glu)", "p. V600E", "Val600→Glu", "Val-600-Glu", "NP_004324.2:p.Val600Glu", "V600E mutation", "valine to glutamic acid at codon 600", "glutamate for valine at position 600"]),
        ("p.R553*", ["R553X", "p.Arg553Ter", "Arg553Stop", "p.R553*"]),
        ("p.F508del", ["F508del", "ΔF508", "delta F508", "p.Phe508del"]),
        ("p.R97fs", ["p.Arg97ProfsTer23", "p.R97Pfs*23", "R97fsX23", "p.Arg97fs"]),
        ("p.E746_A750del", ["E746_A750del", "delE746-A750", "p.Glu746_Ala750del"]),
        ("p.D46_Q48delinsE", ["p.Asp46_Gln48delinsGlu"]),
        ("c.677C>T", ["C677T", "677C>T", "c.677C>T", "677 C→T", "677C/T", "c.C677T", "C to T at nucleotide 677"]),
        ("c.-308G>A", ["-308G>A", "−308 G/A", "G-308A"]),
        ("c.1092+1G>A", ["c.1092 +1G>A", "1092+1G-->A"]),
        ("c.185_186del", ["185delAG", "c.185_186delAG", "c.185-186del", "185del2"]),
        ("c.5382_5383insC", ["5382insC", "c.5382_5383insC"]),
        ("m.3243A>G", ["m.3243A>G"]),
        (None, ["exon 19 deletion", "CAG repeat", "G>A", "1858T", "", "V" * 1000]),
    ],
)  # fmt: skip
def test_spellings_of_a_change_have_one_form(form, spellings):
    assert {change and change.form for change in map(read_change, spellings)} == {form}


def test_letters_that_may_be_bases_or_amino_acids_are_less_sure():
    guessed, clear = read_change("G12C"), read_change("p.G12C")
    assert guessed.form == clear.form
    assert guessed.score < 0.9 < clear.score


RESIDUES = st.sampled_from(sorted(AMINO_ACIDS))


@given(RESIDUES, st.integers(1, 40_000), RESIDUES)
def test_a_normal_form_and_its_name_read_back_as_themselves(old, place, new):
    form = f"p.{old}{place}{'=' if new == old else new}"
    assert read_change(form).form == read_change(in_three_letters(form)).form == form
    assert VariantIndex().named(f"HGVS:TTN:{form}") == (
        f"HGVS:TTN:{form}",
        f"TTN {in_three_letters(form)}",
    )


@given(st.text("cp.()>_+-*0159ACGTVXdelinsfs ") | st.text())
def test_any_text_gives_a_form_that_is_already_normal_or_nothing(text):
    if change := read_change(text):
        assert read_change(change.form).form == change.form


def variant_ids(text, genes, variants):
    entities = [(name, "Gene") for name in genes] + [(name, "Variant") for name in variants]
    (document,) = bioner_core.link(marked(text, *entities), notify=print)
    variants = [mention for mention in document.mentions if mention.type == "Variant"]
    assert all(split_ids(ids_field(variant)) == variant.concept_ids for variant in variants)
    return [" ".join(variant.concept_ids) for variant in variants]


def test_spellings_after_a_gene_get_one_id_with_that_gene():
    spellings = ["V600E", "Val600Glu", "p.(V600E)"]
    text = "Patients had B-Raf V600E. Val600Glu spares KRAS. So does p.(V600E)."
    assert set(variant_ids(text, ["B-Raf", "KRAS"], spellings[:2])) == {"HGVS:BRAF:p.V600E"}


@pytest.mark.parametrize(
    ("text", "genes", "variants", "expected"),
    [
        ("KRAS G12D and G13D, and the Q61K mutation of NRAS.", ["KRAS", "NRAS"], ["G12D", "G13D", "Q61K"], ["KRAS:p.G12D", "KRAS:p.G13D", "NRAS:p.Q61K"]),
        ("We sequenced CFTR. Most patients had F508del.", ["CFTR"], ["F508del"], ["CFTR:p.F508del"]),
        ("KRAS and NRAS were sequenced, and G12D was common.", ["KRAS", "NRAS"], ["G12D"], ["p.G12D"]),
        ("Resistance came from C797S in nine and MET amplification.", ["MET"], ["C797S"], ["p.C797S"]),
        ("EGFR was blocked. Then came MET amplification and C797S.", ["EGFR", "MET"], ["C797S"], ["p.C797S"]),
        ("KRAS was normal. Changes in EGFR included L858R and T790M.", ["KRAS", "EGFR"], ["L858R", "T790M"], ["EGFR:p.L858R", "EGFR:p.T790M"]),
        ("BRAFV600E melanoma.", ["BRAF"], ["V600E"], ["BRAF:p.V600E"]),
        ("JAK2 V617F was found.", [], ["JAK2 V617F"], ["JAK2:p.V617F"]),
        ("JAK2 V617F was found.", [], ["V617F"], ["JAK2:p.V617F"]),
    ],
)  # fmt: skip
def test_a_variant_has_its_gene_only_where_the_text_is_clear(text, genes, variants, expected):
    assert variant_ids(text, genes, variants) == [f"HGVS:{form}" for form in expected]
