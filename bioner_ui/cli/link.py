from typing import Annotated

import typer

from bioner_core.documents import Document
from bioner_core.linking.choosing import choose_linker, text_to_choice
from bioner_core.linking.linker import Linker, is_decided, stream_links
from bioner_core.linking.scores import MIN_SCORE
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output
from bioner_ui.cli.overwriting import check_output
from bioner_ui.cli.vocabularies import built

VOCABULARY_OPTION = typer.Option(
    "--vocabulary",
    metavar="[TYPE=]FILE|NAME",
    help="With no TYPE, it serves the types that it is made for, or else any. Repeat it. "
    "“default” stands for all of the bundled ones.",
)


def chosen_linker(vocabularies: list[str], min_score: float = MIN_SCORE) -> Linker:
    """With none, the default vocabularies."""
    choices = map(text_to_choice, vocabularies)
    return choose_linker(choices, notify, min_score=min_score, finish=built)


def link(
    inputs: Inputs,
    vocabularies: Annotated[list[str] | None, VOCABULARY_OPTION] = None,
    min_score: Annotated[
        float, typer.Option(help="Give no id whose probability is lower than this.")
    ] = MIN_SCORE,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also link mentions that have ids, or “no id”.")
    ] = False,
    to: ToFormat = None,
    output: Output = None,
    from_format: FromFormat = None,
) -> None:
    """Give concept ids to the input's mentions, by default from the bundled vocabularies."""
    vocabularies = vocabularies or []

    def replaced(document: Document) -> str | None:
        has_ids = any(map(is_decided, document.mentions or []))
        return "its concept ids" if replace and has_ids else None

    files = [str(text_to_choice(given)[1]) for given in vocabularies]
    check_output(inputs, from_format, output, to, replaces=replaced, also_read=files)
    linker = chosen_linker(vocabularies, min_score)
    documents = read_inputs(inputs, from_format)
    write_output(stream_links(linker, documents, notify, replacing=replace), output, to)
