"""Language models that answer a prompt: one that runs here, or an OpenAI-compatible server."""

import os
from dataclasses import dataclass, field
from typing import Protocol

import httpx

from bioner_core.errors import InputError, ModelError

KEY_VARIABLE = "BIONER_LLM_API_KEY"
_MOST_ANSWER_TOKENS = 1024
_TIMEOUT_SECONDS = 300


class LanguageModel(Protocol):
    def answer(self, prompt: str, *, temperature: float) -> str: ...


def language_model(name: str, *, key: str | None = None) -> LanguageModel:
    """`hf:ORG/NAME` or a folder; or `MODEL@ADDRESS`, such as `llama3@http://localhost:11434/v1`."""
    model, at, address = name.strip().partition("@http")
    if at:
        return _Served(model, f"http{address}", key or os.environ.get(KEY_VARIABLE, ""))
    if model.startswith(("http://", "https://")):
        raise InputError(f"Name the server's model too, as in llama3@{model}")
    return _Local(model)


@dataclass(frozen=True)
class _Served:
    model: str
    address: str
    key: str = field(repr=False)

    def answer(self, prompt: str, *, temperature: float) -> str:
        request = {
            "model": self.model,
            "messages": [{"role": "user", "content": prompt}],
            "temperature": temperature,
            "top_p": 1,
            "max_tokens": _MOST_ANSWER_TOKENS,
        }
        url = self.address.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            response = httpx.post(url, json=request, headers=headers, timeout=_TIMEOUT_SECONDS)
            return str(response.raise_for_status().json()["choices"][0]["message"]["content"] or "")
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            advice = f"the key in {KEY_VARIABLE}" if status in (401, 403) else "the model's name"
            raise ModelError(f"{url} answered with status {status}. Check {advice}.") from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            reason = type(error).__name__
            raise ModelError(f"{url} gave no answer ({reason}). Is the server running?") from error
        except (ValueError, LookupError, TypeError) as error:
            raise ModelError(f"{url} did not answer as an OpenAI-compatible server.") from error


@dataclass(frozen=True)
class _Local:
    name: str

    def answer(self, prompt: str, *, temperature: float) -> str:
        from transformers import AutoModelForCausalLM

        from bioner_core.models.devices import chosen_device
        from bioner_core.models.hub import load_pretrained

        model, tokenizer, _ = load_pretrained(self.name, AutoModelForCausalLM, dtype="auto")
        if not tokenizer.chat_template:
            raise ModelError(f"{self.name} is not a chat model. Choose one that is.")
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
        ).to(chosen_device())
        output = model.to(chosen_device()).generate(
            inputs["input_ids"],
            attention_mask=inputs["attention_mask"],
            do_sample=temperature > 0,
            temperature=temperature or None,
            top_p=1.0,
            max_new_tokens=_MOST_ANSWER_TOKENS,
        )
        answer = output[0, inputs["input_ids"].shape[1] :]
        return str(tokenizer.decode(answer, skip_special_tokens=True))
