"""What the page asks of stored models, and of the model that a project uses."""

from collections.abc import Sequence
from dataclasses import dataclass

from bioner_core.curation import improving
from bioner_core.learning.jobs.results import job_result
from bioner_core.maintenance.model_dependents import dependents_of
from bioner_core.models import packing, sharing
from bioner_core.models.card import Table, card_parts
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.curate.project_calls import TAGGING
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.identity import Right


@dataclass(frozen=True)
class ListedModel:
    name: str
    aliases: Sequence[str]
    bundled: bool
    card: list[str | Table]


@needs_no_room
def list_models(caller: Caller) -> list[ListedModel]:
    """The user's own come first."""
    return [
        ListedModel(model.name, model.aliases, model.bundled, card_parts(model.manifest))
        for model in sorted(caller.services.models(role=None), key=lambda model: model.bundled)
    ]


def export_model(caller: Caller, name: str) -> str:
    caller.identity.require(Right.TRAIN)
    path, address = new_download(caller, name, ".zip")
    packing.export_model(name, path)
    return address


def import_model(caller: Caller, upload: str, name: str) -> str:
    caller.identity.require(Right.TRAIN)
    with uploads_together(caller, [upload]) as (file,):
        return packing.import_model(file, name.strip() or None)


def push_model(caller: Caller, name: str, repository: str, public: bool, token: str = "") -> str:
    return sharing.push_model(name, repository, caller.services.hub_account(token), public=public)


def delete_model(caller: Caller, name: str) -> None:
    caller.identity.require(Right.TRAIN)
    packing.delete_model(name, dependents_of(name))


def adopt(caller: Caller, project_id: str, model: str) -> None:
    """A manager may adopt what the project's own jobs have made, and the bundled models."""
    queue, jobs = caller.services.improving_queue, caller.services.jobs()
    with caller.services.project(project_id) as project:
        own_jobs = (job for job in jobs if (job.project, job.name) == (project.id, model))
        results = (job_result(job, queue.folder(job.id), jobs) for job in own_jobs)
        if not any(result and result.is_stored for result in results):
            model = caller.services.allowed_model(model)
        improving.adopt(project, model)
        TAGGING.start(project, caller.services.projects_model)


def go_back(caller: Caller, project_id: str) -> None:
    if caller.identity.is_visitor:
        caller.identity.require(Right.TRAIN)
    with caller.services.project(project_id) as project:
        improving.go_back(project)
        TAGGING.start(project, caller.services.projects_model)


CALLS: Calls = [list_models, export_model, import_model, push_model, delete_model, adopt, go_back]
