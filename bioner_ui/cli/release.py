"""`bioner release …`: named, frozen versions of a project's gold."""

from pathlib import Path
from typing import Annotated

import typer

from bioner_core.curation.team import releases
from bioner_core.curation.team.splits import SPLITS, SplitPlan
from bioner_core.curation.workspace import Workspace
from bioner_core.errors import InputError
from bioner_ui.cli.console import notify, print_table
from bioner_ui.cli.files import ToFormat
from bioner_ui.cli.team import ProjectName

release = typer.Typer(
    help="Freeze a project's gold under a name, with splits and a dataset card.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ReleaseName = Annotated[str, typer.Argument(metavar="RELEASE", help="Its name, such as 1.0.")]
Share = Annotated[
    float | None,
    typer.Option(min=0, max=1, help="Its share. By default the last release's, or else 0.1."),
]


@release.command("list")
def list_releases(project: ProjectName) -> None:
    """List a project's releases, newest first."""
    with Workspace().named(project) as opened:
        _print(releases.releases(opened))


@release.command()
def make(
    project: ProjectName,
    name: ReleaseName,
    dev: Share = None,
    test: Share = None,
    seed: int | None = None,
) -> None:
    """Freeze the gold as it is now. Documents of earlier releases keep their splits."""
    given = {"dev": dev, "test": test, "seed": seed}
    changes = {key: value for key, value in given.items() if value is not None}
    with Workspace().named(project) as opened:
        earlier = next((listed.plan for listed in releases.releases(opened)), SplitPlan())
        _print([releases.make_release(opened, name, earlier.model_copy(update=changes))])


def _print(listed: list[releases.Release]) -> None:
    rows = [(each.name, each.at[:10], *each.documents.values()) for each in listed]
    print_table(("Release", "Date", *SPLITS), rows)


@release.command()
def export(
    project: ProjectName,
    name: ReleaseName,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="ZIP")],
    to: ToFormat = None,
    curators: Annotated[
        bool, typer.Option("--curators", help="Add each curator's own layer.")
    ] = False,
) -> None:
    """Write a zip with a file for each split, the dataset card and the guideline."""
    if output.suffix.lower() != ".zip":
        raise InputError("A release is written as a zip. Give -o a name that ends in .zip.")
    with Workspace().named(project) as opened:
        format = to or "jsonl"
        releases.export_release(opened, name, output, format, with_curators=curators, notify=notify)


@release.command()
def card(project: ProjectName, name: ReleaseName) -> None:
    """Print the dataset card, in Markdown."""
    with Workspace().named(project) as opened:
        print(releases.release_card(opened, name), end="")


@release.command()
def delete(
    project: ProjectName,
    name: ReleaseName,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a release. Its documents keep their splits."""
    with Workspace().named(project) as opened:
        if yes or typer.confirm(f"Delete the release “{name}” for good?", err=True):
            releases.delete_release(opened, name)
