"""`zero-shot` on MedMentions' five rare types, which it never learnt; and how soon it answers."""

import argparse
import time
from statistics import median

import bioner_core
from benchmarks.common import dataset, figures, machine, record, scored
from bioner_core.describing.library import library_type
from bioner_core.formats.types_file import read_types
from bioner_core.learning.descriptions import descriptions_file
from bioner_core.learning.measuring import to_measured
from bioner_core.learning.recipe import Data

NAMES = {
    "T007": "Bacterium",
    "T022": "Body System",
    "T031": "Body Substance",
    "T097": "Professional Group",
    "T168": "Food",
}
TIMED_TYPES = ("Adverse event", "Drug", "Assay", "Organ or body part", "Study design")
TIMED_ABSTRACTS = 30


def accuracy(tagger, recording):
    test = dataset(
        Data(source="medmentions/test", types=list(NAMES.values()), type_map=NAMES, rare=True)
    )
    described = {
        NAMES[entity_type.name]: entity_type.description
        for entity_type in read_types(descriptions_file("medmentions-rare"))
    }
    bare = {name: text.partition(", such as")[0] + "." for name, text in described.items()}
    for title, types in (("With examples", described), ("Without examples", bare)):
        report = scored(tagger, test.documents, types=types)
        print(f"{title}, {report.documents:,} sentences: {figures(report)}", flush=True)
        if recording and types is described:
            record("zero-shot", [to_measured(report, "MedMentions-Rare", "test")])


def speed(tagger):
    types = {name: library_type(name).description for name in TIMED_TYPES}
    reworded = types | {"Drug": library_type("Treatment").description}
    first, again = [], []
    for document in dataset("bc5cdr-pubtator/dev").documents[:TIMED_ABSTRACTS]:
        for times, descriptions in ((first, types), (again, reworded)):
            started = time.perf_counter()
            tagger.tag(document, types=descriptions)
            times.append(time.perf_counter() - started)
    print(machine())
    for title, times in (("Five types", first), ("After one description changes", again)):
        print(f"{title}: median {median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["accuracy", "speed"])
    parser.add_argument("--record", action="store_true", help="put the score on the model's card")
    options, model = parser.parse_args(), bioner_core.load("zero-shot")
    speed(model) if options.measure == "speed" else accuracy(model, options.record)
