from typing import Annotated

import typer

from bioner_core.models.card import card_markdown
from bioner_core.models.manifest import Manifest
from bioner_core.models.registry import find_model, list_models, load
from bioner_ui.cli.console import notify, print_table


def models(
    name: Annotated[str | None, typer.Argument(help="Print this model's card.")] = None,
) -> None:
    """List the bundled and trained models, or print one's card."""
    if name is not None:
        folder = find_model(name)
        print(card_markdown(Manifest.read(folder) if folder else load(name).manifest), end="")
        return
    print_table(
        ("Name", "Method", "From", "Types"),
        [
            (
                ", ".join([*model.aliases, model.name]),
                model.manifest.method,
                "bundled" if model.bundled else "trained here",
                ", ".join(entity_type.name for entity_type in model.manifest.types),
            )
            for model in list_models(notify)
        ],
    )
