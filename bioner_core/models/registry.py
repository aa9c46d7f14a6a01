"""Finding a model by name, and loading it."""

import json
import os
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name

from bioner_core import paths
from bioner_core.errors import ModelError, Notify, warn
from bioner_core.extras import missing_extras_explained
from bioner_core.models.manifest import MANIFEST_FILE, Manifest
from bioner_core.models.method_table import Role, method_part
from bioner_core.models.model import Model
from bioner_core.models.remote_names import HUB_PREFIX, is_served

_ROLES = {"tags": "finds mentions", "relates": "finds relations", "selects": "filters mentions"}


@dataclass(frozen=True, slots=True)
class StoredModel:
    name: str
    folder: Path
    manifest: Manifest
    bundled: bool
    aliases: tuple[str, ...] = ()


def trained_models_folder() -> Path:
    return paths.home() / "models"


def list_models(notify: Notify = warn) -> list[StoredModel]:
    """The bundled models, then the user's own. A damaged one is reported and passed over."""
    aliases = _aliases()
    models = []
    for root in (_bundled_folder(), trained_models_folder()):
        for path in sorted(root.glob(f"[!.]*/{MANIFEST_FILE}")):
            name, bundled = path.parent.name, root == _bundled_folder()
            if bundled and not is_bundled(name):
                continue
            try:
                manifest = Manifest.read(path.parent)
            except ModelError as error:
                notify(str(error))
                continue
            names = tuple(alias for alias, target in aliases.items() if bundled and target == name)
            models.append(StoredModel(name, path.parent, manifest, bundled, names))
    return models


def model_folders() -> list[Path]:
    """Bundled and trained. A bundled one with no manifest keeps an encoder for older adapters."""
    roots = (_bundled_folder(), trained_models_folder())
    return [folder for root in roots for folder in sorted(root.glob("[!.]*/"))]


def is_bundled(name: str) -> bool:
    """False where the user has a model of that name, from before a release bundled one."""
    if name in {*_aliases(), *_aliases().values()}:
        return True
    names = {path.parent.name for path in _bundled_folder().glob(f"*/{MANIFEST_FILE}")}
    return name in names and not (trained_models_folder() / name / MANIFEST_FILE).is_file()


def find_model(model: str | os.PathLike[str]) -> Path | None:
    """The folder of a bundled or trained model, given its name or the folder itself."""
    candidates = [Path(model).expanduser()]
    if isinstance(model, str) and Path(model).name == model:
        root = _bundled_folder() if is_bundled(model) else trained_models_folder()
        candidates.insert(0, root / _aliases().get(model, model))
    return next((folder for folder in candidates if os.path.isfile(folder / MANIFEST_FILE)), None)


def check_model(model: str, role: Role | None = None) -> str:
    """Refuse a name that stands for no model with that role. The Hub is not asked."""
    if role and (folder := find_model(model)) and (its_role := Manifest.read(folder).role) != role:
        fitting = (
            stored.name
            for stored in list_models(lambda notice: None)
            if stored.manifest.role == role
        )
        raise ModelError(
            f"{model} {_ROLES[its_role]}. Choose a model that {_ROLES[role]}: {', '.join(fitting)}."
        )
    if is_served(model):
        from bioner_core.models.chat_client import ServedModel

        ServedModel.named(model)
        return model
    is_transformers_folder = os.path.isfile(Path(model).expanduser() / "config.json")
    if find_model(model) or model.startswith(HUB_PREFIX) or is_transformers_folder:
        return model
    known = [name for stored in list_models() for name in (*stored.aliases, stored.name)]
    raise ModelError(
        f"There is no model {model!r}. Choose one of {', '.join(known)}, "
        f"a model's folder, or {HUB_PREFIX}ORG/NAME."
    )


def load(model: str | os.PathLike[str] = "default") -> Model:
    """Load a bundled or trained model by name, `hf:ORG/NAME` from the Hub, or a folder.

    `MODEL@ADDRESS` is a chat model on an OpenAI-compatible server, to which texts are then sent.
    """
    with missing_extras_explained(f"The model {os.fspath(model)}"):
        if folder := find_model(model):
            manifest = Manifest.read(folder)
            loaded: Model = method_part(manifest.method, "loader")(folder, manifest)
        else:
            # Imported by name, because `methods` sits above this package.
            load_remote_model = resolve_name("bioner_core.methods.remote_models:load_remote_model")
            loaded = load_remote_model(check_model(os.fspath(model)))
    loaded.load_again = partial(_load_again, model_address(model), loaded.manifest.sha256)
    return loaded


def model_address(model: str | os.PathLike[str]) -> str:
    """What names this model for a process with another home or working folder."""
    name = os.fspath(model)
    if is_bundled(name):
        return name
    folder = find_model(model) or os.path.expanduser(name)
    return os.path.abspath(folder) if os.path.isdir(folder) else name


# A process pool sends the pickled model with every task.
@lru_cache(4)
def _load_again(address: str, sha256: str) -> Model:
    if (model := load(address)).manifest.sha256 != sha256:
        raise ModelError(f"The model {address} has other weights here than where it was pickled.")
    return model


def _bundled_folder() -> Path:
    return paths.bundled("assets/models")


def _aliases() -> dict[str, str]:
    aliases: dict[str, str] = json.loads((_bundled_folder() / "aliases.json").read_bytes())
    return aliases
