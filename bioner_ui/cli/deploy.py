from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated

import typer

from bioner_core.errors import InputError
from bioner_core.models.hub_account import HubAccount
from bioner_ui import space as spaces


def deploy(
    space: Annotated[str | None, typer.Argument(metavar="ORG/NAME", help="The Space.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Upload nothing, and print the staged folder.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Stage here, and keep the folder.")
    ] = None,
    hardware: Annotated[
        str | None, typer.Option(help="Such as cpu-basic, t4-small, or zero-a10g for ZeroGPU.")
    ] = None,
    user: Annotated[
        list[str] | None, typer.Option(help="A Hugging Face name that may sign in. Repeat it.")
    ] = None,
    bucket: Annotated[
        str | None, typer.Option(help="A private bucket for snapshots. It is made if need be.")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Hide the Space itself.")] = False,
) -> None:
    """Put the app on a Hugging Face Space, and print its address. None of your data goes."""
    if dry_run:
        spaces.stage(folder := output or Path(mkdtemp(prefix="bioner-space-")))
        print(folder)
        return
    if not space:
        raise InputError("Name the Space, as ORG/NAME.")
    with TemporaryDirectory() as temporary:
        spaces.stage(folder := output or Path(temporary))
        account = HubAccount.of_this_computer()
        print(
            spaces.upload(
                folder,
                space,
                account,
                hardware=hardware,
                private=private,
                users=user or [],
                bucket=bucket,
            )
        )
