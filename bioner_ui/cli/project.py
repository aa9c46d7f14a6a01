"""`bioner project …`: what the Curate tab does with whole projects, from a shell."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bioner_core.curation import exporting, improving, relations, tagging
from bioner_core.curation.attributes import define_attribute
from bioner_core.curation.concepts import set_vocabularies
from bioner_core.curation.consistency import find_id_conflicts, find_inconsistencies
from bioner_core.curation.gold import MentionsAre
from bioner_core.curation.importing import Importer
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import active_types, replace_types, type_names
from bioner_core.curation.summary import summarise
from bioner_core.curation.workspace import Workspace, back_up
from bioner_core.documents import Document
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.errors import InputError, ModelError
from bioner_core.formats.listing import expand_patterns
from bioner_core.formats.types_file import read_types
from bioner_core.learning.recipe import load_recipe
from bioner_core.linking.store import Vocabularies
from bioner_core.linking.terms import Terms, read_terms
from bioner_core.models.method_table import Role
from bioner_core.models.model import Model
from bioner_core.models.registry import check_model, load
from bioner_core.text.plurals import counted
from bioner_ui.cli.console import notify, print_table, progress
from bioner_ui.cli.fetch import FullText, MaxRecords, Search, searched_ids
from bioner_ui.cli.files import (
    FromFormat,
    OptionalInputs,
    Output,
    ToFormat,
    output_target,
    read_inputs,
)
from bioner_ui.cli.tag import MODEL_HELP, Sections
from bioner_ui.cli.train import Overrides, train_and_report

project = typer.Typer(
    help="Create, fill, export and back up curation projects.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Name = Annotated[str, typer.Argument(help="The project's name.")]
TypesFile = Annotated[
    Path | None, typer.Option("--types", help="A list of names and descriptions, in JSON or CSV.")
]
Guideline = Annotated[Path | None, typer.Option(help="A text file with the guideline.")]
NewModel = Annotated[
    str | None, typer.Option("--model", help="The model that tags new documents, or none.")
]


@project.command("list")
def list_projects() -> None:
    """List the projects."""
    rows = [
        (listing.name, listing.documents, listing.finished)
        for listing in Workspace().projects(notify)
    ]
    print_table(("Name", "Documents", "Finished"), rows)


@project.command()
def create(
    name: Name, types: TypesFile = None, guideline: Guideline = None, model: NewModel = None
) -> None:
    """Create a project, with the six common types unless others are given."""
    text, chosen = _guideline_text(guideline), _model_setting(model or "default")
    entity_types = read_types(types, notify=notify) if types else COMMON_TYPES
    with Workspace().create(name, types=entity_types, model=chosen, with_ids=True) as opened:
        opened.settings.guideline = text


@project.command("set")
def change(
    name: Name,
    types: TypesFile = None,
    guideline: Guideline = None,
    model: NewModel = None,
    relation_model: Annotated[
        str | None, typer.Option(help="It suggests relations, and adds their types.")
    ] = None,
    selector: Annotated[
        str | None, typer.Option(help="It scores new suggestions, and so orders the queue.")
    ] = None,
    vocabulary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TYPE=NAME", help="A bundled or stored vocabulary for a type, or none."
        ),
    ] = None,
    terms: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Terms to suggest, or never to, in CSV or Excel; or none."
        ),
    ] = None,
    sections: Sections = None,
    attribute: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[TYPE:]NAME[=A,B]", help="Define an attribute; or none, to remove them all."
        ),
    ] = None,
) -> None:
    """Change a project's types, guideline, models, vocabularies, terms, sections or attributes."""
    models = (model, relation_model, selector)
    if not any((types, guideline, *models, vocabulary, terms, sections, attribute)):
        raise InputError("Say what to change. `bioner project set --help` lists the options.")
    with Workspace().named(name) as opened, opened.transaction():
        if types:
            replace_types(opened, read_types(types, notify=notify))
        if guideline:
            opened.settings.guideline = _guideline_text(guideline)
        if model:
            opened.settings.model = _model_setting(model)
        if selector:
            opened.settings.selector = _model_setting(selector, "selects")
        if relation_model:
            chosen = _model_setting(relation_model, "relates")
            opened.settings.relation_model = chosen
            if chosen:
                relations.add_types_of(opened, load(chosen).manifest)
        for definition in attribute or []:
            define_attribute(opened, definition)
        for entry in vocabulary or []:
            _set_vocabulary(opened, entry)
        if terms:
            tagging.use_terms(opened, Terms() if terms == "none" else read_terms(terms, notify))
        if sections:
            tagging.use_sections(opened, sections)
    if terms or sections:
        with Workspace().named(name) as opened:
            tag_waiting(opened)


