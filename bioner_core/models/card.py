"""A model's card, made from its manifest."""

import re
from dataclasses import dataclass
from pathlib import Path

from bioner_core.evaluation.changes import VERDICTS, comparison_notes, comparison_rows
from bioner_core.models.manifest import Manifest
from bioner_core.models.method_table import METHODS

CARD_FILE = "README.md"
_USES = {
    "labels": "its labels",
    "text": "its text",
    "names": "its names",
    "base": "through the base model",
}
_SCORED = {
    "tags": "exact span and type",
    "relates": "relations between gold mentions",
    "selects": "gold mentions kept, among as many near misses",
}
_MARKUP = re.compile(r"[\\`*\[\]<>|$~#!&]|(?<!\w)_|_(?!\w)|:(?=//)")


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    rows: list[tuple[str, ...]]
    """The first is the header."""


def card_parts(manifest: Manifest) -> list[str | Table]:
    """Paragraphs and tables, in plain text."""
    method = METHODS.get(manifest.method)
    facts = [f"Method: {method.title if method else manifest.method}."]
    if manifest.base:
        facts.append(f"Trained from {manifest.base.name}.")
    if manifest.scripts:
        facts.append(f"Reads {' and '.join(manifest.scripts)} script.")
    types = [(entity_type.name, entity_type.description) for entity_type in manifest.types]
    described = " until it is given other types" if method and method.reads_descriptions else ""
    verb = "judges" if manifest.role == "selects" else "finds"
    scores = [
        (
            score.data if score.data.endswith(score.split) else f"{score.data} ({score.split})",
            f"{score.documents:,}",
            *(f"{100 * value:.1f}" for value in (score.precision, score.recall, score.f1)),
            ", ".join(f"{name} {100 * f1:.1f}" for name, f1 in score.f1_by_type.items()),
        )
        for score in manifest.scores
    ]
    data = [
        (
            source.name,
            f"{source.documents:,}",
            _USES.get(source.use, source.use),
            source.credit,
            source.terms,
        )
        for source in manifest.training_data
    ]
    parts: list[str | Table] = [
        manifest.summary,
        " ".join(facts),
        manifest.notes,
        Table(f"What it {verb}{described}", [("Type", "Description"), *types]),
        Table(
            f"How it scores ({_SCORED[manifest.role]})",
            [("Data", "Documents", "Precision", "Recall", "F1", "F1 by type"), *scores],
        ),
    ]
    if comparison := manifest.comparison:
        notes = [VERDICTS.get(comparison.verdict, ""), *comparison_notes(comparison)]
        parts += [Table("Before and after", comparison_rows(comparison)), " ".join(notes)]
    header = ("Data", "Documents", "Used for", "Credit", "Terms")
    parts.append(Table("What it learnt from", [header, *data]))
    return [part for part in parts if (part.rows[1:] if isinstance(part, Table) else part)]


def card_markdown(manifest: Manifest) -> str:
    return "\n\n".join(map(_markdown, card_parts(manifest))) + "\n"


def write_card(manifest: Manifest, folder: Path) -> None:
    card = f"# {plain_markdown(manifest.name)}\n\n{card_markdown(manifest)}"
    (folder / CARD_FILE).write_text(card, encoding="utf-8")


def _markdown(part: str | Table) -> str:
    if isinstance(part, str):
        return plain_markdown(part)
    header, *lines = (f"| {' | '.join(map(plain_markdown, row))} |" for row in part.rows)
    return "\n".join([f"### {part.title}", "", header, "|---" * len(part.rows[0]) + "|", *lines])


def plain_markdown(text: str) -> str:
    """Users name their own types and files, and those stay text."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
