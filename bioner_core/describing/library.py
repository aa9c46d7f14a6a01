"""Ready descriptions."""

import json

from bioner_core import paths
from bioner_core.documents import EntityType


def library() -> dict[str, list[EntityType]]:
    """By subject."""
    subjects = json.loads(paths.bundled("assets/type_library.json").read_bytes())
    return {
        subject: [EntityType(*described) for described in types.items()]
        for subject, types in subjects.items()
    }


def library_type(name: str) -> EntityType | None:
    types = (entity_type for own in library().values() for entity_type in own)
    return next((t for t in types if t.name.casefold() == name.casefold()), None)
