from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from bioner_core.errors import InputError
from bioner_core.linking.bundled import bundled_vocabularies
from bioner_core.linking.downloadable import known_vocabularies
from bioner_core.linking.ranking import search as search_index
from bioner_core.linking.store import (
    Building,
    NameTakenError,
    Vocabularies,
    Vocabulary,
    find_vocabulary,
    name_for,
)
from bioner_core.progress import run_to_end
from bioner_core.text.plurals import counted
from bioner_ui.cli.console import notify, print_table

vocabularies = typer.Typer(rich_markup_mode=None)


def built(building: Building) -> Vocabulary:
    """Run a download or an indexing to its end, and show its progress."""
    with closing(building), tqdm(bar_format="{desc}", delay=1, disable=None, leave=False) as line:
        return run_to_end(
            building, lambda status: (line.set_description_str(status), line.update())
        )


@vocabularies.callback(invoke_without_command=True)
def list_vocabularies(context: typer.Context) -> None:
    """List the vocabularies for linking, with their terms; or fetch, add, search or delete one."""
    if context.invoked_subcommand is not None:
        return
    here = {vocabulary.name: vocabulary for vocabulary in Vocabularies().available(notify)}
    bundled, known, rows = bundled_vocabularies(), known_vocabularies(), []
    for name, vocabulary in here.items():
        if vocabulary.is_bundled:
            state, title, terms = "bundled", bundled[name].title, ""
        else:
            public = next(
                (entry for entry in known.values() if entry.urls == vocabulary.sources), None
            )
            public = public or (known.get(name) if vocabulary.is_known else None)
            state = f"of {vocabulary.version}"
            title, terms = (
                (public.title, public.terms) if public else (", ".join(vocabulary.sources), "")
            )
        state = f"{vocabulary.concepts:,} concepts, {state}" if vocabulary.concepts else state
        rows.append((name, " ".join(vocabulary.types) or "any", state, title, terms))
    absent = (entry for name, entry in known.items() if name not in here)
    rows += [
        (entry.name, " ".join(entry.types), "no", entry.title, entry.terms) for entry in absent
    ]
    print_table(("Name", "Types", "Here", "Vocabulary", "Terms"), rows)
    credits = {
        credit.source: credit for vocabulary in bundled.values() for credit in vocabulary.credits
    }
    print("\nThe bundled vocabularies hold names and ids from these sources.")
    print_table(
        ("Source", "Version", "Credit", "Terms"),
        [
            (credit.source, credit.version, credit.owner, credit.terms)
            for credit in credits.values()
        ],
    )


@vocabularies.command()
def fetch(
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    replacing: Annotated[
        str,
        typer.Option("--as", metavar="DEFAULT", help="Take the place of one, as default-genes."),
    ] = "",
) -> None:
    """Download known vocabularies and index them, in place of any earlier version."""
    if replacing and len(names) > 1:
        raise InputError(f"Only one vocabulary can take the place of {replacing}.")
    for name in names:
        _report(built(Vocabularies().fetch(name, notify, replacing=replacing)))


@vocabularies.command()
def add(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    name: Annotated[str | None, typer.Option(help="By default, after the first file.")] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="An entity type that it is for. Repeat it.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Take the place of the vocabulary of that name.")
    ] = False,
) -> None:
    """Index your own files as one vocabulary."""
    name = name or name_for(files[0])
    try:
        added = built(Vocabularies().add(files, name, notify, types=types or (), replace=replace))
    except NameTakenError as error:
        raise InputError(f"{error} Add --name or --replace.") from None
    _report(added)


@vocabularies.command()
def search(vocabulary: Annotated[str, typer.Argument(metavar="FILE|NAME")], text: str) -> None:
    """Print the concepts that best fit a name or an id."""
    concepts = search_index(built(find_vocabulary(vocabulary, notify)).open(), text)
    print_table(("Id", "Name"), [(concept.id, concept.name) for concept in concepts])


@vocabularies.command()
def delete(name: str) -> None:
    """Delete an index. Projects keep its ids, and a bundled one that it replaced returns."""
    Vocabularies().delete(name)


def _report(added: Vocabulary) -> None:
    counts = f"{counted(added.concepts, 'concept')} with {counted(added.names, 'name')}"
    print(f"{added.name}: {counts}, of {added.version}.")
