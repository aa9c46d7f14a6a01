from typing import Annotated

import typer

from bioner_core.models.registry import load
from bioner_core.models.tagger import stream_relations
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.tag import with_notices_shown


def relate(
    inputs: Inputs,
    model: Annotated[str, typer.Option(help="A relation model's name, or a folder.")] = "chemprot",
    to: ToFormat = None,
    output: Output = None,
    from_format: FromFormat = None,
) -> None:
    """Find relations between the mentions that the input holds. The mentions stay as they are."""
    related = stream_relations(load(model), read_inputs(inputs, from_format))
    write_output(with_notices_shown(related), output, to)
