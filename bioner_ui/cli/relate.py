from typing import Annotated

import typer

from bioner_core.documents import Document
from bioner_core.models.registry import load
from bioner_core.models.relation_model import as_relation_model
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.overwriting import check_output
from bioner_ui.cli.tag import with_notices_shown


def relate(
    inputs: Inputs,
    model: Annotated[str, typer.Option(help="A relation model's name, or a folder.")] = "chemprot",
    to: ToFormat = None,
    output: Output = None,
    from_format: FromFormat = None,
) -> None:
    """Find relations between the mentions that the input holds. The mentions stay as they are."""
    loaded = as_relation_model(load(model))
    found_types = {relation_type.name for relation_type in loaded.manifest.types}

    def replaced(document: Document) -> str | None:
        is_replaced = any(relation.type in found_types for relation in document.relations)
        return "its relations of the model's types" if is_replaced else None

    check_output(inputs, from_format, output, to, replaces=replaced)
    related = loaded.stream_related(read_inputs(inputs, from_format))
    write_output(with_notices_shown(related), output, to)
