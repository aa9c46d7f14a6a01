"""What the page asks before a job starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel

from bioner_core.curation import improving
from bioner_core.errors import InputError
from bioner_core.formats.listing import without_companions
from bioner_core.learning.corpora import corpus_split, known_corpora
from bioner_core.learning.data_check import DataCheck, check_data
from bioner_core.learning.jobs import rental
from bioner_core.learning.jobs.bundle import standalone_recipe
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.recipe import Recipe, bundled_recipes, load_recipe, recipe_table
from bioner_core.learning.recipe_form import changed_fields, form_fields, recipe_comment
from bioner_core.limits import Limits
from bioner_core.models.devices import training_devices
from bioner_core.models.method_table import METHODS
from bioner_core.models.registry import is_bundled
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.error_messages import without_temporary_folders
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.identity import Right

_IMPROVING_RECIPE = "fine-tune"
# A recipe's development data suits its own data alone.
_OTHER_DATA: dict[str, Any] = {"dev": []}


class Launch(BaseModel):
    recipe: str = _IMPROVING_RECIPE
    recipe_upload: str = ""
    name: str = "unnamed"
    changes: dict[str, Any] = {}
    devices: list[str] = []
    project_id: str = ""
    uploads: list[str] = []
    corpus: str = ""
    """The data is the first of these three that is given, or else the recipe's own."""
    hardware: str = ""
    """What to rent, in place of `devices`."""
    hours: float = 1


@needs_no_room
def overview(caller: Caller) -> dict[str, Any]:
    projects = []
    for listing in caller.services.workspace.projects(lambda notice: None):
        with caller.services.project(listing.id) as project:
            models = {
                "models": improving.models_in_use(project),
                "earlier": [model._asdict() for model in improving.earlier_models(project)[-1:]],
            }
        projects.append(asdict(listing) | models)
    return {
        "may_train": caller.identity.has(Right.TRAIN),
        "may_sign_in": bool(caller.hosting.logins),
        "has_token": not caller.identity.is_visitor and bool(caller.services.hub_account().token),
        "devices": [] if caller.identity.is_visitor else list(training_devices().items()),
        "projects": projects,
        "recipes": [[name, recipe_comment(path)] for name, path in bundled_recipes().items()],
        "corpora": [
            [f"{corpus.name}/{split}", f"{corpus.title}: {split}"]
            for corpus in known_corpora().values()
            for split in corpus.splits
            if split in ("train", "dev", "all")
        ],
        "models": ["default", *(model.name for model in caller.services.models(role=None))],
        "upload_bytes": Limits.from_environment().upload_bytes,
    }


@contextmanager
def _recipe_file(caller: Caller, launch: Launch) -> Iterator[str]:
    if launch.recipe_upload:
        with uploads_together(caller, [launch.recipe_upload]) as (path,):
            yield str(path)
    elif launch.recipe in bundled_recipes():
        yield launch.recipe
    else:
        raise InputError("Choose a recipe.")


def recipe_form(caller: Caller, launch: Launch) -> dict[str, Any]:
    queue = caller.services.job_queue
    with _recipe_file(caller, launch) as file:
        table = recipe_table(file)
        placeholders = {"name": "none", "data": "none"}
        recipe = load_recipe(
            file, changes={k: v for k, v in placeholders.items() if k not in table}
        )
        # Any file and any corpus will do, to learn what other data changes.
        on_files, on_corpus = (
            load_recipe(file, changes=placeholders | {"data": data} | _OTHER_DATA)
            for data in ("none", "ex-ptm/dev")
        )
    name = table.get("name", "model")
    return form_fields(recipe) | {
        "name": queue.free_name(f"my-{name}" if is_bundled(name) or name == "model" else name),
        "own_data": [data.source for data in recipe.data] if "data" in table else [],
        "for_files": changed_fields(recipe, on_files),
        "for_corpus": changed_fields(recipe, on_corpus),
    }


@contextmanager
def _prepared(caller: Caller, launch: Launch) -> Iterator[Recipe]:
    caller.identity.require(Right.TRAIN)
    with (
        _recipe_file(caller, launch) as file,
        uploads_together(caller, launch.uploads) as uploads,
        TemporaryDirectory() as folder,
    ):
        data: dict[str, Any] = {}
        if launch.project_id:
            with caller.services.project(launch.project_id) as project:
                method = METHODS.get(recipe_table(file).get("method", ""))
                relates = bool(method and method.role == "relates")
                data = improving.project_data(project, Path(folder), for_relations=relates)
        elif uploads:
            data = {"data": list(without_companions(map(str, uploads)))}
        elif corpus_split(launch.corpus):
            data = {"data": launch.corpus}
        changes = (data and data | _OTHER_DATA) | launch.changes | {"name": launch.name.strip()}
        yield load_recipe(file, changes=changes)


def check(caller: Caller, launch: Launch) -> DataCheck:
    with _prepared(caller, launch) as recipe:
        # The page also asks about a project's data alone, before any model is named.
        if "name" in launch.model_fields_set:
            caller.services.job_queue.check_name(recipe.name)
        checked = check_data(recipe, caller.services.job_queue.being_made())
    return replace(checked, notices=list(map(without_temporary_folders, checked.notices)))


def list_hardware(caller: Caller, token: str = "") -> list[rental.Hardware]:
    return rental.offered_hardware(caller.services.hub_account(token))


def quote(caller: Caller, launch: Launch, token: str = "") -> dict[str, Any]:
    account = caller.services.hub_account(token)
    terms = rental.quote(account, launch.hardware, launch.hours)
    with account.api() as api:
        payer = api.whoami()["name"]
    with _prepared(caller, launch) as recipe:
        return {"rental": terms, "payer": payer, "leaving": rental.describe_upload(recipe)}


def start(caller: Caller, launch: Launch, token: str = "", agreed_usd: float = 0) -> int:
    account, terms = caller.services.hub_account(token), None
    if launch.hardware:
        terms = rental.quote(account, launch.hardware, launch.hours)
        if terms.most_usd > agreed_usd:
            raise InputError("The price has changed. Check the job again, to see the new one.")
    with _prepared(caller, launch) as recipe:
        title = Path(launch.recipe_upload).stem or launch.recipe
        return JobQueue(account).add(
            recipe, title=title, devices=launch.devices, project=launch.project_id, rental=terms
        )


@needs_no_room
def download_recipe(caller: Caller, recipe: str) -> str:
    with _recipe_file(caller, Launch(recipe=recipe)) as name:
        path, address = new_download(caller, "recipe", ".toml")
        path.write_text(standalone_recipe(name), encoding="utf-8")
    return address


def improve(caller: Caller, project_id: str) -> int:
    with caller.services.project(project_id) as project:
        name = caller.services.job_queue.free_name(improving.model_name_for(project))
        base = improving.improving_base(project)
    return start(caller, Launch(name=name, changes={"base": base}, project_id=project_id))


CALLS: list[Any] = [
    overview,
    recipe_form,
    check,
    list_hardware,
    quote,
    start,
    download_recipe,
    improve,
]
