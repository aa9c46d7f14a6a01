from collections import defaultdict
from dataclasses import replace
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import ConceptCandidate, Document, Mention, Relation
from bioner_core.findings.building import Collection, Part, build_in_folder
from bioner_core.findings.charts import count_years, heat_map, network
from bioner_core.findings.counts import count_concepts, count_pairs
from bioner_core.findings.evidence import SHARED_SENTENCE, Subject, find_evidence
from bioner_core.findings.filters import Filters
from bioner_core.progress import run_to_end
from tests.findings.helpers import concepts, indexed, pairs, written
from tests.strategies import with_examples

CAUSES = "causes or worsens"
DEAFENS = "[Cisplatin|C|D002945] caused [deafness|D|D003638]."


def causes(**fields):
    return Relation("Positive_Correlation", "D003638", "MESH:D002945", **fields)


def evidence(index, filters=None, **fields):
    (pair,) = count_pairs(index, Filters(), limit=1).pairs
    subject = Subject(concept=pair.first.key, other=pair.second.key, **fields)
    return find_evidence(index, filters or Filters(), subject)


def quoted(page):
    return [quotation.text for paper in page.papers for quotation in paper.quotations]


def test_synonyms_merge_by_id_and_a_mention_without_one_stands_for_its_name():
    index = indexed(
        written(
            "[Aspirin|C|D001241] is [ASA|C|MESH:D001241]. [Aspirin|C|mesh:D001241] eased [Fevers|D]."
        ),
        written("[Long fatigue syndrome|D] ([LFS|D]) and [fever|D]. [LFS|D] with [p53|G|7157]."),
        written("[LFS|D] is undefined here."),
    )
    assert concepts(index) == {
        "Aspirin": (1, 3, 0),
        "Fevers": (2, 2, 0),
        "Long fatigue syndrome": (1, 3, 0),
        "LFS": (1, 1, 0),
        "p53": (1, 1, 0),
    }
    ids = {count.concept.id for count in count_concepts(index, Filters(), limit=9).concepts}
    assert {concept_id.upper() for concept_id in ids} == {"MESH:D001241", "NCBIGENE:7157", ""}


def test_a_relation_is_apart_from_a_shared_sentence_and_a_decision_from_a_guess():
    index = indexed(
        written(DEAFENS, causes(score=0.7)),
        written(DEAFENS, causes(), causes(score=0.8)),
        written(DEAFENS, causes(meta={"curation": "direct"})),
        written(DEAFENS),
        written("[Cisplatin|C|D002945] was given. Later came [deafness|D|D003638].", causes()),
        written("[Cisplatin|C|D002945] was given. Nothing links it to [deafness|D|D003638]."),
    )
    (pair,) = count_pairs(index, Filters(), limit=9).pairs
    (relation,) = pair.relations
    assert (pair.first.name, relation.words, relation.is_reversed) == ("Cisplatin", CAUSES, False)
    assert (pair.related, pair.shared, pair.documents) == (4, 4, 5)
    assert (relation.curated, relation.imported, relation.model) == (1, 2, 1)
    assert relation.best_score == 0.8
    assert pairs(index, no_guesses=True)["Cisplatin", "deafness"][1] == {CAUSES: 3}
    assert pairs(index, lowest_score=0.7)["Cisplatin", "deafness"][1] == {CAUSES: 4}

    page = evidence(index, relation=relation.relation)
    assert [paper.paper.name for paper in page.papers] == ["3", "2", "5", "1"]
    assert quoted(page)[2:4] == ["Cisplatin was given.", "Later came deafness."]
    assert evidence(index, relation=SHARED_SENTENCE).documents == 4


def test_a_relation_between_mentions_keeps_its_direction_and_its_own_sentence():
    text = "[IL-6|G|3569] rose with [TNF|G|7124]. [TNF|G|7124] induced [IL-6|G|3569]."
    index = indexed(written(text, Relation("up_regulates", "T3", "T4")))
    assert pairs(index) == {("TNF", "IL-6"): (1, {"up regulates": 1})}
    assert quoted(evidence(index, relation=1)) == ["TNF induced IL-6."]


def test_a_models_own_evidence_is_quoted_and_an_end_may_be_a_name():
    text = "[Zorbex|C] was given. It was sunny. [Gout|D] flared. [Zorbex|C] is cheap."
    relation = Relation("Association", "zorbex", "Gout", score=0.9)
    relation.meta["evidence"] = [[0, 17], [32, 44], "junk"]
    index = indexed(written(text, relation, Relation("Association", "Zorbex", "D000001")))
    assert quoted(evidence(index)) == ["Zorbex was given.", "Gout flared."]
    assert "1 relation with an end" in index.contents().notices[0]


def test_negated_mentions_are_no_findings_but_can_be_read():
    denial = "[Cisplatin|C|D002945] caused no [deafness|D|D003638|negated]."
    index = indexed(written(DEAFENS), written(denial, causes(score=0.9)))
    assert concepts(index) == {"Cisplatin": (2, 2, 0), "deafness": (1, 1, 1)}
    assert pairs(index) == {("Cisplatin", "deafness"): (1, {})}
    assert quoted(evidence(index, negated=True)) == ["Cisplatin caused no deafness."]
    assert pairs(indexed(written(denial, causes()))) == {}


