"""The six common entity types, and the names that known corpora and models give them."""

from collections.abc import Mapping

from bioner_core.documents import EntityType

COMMON_TYPES = (
    EntityType("Chemical", "A drug, metabolite or other chemical substance, or a class of them."),
    EntityType("Disease", "A disease, syndrome, sign or symptom, or a class of them."),
    EntityType("Gene", "A gene, its RNA or protein, or a family of them."),
    EntityType("Species", "An organism's name. Words for people, such as 'patients', count."),
    EntityType("Variant", "A change in a DNA or protein sequence, or its dbSNP number."),
    EntityType("CellLine", "A named line of cultured cells."),
)

_OTHER_NAMES = {
    "Chemical": ["ChemicalEntity", "Simple_chemical"],
    "Disease": [
        "DiseaseOrPhenotypicFeature",
        "SpecificDisease",
        "DiseaseClass",
        "Modifier",
        "CompositeMention",
    ],
    "Gene": ["GeneOrGeneProduct", "Gene_or_gene_product", "FamilyName", "GENE-Y", "GENE-N"],
    "Species": ["OrganismTaxon"],
    "Variant": ["SequenceVariant", "DNAMutation", "ProteinMutation", "SNP", "Mutation"],
    "CellLine": [],
}
_COMMON_NAMES = {
    name.casefold(): common for common, names in _OTHER_NAMES.items() for name in [common, *names]
}


def common_name(type_name: str) -> str:
    """The common type that a known corpus's type stands for, or else the name unchanged."""
    return _COMMON_NAMES.get(type_name.casefold(), type_name)


def mapped_name(type_name: str, type_map: Mapping[str, str]) -> str:
    """The user's own map comes first, by a type's name as written or by its common name."""
    common = common_name(type_name)
    return common_name(type_map.get(type_name) or type_map.get(common) or common)
