"""The menu of concept ids, and the card that credits their sources.

A choice's value is the names of its vocabularies, with spaces between them.
"""

from collections.abc import Sequence
from typing import Any

from bioner_core.linking.bundled import bundled_vocabularies
from bioner_core.linking.store import Vocabulary

NO_IDS = ("No concept ids", "")


def default_ids() -> tuple[str, str]:
    return "With concept ids", " ".join(bundled_vocabularies())


def id_choices(vocabularies: Sequence[Vocabulary]) -> list[tuple[str, str]]:
    stored = [vocabulary for vocabulary in vocabularies if not vocabulary.is_default]
    choices = [
        (f"Ids from {vocabulary.name}", _with_defaults([vocabulary])) for vocabulary in stored
    ]
    if len(stored) > 1:
        choices.append(("Ids from all stored", _with_defaults(stored)))
    return [default_ids(), *choices, NO_IDS]


def _with_defaults(stored: Sequence[Vocabulary]) -> str:
    """Adds the defaults for the other types, unless a stored vocabulary serves every type."""
    names = [vocabulary.name for vocabulary in stored]
    if all(vocabulary.types for vocabulary in stored):
        names += bundled_vocabularies()
    return " ".join(names)


def vocabularies_card(chosen: Sequence[Vocabulary]) -> list[Any]:
    """The card's parts, in the shape that `card_parts` gives for a model."""
    bundled = {
        vocabulary.name: bundled_vocabularies()[vocabulary.name]
        for vocabulary in chosen
        if vocabulary.is_bundled
    }
    listed = [["Vocabulary", "Serves", "Holds"]]
    for vocabulary in chosen:
        if vocabulary.is_bundled:
            holds = bundled[vocabulary.name].title
        else:
            holds = f"{', '.join(vocabulary.sources)}, of version {vocabulary.version}"
        listed.append([vocabulary.name, ", ".join(vocabulary.types) or "any type", holds])
    credits = {
        credit.source: [credit.source, credit.version, credit.owner, credit.terms]
        for vocabulary in bundled.values()
        for credit in vocabulary.credits
    }
    parts: list[Any] = [
        "An id's score is the probability that it is right, given that the mention and its type "
        "are. A mention gets no id where no concept is more likely right than not.",
        {"title": "Vocabularies", "rows": listed},
    ]
    if credits:
        rows = [["Source", "Version", "Credit", "Terms"], *credits.values()]
        parts.append({"title": "Sources of the bundled ones, cut down and joined", "rows": rows})
    return parts
