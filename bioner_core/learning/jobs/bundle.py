"""A job's recipe with copies of the files that it names, so that it can be repeated anywhere."""

import re
import shutil
import tomllib
import zipfile
from pathlib import Path
from typing import Any

import tomli_w

from bioner_core.errors import InputError
from bioner_core.formats.listing import companions
from bioner_core.learning.corpora import corpus_split
from bioner_core.learning.descriptions import descriptions_file
from bioner_core.learning.recipe import Recipe, recipe_table
from bioner_core.models.registry import find_model

RECIPE_FILE, DATA_FOLDER = "recipe.toml", "data"
FILE_SETTINGS = {"word_vectors", "architecture"}
_HEADER = f"# To repeat this run, in this file's folder:\n#   bioner train {RECIPE_FILE}\n\n"


def write_bundle(recipe: Recipe, folder: Path) -> None:
    copies: dict[Path, str] = {}

    def copied(name: str) -> str:
        """Copy the file into the bundle, once, and return its path there."""
        source = Path(name).expanduser().absolute()
        if not source.exists():
            raise InputError("There is no such file or corpus.", source=name)
        if source not in copies:
            # A folder for each file: two may share a name, and the name goes on the model's card.
            target = folder / DATA_FOLDER / str(len(copies) + 1) / source.name
            target.parent.mkdir(parents=True)
            (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)
            text = [f"{source.stem}.txt"] if source.suffix == ".ann" else []
            for other in map(source.with_name, companions(source.name) + text):
                if other.is_file():
                    shutil.copyfile(other, target.with_name(other.name))
            copies[source] = target.relative_to(folder).as_posix()
        return copies[source]

    table: dict[str, Any] = recipe.model_dump(
        mode="json", exclude_unset=True, exclude_none=True, exclude={"output"}
    )
    for data in (data for key in ("data", "dev", "keep_out") for data in table.get(key, [])):
        data["source"] = data["source"] if corpus_split(data["source"]) else copied(data["source"])
    if recipe.descriptions:
        table["descriptions"] = [
            name if descriptions_file(name) != Path(name).expanduser() else copied(name)
            for name in recipe.descriptions
        ]
    table["base"] = _portable_model_name(recipe.base)
    if recipe.compare_with:
        table["compare_with"] = _portable_model_name(recipe.compare_with)
    if recipe.teachers:
        table["teachers"] = list(map(_portable_model_name, recipe.teachers))
    table["settings"] = {key: value for key, value in recipe.settings.items() if value is not None}
    # Not copied, as word vectors can take gigabytes.
    for key in FILE_SETTINGS & table["settings"].keys():
        if isinstance(name := table["settings"][key], str) and Path(name).expanduser().is_file():
            table["settings"][key] = str(Path(name).expanduser().absolute())
    _write_recipe({"format_version": recipe.format_version} | table, folder)


def _portable_model_name(model: str) -> str:
    """A model's folder as an absolute path, since the job runs in another directory."""
    path = Path(model).expanduser()
    is_folder = path.is_dir() and find_model(model) in (None, path)
    return str(path.absolute()) if is_folder else model


def zip_bundle(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [folder / RECIPE_FILE, *sorted((folder / DATA_FOLDER).rglob("*"))]:
            archive.write(path, path.relative_to(folder))


def copy_bundle(folder: Path, target: Path, *, name: str) -> None:
    target.mkdir()
    if (folder / DATA_FOLDER).is_dir():
        shutil.copytree(folder / DATA_FOLDER, target / DATA_FOLDER)
    _write_recipe(read_bundle(folder) | {"name": name}, target)


def read_bundle(folder: Path) -> dict[str, Any]:
    """Its recipe's keys. Unlike `load_recipe`, this needs no torch."""
    return tomllib.loads((folder / RECIPE_FILE).read_text(encoding="utf-8"))


def without_copy_folders(message: str) -> str:
    """Users know their files by name, and not by where the job keeps its copies."""
    return re.sub(rf"(?<![\w/\\]){DATA_FOLDER}[/\\]\d+[/\\]", "", message)


def standalone_recipe(name: str) -> str:
    """A bundled recipe as one file, with whatever it extends."""
    return _HEADER + tomli_w.dumps(recipe_table(name))


def _write_recipe(table: dict[str, Any], folder: Path) -> None:
    (folder / RECIPE_FILE).write_text(_HEADER + tomli_w.dumps(table), encoding="utf-8")
