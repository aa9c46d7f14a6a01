"""The `bioner` command. Each command is a module, imported only when it is asked for."""

import io
import os
import sys
import warnings
from pkgutil import resolve_name
from typing import Annotated

import typer

from bioner_core.errors import BionerError, BionerWarning
from bioner_core.release import RELEASE
from bioner_ui.cli.console import notify

# A command is a function, or a `typer.Typer` if it has commands of its own.
_COMMANDS = {
    "serve": "bioner_ui.cli.serve:serve",
    "tag": "bioner_ui.cli.tag:tag",
    "relate": "bioner_ui.cli.relate:relate",
    "link": "bioner_ui.cli.link:link",
    "qualify": "bioner_ui.cli.qualify:qualify",
    "findings": "bioner_ui.cli.findings:findings",
    "convert": "bioner_ui.cli.convert:convert",
    "fetch": "bioner_ui.cli.fetch:fetch",
    "duplicates": "bioner_ui.cli.duplicates:duplicates",
    "evaluate": "bioner_ui.cli.evaluate:evaluate",
    "agree": "bioner_ui.cli.agree:agree",
    "adapt": "bioner_ui.cli.adapt:adapt",
    "hardness": "bioner_ui.cli.hardness:hardness",
    "train": "bioner_ui.cli.train:train",
    "jobs": "bioner_ui.cli.jobs:jobs",
    "models": "bioner_ui.cli.models:models",
    "corpora": "bioner_ui.cli.corpora:corpora",
    "vocabularies": "bioner_ui.cli.vocabularies:vocabularies",
    "project": "bioner_ui.cli.project:project",
    "team": "bioner_ui.cli.team:team",
    "release": "bioner_ui.cli.release:release",
    "types": "bioner_ui.cli.type_sets:types",
    "users": "bioner_ui.cli.users:users",
    "deploy": "bioner_ui.cli.deploy:deploy",
}


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Where the output's encoding has no α, as in a pipe on Windows, it is written \u03b1.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", BionerWarning)
            warnings.showwarning = lambda message, *_, **__: notify(str(message))
            _application(arguments[0] if arguments else "")(arguments, prog_name="bioner")
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. This stops a second error at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (BionerError, OSError) as error:
        print(f"Error: {_in_words(error)}", file=sys.stderr)
        raise SystemExit(1) from None


def _in_words(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return str(error)


def _print_release(wanted: bool) -> None:
    if wanted:
        print(RELEASE)
        raise typer.Exit


def _bioner(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_release, help="Print the release.")
    ] = False,
) -> None:
    """Find biomedical entities in text, curate them, and train models."""


def _application(wanted: str) -> typer.Typer:
    application = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    application.callback()(_bioner)
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        command = resolve_name(_COMMANDS[name])
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name)
        else:
            application.command(name)(command)
    return application
