"""WebAnno TSV, and tokens with tags. `test_round_trips.py` has their property tests."""

import io
import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from bioner_core import BionerError, Document, Mention, Relation
from tests.formats.helpers import export, parse, spans

ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"
INCEPTION = rf"""#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP={ENTITY}|identifier|value
#T_SP=webanno.custom.Drug|negated
#T_RL=webanno.custom.Relation|label|BT_{ENTITY}


#Text=🧬 BRCA1 loss
#Text=and hTNF
1-1 0-2 🧬 X _ _ _ _ _
1-2 3-8 BRCA1 NN 672[1]|*[2] Gene[1]|Gene\_defect[2] _ _ _
1-3 9-13 loss NN *[2] Gene\_defect[2] _ _ _
1-4 14-17 and CC _ _ _ _ _
1-5 18-22 hTNF NN _ _ _ _ _
1-5.1 19-22 TNF _ * Gene _ raises 1-2[2_0]

#Sentence.id=s2
#Text=No aspirin
2-1 24-26 No DT _ _ _ _ _
2-2 27-34 aspirin NN _ _ true _ _
"""
INCEPTION = "\n".join(
    line if line[:1] == "#" else line.replace(" ", "\t") for line in INCEPTION.splitlines()
)
RELATED = Document(
    "🧬 Aspirin eased gout. It did.",
    id="10.1/a",
    mentions=[Mention(2, 9, "Chemical", concept_ids=["MESH:D1"]), Mention(16, 20, "Dis_ease")],
    relations=[Relation("treats", "T1", "T2")],
)


def test_webanno_stacked_nested_and_sub_token_spans_with_utf16_offsets():
    (document,), notices = parse(INCEPTION, "export/annotation/paper.txt/ana.tsv")
    assert (document.id, document.text) == ("paper", "🧬 BRCA1 loss\nand hTNF  No aspirin")
    assert [
        (mention.text, mention.type, mention.concept_ids, mention.attributes)
        for mention in document.mentions
    ] == [
        ("BRCA1", "Gene", ["672"], {}),
        ("BRCA1 loss", "Gene_defect", [], {}),
        ("TNF", "Gene", [], {}),
        ("aspirin", "Drug", [], {"negated": True}),
    ]
    assert document.relations == [Relation("raises", "T2", "T3")]
    assert [notice.split(": ")[1] for notice in notices] == [
        "The layer POS holds no entities, and is left out."
    ]


def test_webanno_is_written_as_inception_specifies():
    lines = export([RELATED], "webanno")[0].decode().split("\n")
    assert lines[3:9] == [
        "",
        "",
        "#Sentence.id=document:10.1/a",
        "#Text=🧬 Aspirin eased gout.",
        "1-1\t0-2\t🧬\t_\t_\t_\t_\t",
        "1-2\t3-10\tAspirin\tMESH:D1[1]\tChemical[1]\t_\t_\t",
    ]
    assert lines[10] == "1-4\t17-21\tgout\t*[2]\tDis\\_ease[2]\ttreats\t1-2[1_2]\t"


@pytest.mark.parametrize("format", ["webanno", "webanno-zip"])
def test_several_documents_read_back_apart(format):
    other = Document("  Acne.", id="7", mentions=[Mention(2, 6, "Disease")])
    documents = [RELATED, other, RELATED]
    content, losses = export(documents, format)
    back, _ = parse(content)
    assert losses == []
    assert [
        (document.id, document.text, document.mentions, document.relations) for document in back
    ] == [
        (document.id, document.text, document.mentions, document.relations)
        for document in documents
    ]


def test_a_webanno_file_with_no_layer_is_unlabelled():
    assert parse(export([Document("Gout.")], "webanno")[0])[0][0].mentions is None


def test_webanno_offsets_in_code_points_are_mended_with_a_warning():
    content = f"#FORMAT=WebAnno TSV 3.2\n#T_SP={ENTITY}|value\n\n\n#Text=🧬 TNF\n1-1\t0-1\t🧬\t_\n1-2\t2-5\tTNF\tGene\n"
    (document,), (notice,) = parse(content)
    assert spans(document) == [(2, 5, "Gene")]
    assert "offsets do not fit" in notice


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1-2[2_0]", "9-9", "line 15: A relation ends at no annotation"),
        ("\ttrue\t_\t_", "", "line 20: The row has 3 of its layers' 6 columns"),
        ("24-26", "999999999-999999999999", "over the limit"),
    ],
)
def test_a_faulty_webanno_file_names_the_line(old, new, message):
    with pytest.raises(BionerError, match=message):
        parse(INCEPTION.replace(old, new))


@pytest.mark.parametrize(
    ("record", "text", "found"),
    [
        ({"ner_tags": ["B-Gene", "I-Gene", "O"]}, "IL -6 .", ["IL -6"]),
        ({"tags": ["Gene", "Gene", "o"]}, "IL -6 .", ["IL -6"]),
        ({"text": "IL-6.", "labels": ["U-Gene", "U-Gene", "O"]}, "IL-6.", ["IL", "-6"]),
    ],
)
def test_tokens_and_tags(record, text, found):
    (document,), _ = parse(json.dumps({"tokens": ["IL", "-6", "."], **record}))
    assert (document.text, [mention.text for mention in document.mentions]) == (text, found)


@pytest.mark.parametrize(
    ("tags", "message"), [([1, 0], "The tag 1 is a number"), (["O"], "2 tokens, and 1 tags")]
)
def test_tags_that_cannot_be_read_are_never_dropped(tags, message):
    with pytest.raises(BionerError, match=f"line 1: .*{message}"):
        parse(json.dumps({"tokens": ["TNF", "rose"], "ner_tags": tags}))


def test_a_hugging_face_parquet_file_names_its_numbered_tags():
    features = {"ner_tags": {"feature": {"names": ["O", "B-Gene"]}, "_type": "Sequence"}}
    table = pa.table(
        {"tokens": [["TNF", "rose"]], "ner_tags": [[1, 0]]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    parquet.write_table(table, content := io.BytesIO())
    assert spans(parse(content.getvalue())[0][0]) == [(0, 3, "Gene")]


def test_tokens_are_written_with_iob2_tags_and_none_where_nobody_has_looked():
    tagged = Document("anti-TNF", id="1", mentions=[Mention(5, 8, "Gene")])
    content, _ = export([tagged, Document("Gout", id="2")], "tokens")
    assert list(map(json.loads, content.splitlines())) == [
        {"id": "1", "tokens": ["anti", "-", "TNF"], "ner_tags": ["O", "O", "B-Gene"]},
        {"id": "2", "tokens": ["Gout"]},
    ]
