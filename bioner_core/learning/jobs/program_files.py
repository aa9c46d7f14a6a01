"""The program's files, for running it elsewhere. They are listed, so no user data goes along."""

from collections.abc import Iterable
from pathlib import Path

from bioner_core import paths
from bioner_core.models.packing import model_files
from bioner_core.models.registry import list_models

_BUNDLED = (
    *("requirements.txt", "LICENSE", "assets/corpora.toml", "assets/examples.json"),
    *("assets/mentions.css", "assets/type_library.json", "assets/models/aliases.json"),
    *("assets/runs/*.json", "assets/runs/*.jsonl.gz", "assets/linking/*"),
    *("assets/vocabularies/**/*", "assets/corpus_overlaps.toml", "assets/rehearsal.txt"),
    *("assets/sample_abstracts.json", "assets/background.txt"),
    *("training/recipes/**/*.toml", "training/recipes/descriptions/*.csv"),
)


def engine_files() -> dict[str, Path]:
    """The engine's code and bundled files, by their paths in a checkout."""
    root = paths.bundled("")
    models = (model.folder for model in list_models(lambda notice: None) if model.bundled)
    weights = {
        path.relative_to(root).as_posix(): path for folder in models for path in model_files(folder)
    }
    code = matching(Path(__file__).parents[3], ["bioner_core/**/*.py"])
    code = {name: path for name, path in code.items() if "/_bundled/" not in name}
    return code | matching(root, _BUNDLED) | weights


def matching(root: Path, patterns: Iterable[str]) -> dict[str, Path]:
    """The files that match the patterns, by their paths from `root`."""
    files = (path for pattern in patterns for path in sorted(root.glob(pattern)) if path.is_file())
    return {path.relative_to(root).as_posix(): path for path in files}
