"""`bioner team …`: a project's members, their documents and their agreement, from a shell."""

from typing import Annotated

import typer

from bioner_core.curation.access import TeamRole
from bioner_core.curation.team import assignments, invitations, members, offline
from bioner_core.curation.team.agreement import project_agreement
from bioner_core.curation.team.assignments import SharedOut, Sharing
from bioner_core.curation.team.progress import team_progress
from bioner_core.curation.team.rules import save_rules
from bioner_core.curation.workspace import Workspace
from bioner_core.errors import InputError
from bioner_core.text.plurals import counted
from bioner_ui.cli.agree import AsJson, print_agreement
from bioner_ui.cli.console import notify, print_table
from bioner_ui.cli.files import FromFormat, Inputs, Output, ToFormat, read_inputs, write_output

team = typer.Typer(
    help="Share a project among curators, and measure their agreement.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="The project's name.")]
MemberName = Annotated[str, typer.Argument(metavar="MEMBER", help="The member's name.")]
RoleOption = Annotated[
    TeamRole, typer.Option(help="Each role may do all that those before it may.")
]
Most = Annotated[int | None, typer.Option(min=1, help="Give out no more documents than this.")]


@team.command()
def status(project: ProjectName) -> None:
    """Print each member's progress and pace, and how much is gold."""
    with Workspace().named(project) as opened:
        progress = team_progress(opened)
    rows = [
        (
            member.name,
            "left" if member.has_left else member.role if member.kind == "account" else member.kind,
            member.assigned,
            member.finished,
            round(member.seconds_per_document) if member.seconds_per_document else "–",
        )
        for member in progress.members
    ]
    print_table(("Member", "Role", "Assigned", "Finished", "Seconds each"), rows)
    print(
        f"\nNot shared out: {progress.unassigned:,}. With curators: {progress.with_curators:,}. "
        f"To settle: {progress.to_settle:,}. Gold: {progress.gold:,}. "
        f"Changed since merging: {progress.changed:,}."
    )


@team.command()
def add(
    project: ProjectName,
    member: MemberName,
    role: RoleOption = "curator",
    is_offline: Annotated[
        bool, typer.Option("--offline", help="They do not sign in, and send their work in files.")
    ] = False,
) -> None:
    """Add a member by the name that they sign in with, or change their role."""
    with Workspace().named(project) as opened:
        members.add_member(opened, member, role, "file" if is_offline else "account")


@team.command()
def remove(project: ProjectName, member: MemberName) -> None:
    """Take away a member's access. Their work stays."""
    with Workspace().named(project) as opened:
        members.remove_member(opened, member)


@team.command()
def invite(
    project: ProjectName,
    role: RoleOption = "curator",
    people: Annotated[int, typer.Option(help="How many may join with the link.")] = 1,
) -> None:
    """Print a link's path, to put after the server's address."""
    with Workspace().named(project) as opened:
        print(f"/{invitations.join_address(invitations.invite(opened, role, places=people))}")


@team.command()
def share(
    project: ProjectName,
    curators: Annotated[list[str], typer.Argument(metavar="MEMBER...")],
    each: Annotated[int, typer.Option(min=1, help="How many curators a document gets.")] = 1,
    twice: Annotated[
        float, typer.Option(min=0, max=1, help="The share of documents that get a second curator.")
    ] = 0,
    most: Most = None,
) -> None:
    """Share out the documents that have too few curators."""
    if each > 1 and twice:
        raise InputError("Give either --each or --twice.")
    sharing = Sharing(curators=curators, each=each, twice=twice, most=most)
    with Workspace().named(project) as opened:
        _print_shared(assignments.share_out(opened, sharing))


@team.command("hand-on")
def hand_on(
    project: ProjectName,
    member: MemberName,
    to: Annotated[
        list[str] | None, typer.Option(metavar="MEMBER", help="With none, they are taken back.")
    ] = None,
    most: Most = None,
) -> None:
    """Give a member's unfinished documents to others."""
    with Workspace().named(project) as opened:
        _print_shared(assignments.hand_on(opened, member, to or [], most=most))


def _print_shared(shared: SharedOut) -> None:
    takers = ", ".join(f"{name} {count:,}" for name, count in shared.by_curator.items())
    print(f"{counted(shared.documents, 'document')}: {takers or 'taken back'}.")
    if shared.lacking:
        notify(f"Documents that all of these curators have already: {shared.lacking:,}.")


@team.command("set")
def set_rules(
    project: ProjectName,
    review: Annotated[
        bool | None, typer.Option(help="Whether undisputed documents wait for a reviewer too.")
    ] = None,
    unaided: Annotated[
        float | None, typer.Option(help="The share of documents with no suggestions, from 0 to 1.")
    ] = None,
) -> None:
    """Change how the team works."""
    with Workspace().named(project) as opened:
        save_rules(opened, needs_review=review, unaided_share=unaided)


@team.command()
def texts(
    project: ProjectName, member: MemberName, to: ToFormat = None, output: Output = None
) -> None:
    """Write a member's unfinished documents, with no mentions, to be marked in another tool."""
    with Workspace().named(project) as opened:
        write_output(offline.texts_to_do(opened, member), output, to)


@team.command("import")
def import_work(
    project: ProjectName,
    member: MemberName,
    inputs: Inputs,
    from_format: FromFormat = None,
    model: Annotated[bool, typer.Option("--model", help="It is a model's output.")] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace work that they have in these documents.")
    ] = False,
) -> None:
    """Take files as one curator's finished work on the project's texts."""
    with Workspace().named(project) as opened:
        documents = read_inputs(inputs, from_format)
        report = offline.import_work(opened, member, documents, by_model=model, replacing=replace)
    for notice in report.notices:
        notify(notice)
    print(f"Imported {counted(report.imported, 'document')} as {member}'s work.")


@team.command()
def agreement(
    project: ProjectName,
    with_model: Annotated[
        bool, typer.Option("--with-model", help="Let the model stand as one more curator.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Measure how far the project's curators agree."""
    with Workspace().named(project) as opened:
        measured, _ = project_agreement(opened, with_model=with_model)
    print_agreement(measured, as_json=as_json)
