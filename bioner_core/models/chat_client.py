"""A prompt, and the client that asks an OpenAI-compatible server for its answer."""

import os
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Any, NamedTuple, Self

import httpx
import tenacity

from bioner_core.errors import InputError, ModelError
from bioner_core.limits import Limits

KEY_VARIABLE = "BIONER_LLM_API_KEY"
MAX_ANSWER_TOKENS = 1024
_THINKING_TOKENS = 16_000
_MAX_QUOTED_CHARS = 400
_ATTEMPTS, _FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 3, 1.0, 30

STOP: ContextVar[Event | None] = ContextVar("stop_asking", default=None)
"""Once its event is set, no further request is sent."""


class Prompt(NamedTuple):
    user: str
    system: str = ""

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.user}]


@dataclass(frozen=True)
class _Dialect:
    """How to word a request. Servers differ, and a model's name does not say how, so we ask."""

    length_parameter: str = "max_tokens"
    refused: frozenset[str] = frozenset()
    thinks: bool = False
    """Whether it thinks although told not to, and so needs tokens for that."""

    def parameters(self, temperature: float, max_tokens: int) -> dict[str, Any]:
        optional = {"temperature": temperature, "top_p": 1, "reasoning_effort": "none"}
        length = max(max_tokens, MAX_ANSWER_TOKENS) + (_THINKING_TOKENS if self.thinks else 0)
        accepted = {name: value for name, value in optional.items() if name not in self.refused}
        return accepted | {self.length_parameter: length}

    def after_refusal(self, message: str) -> Self | None:
        """The next one to try, if the server may have objected to a parameter."""
        if self.length_parameter == "max_tokens" and "max_completion_tokens" in message:
            return replace(self, length_parameter="max_completion_tokens")
        named = [name for name in ("temperature", "top_p") if name in message]
        # Servers refuse this one in many wordings, and not all of them name it.
        for name in (*named, "reasoning_effort"):
            if name not in self.refused:
                return replace(self, refused=self.refused | {name})
        return None


@dataclass
class ServedModel:
    model: str
    address: str
    key: str = field(repr=False)
    _dialect: _Dialect = field(default=_Dialect(), init=False, compare=False)
    """The last that was answered."""

    @classmethod
    def named(cls, name: str, *, key: str | None = None) -> Self:
        """A name is shown and stored, so one that could hold a key is refused, and not quoted."""
        model, at, rest = name.strip().partition("@http")
        if "?" in name or "@" in name.partition("://")[2]:
            raise InputError(f"An address takes no password or query. Put a key in {KEY_VARIABLE}.")
        if not (at and model) or "://" in model:
            raise InputError("Name the server's model too, as in llama3@http://localhost:11434/v1")
        address = f"http{rest}".rstrip("/").removesuffix("/chat/completions")
        return cls(model, address, (key or os.environ.get(KEY_VARIABLE, "")).strip())

    def answer(self, prompt: str, *, temperature: float) -> str:
        return self.reply(Prompt(prompt), temperature=temperature, max_tokens=0)[0]

    def reply(self, prompt: Prompt, *, temperature: float, max_tokens: int) -> tuple[str, bool]:
        """The answer, less any thinking, and whether it is whole."""
        url, seconds = f"{self.address}/chat/completions", Limits.from_environment().server_seconds
        try:
            return self._negotiated_reply(prompt, temperature, max_tokens, url, seconds)
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            reason = self._reason(error.response)
            raise ModelError(f"{url} answered with status {status}. {reason}") from None
        except httpx.TimeoutException:
            raise ModelError(
                f"{url} gave no answer within {seconds} s. Try later, or raise "
                "BIONER_MAX_SERVER_SECONDS."
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            reason = type(error).__name__
            raise ModelError(f"{url} gave no answer ({reason}). Is the server running?") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(f"{url} did not answer as an OpenAI-compatible server.") from None

    def _negotiated_reply(
        self, prompt: Prompt, temperature: float, max_tokens: int, url: str, seconds: int
    ) -> tuple[str, bool]:
        dialect = self._dialect
        while True:
            request = {"model": self.model, "messages": prompt.messages}
            request |= dialect.parameters(temperature, max_tokens)
            try:
                answer, is_whole = self._read(self._post(url, request, seconds))
            except httpx.HTTPStatusError as error:
                is_refusal = error.response.status_code in (400, 422)
                if not is_refusal or not (other := dialect.after_refusal(error.response.text)):
                    raise
                dialect = other
                continue
            if is_whole or answer.strip():
                self._dialect = dialect
                return answer, is_whole
            if dialect.thinks:
                raise ModelError(
                    f"{self.model} spent over {_THINKING_TOKENS:,} tokens on thinking, and gave no "
                    "answer. Choose another model, or turn its thinking off on the server."
                )
            dialect = replace(dialect, thinks=True)

    def _read(self, response: httpx.Response) -> tuple[str, bool]:
        choice = response.json()["choices"][0]
        content, ending = choice["message"]["content"] or "", choice.get("finish_reason")
        if ending == "content_filter" or choice["message"].get("refusal"):
            raise ModelError(f"{self.model} refused to answer about this text.")
        # Thinking that was cut short has no closing tag.
        answer = content.rpartition("</think>")[2].partition("<think>")[0]
        return answer, ending != "length"

    def _reason(self, response: httpx.Response) -> str:
        """The server's own words, and what to try. A refused key is often echoed, in part."""
        status = response.status_code
        if status in (401, 403):
            return f"Check the key in {KEY_VARIABLE}."
        message = _error_message(response)
        if self.key:
            message = message.replace(self.key, "[the key]")
        sentences = [f"It said: “{message[:_MAX_QUOTED_CHARS]}”"] if message else []
        if status in (408, 429) or status >= 500:
            sentences.append("It is busy or failing. Try later.")
        elif status == 404 or not message:
            sentences.append("Check the address and model's name.")
        return " ".join(sentences)

    def _post(self, url: str, request: dict[str, Any], seconds: int) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        stop = STOP.get() or Event()

        def attempt() -> httpx.Response:
            if stop.is_set():
                raise ModelError("Stopped.")
            response = httpx.post(url, json=request, headers=headers, timeout=seconds)
            return response.raise_for_status()

        def pause(pause_seconds: float) -> None:
            stop.wait(pause_seconds)

        retrying = tenacity.Retrying(
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=_seconds_to_wait,
            sleep=pause,
            retry=tenacity.retry_if_exception(_may_pass),
            reraise=True,
        )
        return retrying(attempt)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    return isinstance(
        error, httpx.TimeoutException | httpx.NetworkError | httpx.RemoteProtocolError
    )


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = response.headers.get("Retry-After", "") if response else ""
    usual = _FIRST_WAIT_SECONDS * 2.0 ** (state.attempt_number - 1)
    return min(int(asked) if asked.isdecimal() else usual, _LONGEST_WAIT_SECONDS)


def _error_message(response: httpx.Response) -> str:
    """On one line. Empty for a web page, which no model server sends."""
    try:
        error = response.json()
    except ValueError:
        error = "" if response.text.lstrip().startswith("<") else response.text
    for key in ("error", "message", "detail"):
        if isinstance(error, dict):
            error = error.get(key, error)
    return " ".join(str(error or "").split())
