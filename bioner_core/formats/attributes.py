"""A mention's attributes as files hold them: as text, in one cell, or among its extra fields."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bioner_core.documents import NEGATED, UNCERTAIN, Attributes, Mention
from bioner_core.errors import InputError
from bioner_core.formats.json_records import to_name, to_score

ATTRIBUTES, ATTRIBUTE_SCORES = "attributes", "attribute_scores"
QUALIFIER_FIELDS = {
    **dict.fromkeys((NEGATED, "negation"), NEGATED),
    **dict.fromkeys((UNCERTAIN, "uncertainty"), UNCERTAIN),
}
"""What a column or an infon of its own may be called, with the attribute that it sets."""

_BOOLEANS = {"true": True, "false": False}
_ANSWERS = _BOOLEANS | {"yes": True, "y": True, "1": True, "no": False, "n": False, "0": False}


def value_to_text(value: bool | str) -> str:
    return value if isinstance(value, str) else str(value).lower()


def text_to_value(name: str, text: str) -> bool | str:
    """“yes” and “no” may be two of a list's choices, except for the attributes that we know."""
    meanings = _ANSWERS if name in (NEGATED, UNCERTAIN) else _BOOLEANS
    return meanings.get(text.strip().lower(), text)


def lift_attributes(mention: Mention) -> Mention:
    """Moves `attributes` and their scores out of its `meta`, unless they have another shape."""
    given = mention.meta.get(ATTRIBUTES)
    if isinstance(given, dict) and not any(
        isinstance(value, list | dict) for value in given.values()
    ):
        for name, value in mention.meta.pop(ATTRIBUTES).items():
            if isinstance(value, bool):
                mention.attributes[name] = value
            elif value is not None:
                text = to_name(value, name)
                is_qualifier = name in (NEGATED, UNCERTAIN)
                mention.attributes[name] = text_to_value(name, text) if is_qualifier else text
    if isinstance(mention.meta.get(ATTRIBUTE_SCORES), dict):
        mention.attribute_scores = _scores(mention.meta.pop(ATTRIBUTE_SCORES), mention.attributes)
    return mention


def lift_qualifier_fields(mention: Mention) -> Mention:
    """Moves another tool's column or infon, such as `Negated: yes`, out of its `meta`."""
    for key, text in list(mention.meta.items()):
        name = QUALIFIER_FIELDS.get(key.strip().lower())
        if name and isinstance(value := text_to_value(name, str(text)), bool):
            mention.attributes[name] = value
            mention.attribute_scores.pop(name, None)
            del mention.meta[key]
    return mention


def attributes_to_label(attributes: Attributes) -> str:
    """For a reader: `negated, severity: mild`. Those that are set to no go without saying."""
    return ", ".join(
        name if value is True else f"{name}: {value}" for name, value in attributes.items() if value
    )


def attributes_to_cell(attributes: Attributes) -> str:
    """As `negated; severity=mild`, or as JSON where that would not read back the same."""
    plain = "; ".join(
        name if value is True else f"{name}={value_to_text(value)}"
        for name, value in attributes.items()
    )
    with suppress(InputError):
        if cell_to_attributes(plain) == attributes:
            return plain
    return json.dumps(attributes, ensure_ascii=False)


def cell_to_attributes(cell: str) -> Attributes:
    if cell.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            holder = lift_attributes(Mention(0, 0, "", meta={ATTRIBUTES: json.loads(cell)}))
            if not holder.meta:
                return holder.attributes
        raise InputError(f"“attributes” must be like “negated; severity=mild”, not {cell[:60]}.")
    attributes: Attributes = {}
    for name, text in _named_parts(cell).items():
        attributes[name] = text_to_value(name, text) if text else True
    return attributes


def scores_to_cell(scores: Mapping[str, float]) -> str:
    return "; ".join(f"{name}={score}" for name, score in scores.items())


def cell_to_scores(cell: str, attributes: Attributes) -> dict[str, float]:
    return _scores(_named_parts(cell), attributes)


def _scores(given: Mapping[str, Any], attributes: Attributes) -> dict[str, float]:
    """An attribute that somebody has removed, or set to no, is no longer a guess."""
    return {name: to_score(score) for name, score in given.items() if attributes.get(name)}


def _named_parts(cell: str) -> dict[str, str]:
    parts = {}
    for part in filter(str.strip, cell.split(";")):
        name, _, text = map(str.strip, part.partition("="))
        parts[name.lower() if name.lower() in (NEGATED, UNCERTAIN) else name] = text
    return parts
