"""Who is calling, and what they may do. Every handler learns that here, and nowhere else."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import wraps
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder

from bioner_core import paths
from bioner_core.curation.workspace import Workspace
from bioner_core.describing.type_sets import TypeSets
from bioner_core.errors import BionerError
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.records import Run, list_runs
from bioner_core.limits import NARROWED, Limits
from bioner_core.linking.store import Vocabularies, Vocabulary
from bioner_core.models.cache import ModelCache
from bioner_core.models.hub_account import HubAccount
from bioner_core.models.method_table import Role
from bioner_core.models.registry import StoredModel, check_model, is_bundled, list_models
from bioner_core.models.tagger import Tagger
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.hosting.fair_use import Result
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.hosting.signing_in import Account
from bioner_ui.web.hosting.visitors import Visitor, visitors_limits

MODELS = ModelCache()
# Of `token`, on a Space's two cores.
_CHARS_PER_SECOND = 20_000
_NAMES_PER_SECOND = 200


class Right(Flag):
    ANY_MODEL = auto()
    """Trained models, folders on the server and the Hub, and language models' servers."""
    TRAIN = auto()
    """The queue of jobs, and changing the stored models."""


@dataclass(frozen=True, slots=True)
class Caller:
    """The computer's owner and those who sign in share one workspace, and have every right."""

    hosting: Hosting
    account: Account = field(default_factory=Account, repr=False)
    visitor: Visitor | None = None
    by_mcp: bool = False

    @property
    def rights(self) -> Right:
        return Right(0) if self.visitor else ~Right(0)

    @property
    def folder(self) -> Path:
        return self.visitor.folder if self.visitor else paths.home()

    @property
    def uploads(self) -> Path:
        return self.visitor.uploads if self.visitor else Path(get_upload_folder()).resolve()

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.folder)

    @property
    def type_sets(self) -> TypeSets:
        return TypeSets(self.folder)

    @property
    def job_queue(self) -> JobQueue:
        self.require(Right.TRAIN)
        return JobQueue()

    def hub_account(self, typed_token: str = "") -> HubAccount:
        """The caller's own. This computer's token is only its owner's."""
        self.require(Right.TRAIN)
        token = typed_token.strip() or self.account.hub_token
        return (
            HubAccount.of_this_computer()
            if self.hosting.is_personal and not token
            else HubAccount(token)
        )

    def runs(self, *methods: str) -> list[Run]:
        return list_runs(*methods, own=Right.TRAIN in self.rights)

    def run(self, run_id: str, *methods: str) -> Run:
        for run in self.runs(*methods):
            if run.id == run_id:
                return run
        raise BionerError("That run is no longer here. Choose another.")

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise BionerError("This demo does not allow that. Sign in, or install the app.")

    def models(self, role: Role | None = "tags") -> list[StoredModel]:
        """Those to offer, `default` first. With None, those of every role."""
        stored = [m for m in list_models(lambda notice: None) if role in (None, m.manifest.role)]
        allowed = [model for model in stored if model.bundled or Right.ANY_MODEL in self.rights]
        return sorted(allowed, key=lambda model: "default" not in model.aliases)

    def allowed_model(self, model: str, role: Role | None = None) -> str:
        if Right.ANY_MODEL not in self.rights and not is_bundled(model):
            raise BionerError("This demo runs its bundled models only. Install the app for others.")
        return check_model(model, role)

    def tagger(self, model: str) -> Tagger:
        return MODELS.get(self.allowed_model(model))

    def vocabularies(self) -> list[Vocabulary]:
        """The six defaults, then the stored ones. One from a user's own file may be private."""
        only_public = Right.ANY_MODEL not in self.rights
        return Vocabularies().available(lambda notice: None, only_public=only_public)

    def vocabulary(self, name: str) -> Vocabulary:
        for vocabulary in self.vocabularies():
            if vocabulary.name == name:
                return vocabulary
        raise BionerError(f"There is no vocabulary “{name}” here.")

    def check_size(self, chars: int, subject: str = "This request") -> None:
        if self.visitor:
            Limits.from_environment().check("public_request_chars", chars, subject)

    def check_work(self, chars: int, *taggers: Tagger, linked_names: int = 0) -> float:
        """Takes it from a visitor's allowance. Gives its seconds, roughly."""
        tagging = chars * sum(tagger.relative_work for tagger in taggers) / _CHARS_PER_SECOND
        return self._charge(tagging + linked_names / _NAMES_PER_SECOND)

    def check_linking(self, names: int) -> float:
        return self.check_work(0, linked_names=names)

    def _charge(self, seconds: float) -> float:
        if self.visitor:
            subject = f"This request, at about {round(seconds):,} seconds of work,"
            Limits.from_environment().check("public_request_seconds", round(seconds), subject)
            self.visitor.count_work(seconds)
        return seconds

    def in_turn(self, seconds: float, work: Callable[[], Result]) -> Result:
        return self.visitor.in_turn(seconds, work) if self.visitor else work()


def identify(request: Any) -> Caller:
    """As the gate found them. A request that did not pass it has no caller, and fails."""
    caller: Caller = request.state.caller
    return caller


def handler(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a Gradio handler of a function whose first argument is the `Caller`."""

    @wraps(function)
    def returning(request: gr.Request, *values: Any, **named: Any) -> Any:
        with _errors_shown():
            caller = identify(request)
            return _context_of(caller).run(function, caller, *values, **named)

    @wraps(function)
    def yielding(request: gr.Request, *values: Any, **named: Any) -> Iterator[Any]:
        with _errors_shown():
            caller, ended = identify(request), object()
            # Each step may run on another thread.
            context, steps = _context_of(caller), function(caller, *values, **named)
            while (step := context.run(next, steps, ended)) is not ended:
                yield step

    wrapper: Any = yielding if inspect.isgeneratorfunction(function) else returning
    # Gradio reads a handler's signature to learn that it wants the request.
    signature = inspect.signature(function)
    caller, *rest = signature.parameters.values()
    request = caller.replace(name="request", annotation=gr.Request)
    wrapper.__signature__ = signature.replace(parameters=[request, *rest])
    annotations = {k: v for k, v in function.__annotations__.items() if k != caller.name}
    wrapper.__annotations__ = {"request": gr.Request} | annotations
    wrapper.identifies_caller = True
    return wrapper  # type: ignore[no-any-return]


def _context_of(caller: Caller) -> Context:
    context = copy_context()
    if caller.visitor:
        context.run(NARROWED.set, visitors_limits())
    return context


@contextmanager
def _errors_shown() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Gradio shows a message as HTML.
        raise gr.Error(escape(problem_text(error), quote=False), print_exception=False) from error
