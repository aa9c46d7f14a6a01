"""General knowledge that helps with any vocabulary. It is built along with the bundled ones."""

import gzip
import math
from functools import cache, lru_cache
from pathlib import Path

from pydantic import BaseModel

from bioner_core import paths

BACKGROUND_FILE = "background.json.gz"
_MIN_COUNT, _COUNT_OF_ZERO_RARITY = 10, 300_000


class Background(BaseModel):
    prominence: dict[str, float]
    """How much is written about a gene or a species, from 0 to about 1, by its id."""
    word_counts: dict[str, int]
    """How often each of the commonest words occurs in names."""
    families: list[str]
    """The keys of the names of gene families and complexes."""

    def write(self, path: Path) -> None:
        path.write_bytes(gzip.compress(self.model_dump_json().encode(), mtime=0))


@cache
def background() -> Background:
    packed = (paths.bundled("assets/vocabularies") / BACKGROUND_FILE).read_bytes()
    return Background.model_validate_json(gzip.decompress(packed))


@cache
def family_keys() -> frozenset[str]:
    return frozenset(background().families)


@lru_cache(50_000)
def rarity(word: str) -> float:
    """A word's weight, from 0 to 1, like an IDF. Shared by all vocabularies, however small."""
    count = background().word_counts.get(word, _MIN_COUNT)
    return 1 - math.log(count) / math.log(_COUNT_OF_ZERO_RARITY)
