"""Linking with the bundled vocabularies: right ids, abstention, calibration, and cost."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import bioner_core
from benchmarks.common import machine
from benchmarks.linking_gold import FAMILY, Without, gold_documents, in_vocabulary
from bioner_core.linking.candidates import KINDS
from bioner_core.linking.choosing import choose_linker
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.linker import Linker
from bioner_core.linking.scores import LIKELY_SCORE

TEST = ("bc5cdr-pubtator/test", "biored/test", "ncbi-disease-pubtator/test")
TEST += ("nlm-gene/test", "gnormplus/test", "nlm-chem/test")
DEV = ("bc5cdr-pubtator/dev", "biored/dev", "ncbi-disease-pubtator/dev", "gnormplus/train")
SCORE_EDGES = (0.3, 0.5, 0.7, 0.9, 0.97)
COLD_TEXT = "In HeLa cells and mice, vemurafenib slowed BRAF V600E melanoma, with severe rashes."
# In a small process of its own, since a child's peak memory is never less than its parent's was.
MEASURING = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Outcome(NamedTuple):
    is_given: bool
    score: float
    """Of its ids, or else of its best candidate."""
    is_right: bool
    """That is exactly the gold, whether or not it was given."""
    is_listed: bool
    is_current: bool
    """The vocabulary has every gold id."""


def without_ids(mentions):
    return [replace(mention, concept_ids=[]) for mention in mentions]


def gold_ids(linker, mention):
    """Bare. OMIM's id for a disease counts as the MeSH id that Mondo gives for it."""
    index = linker.index_for(mention.type)
    return {
        bare_id(in_vocabulary(index, concept_id) or concept_id)
        for concept_id in mention.concept_ids
    }


def is_scored(mention):
    return mention.type in KINDS and mention.concept_ids and not mention.meta.get(FAMILY)


def outcomes(linker, documents):
    """Each gold mention that has ids, with its link and how that fared."""
    for document in documents:
        links = linker.links(document.text, without_ids(document.mentions))
        for mention, link in zip(document.mentions, links, strict=True):
            if link and is_scored(mention):
                gold, best = gold_ids(linker, mention), link.candidates[: max(1, len(link.ids))]
                outcome = Outcome(
                    is_given=bool(link.ids),
                    score=float(np.prod([candidate.score for candidate in best])) if best else 0,
                    is_right={bare_id(candidate.id) for candidate in best} == gold,
                    is_listed=gold <= {bare_id(candidate.id) for candidate in link.candidates},
                    is_current=all(
                        linker.own_ids(mention.type, concept_id)
                        for concept_id in mention.concept_ids
                    ),
                )
                yield mention, link, outcome


def percent(flags):
    flags = list(flags)
    return f"{100 * np.mean(flags):.1f}" if flags else "-"


def summary(results):
    given = [outcome for outcome in results if outcome.is_given]
    likely = [outcome for outcome in given if outcome.score >= LIKELY_SCORE]
    current = [outcome.is_given and outcome.is_right for outcome in results if outcome.is_current]
    return (
        f"{len(results):,} mentions: "
        f"right {percent(outcome.is_given and outcome.is_right for outcome in results)}, "
        f"of those given {percent(outcome.is_right for outcome in given)}, "
        f"among five {percent(outcome.is_listed for outcome in results)}; "
        f"gold in the vocabulary {100 * len(current) / len(results):.1f}, right there "
        f"{percent(current)}; likely {100 * len(likely) / len(results):.1f}, "
        f"right there {percent(outcome.is_right for outcome in likely)}"
    )


def print_calibration(results):
    bands, error = defaultdict(list), 0.0
    scored = [outcome for outcome in results if outcome.score > 0]
    for outcome in scored:
        bands[int(np.searchsorted(SCORE_EDGES, outcome.score, "right"))].append(outcome)
    for band, members in sorted(bands.items()):
        score, right = np.mean([(outcome.score, outcome.is_right) for outcome in members], axis=0)
        error += abs(score - right) * len(members) / len(scored)
        low = (0, *SCORE_EDGES)[band]
        print(f"  from {low}: {len(members):,}, mean score {score:.3f}, right {right:.3f}")
    print(f"  expected calibration error {error:.3f}")


def accuracy(sources, linker):
    """On gold mentions."""
    everything = []
    for source in sources:
        by_type = defaultdict(list)
        for mention, _, outcome in outcomes(linker, gold_documents(source)):
            by_type[mention.type].append(outcome)
        for name, type_results in sorted(by_type.items()):
            print(f"{source}, {name}, {summary(type_results)}", flush=True)
            everything += type_results
    print(f"All, {summary(everything)}\nCalibration of the best candidate:")
    print_calibration(everything)
    print("Where the vocabulary has the gold id:")
    print_calibration([outcome for outcome in everything if outcome.is_current])


def taken_out(sources, linker):
    """How many gold mentions still get an id, when the vocabulary lacks their concept."""
    for source in sources:
        given = defaultdict(list)
        for document in gold_documents(source):
            by_concept = defaultdict(list)
            for mention in filter(is_scored, document.mentions):
                index = linker.index_for(mention.type)
                if index and len(mention.concept_ids) == 1:
                    concept_id = in_vocabulary(index, mention.concept_ids[0])
                    by_concept[mention.type, concept_id].append(mention)
            species = [mention for mention in document.mentions if mention.type == "Species"]
            for (name, concept_id), mentions in by_concept.items():
                if concept_id:
                    lacking = Linker({name: Without(linker.index_for(name), concept_id)})
                    beside = species if name == "Gene" else []
                    links = lacking.links(document.text, without_ids(mentions) + beside)
                    given[name] += [bool(link.ids) for link in links[: len(mentions)]]
        shares = (f"{name} {percent(flags)} of {len(flags):,}" for name, flags in given.items())
        print(f"{source}: {'; '.join(shares)}", flush=True)


