import re

from bioner_core import Document, Mention, Passage
from bioner_core.findings.building import Collection, Part, build_in_memory
from bioner_core.findings.counts import count_concepts, count_pairs
from bioner_core.findings.filters import Filters
from bioner_core.progress import run_to_end

TYPES = {"C": "Chemical", "D": "Disease", "G": "Gene", "V": "Variant"}


def written(markup, *relations, id="", score=None, sections=(), **meta):
    """`[seizures|D|D012640|negated]` is a mention. A blank line parts the `sections`."""
    text, mentions = "", []
    for position, piece in enumerate(re.split(r"\[(.+?)\]", markup)):
        if position % 2:
            piece, type_letter, ids, attribute = [*piece.split("|"), "", ""][:4]
            mention = Mention(len(text), len(text) + len(piece), TYPES[type_letter], score=score)
            mention.concept_ids = ids.split()
            mention.attributes = {attribute: True} if attribute else {}
            mentions.append(mention)
        text += piece
    paragraphs = zip(re.finditer(".+", text), sections, strict=False)
    passages = [
        Passage(*match.span(), "paragraph", meta={"section": name}) for match, name in paragraphs
    ]
    return Document(
        text, id=id, mentions=mentions, relations=list(relations), passages=passages, meta=meta
    )


def indexed(*documents):
    for number, document in enumerate(documents, start=1):
        document.id = document.id or str(number)
    collection = Collection([Part("", "", lambda notify: documents)], lambda type_name: None)
    return run_to_end(build_in_memory(collection))


def concepts(index, **filters):
    """Each one's documents, mentions and negated mentions, by its name."""
    counts = count_concepts(index, Filters(**filters), limit=1000).concepts
    return {
        count.concept.name: (count.documents, count.mentions, count.negated) for count in counts
    }


def pairs(index, **filters):
    """Each one's shared documents, and its relations' documents by their words."""
    return {
        (pair.first.name, pair.second.name): (
            pair.shared,
            {relation.words: relation.documents for relation in pair.relations},
        )
        for pair in count_pairs(index, Filters(**filters), limit=1000).pairs
    }
