"""A language model that answers in free text, whether it runs here or on a server."""

from dataclasses import dataclass
from typing import Protocol

from bioner_core.models.chat_client import MAX_ANSWER_TOKENS, Prompt, ServedModel
from bioner_core.models.remote_names import is_served


class LanguageModel(Protocol):
    def answer(self, prompt: str, *, temperature: float) -> str: ...


def language_model(name: str, *, key: str | None = None) -> LanguageModel:
    """`hf:ORG/NAME` or a folder; or `MODEL@ADDRESS`, such as `llama3@http://localhost:11434/v1`."""
    return ServedModel.named(name, key=key) if is_served(name) else _Local(name.strip())


@dataclass(frozen=True)
class _Local:
    name: str

    def answer(self, prompt: str, *, temperature: float) -> str:
        from bioner_core.models.chat import left_padded, load_chat

        chat = load_chat(self.name).for_answering()
        inputs = left_padded([tokens := chat.prompt_tokens(Prompt(prompt))])
        output = chat.network.generate(
            inputs["input_ids"].to(chat.network.device),
            attention_mask=inputs["attention_mask"].to(chat.network.device),
            do_sample=temperature > 0,
            temperature=temperature or None,
            top_p=1.0,
            max_new_tokens=MAX_ANSWER_TOKENS,
        )
        return str(chat.plain_tokenizer.decode(output[0, len(tokens) :].tolist()))
