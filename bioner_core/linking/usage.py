"""What the ranker has learnt about single words, and about how often concepts are meant."""

import gzip
import json
from dataclasses import asdict, dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from bioner_core import paths
from bioner_core.linking.names import Words, run_together, words_of

USAGE_FILE = "assets/linking/usage.json.gz"
_MAX_SUGGESTED, _MIN_SHARE = 2, 0.1


@dataclass
class Usage:
    """For one kind of mention. Every count is of labelled documents."""

    concepts: dict[str, int] = field(default_factory=dict)
    """How many mention each concept."""
    words: dict[str, int] = field(default_factory=dict)
    """How many have each word in a mention, be it a plain word or one of `counted_words`."""
    dropped: dict[str, int] = field(default_factory=dict)
    """In how many of those it is in none of the concept's names, as `severe` seldom is."""
    meanings: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each word, in how many it is in a mention of each concept."""

    def shares(self, words: Words, concept_id: str) -> list[float]:
        """For each word, how much of its use goes to the concept."""
        return [
            self.meanings.get(word, {}).get(concept_id, 0) / (self.words.get(word, 0) + 1)
            for word in words
        ]

    def droppability(self, word: str) -> float:
        return self.dropped.get(word, 0) / (self.words.get(word, 0) + 1)

    def suggested(self, words: Words) -> list[str]:
        """The concepts that these words together point to most."""
        informative = [word for word in words if len(word) > 2 and not word[:-1].isdigit()]
        informative = informative or [word for word in words[:1] if word.isalpha()]
        if not (known := [word for word in informative if word in self.meanings]):
            return []
        rarest = min(known, key=lambda word: self.words[word] + 10 * self.dropped.get(word, 0))
        scored = []
        for concept_id in self.meanings[rarest]:
            shares = self.shares(words, concept_id)
            if max(shares) >= _MIN_SHARE:
                scored.append((sum(map(bool, shares)), sum(shares), concept_id))
        return [concept_id for *_, concept_id in sorted(scored, reverse=True)[:_MAX_SUGGESTED]]


@lru_cache(20_000)
def counted_words(kind: str, name: str) -> Words:
    """The words whose meanings are counted. A symbol is one word, since Huh6 is not Huh7.

    Genes have none: their symbols are too many, and a corpus teaches only its own topics.
    """
    if kind in ("Chemical", "CellLine"):
        return tuple(filter(None, (run_together(words_of(token)) for token in name.split())))
    return () if kind == "Gene" else words_of(name)


def write_usage(by_kind: dict[str, Usage], path: Path) -> None:
    stored = json.dumps({kind: asdict(usage) for kind, usage in by_kind.items()}, sort_keys=True)
    path.write_bytes(gzip.compress(stored.encode(), mtime=0))


@cache
def bundled_usage() -> dict[str, Usage]:
    stored = json.loads(gzip.decompress(paths.bundled(USAGE_FILE).read_bytes()))
    return {kind: Usage(**counts) for kind, counts in stored.items()}
