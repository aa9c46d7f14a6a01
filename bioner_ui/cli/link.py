from pathlib import Path
from typing import Annotated

import typer

from bioner_core.linking.linker import Linker, linker_of, stream_links
from bioner_core.linking.store import find_vocabulary
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.vocabularies import built

VOCABULARY_OPTION = typer.Option(
    "--vocabulary",
    metavar="[TYPE=]FILE|NAME",
    help="With no TYPE, it serves the types that it is made for, or else any. Repeat it.",
)


def chosen_linker(vocabularies: list[str]) -> Linker:
    pairs = (
        own.split("=", 1) if "=" in own and not Path(own).is_file() else ["", own]
        for own in vocabularies
    )
    chosen = ((name.strip(), built(find_vocabulary(own, notify))) for name, own in pairs)
    return linker_of(chosen, notify)


def link(
    inputs: Inputs,
    vocabularies: Annotated[list[str], VOCABULARY_OPTION],
    replace: Annotated[
        bool, typer.Option("--replace", help="Also link mentions that have ids, or “no id”.")
    ] = False,
    to: ToFormat = None,
    output: Output = None,
    from_format: FromFormat = None,
) -> None:
    """Give concept ids to the mentions that the input holds."""
    linker, documents = chosen_linker(vocabularies), read_inputs(inputs, from_format)
    write_output(stream_links(linker, documents, notify, replacing=replace), output, to)
