"""From a recipe to a saved model."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.errors import BionerError, ModelError, Notify, warn
from bioner_core.evaluation.changes import Comparison
from bioner_core.evaluation.comparison import compare
from bioner_core.formats.jsonl import document_to_json, json_line
from bioner_core.learning.base_model import load_base
from bioner_core.learning.datasets import Dataset, load_datasets
from bioner_core.learning.descriptions import read_descriptions
from bioner_core.learning.failures import failures_explained
from bioner_core.learning.follow_up import FollowUp, TaskWithFollowUp
from bioner_core.learning.loop import Loop, make_accelerator
from bioner_core.learning.measuring import tagged
from bioner_core.learning.recipe import Data, Recipe
from bioner_core.learning.records import RECORD_FILE
from bioner_core.learning.rehearsal import rehearsal_dataset, rehearsal_documents
from bioner_core.learning.saving import write_weights
from bioner_core.learning.task import Progress, Task
from bioner_core.learning.teachers import teach
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.models.card import write_card
from bioner_core.models.manifest import Manifest, TrainingData
from bioner_core.models.method_table import METHODS, method_part
from bioner_core.models.registry import check_model, is_bundled, load, trained_models_folder
from bioner_core.models.tagger import Tagger, as_tagger
from bioner_core.models.weights import weights_hash
from bioner_core.progress import run_to_end

_NAMED_DATASETS = 3
# Stored checkpoints may predate these keys, so they count in a fingerprint only where they are set.
_NEWER_KEYS = {
    *("least_steps", "compare_with", "rehearse", "feed_forward", "name_lists", "hidden_dropout"),
    *("empty_windows", "outermost", "own_conventions"),
}


@failures_explained()
def train(
    recipe: Recipe,
    *,
    notify: Notify = warn,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    checkpoints: Path | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Path:
    """Train, and return the model's folder. The same call again resumes a run that was stopped.

    `should_stop` is asked before each step. If it says so, a checkpoint is written, and
    `TrainingStopped` is raised.
    """
    if not recipe.output and is_bundled(recipe.name):
        notify(f"{recipe.name} is a bundled model's name, so this one is my-{recipe.name}.")
        recipe = recipe.model_copy(update={"name": f"my-{recipe.name}"})
    target = (
        Path(recipe.output).expanduser() if recipe.output else trained_models_folder() / recipe.name
    )
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ModelError(f"{target} exists already. Choose another name, or delete it.")
    if recipe.compare and recipe.compare_with:
        check_model(recipe.compare_with, "tags")
    accelerator = make_accelerator(recipe)
    datasets, dev = load_datasets(recipe, notify)
    setup = _set_up(recipe, datasets, notify)
    setup.dev = dev
    setup.autocast = accelerator.autocast
    setup.processes = accelerator.num_processes
    fingerprint = _fingerprint(recipe, setup, accelerator.num_processes)
    run = (checkpoints or paths.home() / "runs") / fingerprint
    if not recipe.summary:
        recipe = recipe.model_copy(update={"summary": _summary_of(datasets)})
    settings = recipe.method_settings(setup.base.manifest)
    task: Task = method_part(recipe.method, "task")(setup, settings)
    task.network.to(accelerator.device)
    manifest = _manifest(recipe, setup, task)

    def evaluate(datasets: list[Dataset] = dev) -> dict[str, float]:
        return {score.data: score.f1 for score in task.measure(manifest, datasets)}

    if METHODS[recipe.method].reads_descriptions:
        # Types that cannot be asked for are refused now, and not at the first evaluation.
        evaluate([replace(dataset, documents=dataset.documents[:1]) for dataset in dev])

    loop = Loop(
        task,
        recipe,
        accelerator,
        checkpoint=run / "checkpoint.pt",
        evaluate=evaluate,
        should_stop=should_stop,
    )
    if loop.step:
        notify(f"Resuming at step {loop.step:,} of {loop.steps:,}.")
    for progress in loop.run():
        if accelerator.is_main_process:
            on_progress(progress)
    if isinstance(task, TaskWithFollowUp):
        loop.save()
        concluding = task.conclude(FollowUp(accelerator, manifest, run, loop.steps, should_stop))
        task = run_to_end(concluding, lambda progress: on_progress(progress.after(loop.steps)))
        manifest = _manifest(recipe, setup, task)
    if accelerator.is_main_process:
        _save(task, manifest, dev, run, target)
        shutil.rmtree(run, ignore_errors=True)
    return target


def _set_up(recipe: Recipe, datasets: list[Dataset], notify: Notify) -> TrainingSetup:
    taught = [
        dataset for dataset in datasets if dataset.data.taught and dataset.data.use != "names"
    ]
    if not recipe.teachers and not all(dataset.data.complete for dataset in datasets):
        raise ModelError("Data that is not complete needs teachers, to add what it omits.")
    texts = [document for dataset in taught for document in dataset.documents]
    rehearses = recipe.rehearse and recipe.teachers
    texts += rehearsal_documents() if rehearses else []
    teaching = teach([recipe.base if name == "base" else name for name in recipe.teachers], texts)
    if rehearses and (rehearsal := rehearsal_dataset(datasets, teaching)):
        datasets = [*datasets, rehearsal]
    torch.manual_seed(recipe.seed)
    base = load_base(recipe)
    # A type that neither the data nor a teacher speaks of would be forgotten, so it is dropped.
    supervised = {entity_type.name for entity_type in teaching.types}
    supervised |= {name for dataset in datasets for name in dataset.types}
    types = base.manifest.types if base.manifest and base.manifest.method == recipe.method else []
    method = METHODS[recipe.method]
    dropped = [entity_type.name for entity_type in types if entity_type.name not in supervised]
    if dropped and method.keeps_types:
        advice = " To keep them, add --set teachers=base" if method.learns_from_teachers else ""
        notify(
            f"The new model will not find {', '.join(dropped)}, which the data does not label."
            + advice
        )
    kept = [entity_type for entity_type in types if entity_type.name in supervised]
    descriptions = read_descriptions(recipe.descriptions)
    return TrainingSetup(recipe, base, datasets, teaching, notify, kept, descriptions)


def _summary_of(datasets: list[Dataset]) -> str:
    names = list(dict.fromkeys(dataset.name for dataset in datasets))
    others = f" and {len(names) - _NAMED_DATASETS} more" if len(names) > _NAMED_DATASETS else ""
    return f"Trained on {', '.join(names[:_NAMED_DATASETS])}{others}."


def _manifest(recipe: Recipe, setup: TrainingSetup, task: Task) -> Manifest:
    parent = setup.base.manifest
    trained_on = [
        TrainingData(
            name=dataset.name,
            documents=len(dataset.documents),
            use=dataset.data.use,
            credit=dataset.corpus.credit if dataset.corpus else "",
            terms=dataset.corpus.terms if dataset.corpus else "",
        )
        for dataset in setup.datasets
    ]
    # The terms of whatever the base learnt from still apply.
    inherited = [
        data.model_copy(update={"use": "base"})
        for data in (parent.training_data if parent else [])
        if data.name not in {dataset.name for dataset in setup.datasets}
    ]
    base_scripts = parent.scripts if parent else []
    return Manifest(
        name=recipe.name,
        method=recipe.method,
        summary=recipe.summary,
        notes=recipe.notes,
        types=task.types,
        scripts=base_scripts if recipe.scripts is None else recipe.scripts,
        base=setup.base.reference if setup.base.reference.sha256 else None,
        settings=task.stored_settings,
        training_data=trained_on + inherited,
        recipe=recipe.model_dump(mode="json", exclude_unset=True, exclude={"output"}),
    )


def _fingerprint(recipe: Recipe, setup: TrainingSetup, processes: int) -> str:
    """A checkpoint serves only the run that made it: the same recipe, base and documents."""
    ignored: dict[str, Any] = dict.fromkeys(["checkpoint_seconds", *_unused_keys(recipe)], True)
    for key in ("data", "dev", "keep_out"):
        ignored[key] = dict(enumerate(map(_unused_keys, getattr(recipe, key))))
    settings = recipe.model_dump_json(exclude=ignored)
    digest = hashlib.sha256(f"{settings} {setup.base.reference.sha256} {processes}".encode())
    digest.update(repr(setup.descriptions).encode())
    for dataset in (dataset for dataset in setup.datasets if not dataset.corpus):
        for document in dataset.documents:
            digest.update(json_line(document_to_json(document)).encode())
    return f"{recipe.name}-{digest.hexdigest()[:16]}"


def _unused_keys(table: Recipe | Data) -> set[str]:
    fields = type(table).model_fields
    newer = _NEWER_KEYS & fields.keys()
    return {key for key in newer if getattr(table, key) == fields[key].default}


def _save(task: Task, manifest: Manifest, dev: list[Dataset], run: Path, target: Path) -> None:
    """The folder appears whole or not at all. Its scores are those of the stored weights."""
    setup, recipe = task.setup, task.setup.recipe
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".saving-", dir=target.parent) as staging:
        folder = Path(staging, "model")
        folder.mkdir()
        write_weights(task, folder)
        manifest.sha256 = weights_hash(folder)
        manifest.write(folder)
        manifest.scores = task.measure_stored(folder, dev)
        if recipe.compare and (recipe.compare_with or setup.base.manifest):
            manifest.comparison = _compared(recipe.compare_with or recipe.base, folder, dev, setup)
        manifest.write(folder)
        write_card(manifest, folder)
        if (run / RECORD_FILE).exists():
            shutil.copyfile(run / RECORD_FILE, folder / RECORD_FILE)
        if target.exists():
            target.rmdir()
        folder.rename(target)


def _compared(
    earlier: str, folder: Path, dev: list[Dataset], setup: TrainingSetup
) -> Comparison | None:
    def found_by(model: Tagger) -> list[Document]:
        return [found for dataset in dev for found in tagged(model, dataset, setup.descriptions)]

    try:
        earlier_model = as_tagger(load(earlier))
        before = found_by(earlier_model)
    except BionerError as error:
        # It may be on a server that has gone away, which must not cost the new model.
        setup.notify(f"The new model could not be compared with {earlier}. {error}")
        return None
    gold = [document for dataset in dev for document in dataset.documents]
    return compare(earlier_model.manifest.name, gold, before, found_by(as_tagger(load(folder))))
