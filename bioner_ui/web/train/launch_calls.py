"""What the page asks before a job starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel

from bioner_core.curation import improving
from bioner_core.curation.workspace import ProjectListing
from bioner_core.errors import InputError
from bioner_core.formats.listing import without_companions
from bioner_core.learning.corpora import corpus_split, known_corpora
from bioner_core.learning.data_check import DataCheck, check_data
from bioner_core.learning.jobs import rental
from bioner_core.learning.jobs.bundle import standalone_recipe
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.rental import Rental
from bioner_core.learning.recipe import Recipe, bundled_recipes, load_recipe, recipe_table
from bioner_core.learning.recipe_form import FormField, changed_fields, form_fields, recipe_comment
from bioner_core.limits import Limits
from bioner_core.models.devices import training_devices
from bioner_core.models.method_table import METHODS, Role
from bioner_core.models.registry import is_bundled
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.error_messages import without_temporary_folders
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.identity import Right

_IMPROVING_RECIPE = "fine-tune"
# A recipe's development set goes with its training data, so other data drops it.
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


@dataclass(frozen=True)
class ReplacedModel:
    role: Role
    name: str


@dataclass(frozen=True)
class TrainableProject(ProjectListing):
    models: dict[Role, str]
    earlier: list[ReplacedModel]
    """The model that going back would restore, if there is one."""


@dataclass(frozen=True)
class TrainOverview:
    """Each pair is a menu's value and its label."""

    may_train: bool
    may_improve: bool
    """Whether they may at least improve the models of the projects that they manage."""
    is_visitor: bool
    may_sign_in: bool
    has_token: bool
    devices: list[tuple[str, str]]
    projects: list[TrainableProject]
    recipes: list[tuple[str, str]]
    corpora: list[tuple[str, str]]
    models: list[str]
    upload_bytes: int


@needs_no_room
def overview(caller: Caller) -> TrainOverview:
    projects = []
    for listing in caller.services.managed_projects():
        with caller.services.project(listing.id) as project:
            in_use = improving.models_in_use(project)
            earlier = [ReplacedModel(*model) for model in improving.earlier_models(project)[-1:]]
        projects.append(TrainableProject(**asdict(listing), models=in_use, earlier=earlier))
    may_train = caller.identity.has(Right.TRAIN)
    return TrainOverview(
        may_train=may_train,
        may_improve=may_train or (caller.identity.is_member and bool(projects)),
        is_visitor=caller.identity.is_visitor,
        may_sign_in=bool(caller.hosting.logins),
        has_token=may_train and bool(caller.services.hub_account().token),
        devices=list(training_devices().items()) if may_train else [],
        projects=projects,
        recipes=[(name, recipe_comment(path)) for name, path in bundled_recipes().items()],
        corpora=[
            (f"{corpus.name}/{split}", f"{corpus.title}: {split}")
            for corpus in known_corpora().values()
            for split in corpus.splits
            if split in ("train", "dev", "all")
        ],
        models=["default", *(model.name for model in caller.services.models(role=None))],
        upload_bytes=Limits.from_environment().upload_bytes,
    )


@contextmanager
def _recipe_file(caller: Caller, launch: Launch) -> Iterator[str]:
    if launch.recipe_upload:
        with uploads_together(caller, [launch.recipe_upload]) as (path,):
            yield str(path)
    elif launch.recipe in bundled_recipes():
        yield launch.recipe
    else:
        raise InputError("Choose a recipe.")


@dataclass(frozen=True)
class RecipeForm:
    name: str
    """A free name for the new model."""
    training: list[FormField]
    method: list[FormField]
    own_data: list[str]
    """The data that the recipe itself names."""
    for_files: dict[str, Any]
    for_corpus: dict[str, Any]
    """The training settings that take other values when the data is the user's, or a corpus."""


def recipe_form(caller: Caller, launch: Launch) -> RecipeForm:
    queue = caller.services.job_queue
    with _recipe_file(caller, launch) as file:
        table = recipe_table(file)
        placeholders = {"name": "none", "data": "none"}
        missing = {key: value for key, value in placeholders.items() if key not in table}
        recipe = load_recipe(file, changes=missing)
        # Any file and any corpus will do, to learn which settings depend on the data.
        on_files, on_corpus = (
            load_recipe(file, changes=placeholders | {"data": data} | _OTHER_DATA)
            for data in ("none", "ex-ptm/dev")
        )
    name, fields = table.get("name", "model"), form_fields(recipe)
    return RecipeForm(
        name=queue.free_name(f"my-{name}" if is_bundled(name) or name == "model" else name),
        training=fields["training"],
        method=fields["method"],
        own_data=[data.source for data in recipe.data] if "data" in table else [],
        for_files=changed_fields(recipe, on_files),
        for_corpus=changed_fields(recipe, on_corpus),
    )


@contextmanager
def _prepared(caller: Caller, launch: Launch) -> Iterator[Recipe]:
    """The recipe with these choices. Its data files last only as long as the block.

    The choices can name any file, so only an administrator's may come from the page.
    """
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
        if data:
            data |= _OTHER_DATA
        changes = data | launch.changes | {"name": launch.name.strip()}
        yield load_recipe(file, changes=changes)


def check(caller: Caller, launch: Launch) -> DataCheck:
    queue = caller.services.improving_queue
    if not launch.project_id or launch != Launch(project_id=launch.project_id):
        caller.identity.require(Right.TRAIN)
    with _prepared(caller, launch) as recipe:
        # The page also asks about a project's data alone, before any model is named.
        if "name" in launch.model_fields_set:
            caller.services.job_queue.check_name(recipe.name)
        checked = check_data(recipe, queue.being_made())
    return replace(checked, notices=list(map(without_temporary_folders, checked.notices)))


def list_hardware(caller: Caller, token: str = "") -> list[rental.Hardware]:
    return rental.offered_hardware(caller.services.hub_account(token))


@dataclass(frozen=True)
class Quote:
    rental: Rental
    payer: str
    leaving: list[tuple[str, int]]
    """The name and size in bytes of everything that would be sent from this computer."""


def quote(caller: Caller, launch: Launch, token: str = "") -> Quote:
    account = caller.services.hub_account(token)
    terms = rental.quote(account, launch.hardware, launch.hours)
    with account.api() as api:
        payer = api.whoami()["name"]
    with _prepared(caller, launch) as recipe:
        return Quote(rental=terms, payer=payer, leaving=rental.describe_upload(recipe))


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
    """The one kind of training that a project's manager can start."""
    queue = caller.services.improving_queue
    with caller.services.project(project_id) as project:
        name = queue.free_name(improving.model_name_for(project))
        base = improving.improving_base(project)
    launch = Launch(name=name, changes={"base": base}, project_id=project.id)
    with _prepared(caller, launch) as recipe:
        return queue.add(recipe, title=launch.recipe, devices=[], project=project.id)


CALLS: Calls = [overview, recipe_form, check, list_hardware, quote, start, download_recipe, improve]