def test_a_guessed_negation_does_not_overrule_a_persons_relation():
    document = written("[Cisplatin|C|D002945] never spares [hearing|D|D003638|negated].", causes())
    document.mentions[1].attribute_scores = {"negated": 0.9}
    assert pairs(indexed(document)) == {("Cisplatin", "hearing"): (0, {CAUSES: 1})}


def test_the_parts_of_one_mention_and_nested_mentions_are_no_pair():
    document = written("[BRCA1-linked breast and ovarian cancer|D|D001943 D010051] was seen.")
    nested = replace(document, mentions=[*document.mentions, Mention(0, 5, "Gene")])
    index = indexed(nested)
    assert count_concepts(index, Filters(), limit=9).total == 3
    assert pairs(index) == {}


def test_pubtator3s_fields_of_a_variant_are_one_concept():
    document = written(
        "[S252W|V] causes [acrocephaly|D|D000168].", Relation("cause", "HGVS:p.S252W", "D000168")
    )
    document.mentions[0].concept_ids = ["tmVar:p|SUB|S|252|W", "HGVS:p.S252W", "VariantGroup:0"]
    assert pairs(indexed(document)) == {
        ("S252W", "acrocephaly"): (1, {"causes or raises the risk of": 1})
    }


def test_a_full_text_and_its_record_count_once_and_share_what_they_know():
    title = "Hearing after platinum drugs in young children"
    record = written(f"{title}\n\n{DEAFENS}", sections=["title", "abstract"], year="2019", pmid="7")
    body = f"{title}\n\n{DEAFENS}\n\nThe [deafness|D|D003638] lasted."
    full_text = written(body, sections=["title", "abstract", "results"], id="paper.pdf")
    index = indexed(record, full_text, written(DEAFENS, id="same"), written(DEAFENS, id="same"))
    assert concepts(index) == {"Cisplatin": (2, 2, 0), "deafness": (2, 3, 0)}
    page = evidence(index)
    assert (page.documents, page.sentences) == (2, 2)
    paper = page.papers[0].paper
    assert (paper.name, paper.year, paper.pmid, paper.title) == ("paper.pdf", 2019, "7", title)
    assert "2 papers with several copies" in index.contents().notices[0]


@pytest.fixture(scope="module")
def varied():
    unsure = written("[Aspirin|C|D001241] eased [gout|D|D006073].", score=0.95, year="2021")
    unsure.mentions[1].candidates = [ConceptCandidate("D006073", "Gout", 0.6)]
    sections = ["title", "methods", "references"]
    paper = f"[Aspirin|C|D001241] lowers [IL-6|G|3569]\n\n{DEAFENS}\n\n[Aspirin|C|D001241] in [asthma|D]."
    return indexed(
        unsure, written(paper, sections=sections, year="2018"), written(DEAFENS, causes())
    )


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "Cisplatin-deafness Aspirin-IL-6 Aspirin-Gout"),
        ({"types": ["Disease", "Chemical"]}, "deafness-Cisplatin Gout-Aspirin"),
        ({"types": ["Gene"]}, "Aspirin-IL-6"),
        ({"types": ["Chemical", "Chemical"]}, ""),
        ({"search": "il6"}, "Aspirin-IL-6"),
        ({"search": "GOUT aspir"}, "Aspirin-Gout"),
        ({"search": "mesh:d006073"}, "Aspirin-Gout"),
        ({"search": "'%\" $x"}, ""),
        ({"sections": ["references"]}, "Aspirin-asthma"),
        ({"sections": []}, ""),
        ({"first_year": 2019}, "Aspirin-Gout"),
        ({"last_year": 2018, "sections": ["methods"]}, "Cisplatin-deafness"),
        ({"lowest_score": 0.7}, "Cisplatin-deafness Aspirin-IL-6"),
        ({"relation": CAUSES}, "Cisplatin-deafness"),
        ({"only_related": True}, "Cisplatin-deafness"),
    ],
)
def test_filters(varied, filters, expected):
    assert sorted(map("-".join, pairs(varied, **filters))) == sorted(expected.split())


def test_charts_agree_with_the_pairs(varied):
    grid = heat_map(varied, Filters(types=("Disease", "Chemical")))
    cells = {
        (grid.rows[c.first].name, grid.columns[c.second].name): (c.documents, c.words)
        for c in grid.cells
    }
    assert cells == {("deafness", "Cisplatin"): (2, [CAUSES]), ("Gout", "Aspirin"): (1, [])}
    aspirin = grid.columns[1].key
    assert {c.name for c in network(varied, Filters(), aspirin).concepts} == {
        "Aspirin",
        "IL-6",
        "Gout",
    }
    assert network(varied, Filters(types=("Gene",)), aspirin).partners == 1
    years = count_years(varied, Filters(search="aspirin"))
    assert (years.concepts[0].documents, years.undated) == ([(2018, 1), (2021, 1)], 1)


