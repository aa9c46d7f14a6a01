"""LLM-CLS and LLM-CAUSAL: selectors on a chat model."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioner_core.documents import EntityType
from bioner_core.methods.llm.prompts import judging_prompt
from bioner_core.methods.selector.candidates import Candidate
from bioner_core.methods.selector.selector import ScoringSelector
from bioner_core.methods.selector.settings import ChatSelectorSettings
from bioner_core.models.chat import (
    ChatModel,
    answer_loss,
    answered_batch,
    last_columns,
    left_padded,
    load_adapted,
    network_inputs,
)
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array
from bioner_core.models.torch_encoder import Batch
from bioner_core.models.weights import HEAD_FILE, read_tensors

_CANDIDATES_AT_ONCE = 16


class ChatJudge(nn.Module):
    """With no `head`, the model writes its verdict."""

    def __init__(
        self, chat: ChatModel, types: Sequence[EntityType], settings: ChatSelectorSettings
    ) -> None:
        super().__init__()
        self._types_first = settings.types_first
        self._chat, self._types, self.reader = chat, types, chat.network
        self._verdicts = {True: chat.answer_tokens("yes"), False: chat.answer_tokens("no")}
        width = chat.network.get_output_embeddings().in_features
        self.head = nn.Linear(width, 1) if settings.verdict == "head" else None
        if self.head:
            # A language model's states are large, and a random head would start far too sure.
            nn.init.zeros_(self.head.weight)

    def inputs(self, candidates: Sequence[Candidate]) -> Batch:
        closing = self._chat.stops[:1] if self.head else []
        rows = [self._prompt(candidate) + closing for candidate in candidates]
        return left_padded(rows, self._chat.opening_of(rows))

    def training_batch(self, examples: Sequence[tuple[Candidate, bool]]) -> Batch:
        if self.head is None:
            answered = [
                (self._prompt(candidate), self._verdicts[is_right])
                for candidate, is_right in examples
            ]
            return answered_batch(self._chat, answered)
        labels = torch.tensor([float(is_right) for _, is_right in examples])
        return self.inputs([candidate for candidate, _ in examples]) | {"labels": labels}

    def _prompt(self, candidate: Candidate) -> list[int]:
        prompt = judging_prompt(*candidate, self._types, types_first=self._types_first)
        return self._chat.prompt_tokens(prompt)

    def logits(self, batch: Batch) -> Tensor:
        """Each candidate's log-odds of being right: the head's, or else “yes” less “no”."""
        inputs = network_inputs(self.reader, batch)
        if self.head is None:
            scores = self.reader(**inputs, logits_to_keep=last_columns(1)).logits[:, -1].float()
            odds: Tensor = scores[:, self._verdicts[True][0]] - scores[:, self._verdicts[False][0]]
            return odds
        states = self.reader.base_model(**inputs).last_hidden_state
        # By the mask, since padding and the closing token can have the same id.
        last = batch["attention_mask"].cumsum(1).argmax(1)
        logits: Tensor = self.head(states[torch.arange(len(last)), last].float())[:, 0].float()
        return logits

    def forward(self, batch: Batch) -> Tensor:
        if self.head is None:
            return answer_loss(self.reader, batch)
        return functional.binary_cross_entropy_with_logits(self.logits(batch), batch["labels"])


class ChatSelector(ScoringSelector):
    def __init__(self, manifest: Manifest, judge: ChatJudge) -> None:
        super().__init__(manifest, memory_bytes=judge.reader.get_memory_footprint())
        self._judge = judge

    @property
    def relative_work(self) -> float:
        return 200

    @torch.inference_mode()
    def logits(self, candidates: Sequence[Candidate]) -> Array:
        logits, device = [], self._judge.reader.device
        for first in range(0, len(candidates), _CANDIDATES_AT_ONCE):
            inputs = self._judge.inputs(candidates[first : first + _CANDIDATES_AT_ONCE])
            logits.append(
                self._judge.logits({name: tensor.to(device) for name, tensor in inputs.items()})
            )
        return torch.cat(logits).cpu().numpy()


def load_chat_selector(folder: Path, manifest: Manifest) -> ChatSelector:
    settings = ChatSelectorSettings.model_validate(manifest.settings)
    judge = ChatJudge(load_adapted(folder, manifest), manifest.types, settings)
    if judge.head:
        head = read_tensors(folder / HEAD_FILE)
        judge.head.load_state_dict({name: torch.tensor(tensor) for name, tensor in head.items()})
    return ChatSelector(manifest, judge.to(judge.reader.device))
