import pytest

from bioner_core.relation_words import Phrase, plain_words


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("Positive_Correlation", "Chemical", "Disease"), Phrase("causes or worsens")),
        (("CID", "Chemical", "Disease"), Phrase("causes or worsens")),
        (
            ("Negative_Correlation", "DiseaseOrPhenotypicFeature", "ChemicalEntity"),
            Phrase("treats or prevents", starts_at_tail=True),
        ),
        (("Negative_Correlation", "Chemical", "Gene"), Phrase("inhibits")),
        (("CPR:4", "CHEMICAL", "GENE-Y"), Phrase("inhibits")),
        (("treat", "Chemical", "Disease"), Phrase("treats or prevents")),
        (("inhibit", "Gene", "Gene"), Phrase("inhibits")),
        (
            ("Negative_Correlation", "Gene", "Gene"),
            Phrase("correlates negatively with", is_directed=False),
        ),
        (("Association",), Phrase("is associated with", is_directed=False)),
        (("has_dose", "Drug", "Dose"), Phrase("has dose")),
    ],
)
def test_words_follow_the_types_of_the_two_ends(given, expected):
    assert plain_words(*given) == expected


def test_a_projects_own_wording_is_used():
    assert plain_words("CPR:4", "Chemical", "Gene", described="blocks").words == "blocks"
    assert plain_words("cause", "Chemical", "Disease", described="induces").words == "induces"
