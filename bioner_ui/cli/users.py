"""`bioner users …`: who may sign in to this computer's server."""

import sys
from typing import Annotated

import typer

from bioner_ui.users import Users

users = typer.Typer(rich_markup_mode=None)


@users.callback(invoke_without_command=True)
def list_users(context: typer.Context) -> None:
    """List the people who may sign in with a password, or manage them."""
    if not context.invoked_subcommand:
        stored = Users()
        for name in stored.names():
            print(name if stored.is_administrator(name) else f"{name}\tmember")


@users.command()
def add(
    name: str,
    administrator: Annotated[
        bool | None,
        typer.Option(
            "--administrator/--member",
            help="A member has only the projects that they join. A new user is an administrator.",
        ),
    ] = None,
) -> None:
    """Add a user, or change their password. It is asked for, or read from standard input."""
    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    Users().set_password(name, password, administrator=administrator)


@users.command()
def remove(name: str) -> None:
    """Remove a user, who is signed out at once."""
    Users().remove(name)
