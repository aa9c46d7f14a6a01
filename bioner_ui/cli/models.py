from pathlib import Path
from typing import Annotated

import typer

from bioner_core.errors import InputError
from bioner_core.maintenance.model_dependents import dependents_of
from bioner_core.models.card import card_markdown
from bioner_core.models.hub_account import HubAccount
from bioner_core.models.manifest import Manifest
from bioner_core.models.packing import delete_model, export_model, import_model
from bioner_core.models.registry import find_model, list_models, load
from bioner_core.models.sharing import push_model
from bioner_ui.cli.console import notify, print_table


def models(
    name: Annotated[str | None, typer.Argument(help="Print this model's card.")] = None,
    export: Annotated[Path | None, typer.Option(help="Write the model as a zip.")] = None,
    import_from: Annotated[
        Path | None, typer.Option("--import", help="Add an exported model, as NAME if given.")
    ] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the model for good.")] = False,
    push: Annotated[
        str | None, typer.Option(metavar="ORG/NAME", help="Put it on the Hub, in private.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="With --push: for all to see.")] = False,
) -> None:
    """List the bundled and trained models; or show, export, import, push or delete one."""
    actions = [action for action in (export, import_from, delete, push) if action]
    needs_name = export or delete or push
    if len(actions) > 1 or (needs_name and not name):
        raise InputError("Give a model's name, and one of --export, --import, --push and --delete.")
    if public and not push:
        raise InputError("--public needs --push ORG/NAME.")
    if import_from:
        print(import_model(import_from, name))
    elif name and export:
        export_model(name, export)
    elif name and push:
        print(push_model(name, push, HubAccount.of_this_computer(), public=public))
    elif name and delete:
        delete_model(name, dependents_of(name))
    elif name:
        folder = find_model(name)
        print(card_markdown(Manifest.read(folder) if folder else load(name).manifest), end="")
    else:
        _list()


def _list() -> None:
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
