"""`associations` on BioRED and BC5CDR, from gold mentions and from raw text, and its speed."""

import argparse
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import product

import bioner_core
from benchmarks.common import HELD_OUT_BC5CDR, dataset, figures, machine, record
from bioner_core.documents import Document, Mention, Relation
from bioner_core.evaluation.concept_relations import concept_relations, score_concept_relations
from bioner_core.evaluation.scores import Report
from bioner_core.learning.measuring import to_measured
from bioner_core.linking.choosing import choose_linker
from bioner_core.linking.concepts import bare_id
from bioner_core.text.places import Places

CAUSES = "Positive_Correlation"
SPLITS = {
    "test": ("biored/test", "bc5cdr-pubtator/test"),
    "dev": ("biored/dev", HELD_OUT_BC5CDR),
}


def with_bare_ids(document: Document) -> Document:
    """The corpora write `D001241`, where the linker writes `MESH:D001241`."""
    relations = [
        Relation(name, bare_id(head), bare_id(tail))
        for head, tail, name in concept_relations(document)
    ]
    return replace(document, mentions=[], relations=relations)


def scored(gold: Iterable[Document], found: Iterable[Document], *, typed: bool = True) -> Report:
    pairs = zip(map(with_bare_ids, gold), map(with_bare_ids, found), strict=True)
    return score_concept_relations(pairs, typed=typed, type_map={"CID": CAUSES})


def entity_types(document: Document) -> dict[str, str]:
    """By each way in which a relation may name a concept."""
    return {
        end: mention.type
        for mention in document.mentions or []
        for end in mention.concept_ids or [mention.text]
    }


def induced_diseases(document: Document) -> Document:
    """The only relation that BC5CDR labels."""
    types = entity_types(document)
    relations = [
        relation
        for relation in document.relations
        if relation.type == CAUSES
        and {types.get(relation.head), types.get(relation.tail)} == {"Chemical", "Disease"}
    ]
    return replace(document, relations=relations)


def related_types(gold: Iterable[Document]) -> set[frozenset[str | None]]:
    return {
        frozenset(map(entity_types(document).get, (relation.head, relation.tail)))
        for document in gold
        for relation in document.relations
    }


def sharing_a_sentence(document: Document, wanted: Collection[frozenset[str | None]]) -> Document:
    places = Places(document)
    by_sentence: Mapping[int, list[Mention]] = defaultdict(list)
    for mention in document.mentions or []:
        by_sentence[places.sentence_at(mention.start)].append(mention)
    relations = [
        Relation(CAUSES, head, tail)
        for mentions in by_sentence.values()
        for first, second in product(mentions, mentions)
        if frozenset((first.type, second.type)) in wanted
        for head, tail in product(first.concept_ids, second.concept_ids)
        if head != tail
    ]
    return replace(document, relations=relations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--record", action="store_true", help="Put the scores on the model's card.")
    options = parser.parse_args()
    tagger, relater = bioner_core.load("default"), bioner_core.load("associations")
    linker, recorded = choose_linker(), []
    for data in SPLITS[options.split]:
        gold, is_biored = dataset(data).documents, str(data).startswith("biored")
        unrelated = [replace(document, relations=[]) for document in gold]
        started = time.perf_counter()
        tagged = tagger.tag([replace(document, mentions=None) for document in unrelated])
        tagging_seconds = time.perf_counter() - started
        linked = [linker.linked(document) for document in tagged]
        started = time.perf_counter()
        from_text = relater.relate(linked)
        share = (time.perf_counter() - started) / tagging_seconds
        print(f"{'BioRED' if is_biored else 'BC5CDR'}: relating takes {share:.2f} of tagging")
        wanted = related_types(gold)
        baseline = [sharing_a_sentence(document, wanted) for document in unrelated]
        print("  sharing a sentence:", figures(scored(gold, baseline, typed=False)))
        for source, found in (("gold mentions", relater.relate(unrelated)), ("text", from_text)):
            if is_biored:
                print(f"  pairs from {source}:", figures(scored(gold, found, typed=False)))
            report = scored(gold, found if is_biored else map(induced_diseases, found))
            print(f"  with their type, from {source}:", figures(report))
            if options.record and source != "text":
                recorded.append(to_measured(report, str(data), options.split))
    print(machine())
    if recorded:
        record("associations", recorded)


if __name__ == "__main__":
    main()
