"""Exports as databases and reference managers write them. Every record here is invented."""

import json

TITLE, ABSTRACT = "Colchicine for gout in Zürich", "It eased pain in 40% of men. CT was clear."
# The same two records in each format. The second has no abstract and no PMID.
EXPORTS = {
    "ris": f"""Provider: A publisher
1.
TY  - JOUR
AU  - Doe, J.
AU  - Roe, K.
TI  - {TITLE}
T2  - Joint Notes
PY  - 2021///
AB  - It eased pain in 40% of men.
CT was clear.
DO  - https://doi.org/10.5555/Gout.1
AN  - 31415926
DP  - NLM
ER  -
Link to the Ovid Full Text or citation: x

2.
TY  - JOUR
T1  - Asthma
N2  - [No abstract available]
L3  - 10.5555/asthma
ER  -
""",
    "bibtex": r"""% Encoding: UTF-8
@string{jn = "Joint"}
@Article{doe2021,
  author = {Doe, J. and {Roe}, K.},
  title = {{Colchicine} for \textit{gout} in Z{\"u}rich},
  journal = jn # { Notes}, year = 2021,
  abstract = "It eased pain in 40% of men.
     {CT} was clear.",
  funding = {a}, funding = {b},
  doi = {10.5555/Gout.1},
  pmid = {31415926},
}
% @article{withdrawn, title = {Not this}}
@misc{doe2021, TITLE = {Asthma}, url = {https://doi.org/10.5555/asthma}}
""",
    "endnote": f"""%0 Journal Article
%A Doe, J.
%A Roe, K.
%T {TITLE}
%J Joint Notes
%D 2021
%X It eased pain in 40% of men.

CT was clear.

%R 10.5555/Gout.1
%M 31415926
%W NLM

%0 Book
%T Asthma
%R doi:10.5555/asthma
""",
    "endnote-xml": f"""<?xml version="1.0" encoding="UTF-8"?><xml><records><record>
<database path="/Users/jo/Library.enl">Library</database><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author><style>Doe, J.</style></author><author>Roe, K.</author></authors>
<secondary-authors><author>An Editor</author></secondary-authors></contributors>
<titles><title><style>Colchi</style>
  <style face="italic">cine for gout in Zürich</style></title><secondary-title>Joint Notes</secondary-title></titles>
<dates><year>2021</year></dates><abstract><style>{ABSTRACT}</style></abstract>
<urls><related-urls><url>https://pubmed.ncbi.nlm.nih.gov/31415926/</url></related-urls></urls>
<electronic-resource-num>10.5555/Gout.1</electronic-resource-num></record>
<record><titles><title>Asthma</title></titles><electronic-resource-num>10.5555/asthma</electronic-resource-num></record>
</records></xml>""",
    "wos": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Doe, J.
   Roe, K.
TI {TITLE}
SO Joint Notes
AB It eased pain in 40% of men.
   CT was clear.
PY 2021
DI 10.5555/Gout.1
PM 31415926
ER

PT J
TI Asthma
DI 10.5555/asthma
UT WOS:000002
ER

EF""",
    "refworks": f"""RT Journal Article
A1 Doe, J.
A1 Roe, K.
T1 {TITLE}
JF Joint Notes
YR 2021
AB It eased pain in 40% of men.
CT was clear.
DO 10.5555/Gout.1
PMID 31415926

RT Book, Whole
T1 Asthma
DO 10.5555/asthma
""",
    "cochrane": f"""Record #1 of 2
ID: CN-01
AU: Doe, J.
AU: Roe, K.
TI: {TITLE}
SO: Joint Notes
YR: 2021
PM: PUBMED 31415926
DOI: 10.5555/Gout.1
AB: {ABSTRACT}

Record #2 of 2
ID: CN-02
TI: Asthma
DOI: 10.5555/asthma
""",
    "ovid": f"""<1>
DB  - Ovid MEDLINE(R)
UI  - 31415926
TI  - {TITLE}
AU  - Doe, J.
AU  - Roe, K.
SO  - Joint Notes. 4(2):1-5, 2021 Mar.
AB  - It eased pain in 40% of men.
      CT was clear.
DO  - https://dx.doi.org/10.5555/Gout.1

<2>
DB  - Embase
UI  - 27182818
TI  - Asthma
DO  - 10.5555/asthma
""",
    "embase": f""""SEARCH QUERY","gout"
------------

"TITLE","{TITLE}"
"AUTHOR NAMES","Doe, J.","Roe, K."
"SOURCE","Joint Notes (2021) 4:2 (1-5)."
"ABSTRACT","{ABSTRACT}"
"MEDLINE PMID","31415926"
"DOI","10.5555/Gout.1"

"TITLE","Asthma"
"DOI","10.5555/asthma"
""",
    "medline": f"""PMID- 31415926
DP  - 2021 Mar
TI  - {TITLE}
LID - 10.5555/Gout.1 [doi]
AB  - {ABSTRACT}
AU  - Doe, J.
AU  - Roe, K.
JT  - Joint Notes

PMID-
TI  - Asthma
AID - 10.5555/asthma [doi]
""",
    "csv": f"""Authors,Title,Year,Source title,DOI,Abstract,PubMed ID,Source
"Doe, J.; Roe, K.",{TITLE},2021,Joint Notes,10.5555/Gout.1,{ABSTRACT},PUBMED 31415926,Scopus
,Asthma,,,https://doi.org/10.5555/asthma,[No abstract available],,
""",
    "csl-json": json.dumps(
        [
            {
                "id": "doe",
                "title": TITLE,
                "abstract": f"<jats:p>{ABSTRACT}</jats:p>",
                "author": [{"family": "Doe", "given": "J."}, {"family": "Roe", "given": "K."}],
                "container-title": "Joint Notes",
                "issued": {"date-parts": [[2021, 3]]},
                "DOI": "10.5555/Gout.1",
                "note": "PMID: 31415926",
            },
            {"title": "Asthma", "DOI": "10.5555/asthma", "issued": {}},
        ],
        indent=1,
    ),
}
CITATION = {
    "pmid": "31415926",
    "doi": "10.5555/Gout.1",
    "year": "2021",
    "journal": "Joint Notes",
    "authors": ["Doe, J.", "Roe, K."],
}
PUBMED_TEXT = """1. Joint Notes. 2021 Mar 4;4(2):1-5. doi: 10.5555/Gout.1. Epub 2020 Dec
1.

[Colchicine for gout].

[Article in German]

Doe J(1), van der Roe KL Jr(2); Gout Study Group.

Author information:
(1)Department of Cancer Biology.
(2)Diabetes Institute.

Comment in
    Joint Notes. 2021 May;4(3):9.

BACKGROUND: It eased pain in
2. 5 days.
RESULTS: CT was clear.

© 2021 The Authors.

DOI: 10.5555/Gout.1
PMCID: PMC777
PMID: 31415926 [Indexed for MEDLINE]

Conflict of interest statement: JD sells aspirin.


2. Chest Notes. 1989;2:2.

Asthma.

Salbutamol helped. So did rest.

PMID: 222


3. Fever.

Poe A.

In: Ward Notes [Internet]. Leeds (UK): Ward Press; 2024 Jan.

Fever is common.

PMID: 333


4. Chest Notes. 1990;3:1.

A letter.

[No authors listed]

PMID: 444
"""