def _set_vocabulary(opened: Project, entry: str) -> None:
    type_name, _, name = (part.strip() for part in entry.rpartition("="))
    types = {
        entity_type.name.casefold(): entity_type.id or 0 for entity_type in active_types(opened)
    }
    if type_name.casefold() not in types:
        raise InputError(
            f"--vocabulary needs TYPE=NAME, with one of the project's types: {entry!r}."
        )
    stored = "" if name == "none" else name.lower()
    if name != "none" and not Vocabularies().is_taken(stored):
        raise InputError(
            f"There is no stored vocabulary “{name}”. Store it first, with "
            "`bioner vocabularies add FILE` or `bioner vocabularies fetch NAME`."
        )
    chosen = Vocabularies().named(stored).name if stored else ""
    set_vocabularies(opened, {types[type_name.casefold()]: chosen})


@project.command()
def add(
    name: Name,
    inputs: OptionalInputs = None,
    text: Annotated[list[str] | None, typer.Option(help="Add this text as a document.")] = None,
    pubmed: Annotated[str, typer.Option(metavar="IDS", help="Fetch these PMIDs or PMC ids.")] = "",
    search: Search = None,
    max_records: MaxRecords = None,
    full_text: FullText = False,
    keep_duplicates: Annotated[
        bool, typer.Option("--keep-duplicates", help="Add a paper though another source gave it.")
    ] = False,
    mentions: Annotated[
        MentionsAre,
        typer.Option(
            help="What the files' mentions become. auto: suggestions, if they have scores."
        ),
    ] = "auto",
    tag_now: Annotated[
        bool, typer.Option("--tag/--no-tag", help="Tag now, or when the app opens the project.")
    ] = True,
    from_format: FromFormat = None,
) -> None:
    """Add documents. The exit status is 1 if any failed; the others are added all the same."""
    if not (inputs or text or pubmed or search):
        raise InputError("Give files, --text, --pubmed or --search.")
    files = expand_patterns(inputs or [])
    with Workspace().named(name) as opened:
        pubmed = " ".join([pubmed, *searched_ids(search, max_records)])
        importer = Importer(opened, mentions, keep_duplicates=keep_duplicates)
        importer.add(map(Document, text or []), source="--text")
        importer.add_files([Path(item) for item in files if item != "-"], from_format)
        if "-" in files:
            importer.add(read_inputs(["-"], from_format), source="standard input")
        importer.add_pubmed(pubmed, full_text=full_text)
        report = importer.report
        duplicates = (row.message for row in report.duplicate_rows)
        for notice in chain(report.notices, duplicates, report.failures):
            notify(notice)
        print(
            f"Added: {report.added:,}. Duplicates: {len(report.duplicates):,}. "
            f"Failures: {len(report.failures):,}."
        )
        if tag_now:
            tag_waiting(opened)
    if report.failures:
        raise typer.Exit(1)


@project.command()
def remove(name: Name, ids: Annotated[list[str], typer.Argument(metavar="ID...")]) -> None:
    """Remove documents, with all the work in them."""
    with Workspace().named(name) as opened, opened.transaction():
        for wanted in ids:
            rows = opened.rows("SELECT id FROM documents WHERE name = ?", wanted)
            if len(rows) != 1:
                raise InputError(f"{len(rows)} documents have the id {wanted}. None was removed.")
            opened.remove_document(rows[0]["id"])


@project.command()
def tag(name: Name, model: Annotated[str | None, typer.Option(help=MODEL_HELP)] = None) -> None:
    """Tag every document again. Decisions stay as they are."""
    with Workspace().named(name) as opened:
        chosen = check_model(model or opened.settings.model or "default", "tags")
        tagging.queue_all(opened, chosen)
        tag_waiting(opened)