def test_a_pair_is_beyond_chance_only_with_enough_documents():
    others = [written("[Gout|D] hurts.") for _ in range(15)]
    index = indexed(
        *(written(DEAFENS) for _ in range(4)), written("[Zinc|C] for [acne|D]."), *others
    )
    common, rare = count_pairs(index, Filters(), order="chance", limit=9).pairs
    assert (common.documents / common.expected, common.is_beyond_chance) == (5, True)
    assert (rare.documents / rare.expected, rare.is_beyond_chance) == (20, False)


def test_marks_hold_in_awkward_and_very_long_sentences():
    filler = "and so on " * 300
    index = indexed(written(f"First. {filler}🧬\ud800 [Zinc|C] <b>cured</b>\r\n[acne|D] {filler}"))
    (quotation,) = evidence(index).papers[0].quotations
    assert [quotation.text[m.start : m.end] for m in quotation.mentions] == ["Zinc", "acne"]
    assert len(quotation.text) < 700


def test_a_sentence_with_too_many_concepts_is_reported_and_not_paired():
    index = indexed(written(", ".join(f"[G{number}|G]" for number in range(80))))
    assert (len(concepts(index)), pairs(index)) == (80, {})
    assert "1 sentence whose concepts" in index.contents().notices[0]


def test_nothing_to_count():
    index = indexed(Document("Never tagged."), written("Nothing here."))
    assert (concepts(index), pairs(index), index.contents().documents) == ({}, {}, 1)
    assert "1 document that no model has tagged" in index.contents().notices[0]
    assert find_evidence(index, Filters(), Subject(concept="gone")).papers == []


@with_examples(12)
@given(
    st.lists(
        st.lists(
            st.lists(st.tuples(st.sampled_from("abcd"), st.booleans()), max_size=4), max_size=3
        ),
        max_size=5,
    )
)
def test_counts_equal_those_of_plain_loops(corpus):
    documents, expected = [], defaultdict(set)
    for number, sentences in enumerate(corpus):
        marked = (
            " and ".join(
                f"[{name}|G||{'negated' if is_negated else ''}]" for name, is_negated in sentence
            )
            for sentence in sentences
        )
        documents.append(written("\n\n".join(marked)))
        for sentence in sentences:
            for pair in combinations(
                sorted({name for name, is_negated in sentence if not is_negated}), 2
            ):
                expected[pair].add(number)
    assert pairs(indexed(*documents)) == {
        pair: (len(numbers), {}) for pair, numbers in expected.items()
    }


@pytest.mark.parametrize("seed", range(4))
def test_papers_count_once_under_any_sections_and_score(seed):
    random, sections = Random(seed), ("abstract", "methods", "results")
    documents = []
    for _ in range(12):
        text = "\n\n".join(
            random.choice([DEAFENS, "[Cisplatin|C|D002945] was given."]) for _ in sections
        )
        document = written(text, *[causes(score=0.7)] * random.randrange(2), sections=sections)
        for mention in document.mentions:
            mention.score = random.choice([0.6, 0.7, 0.9])
            mention.attributes = {"negated": random.random() < 0.2}
        documents.append(document)
    index = indexed(*documents)
    for chosen, score in product([sections, sections[1:], sections[:1]], [0, 0.65, 0.8]):
        filters = Filters(sections=chosen, lowest_score=score)
        affirmed = f"WHERE {filters.row_condition} AND NOT is_negated"
        expected = index.rows(
            f"""SELECT count(DISTINCT paper) FILTER (relation > 0),
            count(DISTINCT paper) FILTER (relation = 0), count(DISTINCT paper)
            FROM links {affirmed} GROUP BY first, second""",
            **filters.values,
        )
        found = count_pairs(index, filters, limit=9).pairs
        assert [(pair.related, pair.shared, pair.documents) for pair in found] == expected
        expected = index.column(
            f"SELECT count(DISTINCT paper) FROM mentions {affirmed} GROUP BY concept",
            **filters.values,
        )
        counts = count_concepts(index, filters, limit=9).concepts
        assert sorted(count.documents for count in counts if count.documents) == sorted(expected)


def test_a_kept_index_reads_only_what_changed_and_survives_damage(tmp_path):
    read = []

    def build(**texts):
        def part(name, text):
            return Part(name, text, lambda notify: read.append(name) or [written(text, id=name)])

        read.clear()
        collection = Collection([part(*item) for item in texts.items()], lambda type_name: None)
        index = run_to_end(build_in_folder(collection, tmp_path))
        counts = pairs(index)
        index.close()
        return counts

    build(a=DEAFENS, b="[Zinc|C] for [acne|D].", c="[Iron|C] for [anemia|D].")
    later = {"a": DEAFENS, "b": DEAFENS, "d": "[Iron|C] for [acne|D]."}
    expected = {("Cisplatin", "deafness"): (2, {}), ("Iron", "acne"): (1, {})}
    assert (build(**later), read) == (expected, ["b", "d"])
    assert (build(**later), read) == (expected, [])
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:5000])
    assert (build(**later), read) == (expected, ["a", "b", "d"])
