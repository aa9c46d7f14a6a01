"""The form in which vocabularies are bundled."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bioner_core.linking.compact.index import CompactIndex
from bioner_core.linking.compact.writing import write_compact
from bioner_core.linking.concepts import About, Concept
from bioner_core.linking.index import concept_to_entries
from bioner_core.linking.names import any_order, run_together, words_of
from bioner_core.linking.readers import read_concepts
from tests.linking.samples import ILLNESSES, saved

NAMES = st.lists(
    st.sampled_from(["zork", "Kinase", "2", "β", "痛", "x-y", "é"]), min_size=1, max_size=5
)


@settings(max_examples=25)
@given(
    st.lists(st.lists(NAMES.map(" ".join), min_size=1, max_size=4), min_size=1, max_size=40),
    st.sampled_from(["letters", "any order", "words"]),
)
def test_every_name_and_id_that_is_written_is_found(tmp_path_factory, names, matching):
    concepts = [
        Concept(f"X:{number}", first, rest[:1], rest[1:], other_ids=[f"Y:{number}"])
        for number, (first, *rest) in enumerate(names * 5)
    ]
    write_compact(folder := tmp_path_factory.mktemp("compact"), concepts, matching)
    index = CompactIndex(folder)
    assert sorted(concept.id for concept in index) == sorted(concept.id for concept in concepts)
    for concept in concepts[:: len(names) // 4 + 1]:
        assert index.named(concept.id.lower()) == (concept.id, concept.name)
        assert [match.id for match in index.concepts(concept.other_ids[0])] == [concept.id]
        for entry in concept_to_entries(concept):
            assert entry in index.exact([any_order(entry.words), run_together(entry.words)], 2000)
    assert index.concepts("A:1") == index.concepts("Z:1") == []


def test_phrases_are_found_by_their_words_and_the_same_concepts_give_the_same_bytes(tmp_path):
    concepts = list(read_concepts(saved(tmp_path, "own.csv", ILLNESSES), About(), print))
    write_compact(first := tmp_path / "first", concepts, "words")
    write_compact(second := tmp_path / "second", reversed(concepts), "words")
    assert all(path.read_bytes() == (second / path.name).read_bytes() for path in first.iterdir())
    entries = CompactIndex(first).similar(words_of("chronic kidney failures"), 2)
    assert [entry.name for entry in entries] == ["Failure, Kidney", "Kidney Diseases"]
