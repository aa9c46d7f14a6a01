"""Which sections of a paper to tag, and the text that this passes over."""

from collections.abc import Collection, Iterable
from typing import TypeAlias

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.passages import OTHER, REFERENCES, SECTIONS, section_of
from bioner_core.text.ranges import Range, union

SectionNames: TypeAlias = str | Iterable[str] | None

ALL_SECTIONS = "all"
DEFAULT_SECTIONS = tuple(name for name in SECTIONS if name != REFERENCES)


def to_sections(names: SectionNames) -> tuple[str, ...]:
    """Checked, and in a paper's order. A string may list several, with commas between them."""
    if names is None:
        return DEFAULT_SECTIONS
    listed = ",".join(map(str, [names] if isinstance(names, str) else names))
    chosen = listed.lower().replace(",", " ").split()
    choices = f"Choose from {', '.join(SECTIONS)}, or {ALL_SECTIONS}."
    if not chosen:
        raise InputError(f"No section is chosen. {choices}")
    if unknown := [name for name in chosen if name not in (*SECTIONS, ALL_SECTIONS)]:
        raise InputError(f"There is no section “{unknown[0][:40]}”. {choices}")
    return tuple(name for name in SECTIONS if name in chosen or ALL_SECTIONS in chosen)


def has_sections(document: Document) -> bool:
    return any(map(section_of, document.passages))


def section_starts(document: Document) -> list[tuple[int, str]]:
    """Where each run of one section's passages starts. It lasts until the next one does."""
    starts: list[tuple[int, str]] = []
    for passage in sorted(document.passages, key=lambda passage: passage.start):
        name = section_of(passage) or OTHER
        if not starts:
            starts.append((0, name))
        elif name != starts[-1][1] and passage.start < passage.end:
            starts.append((passage.start, name))
    return starts


def ranges_outside(document: Document, sections: Collection[str]) -> list[Range]:
    """The text of its other sections. A document that names no section is taken whole."""
    if not has_sections(document):
        return []
    starts = section_starts(document)
    ends = [*(start for start, _ in starts[1:]), len(document.text)]
    return union(
        (start, end)
        for (start, name), end in zip(starts, ends, strict=True)
        if name not in sections
    )


def choice_notice(document: Document, sections: Collection[str]) -> str | None:
    """Says why a choice of sections did not do what it seems to ask for, in this document."""
    if not has_sections(document):
        is_narrowed = not set(sections) >= set(DEFAULT_SECTIONS)
        return (
            "It has no sections to choose from, so all of it was tagged." if is_narrowed else None
        )
    present = dict.fromkeys(name for _, name in section_starts(document))
    if present.keys().isdisjoint(sections):
        return f"Nothing was tagged: it has none of the chosen sections, only {', '.join(present)}."
    return None
