"""`bioner tag` on files like PubMed's: its profile, its engines, and ten times the input."""

import argparse
import gzip
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path
from pkgutil import resolve_name
from statistics import mean
from tempfile import TemporaryDirectory
from unittest.mock import patch
from xml.sax.saxutils import escape

import psutil

import bioner_core
from benchmarks.common import dataset, machine
from bioner_core.formats.reading import stream
from bioner_core.models.devices import usable_cores

PUBMED_ABSTRACTS, FILE_ABSTRACTS = 37_000_000, 30_000
STAGES = {
    "encoder": ["onnxruntime.InferenceSession.run"],
    "words and sentences": ["bioner_core.methods.token.tagger.to_words"],
    "sub-words and windows": [
        "bioner_core.models.subwords.Subwords.cut",
        "bioner_core.models.subwords.Subwords.window_input",
        "bioner_core.models.encoders.plan_windows",
    ],
    "head and decoding": [
        f"bioner_core.methods.token.tagger.{name}"
        for name in (
            *("TokenTagger._logits", "logits_to_candidates", "vote"),
            *("likeliest", "follow_long_forms", "spans_to_mentions"),
        )
    ],
}
# Most of a real record is not its text, and has to be parsed all the same.
_AUTHOR = (
    '<Author ValidYN="Y"><LastName>Name</LastName><ForeName>First</ForeName><Initials>F</Initials>'
    "<AffiliationInfo><Affiliation>A department, a town.</Affiliation></AffiliationInfo></Author>"
)
_HEADING = '<MeshHeading><DescriptorName UI="D0">A heading</DescriptorName></MeshHeading>'
_REFERENCE = (
    "<Reference><Citation>A journal. 2000;1:1-9.</Citation><ArticleIdList>"
    '<ArticleId IdType="pubmed">1</ArticleId></ArticleIdList></Reference>'
)


def record(number, document):
    title, *rest = (
        escape(document.text[passage.start : passage.end]) for passage in document.passages
    )
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{number}</PMID><Article>"
        f"<ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract><AbstractText>{' '.join(rest)}</AbstractText></Abstract>"
        f"<AuthorList>{_AUTHOR * 6}</AuthorList></Article>"
        f"<MeshHeadingList>{_HEADING * 12}</MeshHeadingList></MedlineCitation>"
        f"<PubmedData><ReferenceList>{_REFERENCE * 20}</ReferenceList></PubmedData>"
        "</PubmedArticle>\n"
    )


def write_files(folder, count):
    """BC5CDR's 1,000 training and development abstracts, over and over."""
    texts = [
        document
        for split in ("train", "dev")
        for document in dataset(f"bc5cdr-pubtator/{split}").documents
    ]
    records = (record(*numbered) for numbered in enumerate(islice(cycle(texts), count), start=1))
    folder.mkdir()
    for first in range(0, count, FILE_ABSTRACTS):
        with gzip.open(folder / f"{first:09d}.xml.gz", "wt", encoding="utf-8") as file:
            file.write("<PubmedArticleSet>\n")
            file.writelines(islice(records, FILE_ABSTRACTS))
            file.write("</PubmedArticleSet>\n")
    return folder


def profile(folder, arguments):
    """On one core, as a worker is."""
    os.environ["BIONER_THREADS"] = "1"
    inputs, tagger = (
        write_files(folder / "in", arguments.abstracts),
        bioner_core.load(arguments.model),
    )
    seconds = Counter()

    def timed(stage, function):
        def call(*positional, **options):
            started = time.perf_counter()
            result = function(*positional, **options)
            seconds[stage] += time.perf_counter() - started
            return result

        return call

    with ExitStack() as patches:
        for stage, names in STAGES.items():
            for name in names:
                patches.enter_context(patch(name, timed(stage, resolve_name(name))))
        started = time.perf_counter()
        documents = timed("reading", list)(stream(inputs))
        timed("writing", bioner_core.write)(tagger.tag(documents), folder / "out.jsonl")
        total = time.perf_counter() - started
    seconds["the rest"] = total - seconds.total()
    print(f"{1000 * total / arguments.abstracts:.0f} ms for each abstract, on one core")
    for stage, stage_seconds in seconds.most_common():
        print(f"{stage}: {stage_seconds / total:.1%}")


def measured(label, count, *arguments):
    """One whole command's seconds. Its memory is the peak over all of its processes."""
    command = [sys.executable, "-m", "bioner_ui.cli", "tag", *map(str, arguments)]
    started, sizes = time.perf_counter(), []
    process = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            sizes.append(sum(member.memory_info().rss for member in tree) / 1e6)
        time.sleep(0.5)
    if process.returncode:
        raise RuntimeError(f"{command} failed.")
    seconds = time.perf_counter() - started
    memory = f"{max(sizes):.0f} MB, and {max(sizes[: len(sizes) // 2]):.0f} MB by half time"
    print(f"{label}: {seconds:.0f} s, {count / seconds:.1f} a second, {memory}", flush=True)
    return seconds


def engines(folder, arguments):
    count, inputs = arguments.abstracts, write_files(folder / "in", arguments.abstracts)
    options = [inputs, "--model", arguments.model, "-o"]
    measured("Threads, to one file", count, *options, folder / "out.jsonl")
    seconds = {
        engine: measured(
            f"Shards, {engine}", count, *options, f"{folder / engine}/", "--engine", engine
        )
        for engine in ("local", "ray")
    }
    for engine in seconds:
        shards = b"".join(path.read_bytes() for path in sorted((folder / engine).glob("*.jsonl")))
        print(f"{engine} equals the one file: {shards == (folder / 'out.jsonl').read_bytes()}")
    print(f"Ray has {seconds['local'] / seconds['ray']:.0%} of the local rate")
    core_hours = seconds["local"] * usable_cores() * PUBMED_ABSTRACTS / count / 3600
    print(f"An estimate for PubMed on 64 such cores: {core_hours / 64:.0f} hours")


def scale(folder, arguments):
    """The small run comes before and after, since a machine's speed drifts."""
    few, many, seconds = arguments.abstracts, 10 * arguments.abstracts, []
    inputs = {count: write_files(folder / f"in-{count}", count) for count in (few, many)}
    for run, count in enumerate((few, many, few)):
        options = ["--model", arguments.model, "-o", f"{folder}/out-{run}/"]
        seconds.append(measured(f"{count:,} abstracts", count, inputs[count], *options))
    print(f"{seconds[1] / mean(seconds[::2]):.2f} times as long")


MEASURES = {"profile": (profile, 500), "engines": (engines, 5000), "scale": (scale, 10_000)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("--model", default="default")
    parser.add_argument("--abstracts", type=int)
    chosen = parser.parse_args()
    measure, usual_count = MEASURES[chosen.measure]
    chosen.abstracts = chosen.abstracts or usual_count
    print(machine())
    with TemporaryDirectory() as temporary:
        measure(Path(temporary), chosen)
