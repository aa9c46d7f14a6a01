import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer
from tqdm import tqdm

from bioner_core.evaluation.changes import VERDICTS, comparison_notes, comparison_rows
from bioner_core.extras import require
from bioner_core.learning.recipe import Recipe, load_recipe
from bioner_core.models.manifest import Manifest
from bioner_ui.cli.console import notify, print_table

RecipeName = Annotated[str, typer.Argument(help="A bundled recipe's name, or a TOML file.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one of the recipe's settings."),
]


def train(recipe: RecipeName, overrides: Overrides = None) -> None:
    """Train a model, and print its folder. The same command again resumes a stopped run."""
    train_and_report(load_recipe(recipe, overrides or []))


def train_and_report(recipe: Recipe) -> None:
    require("train", "Training")
    from bioner_core.learning import training
    from bioner_core.learning.task import Progress

    with tqdm(unit=" steps", disable=None, leave=False, delay=1) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.steps
            bar.set_postfix(loss=f"{progress.loss:.4f}", refresh=False)
            bar.update(progress.step - bar.n)
            if progress.dev_f1 or progress.step == progress.steps:
                tqdm.write(str(progress), file=sys.stderr)

        folder = training.train(recipe, notify=notify, on_progress=show)
    # Under accelerate, only the first process saves.
    if folder.is_dir() and (comparison := Manifest.read(folder).comparison):
        header, *rows = comparison_rows(comparison)
        with redirect_stdout(sys.stderr):
            print(VERDICTS[comparison.verdict])
            if rows:
                print_table(header, rows)
            print(*comparison_notes(comparison), sep="\n")
    print(folder)
