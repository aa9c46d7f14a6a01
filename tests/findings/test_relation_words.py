import pytest

from bioner_core import Relation
from bioner_core.entity_types.relation_words import Phrase, plain_words
from bioner_ui.web.relations import drawable_relations
from tests.findings.helpers import written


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


def test_the_tag_tab_draws_a_relation_between_concepts_at_their_closest_mentions():
    text = "[Gout|D|D006073] is old, and painful. [Zorbex|C] cured [gout|D|D006073]."
    document = written(text, Relation("Negative_Correlation", "D006073", "zorbex", score=0.9))
    (drawn,) = drawable_relations(document, {"Negative_Correlation": ""})
    assert (drawn.head, drawn.words, drawn.tail) == (1, "treats or prevents", 2)
