"""Exporting, importing and deleting the user's own models."""

import re
import shutil
import zipfile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError, ModelError
from bioner_core.formats.archive import checked_members
from bioner_core.limits import Limits
from bioner_core.models import weights
from bioner_core.models.card import CARD_FILE, write_card
from bioner_core.models.manifest import MANIFEST_FILE, MODEL_NAME, Manifest
from bioner_core.models.registry import find_model, is_bundled, load, trained_models_folder

MODEL_FILES = (
    MANIFEST_FILE,
    CARD_FILE,
    weights.CONFIG_FILE,
    weights.TOKENIZER_FILE,
    weights.ENCODER_FILE,
    weights.ADAPTER_FILE,
    weights.HEAD_FILE,
)


def model_files(folder: Path) -> list[Path]:
    return [folder / name for name in MODEL_FILES if (folder / name).is_file()]


def export_model(name: str, target: Path) -> None:
    """As a zip of its folder."""
    if (folder := find_model(name)) is None:
        raise ModelError(f"There is no stored model {name!r}.")
    with paths.replacing(target) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for path in model_files(folder):
            archive.write(path, path.name)


def import_model(file: Path, name: str | None = None) -> str:
    """It joins the user's models only once it has loaded and tagged. Gives its name."""
    trained_models_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".importing-", dir=trained_models_folder()) as staging:
        (folder := Path(staging, "model")).mkdir()
        try:
            _unpack(file, folder)
            manifest = Manifest.read(folder)
            model, trial = load(folder), Document("A sentence to try.", mentions=[])
            uses = {"tags": model.tag, "relates": model.relate, "selects": model.select}
            uses[manifest.role](trial)  # type: ignore[operator]
        except Exception as error:
            # A damaged model can fail in any of the libraries that load it.
            reason = str(error).replace(str(folder), "it")
            raise InputError(
                f"This is not a model that can be used. {reason}", source=file.name
            ) from error
        manifest.name = name or manifest.name
        target = trained_models_folder() / manifest.name
        if not re.fullmatch(MODEL_NAME, manifest.name):
            raise InputError("A model's name takes letters, digits, . _ and -. Give another.")
        if is_bundled(manifest.name) or target.exists():
            raise InputError(f"There is a model called {manifest.name} already. Give another name.")
        manifest.write(folder)
        write_card(manifest, folder)
        folder.rename(target)
    return manifest.name


def _unpack(file: Path, folder: Path) -> None:
    with zipfile.ZipFile(file) as archive:
        for member in checked_members(archive, Limits.from_environment()):
            if (name := PurePosixPath(member.filename).name) in MODEL_FILES:
                with archive.open(member) as source, (folder / name).open("xb") as target:
                    shutil.copyfileobj(source, target)
    if not (folder / MANIFEST_FILE).exists():
        raise BionerError(f"It has no {MANIFEST_FILE}.")


def delete_model(name: str, dependents: list[str]) -> None:
    """`dependents` are the projects and the like that need it."""
    if is_bundled(name):
        raise InputError(f"{name} comes with the program, and cannot be deleted.")
    folder = trained_models_folder() / name
    if not re.fullmatch(MODEL_NAME, name) or not folder.is_dir():
        raise InputError(f"You have no model called {name!r}.")
    if dependents:
        raise InputError(f"{name} is in use by {', '.join(dependents)}. Change that first.")
    # Out of sight first, so that it is never seen half deleted.
    with TemporaryDirectory(prefix=".deleting-", dir=folder.parent) as staging:
        folder.rename(Path(staging, name))
