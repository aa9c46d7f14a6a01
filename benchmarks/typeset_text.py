"""Exact-span F1 on BioRED's development abstracts, damaged as PDFs and web pages damage text."""

import argparse
import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from random import Random

import bioner_core
from benchmarks.common import dataset, scored
from bioner_core.documents import Document, Mention

Edit = tuple[int, str]
"""What the character at an offset becomes."""
Damage = Callable[[Document, Random], Iterator[Edit]]


def hyphens(document: Document, random: Random) -> Iterator[Edit]:
    """One long word in five is broken at a line's end."""
    for word in re.finditer(r"\b[A-Za-z][a-z]{7,}\b", document.text):
        if random.random() < 0.2:
            offset = random.randrange(word.start() + 2, word.end() - 3)
            yield offset, document.text[offset] + "-\n"


def ligatures(document: Document, random: Random) -> Iterator[Edit]:
    for pair in re.finditer("f[il]", document.text):
        yield pair.start(), {"fi": "ﬁ", "fl": "ﬂ"}[pair[0]]
        yield pair.start() + 1, ""


def citations(document: Document, random: Random) -> Iterator[Edit]:
    """One word in twenty has a citation's number stuck to it."""
    for word in re.finditer(r"\b[a-z]{4,}([ ,.])", document.text):
        if random.random() < 0.05:
            yield word.start(1), f"{random.randint(1, 60)}{word[1]}"


def capitals(document: Document, random: Random) -> Iterator[Edit]:
    return ((offset, letter.upper()) for offset, letter in enumerate(document.text))


def markup(document: Document, random: Random) -> Iterator[Edit]:
    """Genes and species are in italics."""
    text = document.text
    for mention in document.mentions or []:
        if mention.type in ("Gene", "Species") and mention.start and mention.end < len(text):
            yield mention.start - 1, text[mention.start - 1] + "<i>"
            yield mention.end, "</i>" + text[mention.end]


def damaged(document: Document, damage: Damage) -> Document:
    characters = list(document.text)
    for offset, replacement in damage(document, Random(document.id)):
        characters[offset] = replacement
    moved = [0, *accumulate(map(len, characters))]
    mentions = [
        Mention(moved[mention.start], moved[mention.end], mention.type)
        for mention in document.mentions or []
    ]
    return Document("".join(characters), mentions=mentions, labelled_types=document.labelled_types)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    tagger = bioner_core.load(parser.parse_args().model)
    documents = dataset("biored/dev").documents
    print(f"undamaged: {100 * scored(tagger, documents).overall.f1:.1f}")
    for damage in (hyphens, ligatures, citations, capitals, markup):
        report = scored(tagger, [damaged(document, damage) for document in documents])
        print(f"{damage.__name__}: {100 * report.overall.f1:.1f}", flush=True)


if __name__ == "__main__":
    main()
