"""A language model that tags behind an OpenAI-compatible address. Needs no torch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from bioner_core.methods.llm.tagger import Exchange, LlmTagger
from bioner_core.methods.llm.untuned import untuned_manifest
from bioner_core.models.chat_client import ServedModel

_REQUESTS_AT_ONCE = 4


class ServedLlmTagger(LlmTagger):
    def __init__(self, name: str) -> None:
        super().__init__(untuned_manifest(name))
        self._server = ServedModel.named(name)
        self.sending_notice = f"The text leaves this program: it is sent to {self._server.address}."

    def _ask(self, sentences: Sequence[str]) -> list[Exchange]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            # A new thread has none of its caller's context, which says when to stop.
            context = copy_context()
            return list(pool.map(lambda text: context.copy().run(self._exchange, text), sentences))

    def _exchange(self, sentence: str) -> Exchange:
        answer, is_whole = self._server.reply(
            self._prompt(sentence),
            temperature=self.settings.temperature,
            max_tokens=self._max_answer_tokens(len(sentence.encode()) // 2),
        )
        return self._read(sentence, answer, is_whole=is_whole)
