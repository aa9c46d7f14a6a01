"""Linking to a user's own vocabulary, MEDIC: accuracy, a curator's searches, and a large one."""

import argparse
import csv
import resource
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import bioner_core
from benchmarks.common import HELD_OUT_BC5CDR, dataset, figures, machine, p95
from bioner_core.curation.concepts import project_linker, set_vocabularies
from bioner_core.curation.decisions import NO_ID, read_decisions
from bioner_core.curation.edits import Change, Edit, save_edit
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from bioner_core.documents import EntityType
from bioner_core.entity_types import common_name
from bioner_core.evaluation.concept_scores import score_concepts
from bioner_core.learning.corpora import fetch_file, find_corpus
from bioner_core.linking.concepts import About, bare_id
from bioner_core.linking.linker import Linker
from bioner_core.linking.memory import Memory
from bioner_core.linking.ranking import search
from bioner_core.linking.readers import read_concepts
from bioner_core.linking.store import Vocabularies, find_vocabulary
from bioner_core.linking.tantivy_index import TantivyIndex
from bioner_core.progress import run_to_end

MILLION, NAMES_OF_ONE = 1_000_000, 4


def diseases(source):
    return [
        replace(
            document,
            mentions=[
                replace(mention, type="Disease")
                for mention in document.mentions
                if common_name(mention.type) == "Disease"
            ],
            labelled_types=["Disease"],
        )
        for document in dataset(source).documents
    ]


def without_ids(document):
    return replace(
        document, mentions=[replace(mention, concept_ids=[]) for mention in document.mentions]
    )


def medic():
    return run_to_end(find_vocabulary("ctd-medic", print))


def new_project(folder, documents):
    project = Workspace(Path(folder)).create(uuid4().hex, types=[EntityType("Disease")], model="")
    with project:
        set_vocabularies(project, {1: "ctd-medic"})
        Importer(project, "finished").add(documents, source="gold")
    return project


def accuracy(folder, split):
    vocabulary, tagger = medic(), bioner_core.load("default")
    for corpus in ("bc5cdr-pubtator", "ncbi-disease-pubtator"):
        gold = diseases(f"{corpus}/{split}")
        tagged = tagger.tag(gold)
        with new_project(folder, diseases(f"{corpus}/train")) as project:
            remembering = project_linker(project, lambda name: vocabulary, print)
        for label, linker in (("alone", Linker(remembering.indexes)), ("remembered", remembering)):
            on_gold, on_tagged = (
                score_concepts(
                    zip(gold, map(linker.linked, documents), strict=True), other_ids=linker.own_ids
                )
                for documents in (map(without_ids, gold), tagged)
            )
            print(
                f"{corpus}, {label}: of {on_gold.mentions:,}, top 1 {100 * on_gold.top_1:.1f}, "
                f"top 5 {100 * on_gold.top_5:.1f}. End to end: {figures(on_tagged.with_spans)}",
                flush=True,
            )


def replay(folder, _):
    """A curator links a name at a time, as `=`, `-` and `I` do, in a project with no ids yet."""
    vocabulary, gold = medic(), diseases("bc5cdr-pubtator/dev")
    index, names, searches, typed = vocabulary.open(), 0, [], 0
    with new_project(folder, map(without_ids, gold)) as project:
        for number, document in enumerate(gold, start=1):
            linker = project_linker(project, lambda name: vocabulary, print)
            links = linker.links(document.text, without_ids(document).mentions)
            wanted = {
                (mention.start, mention.end): tuple(mention.concept_ids)
                for mention in document.mentions
            }
            decided, searched = {}, 0
            for mention, link in zip(document.mentions, links, strict=True):
                ids = set(map(bare_id, mention.concept_ids))
                names += link.name_key not in decided
                if ids and decided.get(link.name_key, set(map(bare_id, link.ids))) != ids:
                    listed = search(
                        index, link.name, linker.memories.get("Disease"), first=link.ids
                    )
                    searched += 1
                    typed += not ids <= {bare_id(concept.id) for concept in listed}
                decided.setdefault(link.name_key, ids)
            searches.append(searched)
            changes = [
                Change(
                    before=decision,
                    after=decision.model_copy(
                        update={"concept_ids": wanted[key[:2]] or (NO_ID,), "how": "direct"}
                    ),
                )
                for key, decision in read_decisions(project, number).items()
            ]
            save_edit(project, Edit(name=str(number), document=number, changes=changes))
    count = len(gold)
    print(
        f"For each of {count} abstracts: {names / count:.2f} names, {sum(searches) / count:.2f} "
        f"searches, of which {typed / count:.2f} need typing; {sum(searches[-100:]) / 100:.2f} "
        "in the last 100."
    )


def generated_names(random):
    """An invented word, then real ones at their real frequencies, since common ones are slow."""
    ontology = fetch_file(find_corpus("disease-ontology"), "HumanDO.obo")
    words = [
        word for concept in read_concepts(ontology, About(), print) for word in concept.name.split()
    ]
    while True:
        invented = random.choice(words)[:5] + random.choice(words)[-5:]
        yield " ".join([invented, *random.choices(words, k=random.randint(1, 4))])


def scale(folder, _):
    names, path = generated_names(Random(0)), Path(folder, "million.csv")
    with path.open("w", newline="", encoding="utf-8") as file:
        (writer := csv.writer(file)).writerow(["id", "name", "synonyms"])
        for number in range(MILLION // NAMES_OF_ONE):
            name, *synonyms = (next(names) for _ in range(NAMES_OF_ONE))
            writer.writerow([f"X:{number}", name, "|".join(synonyms)])
    started = time.perf_counter()
    million = run_to_end(Vocabularies(Path(folder)).add([path], "million", print))
    seconds, peak = (
        time.perf_counter() - started,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
    )
    size = sum(file.stat().st_size for file in (million.folder / million.index).iterdir())
    print(
        f"{million.names:,} names: {seconds:.0f} s, {peak / 1e6:.2f} GB, {size / 1e6:.0f} MB stored"
    )
    started = time.perf_counter()
    index = TantivyIndex(million.folder / million.index)
    print(f"Opened in {time.perf_counter() - started:.3f} s")
    documents, waits = diseases(HELD_OUT_BC5CDR), []
    for text in sorted({mention.text for document in documents for mention in document.mentions}):
        started = time.perf_counter()
        search(index, text, Memory())
        waits.append(1000 * (time.perf_counter() - started))
    print(
        f"{len(waits)} searches: median {median(waits):.0f} ms, "
        f"95% within {p95(waits):.0f}, all within {max(waits):.0f}"
    )
    tagger = bioner_core.load("default")
    tagger.tag("Gout.")
    started = time.perf_counter()
    tagged = tagger.tag(documents)
    tagging = time.perf_counter() - started
    for vocabulary in (medic(), million):
        for types in ("Disease", ""):
            # A new index, so that nothing is remembered from above.
            linker = Linker({types: TantivyIndex(vocabulary.folder / vocabulary.index)})
            started = time.perf_counter()
            list(map(linker.linked, tagged))
            share = (time.perf_counter() - started) / tagging
            print(f"{types or 'Every type'} to {vocabulary.name}: {share:.2f} of tagging")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (accuracy, replay, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--dev", action="store_true", help="Development abstracts, for tuning.")
    arguments = parser.parse_args()
    print(machine())
    with TemporaryDirectory() as temporary:
        measures[arguments.measure](temporary, "dev" if arguments.dev else "test")
