"""The vocabularies that come with the program, and whom they are credited to."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from bioner_core import paths
from bioner_core.entity_types import common_name
from bioner_core.linking.compact.index import CompactIndex
from bioner_core.linking.compact.layout import Layout
from bioner_core.linking.index import Index
from bioner_core.linking.variants.index import VariantIndex

DEFAULT_PREFIX = "default-"


class Credit(BaseModel):
    source: str
    version: str
    owner: str
    terms: str


class BundledVocabulary(BaseModel):
    title: str
    type: str
    credits: list[Credit]
    folder: Path | None
    """Variants have none, as their ids are worked out from the text."""

    def counts(self) -> tuple[int, int]:
        """How many concepts and how many names it has."""
        layout = Layout.read(self.folder) if self.folder else None
        return (layout.concepts, layout.names) if layout else (0, 0)


@cache
def bundled_vocabularies() -> dict[str, BundledVocabulary]:
    """By name, such as `default-genes`."""
    root = paths.bundled("assets/vocabularies")
    listing = tomllib.loads((root / "credits.toml").read_text(encoding="utf-8"))
    return {
        DEFAULT_PREFIX + name: BundledVocabulary(
            title=about["title"],
            type=about["type"],
            credits=[listing["sources"][source] for source in about["sources"]],
            folder=root / name if about["sources"] else None,
        )
        for name, about in listing["vocabularies"].items()
    }


def default_vocabulary_name(type_name: str) -> str:
    """The name of the bundled vocabulary for this type or its synonyms, or "" if there is none."""
    bundled = bundled_vocabularies().items()
    return next(
        (name for name, vocabulary in bundled if vocabulary.type == common_name(type_name)), ""
    )


@cache
def open_bundled(name: str) -> Index:
    bundled = bundled_vocabularies()[name]
    return CompactIndex(bundled.folder, bundled.type) if bundled.folder else VariantIndex()
