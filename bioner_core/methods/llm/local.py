"""A language model that tags on this machine."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from tokenizers import Tokenizer

from bioner_core.errors import LimitError
from bioner_core.methods.llm.answers.reading import Reading
from bioner_core.methods.llm.constrained import Draft, decode
from bioner_core.methods.llm.grammar import Grammar
from bioner_core.methods.llm.tagger import CUT_SHORT, Exchange, LlmTagger
from bioner_core.methods.llm.untuned import untuned_manifest
from bioner_core.methods.llm.vocabulary import Vocabulary
from bioner_core.models.chat import ChatModel, left_padded, load_adapted, load_chat
from bioner_core.models.manifest import Manifest

_USUAL_DEFINED_CHARS, _USUAL_TYPES = 1000, 6


@lru_cache(maxsize=2)
def _vocabulary_of(tokenizer: Tokenizer) -> Vocabulary:
    return Vocabulary(tokenizer)


class LocalLlmTagger(LlmTagger):
    def __init__(self, manifest: Manifest, chat: ChatModel) -> None:
        super().__init__(manifest, memory_bytes=chat.network.get_memory_footprint())
        self.chat = chat

    @property
    def relative_work(self) -> float:
        definition_chars = sum(
            len(entity_type.name) + len(entity_type.description)
            for entity_type in self.manifest.types
        )
        # Every token attends to the definitions, and each type may add a copy of the sentence.
        factor = max(1, definition_chars / _USUAL_DEFINED_CHARS) * max(
            1, len(self.type_names) / _USUAL_TYPES
        )
        return max(super().relative_work, self.chat.relative_work) * factor

    def _ask(self, sentences: Sequence[str]) -> list[Exchange]:
        settings, context = self.settings, self.chat.context_tokens
        prompts = [self.chat.prompt_tokens(self._prompt(sentence)) for sentence in sentences]
        if (longest := max(map(len, prompts))) >= context:
            raise LimitError(
                f"A prompt has {longest:,} tokens, and {self.manifest.name} reads {context:,}. "
                "Give it fewer types, or shorter definitions."
            )
        if settings.constrained and settings.answers == "symbolic" and not settings.temperature:
            return self._constrained(sentences, prompts)
        return self._unconstrained(sentences, prompts)

    def _opening(self, prompts: list[list[int]]) -> list[int]:
        """The tokens that every prompt begins with. The same for any batch, even a batch of one."""
        return self.chat.opening_of([self.chat.prompt_tokens(self._prompt("")), *prompts])

    def _constrained(self, sentences: Sequence[str], prompts: list[list[int]]) -> list[Exchange]:
        vocabulary = _vocabulary_of(self.chat.plain_tokenizer)
        drafts = [
            Draft(
                prompt,
                Grammar(sentence, self.type_names, vocabulary),
                vocabulary,
                line_threshold=self.settings.line_threshold,
            )
            for sentence, prompt in zip(sentences, prompts, strict=True)
        ]
        decode(self.chat, drafts, opening=self._opening(prompts))
        exchanges = []
        for sentence, draft in zip(sentences, drafts, strict=True):
            answer, reading = draft.written.decode(errors="replace"), Reading(set(draft.scores))
            if draft.state:
                reading.problems[CUT_SHORT] += 1
            exchanges.append(Exchange(self._prompt(sentence), answer, reading, draft.scores))
        return exchanges

    @torch.inference_mode()
    def _unconstrained(self, sentences: Sequence[str], prompts: list[list[int]]) -> list[Exchange]:
        chat, temperature = self.chat, self.settings.temperature
        batch, width = left_padded(prompts, self._opening(prompts)), max(map(len, prompts))
        inputs = chat.answering_inputs(batch)
        input_ids = torch.cat(
            [batch["opening"].expand(len(prompts), -1), batch["input_ids"]], dim=1
        )
        max_tokens = self._max_answer_tokens(
            max(len(chat.text_tokens(sentence)) for sentence in sentences)
        )
        sampling = {"temperature": temperature, "top_k": self.settings.top_k, "top_p": 1.0}
        written = chat.network.generate(
            input_ids.to(chat.network.device),
            attention_mask=inputs["attention_mask"],
            cache=inputs["cache"],
            max_new_tokens=min(max_tokens, chat.context_tokens - width),
            eos_token_id=chat.stops,
            pad_token_id=chat.stops[0],
            # Some models come with a penalty, and an answer is nearly all repetition.
            repetition_penalty=1.0,
            use_cache=True,
            do_sample=bool(temperature),
            **(sampling if temperature else {}),
        )
        exchanges = []
        for sentence, tokens in zip(sentences, written[:, width:].tolist(), strict=True):
            end = next((index for index, token in enumerate(tokens) if token in chat.stops), None)
            answer = chat.plain_tokenizer.decode(tokens[:end])
            exchanges.append(self._read(sentence, answer, is_whole=end is not None))
        return exchanges


def load_llm_tagger(folder: Path, manifest: Manifest) -> LocalLlmTagger:
    return LocalLlmTagger(manifest, load_adapted(folder, manifest))


def load_untuned(name: str) -> LocalLlmTagger:
    """A chat model as the Hub has it."""
    chat = load_chat(name).for_answering()
    return LocalLlmTagger(untuned_manifest(name, chat.reference.sha256), chat)
