"""The projects, models and other things that a caller can reach. Their rights are checked here."""

from dataclasses import dataclass
from pathlib import Path

from gradio.utils import get_upload_folder

from bioner_core import paths
from bioner_core.curation.access import Desk, RoleError, TeamRole
from bioner_core.curation.project import Project
from bioner_core.curation.workspace import ProjectListing, Workspace
from bioner_core.describing.type_sets import TypeSets
from bioner_core.errors import BionerError
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.store import Job
from bioner_core.learning.records import Run, list_runs
from bioner_core.linking.store import Vocabularies, Vocabulary
from bioner_core.models.cache import ModelCache
from bioner_core.models.hub_account import HubAccount
from bioner_core.models.method_table import Role
from bioner_core.models.model import Model
from bioner_core.models.registry import StoredModel, check_model, is_bundled, list_models
from bioner_core.models.relation_model import RelationModel, as_relation_model
from bioner_core.models.selector import Selector, as_selector
from bioner_core.models.tagger import Tagger, as_tagger
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.hosting.visitors import private_uploads
from bioner_ui.web.identity import Identity, Right

MODELS = ModelCache()
GOLD_SUFFIX = ":gold"
"""The page adds it to a project's id while a reviewer works in the gold."""


@dataclass(frozen=True, slots=True)
class Services:
    """Administrators share one folder. A member has their own beside it, and shares only projects.

    A visitor's folder is private, projects and all.
    """

    identity: Identity
    hosting: Hosting

    @property
    def folder(self) -> Path:
        if self.identity.is_member:
            return paths.home() / "members" / self.identity.member_key
        visitor = self.identity.visitor
        return visitor.folder if visitor else paths.home()

    @property
    def uploads(self) -> Path:
        if self.identity.is_member:
            return private_uploads() / self.identity.member_key
        visitor = self.identity.visitor
        return visitor.uploads if visitor else Path(get_upload_folder()).resolve()

    @property
    def workspace(self) -> Workspace:
        folder = self.folder if self.identity.is_visitor else paths.home()
        return Workspace(folder, self.identity.person)

    def managed_projects(self) -> list[ProjectListing]:
        """Those that `project` opens for this caller."""
        return self.workspace.projects(lambda notice: None, needs="manager")

    def project(self, project_id: str, *, needs: TeamRole = "manager") -> Project:
        """The whole project, with its gold as the layer. Open it in a `with` block, as below."""
        return self.workspace.project(project_id.removesuffix(GOLD_SUFFIX), needs=needs)

    def desk(self, project_id: str) -> Project:
        """Where any member works: in their own layer, or in the gold if the id ends in `:gold`."""
        bare_id = project_id.removesuffix(GOLD_SUFFIX)
        desk: Desk = "own" if bare_id == project_id else "gold"
        return self.workspace.project(bare_id, desk=desk, needs="curator")

    def gold_desk(self, project_id: str) -> Project:
        return self.desk(project_id.removesuffix(GOLD_SUFFIX) + GOLD_SUFFIX)

    def visible_project(self, project_id: str) -> Project:
        """For reading: the gold for those who may review it, and their own work for a curator."""
        bare_id = project_id.removesuffix(GOLD_SUFFIX)
        return self.workspace.project(bare_id, desk="widest", needs="curator")

    @property
    def type_sets(self) -> TypeSets:
        return TypeSets(self.folder)

    @property
    def job_queue(self) -> JobQueue:
        self.identity.require(Right.TRAIN)
        return JobQueue()

    @property
    def improving_queue(self) -> JobQueue:
        """For improving the model of a project, which the call has opened as its manager."""
        return self.job_queue if self.identity.is_visitor else JobQueue()

    def jobs(self) -> list[Job]:
        """Every job for an administrator. For a member, those of the projects that they manage."""
        jobs = self.improving_queue.jobs()
        if self.identity.has(Right.TRAIN):
            return jobs
        managed = {listing.id for listing in self.managed_projects()}
        return [job for job in jobs if job.project in managed]

    def hub_account(self, typed_token: str = "") -> HubAccount:
        """The caller's Hugging Face account. This computer's token serves only its owner."""
        self.identity.require(Right.TRAIN)
        token = typed_token.strip() or self.identity.account.hub_token
        if self.hosting.is_personal and not token:
            return HubAccount.of_this_computer()
        return HubAccount(token)

    def runs(self, *methods: str) -> list[Run]:
        """Recorded training runs: the bundled ones and, for those who may train, the users'."""
        return list_runs(*methods, with_users_runs=self.identity.has(Right.TRAIN))

    def run(self, run_id: str, *methods: str) -> Run:
        for run in self.runs(*methods):
            if run.id == run_id:
                return run
        raise BionerError("That run is no longer here. Choose another.")

    def models(self, role: Role | None = "tags") -> list[StoredModel]:
        """The models to offer, with `default` first. A role of None gives those of every role."""
        allowed = [
            model
            for model in list_models(lambda notice: None)
            if role in (None, model.manifest.role)
            and (model.bundled or self.identity.has(Right.ANY_MODEL))
        ]
        return sorted(allowed, key=lambda model: "default" not in model.aliases)

    def allowed_model(self, model: str, role: Role | None = None) -> str:
        """Returns the name, once sure that the model exists and that the caller may use it."""
        if not self.identity.has(Right.ANY_MODEL) and not is_bundled(model):
            if self.identity.is_visitor:
                raise RoleError(
                    "This demo runs its bundled models only. Install the app for others."
                )
            raise RoleError("Only an administrator can choose a model that is not bundled.")
        return check_model(model, role)

    def load_model(self, model: str) -> Model:
        return MODELS.get(self.allowed_model(model))

    def projects_model(self, model: str) -> Model:
        """Loads a model that a project's own settings or queue name, and never one from the page.

        Whoever put it there had the right to. A visitor's project may be from any backup.
        """
        return (
            self.load_model(model) if self.identity.is_visitor else MODELS.get(check_model(model))
        )

    def tagger(self, model: str) -> Tagger:
        return as_tagger(self.load_model(model))

    def relation_model(self, model: str) -> RelationModel:
        return as_relation_model(self.load_model(model))

    def selector(self, model: str) -> Selector:
        return as_selector(self.load_model(model))

    def vocabularies(self) -> list[Vocabulary]:
        """The six defaults, then the stored ones. One from a user's own file may be private."""
        return Vocabularies().available(lambda notice: None, only_public=self.identity.is_visitor)

    def vocabulary(self, name: str) -> Vocabulary:
        for vocabulary in self.vocabularies():
            if vocabulary.name == name:
                return vocabulary
        raise BionerError(f"There is no vocabulary “{name}” here.")