def variants(sources, linker):
    """The corpora give an rs number wherever one exists, so only some forms can be compared."""
    for source in sources:
        given, with_gene, agree = [], [], []
        for document in gold_documents(source):
            links = linker.links(document.text, without_ids(document.mentions))
            for mention, link in zip(document.mentions, links, strict=True):
                if mention.type != "Variant":
                    continue
                given.append(bool(link.ids))
                gold, parts = "".join(mention.concept_ids), "".join(link.ids).split(":")
                if parts[0] == "dbSNP":
                    agree.append(parts[1] == gold)
                elif parts[0] == "HGVS":
                    with_gene.append(len(parts) == 3)
                    if substitution := re.fullmatch(r"(\w?)\|SUB\|(\w)\|\+?([^|]+)\|(\w)", gold):
                        level, old, place, new = substitution.groups()
                        protein = f"p.{old}{place}{new.replace('X', '*')}"
                        agree.append(
                            parts[-1].endswith(protein if level == "p" else f".{place}{old}>{new}")
                        )
        if given:
            print(
                f"{source}: of {len(given)} variants, {percent(given)} get an id, and "
                f"{percent(with_gene)} of HGVS ids have a gene; {percent(agree)} of the "
                f"{len(agree)} rs numbers and substitutions that can be compared agree"
            )


def families(sources, linker):
    """How many of the mentions that a corpus marks as a family of genes get an id."""
    for source in sources:
        given = []
        for document in gold_documents(source):
            links = linker.links(document.text, without_ids(document.mentions))
            pairs = zip(document.mentions, links, strict=True)
            given += [bool(link.ids) for mention, link in pairs if mention.meta.get(FAMILY)]
        if given:
            print(f"{source}: {percent(given)} of {len(given):,} families get an id")


def from_text(sources, linker):
    """F1 for each document's set of ids, with the mentions that `default` finds."""
    tagger = bioner_core.load("default")
    for source in sources:
        gold, counts = gold_documents(source), defaultdict(Counter)
        types = {
            mention.type for document in gold for mention in filter(is_scored, document.mentions)
        }
        wanted, predicted = defaultdict(set), defaultdict(set)
        # By id, since a full text comes as many passages.
        for document, tagged in zip(gold, tagger.stream(gold), strict=True):
            for mention in filter(is_scored, document.mentions):
                wanted[document.id, mention.type] |= gold_ids(linker, mention)
            for mention in linker.linked(tagged).mentions:
                predicted[document.id, mention.type].update(map(bare_id, mention.concept_ids))
        for key in wanted.keys() | predicted.keys():
            right = len(wanted[key] & predicted[key])
            counts[key[1]].update(gold=len(wanted[key]), found=len(predicted[key]), right=right)
        for name in sorted(types):
            gold_count, found_count, right = (
                counts[name][key] for key in ("gold", "found", "right")
            )
            precision, recall = 100 * right / max(1, found_count), 100 * right / gold_count
            f1 = 200 * right / (gold_count + found_count)
            print(f"{source}, {name}: P {precision:.1f}, R {recall:.1f}, F1 {f1:.1f}", flush=True)


def cold_start(*options):
    """The wall time, processor time and peak megabytes of a first command in an empty home."""
    command = [sys.executable, "-c", "from bioner_ui.cli import main; main()", "tag", *options]
    with TemporaryDirectory() as home:
        measured = subprocess.run(
            [sys.executable, "-c", MEASURING, *command, "--text", COLD_TEXT],
            env=os.environ | {"BIONER_HOME": home},
            stdout=subprocess.PIPE,
            check=True,
        )
    seconds, processor, peak = map(float, measured.stdout.split())
    return seconds, processor, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def cost(sources, linker):
    """From a cold start; and beside tagging, with nothing remembered from earlier documents."""
    for options in ((), ("--link",)):
        seconds, processor, megabytes = map(
            median, zip(*(cold_start(*options) for _ in range(3)), strict=True)
        )
        print(
            f"bioner tag {' '.join(options)}: {seconds:.2f} s, {processor:.2f} s of processor, "
            f"{megabytes:.0f} MB",
            flush=True,
        )
    tagger = bioner_core.load("default")
    linker.linked(tagger.tag(COLD_TEXT)[0])
    for source in sources[:2]:
        documents = gold_documents(source)[:200]
        times = [(time.perf_counter(), time.process_time())]
        tagged = tagger.tag(documents)
        times.append((time.perf_counter(), time.process_time()))
        list(map(linker.linked, tagged))
        times.append((time.perf_counter(), time.process_time()))
        tagging, linking = 1000 * np.diff(times, axis=0) / len(documents)
        for column, clock in enumerate(("wall", "processor")):
            print(
                f"{source}, {clock} time an abstract: tagging {tagging[column]:.1f} ms, "
                f"linking {linking[column]:.1f} ms, "
                f"which adds {linking[column] / tagging[column]:.2f}"
            )


if __name__ == "__main__":
    measures = {
        measure.__name__: measure
        for measure in (accuracy, taken_out, variants, families, from_text, cost)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument(
        "corpora", nargs="*", help="NAME/SPLIT or files. By default, the test sets."
    )
    parser.add_argument("--dev", action="store_true", help="Development sets, for tuning.")
    parser.add_argument("--vocabulary", help="In place of the bundled ones.")
    arguments = parser.parse_args()
    print(machine())
    chosen = choose_linker([("", arguments.vocabulary)] if arguments.vocabulary else [], print)
    measures[arguments.measure](arguments.corpora or (DEV if arguments.dev else TEST), chosen)
