"""Generated abstracts with relations between concepts. Their file explains its notation."""

import tomllib
from random import Random

from bioner_core import paths
from bioner_core.documents import Document, Relation
from bioner_core.learning.corpus_layouts.generated import Templates

_STORIES_FILE = "training/recipes/parts/stories.toml"
_DOCUMENTS = 600
_SIGNS = {"+": "Positive_Correlation", "-": "Negative_Correlation", "~": "Association"}
_LEFT_OUT = "-"


def told_stories() -> list[Document]:
    table = tomllib.loads(paths.bundled(_STORIES_FILE).read_text(encoding="utf-8"))
    templates, random = Templates(table["slots"]), Random(1)
    documents: list[Document] = []
    while len(documents) < _DOCUMENTS:
        names = {role: templates.text(slot, random) for role, slot in table["roles"].items()}
        if len({name.casefold() for name in names.values()}) < len(names):
            continue
        parts = random.choice(list(table["stories"].values()))
        lines = [random.choice(part.strip().splitlines()).partition(" => ") for part in parts]
        sentences = [sentence for sentence, _, _ in lines if sentence != _LEFT_OUT]
        document = templates.filled(sentences, random, names)
        stated = [claim.split() for *_, claims in lines if claims for claim in claims.split(", ")]
        # A choice within a line may have left a role out.
        mentioned = {mention.text.casefold() for mention in document.mentions or []}
        document.relations = [
            Relation(_SIGNS[sign], names[head], names[tail])
            for head, sign, tail in dict.fromkeys(map(tuple, stated))
            if {names[head].casefold(), names[tail].casefold()} <= mentioned
        ]
        documents.append(document)
    return documents
