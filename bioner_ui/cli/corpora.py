from typing import Annotated

import typer

from bioner_core.learning.corpora import (
    corpus_folder,
    fetch_file,
    find_corpus,
    is_present,
    known_corpora,
)
from bioner_ui.cli.console import notify, print_table, progress

corpora = typer.Typer(rich_markup_mode=None)


@corpora.callback(invoke_without_command=True)
def list_corpora(context: typer.Context) -> None:
    """List the known corpora with their terms, or fetch one."""
    if context.invoked_subcommand is None:
        print_table(
            ("Name", "Splits", "Here", "Corpus", "Terms"),
            [
                (
                    name,
                    " ".join(corpus.splits),
                    "yes" if is_present(corpus) else "no",
                    corpus.title,
                    corpus.terms,
                )
                for name, corpus in known_corpora().items()
            ],
        )


@corpora.command()
def fetch(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Download corpora from their public sources, check them, and print their folders."""
    for corpus in [find_corpus(name) for name in names]:
        notify(f"{corpus.title} ({corpus.credit}) has terms of its own. {corpus.terms}")
        for file in progress(corpus.files, unit="files"):
            fetch_file(corpus, file)
        print(corpus_folder(corpus))
