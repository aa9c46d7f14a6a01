import sys
from typing import Annotated

import typer
from tqdm import tqdm

from bioner_ui.cli.console import notify


def train(
    recipe: Annotated[str, typer.Argument(help="A bundled recipe's name, or a TOML file.")],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change one of the recipe's settings."),
    ] = None,
) -> None:
    """Train a model, and print its folder. The same command again resumes a stopped run."""
    from bioner_core.learning import training
    from bioner_core.learning.loop import Progress
    from bioner_core.learning.recipe import load_recipe

    loaded = load_recipe(recipe, overrides or [])
    with tqdm(unit=" steps", disable=None, leave=False, delay=1) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.steps
            bar.set_postfix(loss=f"{progress.loss:.4f}", refresh=False)
            bar.update(progress.step - bar.n)
            if progress.dev_f1 or progress.step == progress.steps:
                scores = [f"{name} F1 {100 * f1:.1f}" for name, f1 in progress.dev_f1.items()]
                step = f"Step {progress.step:,} of {progress.steps:,}: loss {progress.loss:.4f}"
                tqdm.write("; ".join([step, *scores]), file=sys.stderr)

        folder = training.train(loaded, notify=notify, on_progress=show)
    print(folder)
