"""A bundled library of ready-made type descriptions."""

import json

from bioner_core import paths
from bioner_core.documents import EntityType


def library() -> dict[str, list[EntityType]]:
    """The described types, by subject."""
    subjects = json.loads(paths.bundled("assets/type_library.json").read_bytes())
    return {
        subject: [EntityType(*described) for described in types.items()]
        for subject, types in subjects.items()
    }


def library_type(name: str) -> EntityType | None:
    types = (entity_type for subject_types in library().values() for entity_type in subject_types)
    return next(
        (entity_type for entity_type in types if entity_type.name.casefold() == name.casefold()),
        None,
    )
