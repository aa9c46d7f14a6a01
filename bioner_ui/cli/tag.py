import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer
from tqdm import tqdm

from bioner_core.bulk import RunSummary, tag_files
from bioner_core.bulk.pipeline import Pipeline
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError
from bioner_core.linking.terms import Terms, read_terms
from bioner_core.passages import SECTIONS
from bioner_core.text.plurals import counted
from bioner_core.text.section_choice import ALL_SECTIONS
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import FromFormat, OptionalInputs, ToFormat, read_inputs, write_output
from bioner_ui.cli.overwriting import check_output

MODEL_HELP = "A bundled or trained model's name, hf:ORG/NAME, a folder, or MODEL@ADDRESS."
TypesFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Names and descriptions, for a model that reads them."),
]
Sections = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help=f"Tag only these sections of a paper: {', '.join(SECTIONS)}, or {ALL_SECTIONS}. "
        "Repeat it, or use commas. By default, all but the references.",
    ),
]


def tag(
    inputs: OptionalInputs = None,
    text: Annotated[list[str] | None, typer.Option(help="Tag this text.")] = None,
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = "default",
    types: TypesFile = None,
    selector: Annotated[
        str | None, typer.Option(help="A selector, which removes the doubtful mentions.")
    ] = None,
    terms: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Names that are always marked, or never: term, type, id."
        ),
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Add concept ids, from the bundled vocabularies.")
    ] = False,
    qualify: Annotated[
        bool, typer.Option("--qualify", help="Mark the mentions that are negated or uncertain.")
    ] = False,
    relate: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Find relations too, with associations or chemprot."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TYPE", help="Keep only this type. Repeat it, or use commas."),
    ] = None,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, help="Drop the mentions that score lower.")
    ] = 0,
    sections: Sections = None,
    to: ToFormat = None,
    output: Annotated[
        str | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE|FOLDER/",
            help="Write here. A folder gets shards, and the same command resumes a stopped run.",
        ),
    ] = None,
    from_format: FromFormat = None,
    engine: Annotated[str, typer.Option(help="For shards: local, or ray.")] = "local",
    workers: Annotated[
        int | None, typer.Option(min=1, help="For shards: processes. By default, one a core.")
    ] = None,
    shard_size: Annotated[
        int | None, typer.Option(min=1, help="Documents in a shard: 500, or fewer if it is slow.")
    ] = None,
) -> None:
    """Find the mentions in files or a text. They replace any that the input has."""
    engine = engine.lower()
    steps: dict[str, Any] = {"link": link, "qualify": qualify, "relate": relate}
    steps |= {"sections": sections or None, "only": only or (), "min_score": min_score}
    if output and (output.endswith(("/", os.sep)) or os.path.isdir(output)) and to != "brat":
        if text or not inputs:
            raise InputError("Shards are made from files. For --text or a pipe, give -o a file.")
        with _progress_bar() as show:
            summary = tag_files(
                inputs,
                output,
                model=model,
                types=types,
                selector=selector,
                terms=terms,
                **steps,
                input_format=from_format,
                output_format=to or "jsonl",
                engine=engine,
                workers=workers,
                shard_size=shard_size,
                notify=notify,
                on_progress=show,
            )
        _sum_up(summary, output)
        return
    if engine != "local" or workers or shard_size:
        raise InputError("--engine, --workers and --shard-size are for shards. Add -o FOLDER/.")
    if not inputs and text is None:
        if sys.stdin.isatty():
            raise InputError("Give a file, or --text, or pipe text in.")
        inputs = ["-"]
    check_output(
        inputs or [], from_format, output, to, replaces=_labels_replaced, also_read=[types, terms]
    )

    def documents() -> Iterator[Document]:
        yield from (
            Document(item, id=str(number)) for number, item in enumerate(text or [], start=1)
        )
        yield from read_inputs(inputs or [], from_format)

    user_terms = read_terms(Path(terms), notify) if terms else Terms()
    pipeline = Pipeline.load(model, types, selector, user_terms, **steps)
    tagged = pipeline.stream(documents())
    if pipeline.tagger.sending_notice and output and output != "-":
        tagged = _saved_if_stopped(tagged, Path(output), to)
    write_output(with_notices_shown(tagged), Path(output) if output else None, to)


def _labels_replaced(document: Document) -> str | None:
    if document.mentions:
        return "its mentions"
    return None if document.mentions is None else "that a document was checked, and has no mention"


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, float], None] | None]:
    layout = "{percentage:3.0f}% of the input finished, {desc} [{elapsed}]"
    with tqdm(total=1, bar_format=layout, disable=None, leave=False) as bar:

        def show(shards: int, share: float) -> None:
            bar.n = share
            bar.set_description_str(counted(shards, "shard"))

        yield None if bar.disable else show


def _sum_up(summary: RunSummary, output: str) -> None:
    if not summary.documents:
        raise InputError(f"No document could be tagged. {summary.report} says why.")
    shards = counted(summary.shards, "shard")
    print(f"Documents tagged: {summary.documents:,}, in {shards} in {output}", file=sys.stderr)
    if summary.failures or summary.warnings:
        notify(
            f"Documents or files not tagged: {summary.failures:,}. "
            f"Other warnings: {summary.warnings:,}. See {summary.report}"
        )


def _saved_if_stopped(
    documents: Iterable[Document], output: Path, to: str | None
) -> Iterator[Document]:
    """On an error, save what is done to another file: a server's answers may have been paid for."""
    done = []
    try:
        for document in documents:
            done.append(document)
            yield document
    except BionerError as error:
        if not done:
            raise
        names = (output.with_name(f"partial-{number}-{output.name}") for number in count(1))
        write_output(done, partial := next(name for name in names if not name.exists()), to)
        raise BionerError(
            f"{error} The documents already done, {len(done):,}, are in {partial}."
        ) from None


def with_notices_shown(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        for notice in document.notices:
            notify(f"Document {document.id}: {notice}")
        yield document
