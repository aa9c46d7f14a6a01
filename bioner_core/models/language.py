"""A prompt, and the client that asks an OpenAI-compatible server for its answer."""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import httpx
import tenacity

from bioner_core.errors import InputError, ModelError
from bioner_core.limits import Limits

KEY_VARIABLE = "BIONER_LLM_API_KEY"
MOST_ANSWER_TOKENS = 1024
_ATTEMPTS, _FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 3, 1.0, 30


class Prompt(NamedTuple):
    user: str
    system: str = ""

    @property
    def messages(self) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        return [*system, {"role": "user", "content": self.user}]


@dataclass(frozen=True)
class ServedModel:
    model: str
    address: str
    key: str = field(repr=False)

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
        return self.reply(Prompt(prompt), temperature=temperature, most_tokens=0)[0]

    def reply(self, prompt: Prompt, *, temperature: float, most_tokens: int) -> tuple[str, bool]:
        """The answer, and whether it is whole. No error quotes the server, which may echo a key."""
        request = {
            "model": self.model,
            "messages": prompt.messages,
            "temperature": temperature,
            "top_p": 1,
            "max_tokens": max(most_tokens, MOST_ANSWER_TOKENS),
        }
        url, seconds = f"{self.address}/chat/completions", Limits.from_environment().server_seconds
        try:
            choice = self._post(url, request, seconds).json()["choices"][0]
            content, ending = choice["message"]["content"] or "", choice.get("finish_reason")
            refused = ending == "content_filter" or choice["message"].get("refusal")
            answer = content.rpartition("</think>")[2]
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            raise ModelError(f"{url} answered with status {status}. {_advice(status)}") from None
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
        if refused:
            raise ModelError(f"{self.model} refused to answer about this text.")
        return answer, ending != "length"

    def _post(self, url: str, request: dict[str, Any], seconds: int) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        retrying = tenacity.Retrying(
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=_seconds_to_wait,
            retry=tenacity.retry_if_exception(_may_pass),
            reraise=True,
        )
        return retrying(
            lambda: httpx.post(
                url, json=request, headers=headers, timeout=seconds
            ).raise_for_status()
        )


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.is_server_error
    return isinstance(
        error, httpx.TimeoutException | httpx.NetworkError | httpx.RemoteProtocolError
    )


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = response.headers.get("Retry-After", "") if response else ""
    own = _FIRST_WAIT_SECONDS * 2.0 ** (state.attempt_number - 1)
    return min(int(asked) if asked.isdecimal() else own, _LONGEST_WAIT_SECONDS)


def _advice(status: int) -> str:
    if status in (401, 403):
        return f"Check the key in {KEY_VARIABLE}."
    is_busy = status in (408, 429) or status >= 500
    return "It is busy or failing. Try later." if is_busy else "Check the address and model's name."
