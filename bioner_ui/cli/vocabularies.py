from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from tqdm import tqdm

from bioner_core.errors import InputError
from bioner_core.linking.known import known_vocabularies
from bioner_core.linking.ranking import search as search_index
from bioner_core.linking.store import (
    Building,
    NameTakenError,
    Vocabularies,
    Vocabulary,
    find_vocabulary,
    name_for,
)
from bioner_core.work import run_to_end
from bioner_ui.cli.console import notify, print_table

vocabularies = typer.Typer(rich_markup_mode=None)


def built(building: Building) -> Vocabulary:
    with closing(building), tqdm(bar_format="{desc}", delay=1, disable=None, leave=False) as line:
        return run_to_end(building, lambda said: (line.set_description_str(said), line.update()))


@vocabularies.callback(invoke_without_command=True)
def list_vocabularies(context: typer.Context) -> None:
    """List the vocabularies for linking, with their terms; or fetch, add, search or delete one."""
    if context.invoked_subcommand is not None:
        return
    stored, known = {own.name: own for own in Vocabularies().listed(notify)}, known_vocabularies()
    rows = []
    for name in stored | known:
        here = stored.get(name)
        public = known.get(name) if not here or here.is_known else None
        about = (public.title, public.terms) if public else (", ".join(stored[name].sources), "")
        state = f"{here.concepts:,} concepts, of {here.version}" if here else "no"
        rows.append((name, " ".join((here or known[name]).types) or "any", state, *about))
    print_table(("Name", "Types", "Here", "Vocabulary", "Terms"), rows)


@vocabularies.command()
def fetch(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Download known vocabularies and index them, in place of any earlier version."""
    for name in names:
        _report(built(Vocabularies().fetch(name, notify)))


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
    found = search_index(built(find_vocabulary(vocabulary, notify)).open(), text)
    print_table(("Id", "Name"), [(own.id, own.name) for own in found])


@vocabularies.command()
def delete(name: str) -> None:
    """Delete an index. Projects keep the ids that came from it."""
    Vocabularies().delete(name)


def _report(own: Vocabulary) -> None:
    print(f"{own.name}: {own.concepts:,} concepts with {own.names:,} names, of {own.version}.")
