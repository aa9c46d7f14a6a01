"""A recipe's descriptions of its types. A name that is repeated gives another wording."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bioner_core import paths
from bioner_core.documents import EntityType
from bioner_core.entity_types import COMMON_TYPES, common_name
from bioner_core.formats.types_file import read_types

UNION = "+"
"""In pretraining, `A+B` describes two of a corpus's types as one."""


def descriptions_file(name: str) -> Path:
    """A types file, or the name of one that comes with the recipes."""
    bundled = paths.bundled("training/recipes/descriptions").glob("*.csv")
    return next((path for path in bundled if path.stem == name), Path(name).expanduser())


def read_descriptions(names: Iterable[str]) -> dict[str, list[str]]:
    """Each type's wordings, from these types files."""
    wordings: dict[str, list[str]] = {}
    for name in names:
        for entity_type in read_types(descriptions_file(name)):
            if entity_type.description:
                type_name = common_name(entity_type.name)
                wordings.setdefault(type_name, []).append(entity_type.description)
    return wordings


def defined_types(
    names: Iterable[str], wordings: Mapping[str, list[str]], known: Sequence[EntityType]
) -> list[EntityType]:
    """Each once, with the recipe's first wording, or else the base's, or a common type's own."""
    defined = {entity_type.name: entity_type.description for entity_type in (*COMMON_TYPES, *known)}
    defined |= {name: texts[0] for name, texts in wordings.items()}
    return [EntityType(name, defined.get(name, "")) for name in dict.fromkeys(names)]
