"""Varying a type's description in pretraining, so that a model reads it and cannot memorise it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random

_EXAMPLE_RATE, _SECOND_WORDING_RATE, _FRAME_RATE = 0.65, 0.2, 0.25
_QUOTING_RATE, _ONLY_COMMAS_RATE = 0.12, 0.4
_EXAMPLE_COUNTS = (2, 3, 3, 4, 4, 5, 5, 6, 8, 10, 14)
_LONGEST_EXAMPLE_CHARS = 40
_FRAMES = (
    "Mentions of {}",
    "This type refers to {}",
    "Mark {}",
    "In biomedical text, this entity denotes {}",
    "Any words or phrases that name {}",
    "This category covers {}",
)
_WITH_EXAMPLES = (
    "{}, such as {}.",
    "{}. Examples: {}.",
    "{}. Examples include {}.",
    "{}, for example {}.",
    "{} (e.g., {}).",
    "{}, like {}.",
    "{}, including {}.",
    "{}: {}.",
)
_WITHOUT = ("{} Not {}.", "{} Do not include {}.", "{} Exclude {}.", "{} It does not cover {}.")


@dataclass
class DescribedType:
    """One of a corpus's types, or several of them taken as one."""

    labels: frozenset[int]
    wordings: list[str]
    examples: list[str] = field(default_factory=list)
    _cumulative_weights: list[float] = field(default_factory=list)

    def learn_examples(self, mentions: Counter[str]) -> None:
        """Takes the type's mentions, with their counts, as examples to draw from."""
        self.examples = [text for text in mentions if len(text) <= _LONGEST_EXAMPLE_CHARS]
        # People give common examples, but not in proportion.
        self._cumulative_weights = list(
            accumulate(mentions[text] ** 0.75 for text in self.examples)
        )

    def varied(self, random: Random) -> str:
        """A random description: a wording, perhaps in a frame, with a second, or with examples."""
        first, *others = random.sample(self.wordings, min(2, len(self.wordings)))
        if random.random() < _FRAME_RATE:
            first = random.choice(_FRAMES).format(first[0].lower() + first[1:])
        text = first.rstrip(".")
        if others and random.random() < _SECOND_WORDING_RATE:
            text += f". {others[0].rstrip('.')}"
        if not self.examples or random.random() >= _EXAMPLE_RATE:
            return f"{text}."
        drawn = random.choices(
            self.examples, cum_weights=self._cumulative_weights, k=random.choice(_EXAMPLE_COUNTS)
        )
        return random.choice(_WITH_EXAMPLES).format(text, _listed([*dict.fromkeys(drawn)], random))


def excluding(description: str, mentions: Sequence[str], random: Random) -> str:
    """The description, with a sentence that says that these mentions are not of the type."""
    return random.choice(_WITHOUT).format(description, _listed(mentions, random, last=" or "))


def _listed(items: Sequence[str], random: Random, last: str = " and ") -> str:
    """The items as a list in prose, in one of the ways that people write one."""
    if random.random() < _QUOTING_RATE:
        items = [f'"{item}"' for item in items]
    if len(items) == 1 or random.random() < _ONLY_COMMAS_RATE:
        return ", ".join(items)
    return ", ".join(items[:-1]) + last + items[-1]
