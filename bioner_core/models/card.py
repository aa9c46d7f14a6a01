"""A model's card, in Markdown, made from its manifest."""

import re
from collections.abc import Iterable
from pathlib import Path

from bioner_core.methods import METHODS
from bioner_core.models.manifest import Manifest

CARD_FILE = "README.md"
_USES = {
    "labels": "its labels",
    "text": "its text",
    "names": "its names",
    "base": "through the base model",
}
_MARKUP = re.compile(r"[\\`*\[\]<>|$~#!&]|(?<!\w)_|_(?!\w)|:(?=//)")


def card_markdown(manifest: Manifest) -> str:
    method = METHODS.get(manifest.method)
    facts = [f"Method: {plain_markdown(method.title if method else manifest.method)}."]
    if manifest.base:
        facts.append(f"Trained from {plain_markdown(manifest.base.name)}.")
    if manifest.scripts:
        facts.append(f"Reads {plain_markdown(' and '.join(manifest.scripts))} script.")
    types = [(entity_type.name, entity_type.description) for entity_type in manifest.types]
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
        (d.name, f"{d.documents:,}", _USES.get(d.use, d.use), d.credit, d.terms)
        for d in manifest.training_data
    ]
    parts = [
        plain_markdown(manifest.summary),
        " ".join(facts),
        plain_markdown(manifest.notes),
        _table("What it finds", ("Type", "Description"), types),
        _table(
            "How it scores (exact span and type)",
            ("Data", "Documents", "Precision", "Recall", "F1", "F1 by type"),
            scores,
        ),
        _table("What it learnt from", ("Data", "Documents", "Used for", "Credit", "Terms"), data),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def write_card(manifest: Manifest, folder: Path) -> None:
    card = f"# {plain_markdown(manifest.name)}\n\n{card_markdown(manifest)}"
    (folder / CARD_FILE).write_text(card, encoding="utf-8")


def _table(title: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [f"| {' | '.join(map(plain_markdown, row))} |" for row in rows]
    top = [f"### {title}", "", f"| {' | '.join(header)} |", "|---" * len(header) + "|"]
    return "\n".join(top + lines) if lines else ""


def plain_markdown(text: str) -> str:
    """Users name their own types and files, and those stay text."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
