"""`bioner types …`: what the Zero-shot tab does with sets of described types, from a shell."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bioner_core import paths
from bioner_core.curation import exporting, tagging
from bioner_core.curation.described_types import describe_types
from bioner_core.curation.workspace import Workspace
from bioner_core.describing import scoring
from bioner_core.describing.drafting import draft_description
from bioner_core.describing.library import library as ready_types
from bioner_core.describing.type_sets import TypeSet, TypeSets
from bioner_core.documents import EntityType
from bioner_core.errors import InputError
from bioner_core.formats.types_file import to_types, write_types
from bioner_core.learning.datasets import load_documents
from bioner_core.models.answering import language_model
from bioner_core.models.registry import load
from bioner_core.models.tagger import as_tagger, for_types
from bioner_core.progress import run_to_end
from bioner_ui.cli.console import notify, print_table
from bioner_ui.cli.files import Output, output_target
from bioner_ui.cli.project import tag_waiting

types = typer.Typer(
    help="Keep, draft and score descriptions for the zero-shot model.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

SetName = Annotated[str, typer.Argument(metavar="SET", help="The name of a set of types.")]
TypeName = Annotated[str, typer.Argument(metavar="TYPE")]
Format = Annotated[
    Literal["json", "csv"] | None,
    typer.Option("--to", case_sensitive=False, help="By default it follows -o, or is json."),
]


@types.command("list")
def list_sets() -> None:
    """List the sets, with the types that are switched on."""
    sets = TypeSets().listed(notify)
    rows = [
        (type_set.name, ", ".join(entity_type.name for entity_type in type_set.enabled_types()))
        for type_set in sets
    ]
    print_table(("Set", "Types"), rows)


@types.command()
def library(to: Format = None, output: Output = None) -> None:
    """Write the ready descriptions as a types file."""
    _write(
        [entity_type for subject_types in ready_types().values() for entity_type in subject_types],
        to,
        output,
    )


@types.command("import")
def import_types(name: SetName, file: Path) -> None:
    """Add a types file to a set, or make the set. A type that it has gets the new wording."""
    sets, new = TypeSets(), to_types(file)
    with sets.changing((sets.find(name) or sets.create(name, new)).id) as type_set:
        type_set.merge(new)


@types.command()
def export(name: SetName, to: Format = None, output: Output = None) -> None:
    """Write the types that are switched on, as a file for `bioner tag --types`."""
    _write(to_types(_named(name).enabled_types()), to, output)


@types.command()
def history(name: SetName, type_name: TypeName) -> None:
    """List a type's wordings, oldest first."""
    type_set = _named(name)
    wordings = type_set.at(type_set.index_of(type_name)).wordings
    print_table(("Saved", "Wording"), [(wording.at[:19], wording.text) for wording in wordings])


@types.command()
def score(
    name: SetName,
    type_name: TypeName,
    gold: Annotated[str | None, typer.Argument(help="A labelled file, or a corpus.")] = None,
    project: Annotated[str | None, typer.Option(help="Its finished documents instead.")] = None,
    gold_type: Annotated[str | None, typer.Option(help="The gold's name for the type.")] = None,
) -> None:
    """Score a type's description, beside its earlier wordings."""
    if (gold is None) == (project is None):
        raise InputError("Give either a gold file or --project.")
    type_set = _named(name)
    index = type_set.index_of(type_name)
    if project:
        with Workspace().named(project) as opened:
            documents = exporting.finished_documents(opened)
    else:
        documents = load_documents(gold or "", notify)
    against = scoring.Gold.of(documents, gold_type or type_name)
    work = scoring.score_wording(
        TypeSets(), type_set.id, index, against, as_tagger(load(type_set.model))
    )
    compared = run_to_end(work)
    rows = [
        (
            *(f"{100 * value:.1f}" for value in (result.f1, result.precision, result.recall)),
            wording.text,
        )
        for wording in _named(name).at(index).wordings
        if (result := wording.scores.get(compared.key))
    ]
    print_table(("F1", "Precision", "Recall", "Wording"), rows)
    for change, places in (("gained", compared.gained), ("lost", compared.lost)):
        for place in places:
            print(
                change, "right" if place.correct else "wrong", place.document, place.text, sep="\t"
            )


@types.command()
def draft(
    type_name: TypeName,
    examples: Annotated[
        list[str],
        typer.Argument(metavar="EXAMPLE...", help="A mention, or a sentence with ###it### marked."),
    ],
    writer: Annotated[
        str | None,
        typer.Option("--language-model", help="hf:ORG/NAME, a folder, or MODEL@ADDRESS."),
    ] = None,
) -> None:
    """Print a first description, from about five examples."""
    print(draft_description(type_name, examples, language_model(writer) if writer else None))


@types.command()
def send(name: SetName, project: str) -> None:
    """Add the types to a project, and tag its documents for them."""
    type_set = _named(name)
    tagger = for_types(as_tagger(load(type_set.model)), type_set.enabled_types())
    with Workspace().named(project) as opened:
        describe_types(opened, tagger.manifest.types, type_set.model)
        tagging.queue_all(opened, type_set.model)
        tag_waiting(opened)


@types.command()
def delete(
    name: SetName, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Delete a set, with its history."""
    type_set = _named(name)
    if yes or typer.confirm(f"Delete “{type_set.name}” and its history?", abort=True, err=True):
        TypeSets().delete(type_set.id, revision=type_set.revision)


def _named(name: str) -> TypeSet:
    if type_set := TypeSets().find(name):
        return type_set
    known = ", ".join(other.name for other in TypeSets().listed(notify)) or "none yet"
    raise InputError(f"There is no set “{name}”. Sets: {known}.")


def _write(listed: list[EntityType], format: str | None, output: str | None) -> None:
    is_csv = output is not None and output.lower().endswith(".csv")
    content = write_types(listed, format or ("csv" if is_csv else "json"))
    if isinstance(target := output_target(output, format), Path):
        with paths.replacing(target) as temporary:
            temporary.write_bytes(content)
    else:
        target.write(content)
        target.flush()