@project.command()
def improve(
    name: Name,
    model_name: Annotated[str, typer.Argument(help="A name for the new model.")],
    overrides: Overrides = None,
) -> None:
    """Train a model on the finished documents, and say whether it is better."""
    with TemporaryDirectory() as folder:
        with Workspace().named(name) as opened:
            changes = improving.project_data(opened, Path(folder))
            changes |= {"name": model_name, "base": improving.improving_base(opened)}
        train_and_report(load_recipe("fine-tune", overrides or [], changes=changes))


@project.command()
def adopt(name: Name, model: Annotated[str, typer.Argument(help=MODEL_HELP)]) -> None:
    """Use a model in place of the project's own, and tag again. Decisions stay as they are."""
    with Workspace().named(name) as opened:
        improving.adopt(opened, model)
        tag_waiting(opened)


@project.command()
def go_back(name: Name) -> None:
    """Return to the model that the project had before it last adopted one."""
    with Workspace().named(name) as opened:
        print(improving.go_back(opened) or "none")
        tag_waiting(opened)


@project.command()
def export(
    name: Name,
    to: ToFormat = None,
    output: Output = None,
    unfinished: Annotated[
        bool, typer.Option("--all", help="Unfinished documents too, with their suggestions.")
    ] = False,
) -> None:
    """Write the finished documents."""
    with Workspace().named(name) as opened:
        exporting.export(
            opened, output_target(output, to), to, unfinished=unfinished, notify=notify
        )


@project.command()
def summary(name: Name) -> None:
    """Print progress, pace and each model's record, as JSON."""
    with Workspace().named(name) as opened:
        print(json.dumps(asdict(summarise(opened)), indent=2))


@project.command()
def consistency(name: Name) -> None:
    """List the strings that are treated in more than one way."""
    with Workspace().named(name) as opened:
        names = type_names(opened)
        rows = [
            (
                item.text,
                ", ".join(
                    f"{names.get(treatment.type or 0, 'unmarked')} {treatment.places}"
                    for treatment in item.treatments
                ),
            )
            for item in find_inconsistencies(opened)
        ]
        rows += [
            (
                item.text,
                ", ".join(
                    f"{'+'.join(linking.concept_ids)} {linking.places}" for linking in item.linkings
                ),
            )
            for item in find_id_conflicts(opened)
        ]
    print_table(("String", "Treated as"), rows)


@project.command()
def rename(name: Name, new_name: str) -> None:
    """Rename a project."""
    with Workspace().named(name) as opened:
        Workspace().rename(opened, new_name)


@project.command()
def delete(
    name: Name, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Delete a project for good."""
    target = Workspace().named(name)
    if yes or typer.confirm(f"Delete “{name}” and all its work?", abort=True, err=True):
        Workspace().delete(target.id)


@project.command()
def backup(name: Name, file: Path) -> None:
    """Copy a project into one file. Curators can go on working meanwhile."""
    with Workspace().named(name) as opened:
        back_up(opened, file)


@project.command()
def restore(
    file: Path, name: Annotated[str | None, typer.Option(help="A name other than its own.")] = None
) -> None:
    """Open a backup as a new project, and print its name."""
    with Workspace().restore(file, name=name, notify=notify) as opened:
        print(opened.settings.name)
        if waiting := tagging.waiting_count(opened):
            notify(
                f"Still to be tagged: {counted(waiting, 'document')}. That goes on when the app "
                "opens the project, or with `bioner project tag`."
            )


def tag_waiting(opened: Project) -> None:
    """Tag the project's queued documents, with a progress bar."""

    @cache
    def loaded(model: str) -> Model:
        try:
            return load(model)
        except ModelError as error:
            # Left in the queue, it would stop every later command that tags.
            if opened.db.execute("DELETE FROM tagging_queue WHERE model = ?", [model]).rowcount:
                raise ModelError(
                    f"{error} The waiting documents stay untagged until `bioner project tag`."
                ) from error
            raise

    def each_tagged() -> Iterator[int]:
        while count := tagging.tag_next(opened, loaded):
            yield from range(count)

    for _ in progress(each_tagged()):
        pass


def _model_setting(model: str, role: Role = "tags") -> str:
    return "" if model == "none" else check_model(model, role)


def _guideline_text(path: Path | None) -> str:
    return next(read_inputs([str(path)], "text")).text if path else ""
