"""Relations in plain words: “causes or worsens”, and not `Positive_Correlation`."""

from functools import lru_cache
from typing import NamedTuple

from bioner_core.entity_types import common_name

_POSITIVE, _NEGATIVE = "positive_correlation", "negative_correlation"
# What BC5CDR and PubTator3 call the same relations.
_OTHER_NAMES = {
    "cid": _POSITIVE,
    "cause": _POSITIVE,
    "stimulate": _POSITIVE,
    "positive_correlate": _POSITIVE,
    "treat": _NEGATIVE,
    "prevent": _NEGATIVE,
    "inhibit": _NEGATIVE,
    "negative_correlate": _NEGATIVE,
    "associate": "association",
    "cotreat": "cotreatment",
    "compare": "comparison",
    "drug_interact": "drug_interaction",
    "convert": "conversion",
}
# BioRED's relations have no direction, so the types of the two ends say which acts on which.
_BY_ENTITY_TYPES = {
    (_POSITIVE, "Chemical", "Disease"): "causes or worsens",
    (_NEGATIVE, "Chemical", "Disease"): "treats or prevents",
    (_POSITIVE, "Chemical", "Gene"): "activates",
    (_NEGATIVE, "Chemical", "Gene"): "inhibits",
    (_POSITIVE, "Chemical", "Variant"): "has more effect with",
    (_NEGATIVE, "Chemical", "Variant"): "has less effect with",
    (_POSITIVE, "Gene", "Disease"): "causes or worsens",
    (_NEGATIVE, "Gene", "Disease"): "protects against",
    (_POSITIVE, "Variant", "Disease"): "causes or raises the risk of",
    (_NEGATIVE, "Variant", "Disease"): "protects against",
}
WORDED_ENTITY_TYPES = {name for _, *ends in _BY_ENTITY_TYPES for name in ends}
_UNDIRECTED = {
    _POSITIVE: "correlates positively with",
    _NEGATIVE: "correlates negatively with",
    "association": "is associated with",
    "bind": "binds",
    "cotreatment": "is given with",
    "comparison": "is compared with",
    "drug_interaction": "interacts with",
    "conversion": "converts to or from",
}
_DIRECTED = {
    "cid": "causes or worsens",
    "cause": "causes",
    "stimulate": "stimulates",
    "treat": "treats",
    "prevent": "prevents",
    "inhibit": "inhibits",
    # ChemProt's and DrugProt's, from the chemical to the gene.
    "cpr:1": "is part of",
    "cpr:2": "regulates",
    "cpr:3": "activates",
    "cpr:4": "inhibits",
    "cpr:5": "is an agonist of",
    "cpr:6": "is an antagonist of",
    "cpr:7": "modulates",
    "cpr:8": "is a cofactor of",
    "cpr:9": "is a substrate or product of",
    "cpr:10": "does not act on",
    "activator": "activates",
    "inhibitor": "inhibits",
    "agonist": "is an agonist of",
    "agonist-activator": "is an activating agonist of",
    "agonist-inhibitor": "is an inhibiting agonist of",
    "antagonist": "is an antagonist of",
    "direct-regulator": "directly regulates",
    "indirect-upregulator": "upregulates",
    "indirect-downregulator": "downregulates",
    "part-of": "is part of",
    "product-of": "is a product of",
    "substrate": "is a substrate of",
    "substrate_product-of": "is a substrate or product of",
}


class Phrase(NamedTuple):
    """The words that go between a relation's two ends."""

    words: str
    is_directed: bool = True
    """False if it reads the same from either end."""
    starts_at_tail: bool = False
    """It reads from the tail to the head, as where a file lists the disease before its cause."""


@lru_cache(1000)
def plain_words(
    relation_type: str, head_type: str = "", tail_type: str = "", *, described: str = ""
) -> Phrase:
    """`described` is a project's or a model's own wording. An unknown type keeps its name."""
    name = relation_type.casefold()
    biored_name = _OTHER_NAMES.get(name, name)
    if described in (_DIRECTED.get(name), _UNDIRECTED.get(biored_name)):
        # An import gave the project these words, and nobody has changed them.
        described = ""
    # One wording cannot suit BioRED's correlations between every two types, so ours comes first.
    if not described or name in (_POSITIVE, _NEGATIVE):
        head, tail = common_name(head_type), common_name(tail_type)
        if words := _BY_ENTITY_TYPES.get((biored_name, head, tail)):
            return Phrase(words)
        if words := _BY_ENTITY_TYPES.get((biored_name, tail, head)):
            return Phrase(words, starts_at_tail=True)
    if name not in _DIRECTED and (words := _UNDIRECTED.get(biored_name)):
        return Phrase(described or words, is_directed=False)
    return Phrase(described or _DIRECTED.get(name, relation_type.replace("_", " ")))
