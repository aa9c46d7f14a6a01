"""Small invented vocabularies, in each shape that is read."""

from bioner_core.linking.store import Vocabularies
from bioner_core.progress import run_to_end

ILLNESSES = """id,name,synonyms,definition
X:1,Breast Neoplasms,breast cancer|mammary tumor,A growth in the breast.
X:2,Ovarian Neoplasms,ovarian cancer,
X:3,Renal Insufficiency,"Failure, Kidney",The kidneys filter too little.
X:4,Multiple Myeloma,,
X:5,Malignant Melanoma,MM,
X:6,Gout,podagra,<b>Crystals</b> in a joint.
X:7,"Diabetes Mellitus, Type 1",,
X:8,"Diabetes Mellitus, Type 2",,
X:9,Hypertension,,
X:10,Kidney Diseases,,
X:11,Leukemia,,
"""
OBO = r"""format-version: 1.2
data-version: releases/2031-01-05
ontology: doid

[Term]
id: X:6 ! the id
name: gout
def: "Crystals in a \"hot\" joint." [url:somewhere]
synonym: "podagra" EXACT []
synonym: "sore toe" BROAD []
xref: MESH:D000006 {source="a"}
is_a: X:0 ! illness

[Term]
id: X:99
name: dropsy
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
CTD = (
    "# A report\n" * 33
    + "# Report created: Sun Jan 05 2031\n#\n# Fields:\n"
    + "# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tSynonyms\n#\n"
    + 'Gout\tMESH:D000006\tOMIM:6\t"Hot" joints; sore.\tMESH:C\tpodagra|Gout; Acute\n'
)
MESH = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "https://127.0.0.1/never-fetched.dtd">
<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D000006</DescriptorUI>
<DescriptorName><String>Gout</String></DescriptorName>
<SeeRelatedList><DescriptorUI>D1</DescriptorUI></SeeRelatedList>
<ConceptList><Concept><ScopeNote>Sore. </ScopeNote><TermList>
<Term><String>Gout</String></Term><Term><String>podagra</String></Term>
</TermList></Concept></ConceptList></DescriptorRecord></DescriptorRecordSet>
"""
GENES = """#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tdescription\tModification_date
10090\t21\tZrk1\t-\tzork|Zk\t-\tzork kinase 1\t20310104
9606\t11\tZRK1\t-\tzork\t-\tzork kinase 1\t20310105
10116\t31\tZrk1\t-\t-\t-\tzork kinase 1\t20300101
9606\t12\tZRK2\t-\t-\t-\tzork kinase 2\t20300101
77\t41\tzrk1\t-\t-\t-\t-\t20300101
"""
SPECIES = "".join(
    f"{taxon}\t|\t{name}\t|\t\t|\t{kind}\t|\n"
    for taxon, name, kind in (
        (77, "Glis fictus Nobody 2031", "authority"),
        (77, "Glis fictus", "scientific name"),
        (77, "paper dormouse", "common name"),
        (9606, "Homo sapiens", "scientific name"),
    )
)


def saved(folder, name, content):
    (path := folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def stored(folder, name="illnesses", content=ILLNESSES, *, home=None, types=()):
    vocabularies = Vocabularies(home and home / "vocabularies")
    return run_to_end(
        vocabularies.add(
            [saved(folder, "own.csv", content)], name, print, types=types, replace=True
        )
    )
