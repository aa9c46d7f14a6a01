"""What would stop working without a model."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_core.curation.described_types import tagging_models
from bioner_core.curation.workspace import Workspace
from bioner_core.describing.type_sets import TypeSets
from bioner_core.learning.jobs.bundle import read_bundle
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.recipe_models import needed_models
from bioner_core.models.registry import find_model, list_models
from bioner_core.models.weights import ADAPTER_FILE, find_encoder


def dependents_of(model: str) -> list[str]:
    """A description of each. Folders are compared, since a model may be named by its folder."""
    if (folder := find_model(model)) is None:
        return []
    return [
        user
        for user, needed in _needs()
        if any(other and other.samefile(folder) for other in map(find_model, filter(None, needed)))
    ]


def _needs() -> Iterator[tuple[str, Iterable[str | Path | None]]]:
    """Everything that can need a model, with the models that it needs."""
    workspace, queue = Workspace(), JobQueue()
    for listing in workspace.projects(_ignore):
        with workspace.project(listing.id) as project:
            helpers = [project.settings.relation_model, project.settings.selector]
            models = [*tagging_models(project), *helpers]
        yield f"the project “{listing.name}”", models
    for type_set in TypeSets().listed(_ignore):
        yield f"the types “{type_set.name}”", [type_set.model]
    for stored in list_models(_ignore):
        if stored.manifest.base and (stored.folder / ADAPTER_FILE).exists():
            yield f"the adapter {stored.name}", [find_encoder(stored.manifest.base)]
    with queue.store(writing=False) as store:
        unfinished = [job for job in store.jobs() if job.status != "done"]
    for job in unfinished:
        if (job_folder := queue.folder(job.id)).is_dir():
            yield f"the {job.status} job {job.name}", needed_models(read_bundle(job_folder))


def _ignore(notice: str) -> None:
    """What cannot be opened depends on no model."""
