"""Corrupt 5% of a corpus's labels, and see how many land in the hardest tenth of its sentences.

A corrupted mention is removed, made a word longer or shorter, moved to another word, or retyped.
"""

import argparse
from dataclasses import replace
from random import Random

import bioner_core
from benchmarks.common import dataset
from bioner_core.learning.recipe import Data
from bioner_core.methods.hgda.scoring import score_hardness
from bioner_core.progress import run_to_end
from bioner_core.text.words import word_ranges

SHARE, SENTENCES, SEEDS = 0.05, 1500, 3
CORPORA = ("anatem", "bionlp11id")
"""`few-shot` learnt from neither."""


def corrupted(mention, document, random):
    """What stands in its place: nothing, or a wrong mention."""
    words = word_ranges(document.text, 0, len(document.text))
    taken = [(other.start, other.end) for other in document.mentions]
    free = [
        word for word in words if not any(start < word[1] and word[0] < end for start, end in taken)
    ]
    inside = [word for word in words if mention.start <= word[0] < mention.end]
    before = [word for word in words if word[1] <= mention.start][-1:]
    nouns = [word for word in free if document.text[slice(*word)].isalpha()]
    others = [name for name in document.labelled_types if name != mention.type]
    choices = [[]]
    if len(inside) > 1:
        choices.append([replace(mention, start=inside[1][0])])
    elif before and before[0] in free:
        choices.append([replace(mention, start=before[0][0])])
    if nouns:
        start, end = random.choice(nouns)
        choices.append([replace(mention, start=start, end=end)])
    if others:
        choices.append([replace(mention, type=random.choice(others))])
    return random.choice(choices)


def with_faults(documents, random):
    """The documents, and the place of each fault as a document's index and an offset."""
    places = [
        (index, mention)
        for index, document in enumerate(documents)
        for mention in document.mentions
    ]
    chosen = random.sample(places, round(SHARE * len(places)))
    changed = list(documents)
    for index, mention in chosen:
        kept = [other for other in changed[index].mentions if other.id != mention.id]
        wrong = corrupted(mention, changed[index], random)
        changed[index] = replace(changed[index], mentions=kept + wrong)
    return changed, [(index, mention.start) for index, mention in chosen]


def times_its_share(ranked, documents, faults):
    """How many times its fair share of the faults the top tenth of `ranked` holds."""

    def holds(item, index, offset):
        sentence = item.sentence
        within = 0 <= offset - sentence.start_char < len(sentence.segments.text)
        return sentence.document is documents[index] and within

    tenth = ranked[: len(ranked) // 10]
    return 10 * sum(any(holds(item, *fault) for item in tenth) for fault in faults) / len(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    split, model = parser.parse_args().split, bioner_core.load("few-shot")
    for corpus in CORPORA:
        clean = dataset(Data(source=f"{corpus}/{split}", most_documents=SENTENCES)).documents
        for seed in range(SEEDS):
            documents, faults = with_faults(clean, Random(seed))
            scored = run_to_end(score_hardness(documents, model, lambda notice: None))
            hardest, fullest = (
                times_its_share(sorted(scored, key=key, reverse=True), documents, faults)
                for key in (lambda item: item.hardness, lambda item: len(item.gold))
            )
            print(
                f"{corpus}, {len(scored):,} sentences, {len(faults)} faults: the hardest tenth "
                f"holds {hardest:.1f} times its share; that with most mentions, {fullest:.1f}.",
                flush=True,
            )
