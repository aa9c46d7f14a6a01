"""The `Caller`, which every handler takes as its first argument. `gate.py` makes it."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from functools import wraps
from html import escape
from typing import Any

import gradio as gr

from bioner_core.limits import NARROWED
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.hosting.visitors import visitors_limits
from bioner_ui.web.identity import Identity
from bioner_ui.web.quota import Quota
from bioner_ui.web.services import Services


@dataclass(frozen=True, slots=True)
class Caller:
    """Who is calling (`identity`), how much they may use (`quota`), and of what (`services`)."""

    hosting: Hosting
    identity: Identity = field(default_factory=Identity)
    by_mcp: bool = False

    @property
    def quota(self) -> Quota:
        return Quota(self.identity.visitor)

    @property
    def services(self) -> Services:
        return Services(self.identity, self.hosting)


def identify(request: Any) -> Caller:
    """The caller that the gate found. A request that did not pass the gate fails here."""
    caller: Caller = request.state.caller
    return caller


def handler(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a Gradio handler of a function whose first argument is the `Caller`."""

    @wraps(function)
    def returning(request: gr.Request, *values: Any, **named: Any) -> Any:
        with _errors_shown():
            caller = identify(request)
            return context_of(caller).run(function, caller, *values, **named)

    @wraps(function)
    def yielding(request: gr.Request, *values: Any, **named: Any) -> Iterator[Any]:
        with _errors_shown():
            caller, ended = identify(request), object()
            # Each step may run on another thread.
            context, steps = context_of(caller), function(caller, *values, **named)
            while (step := context.run(next, steps, ended)) is not ended:
                yield step

    wrapper: Any = yielding if inspect.isgeneratorfunction(function) else returning
    # Gradio reads a handler's signature to learn that it wants the request.
    signature = inspect.signature(function)
    caller, *rest = signature.parameters.values()
    request = caller.replace(name="request", annotation=gr.Request)
    wrapper.__signature__ = signature.replace(parameters=[request, *rest])
    annotations = dict(function.__annotations__)
    annotations.pop(caller.name, None)
    wrapper.__annotations__ = {"request": gr.Request} | annotations
    wrapper.identifies_caller = True
    return wrapper  # type: ignore[no-any-return]


def context_of(caller: Caller) -> Context:
    """A context in which the engine applies this caller's limits."""
    context = copy_context()
    if caller.quota.is_limited:
        context.run(NARROWED.set, visitors_limits())
    return context


@contextmanager
def _errors_shown() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Gradio shows a message as HTML.
        raise gr.Error(escape(problem_text(error), quote=False), print_exception=False) from error
