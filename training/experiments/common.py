"""What the experiments share. Run each as `python -m training.experiments.NAME`.

Their models are kept in `BIONER_HOME/experiments`, so a second run goes on where the first stopped.
"""

import gzip
import sys

import bioner_core
from bioner_core import paths
from bioner_core.learning import training
from bioner_core.learning.recipe import Recipe, recipe_table
from bioner_core.learning.records import RECORD_FILE


def trained(recipe, name, **changes):
    return bioner_core.load(trained_folder(recipe, name, **changes))


def trained_folder(recipe, name, **changes):
    """A recipe, by name or as a table, with some keys and settings changed."""
    table = recipe if isinstance(recipe, dict) else recipe_table(recipe)
    folder = paths.home() / "experiments" / name
    if not folder.exists():
        settings = table.get("settings", {}) | changes.pop("settings", {})
        table = table | changes | {"name": name, "output": str(folder), "settings": settings}
        training.train(
            Recipe.model_validate(table), notify=lambda notice: print(notice, file=sys.stderr)
        )
    return folder


def bundle_record(folder):
    """Make a model's run one of those that the app comes with."""
    packed = gzip.compress((folder / RECORD_FILE).read_bytes(), mtime=0)
    paths.bundled(f"assets/runs/{folder.name}.jsonl.gz").write_bytes(packed)
