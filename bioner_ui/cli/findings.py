import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from bioner_core.curation.workspace import Workspace
from bioner_core.errors import InputError
from bioner_core.findings import explore
from bioner_core.findings.library import Findings, check_findings_file
from bioner_core.findings.project_source import project_collection
from bioner_core.linking.store import Vocabularies
from bioner_core.models.registry import load
from bioner_core.models.relation_model import as_relation_model
from bioner_core.progress import run_to_end
from bioner_core.text.plurals import counted
from bioner_core.text.section_choice import to_sections
from bioner_ui.cli.console import notify, print_table, progress
from bioner_ui.cli.files import FromFormat, OptionalInputs, read_inputs
from bioner_ui.cli.overwriting import check_output

_PRINTED_PAIRS = 20
_PRINTED_COLUMNS = ["From", "Relation", "To", "Documents", "Times chance"]


def findings(
    inputs: OptionalInputs = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="A workbook (.xlsx), or the pairs alone (.csv, .tsv). "
            "Without it, the commonest pairs are printed.",
        ),
    ] = None,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read this project, in place of files.")
    ] = None,
    types: Annotated[
        list[str] | None,
        typer.Option("--type", help="Only pairs with an end of this type. Give one or two."),
    ] = None,
    search: Annotated[str, typer.Option(help="Only concepts with this name or id.")] = "",
    relation: Annotated[
        str, typer.Option(metavar="WORDS", help="Only this relation, such as “inhibits”.")
    ] = "",
    sections: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Only this section. Repeat it. By default, all but references."
        ),
    ] = None,
    first_year: Annotated[int | None, typer.Option(metavar="YEAR")] = None,
    last_year: Annotated[int | None, typer.Option(metavar="YEAR")] = None,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, help="Count no guess whose score is lower.")
    ] = 0,
    no_guesses: Annotated[
        bool, typer.Option("--no-guesses", help="Count only what was curated or imported.")
    ] = False,
    models: Annotated[
        list[str] | None,
        typer.Option("--relate", metavar="MODEL", help="Find relations with this model first."),
    ] = None,
    no_link: Annotated[
        bool, typer.Option("--no-link", help="Give no ids to documents that have none.")
    ] = False,
    from_format: FromFormat = None,
) -> None:
    """Count concepts and pairs, with their evidence. Untagged documents are tagged first."""
    if bool(inputs) == bool(project):
        raise InputError("Give either files or --project.")
    if project and (models or no_link):
        raise InputError("A project's own settings choose its vocabularies and relation model.")
    if len(types or []) > 2:
        raise InputError("A pair has two ends, so give at most two types.")
    filters: dict[str, Any] = {
        "types": types,
        "search": search,
        "relation": relation,
        "sections": to_sections(sections),
        "first_year": first_year,
        "last_year": last_year,
        "lowest_score": min_score,
        "no_guesses": no_guesses,
    }
    if output:
        check_findings_file(output)
        check_output(
            inputs or [], from_format, str(output), None, replaces=lambda _: "its documents"
        )
    if project:
        found = _project_findings(project)
    else:
        # Copies of a paper count once, and the findings have a notice of that.
        documents = read_inputs(inputs or [], from_format, on_duplicate=lambda duplicate: None)
        source = ", ".join(Path(name).name for name in inputs or [])
        found = explore(
            progress(documents),
            link=not no_link,
            relations=models or [],
            source=source,
            notify=notify,
        )
    try:
        if output:
            found.write(output, **filters)
            documents_counted = counted(found.contents.documents, "document")
            print(f"Wrote the findings of {documents_counted} to {output}.", file=sys.stderr)
        else:
            _print_pairs(found, filters | {"types": types or found.contents.usual_types})
    finally:
        found.close()


def _project_findings(name: str) -> Findings:
    workspace = Workspace()
    project_id = workspace.named(name).id
    collection = project_collection(
        lambda: workspace.project(project_id),
        Vocabularies().named,
        lambda model: as_relation_model(load(model)),
    )
    return Findings(run_to_end(collection), f"The project “{name}”", notify)


def _print_pairs(found: Findings, filters: dict[str, Any]) -> None:
    pairs = found.pairs(limit=_PRINTED_PAIRS, **filters)
    print_table(_PRINTED_COLUMNS, pairs[_PRINTED_COLUMNS].itertuples(index=False))
    kinds = " with ".join(filters["types"])
    print(
        f"These are the commonest pairs{kinds and f' of {kinds}'}. "
        "For all of them, with their evidence, add -o findings.xlsx.",
        file=sys.stderr,
    )
