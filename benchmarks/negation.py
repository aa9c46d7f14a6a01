"""The rules for `negated` and `uncertain`: on NegEx's kit, and on mentions in abstracts.

python -m benchmarks.negation kit FILE       F1 on the kit's sentences
python -m benchmarks.negation abstracts      precision, by the labels in `negation_labels.tsv`

The labels of the abstracts' mentions are model-labelled. The file holds offsets, and no text.
"""

import argparse
import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from benchmarks.common import dataset
from bioner_core import Document, Mention, qualify
from bioner_core.documents import NEGATED, UNCERTAIN
from bioner_core.qualifying.rules import Verdict, apply_rules
from bioner_core.text.sentences import sentence_ranges

LABELS = Path(__file__).with_name("negation_labels.tsv")
CORPORA = {
    "development": ["bc5cdr-pubtator/train", "biored/train"],
    "test": [
        "bc5cdr-pubtator/dev",
        "bc5cdr-pubtator/test",
        "biored/test",
        "ncbi-disease-pubtator/test",
    ],
}
SAMPLE_SIZES = {NEGATED: 200, UNCERTAIN: 50}


def kit_rows(path: Path) -> Iterator[tuple[int, Document | None, bool]]:
    """A report's number, its sentence with the concept as a mention, and whether it is negated."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    for report, concept, sentence, label in rows:
        pattern = r"\s+".join(map(re.escape, concept.upper().split()))
        found = re.search(pattern, sentence) or re.search(pattern, sentence, re.IGNORECASE)
        document = None
        if found:
            # The kit writes the concept in capitals, which would give it away.
            text = sentence[: found.start()] + found[0].lower() + sentence[found.end() :]
            document = Document(text, mentions=[Mention(*found.span(), "Disease")])
        yield int(report), document, label == "Negated"


def score_kit(path: Path, first: int, last: int, *, show_errors: bool) -> None:
    counts: Counter[tuple[bool, bool]] = Counter()
    for report, document, is_negated in kit_rows(path):
        if first <= report <= last:
            mentions = (qualify(document)[0].mentions or []) if document else []
            is_marked = any(mention.is_negated for mention in mentions)
            counts[is_negated, is_marked] += 1
            if show_errors and document and is_marked != is_negated:
                print("missed" if is_negated else "wrong", _in_context(document, mentions[0]))
    right, wrong, missed = counts[True, True], counts[False, True], counts[True, False]
    print(
        f"{counts.total()} rows, {right + missed} negated: P {100 * right / (right + wrong):.1f}, "
        f"R {100 * right / (right + missed):.1f}, "
        f"F1 {200 * right / (2 * right + wrong + missed):.1f}"
    )


def sample(split: str, attribute: str) -> list[tuple[str, Document, Verdict]]:
    """Marked gold mentions, in an order that a change to the rules does not reshuffle."""
    seen_in_development = {
        document.id
        for source in (CORPORA["development"] if split == "test" else [])
        for document in dataset(source).documents
    }
    documents = {
        document.id: document
        for source in CORPORA[split]
        for document in dataset(source).documents
        if document.id not in seen_in_development
    }
    marked: dict[str, tuple[str, Document, Verdict]] = {}
    for document in documents.values():
        for verdict in apply_rules(document):
            if verdict.attribute == attribute:
                key = f"{document.id} {verdict.mention.start} {verdict.mention.end} {attribute}"
                marked.setdefault(key, (key, document, verdict))
    order = sorted(marked, key=lambda key: sha256(key.encode()).digest())
    print(f"{attribute}: {len(marked)} mentions in {len(documents)} abstracts")
    return [marked[key] for key in order[: SAMPLE_SIZES[attribute]]]


def score_abstracts(split: str) -> None:
    rows = (line.split("\t") for line in LABELS.read_text("utf-8").splitlines()[1:])
    labels = {" ".join(cells[:-1]): cells[-1] == "right" for cells in rows}
    for attribute in SAMPLE_SIZES:
        right, total = Counter[str](), Counter[str]()
        for key, document, verdict in sample(split, attribute):
            if key not in labels:
                print(f"No label: {key} | {_in_context(document, verdict.mention)}")
                continue
            total[verdict.kind] += 1
            right[verdict.kind] += labels[key]
        print(f"  right: {right.total()} of {total.total()}")
        for kind, count in total.most_common():
            # Laplace's rule, so that a kind with few examples is not called certain.
            print(
                f"  {kind}: {right[kind]} of {count}, score {(right[kind] + 1) / (count + 2):.2f}"
            )


def _in_context(document: Document, mention: Mention) -> str:
    sentences = sentence_ranges(document.text, document.passages)
    start, end = next(edges for edges in sentences if mention.start < edges[1])
    before, after = document.text[start : mention.start], document.text[mention.end : end]
    return " ".join(f"{before[-110:]}[[{mention.text}]]{after[:60]}".split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    kit = commands.add_parser("kit")
    kit.add_argument("file", type=Path, help="Tab-separated: report, concept, sentence, label.")
    kit.add_argument("--reports", type=int, nargs=2, default=(1, 120), metavar=("FIRST", "LAST"))
    kit.add_argument("--errors", action="store_true", help="Print the rows that it gets wrong.")
    commands.add_parser("abstracts").add_argument("--split", choices=CORPORA, default="test")
    arguments = parser.parse_args()
    if arguments.command == "kit":
        score_kit(arguments.file, *arguments.reports, show_errors=arguments.errors)
    else:
        score_abstracts(arguments.split)
