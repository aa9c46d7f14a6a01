from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bioner_core.formats.types_file import read_types
from bioner_core.methods.hgda import adapting
from bioner_core.models.registry import find_model
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import FromFormat, read_inputs
from bioner_ui.cli.train import train_and_report

_BEST_START = adapting.best_start()


def adapt(
    examples: Annotated[list[str], typer.Argument(help="Files with 5 to 50 labelled sentences.")],
    name: Annotated[str, typer.Option(help="The new model's name.")],
    start: Annotated[
        str, typer.Option(help=f"The model to start from: {', '.join(adapting.STARTS)}.")
    ] = _BEST_START,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TYPE", help="Learn only this type. May be repeated."),
    ] = None,
    types: Annotated[Path | None, typer.Option(help="A file that describes the types.")] = None,
    from_format: FromFormat = None,
) -> None:
    """Make a model for a new type from a few labelled sentences, and print its folder."""
    # `default` is another name for a bundled model, and either will do.
    start = next(
        (model for model in adapting.STARTS if find_model(model) == find_model(start)), start
    )
    documents = list(read_inputs(examples, from_format))
    checked = adapting.checked_examples(documents, notify, types=only or None)
    described = read_types(types) if types else []
    with TemporaryDirectory() as folder:
        train_and_report(
            adapting.adapting_recipe(
                checked, Path(folder), name=name, start=start, described=described
            )
        )
