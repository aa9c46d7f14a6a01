"""One colour for each entity type, the same in every view, export and installation."""

from collections.abc import Container, Iterable
from zlib import crc32

from bioner_core.entity_types import common_name

_COMMON = {
    "Chemical": "#2f7de1",
    "Disease": "#e0485a",
    "Gene": "#1d9e6b",
    "Species": "#d98a06",
    "Variant": "#9061e8",
    "CellLine": "#0fa3b8",
    # GENIA's types nest in one another, so they must not be left to chance.
    "protein": "#1d9e6b",
    "DNA": "#9061e8",
    "RNA": "#d6479f",
    "cell_line": "#0fa3b8",
    "cell_type": "#d98a06",
}
_OTHER_COLOURS = (
    *("#d6479f", "#7c9a12", "#e2691f", "#5b6ee1", "#a0703c", "#64819c"),
    *("#b84fd1", "#2aa198", "#b5952a", "#c2566e", "#4c9f38", "#3b8fc4"),
)


def type_colour(type_name: str) -> str:
    """A mid-tone `#rrggbb` that reads on light and dark backgrounds."""
    other = _OTHER_COLOURS[crc32(type_name.encode()) % len(_OTHER_COLOURS)]
    return _COMMON.get(common_name(type_name), other)


def free_colour(type_name: str, taken: Container[str]) -> str:
    """The type's usual colour or, if that is `taken`, the first that is not."""
    choices = (type_colour(type_name), *_OTHER_COLOURS)
    return next((colour for colour in choices if colour not in taken), choices[0])


def distinct_colours(type_names: Iterable[str]) -> list[str]:
    colours: list[str] = []
    for name in type_names:
        colours.append(free_colour(name, colours))
    return colours
