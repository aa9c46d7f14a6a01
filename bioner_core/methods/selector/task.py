"""Training a selector on gold mentions, near misses made from them, and taggers' mistakes."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bioner_core.errors import InputError
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.descriptions import defined_types
from bioner_core.learning.task import Task
from bioner_core.learning.teachers import teach
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.llm.examples import mixed_batches
from bioner_core.methods.llm.prompts import language_of
from bioner_core.methods.probabilities import sigmoid
from bioner_core.methods.selector.candidates import (
    Candidate,
    drawn_examples,
    gold_mentions,
    wrong_guesses,
)
from bioner_core.methods.selector.on_chat import ChatJudge, ChatSelector
from bioner_core.methods.selector.on_encoder import EncoderSelector, encoder_input
from bioner_core.methods.selector.selector import ScoringSelector
from bioner_core.methods.selector.settings import (
    ChatSelectorSettings,
    ChatSelectorTraining,
    SelectorSettings,
    SelectorTraining,
)
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.quantisation import Tensors
from bioner_core.models.registry import load
from bioner_core.models.torch_encoder import Batch, WordEncoder, windows_to_batch
from bioner_core.models.torch_runtime import TorchRuntime

_DEVELOPMENT_EXAMPLES = 1000
Examples = list[tuple[Candidate, bool]]


class _SelectorTask(Task):
    def __init__(self, setup: TrainingSetup, settings: SelectorTraining) -> None:
        super().__init__(setup, settings)
        self._settings = settings
        labelled = [dataset for dataset in setup.datasets if dataset.data.use == "labels"]
        documents = [document for dataset in labelled for document in dataset.documents]
        self._gold = [gold for document in documents for gold in gold_mentions(document)]
        if not self._gold:
            raise InputError("The data holds no mention to learn from.")
        if skipped := sum(len(document.mentions or []) for document in documents) - len(self._gold):
            setup.notify(
                f"Long, discontinuous or repeated mentions, which are not learnt: {skipped:,}."
            )
        guesses = teach(settings.mistakes_of, documents).guesses
        self._mistakes = [
            mistake
            for document in documents
            if (guessed := [Span(*guess[:3]) for guess in guesses[document.text]])
            for mistake in wrong_guesses(document, guessed)
        ]
        names = [name for dataset in labelled for name in dataset.types]
        self.types = defined_types(names, setup.descriptions, setup.base_types)

    def batches(self, random: Random, *, batch_subwords: int) -> list[Examples]:
        examples = drawn_examples(
            self._gold,
            self._settings.examples,
            random,
            mistakes=self._mistakes,
            favour_rare=self._settings.favour_rare,
        )
        texts = [candidate.marked for candidate, _ in examples]
        batches = mixed_batches(
            [*map(language_of, texts)], [*map(len, texts)], self._settings.batch_examples, random
        )
        return [[examples[index] for index in batch] for batch in batches]

    def head(self) -> Tensors:
        stored = self.network.head.state_dict() if self.network.head else {}
        return {name: tensor.cpu().numpy() for name, tensor in stored.items()}

    def _keep_head(self) -> None:
        base = self.setup.base
        if base.method == self.setup.recipe.method and base.head and self.network.head:
            self.network.head.load_state_dict(
                {name: torch.tensor(tensor) for name, tensor in base.head.items()}
            )

    @abstractmethod
    def _selector(self, manifest: Manifest) -> ScoringSelector: ...

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        return [_score(self._selector(manifest), dataset) for dataset in dev]

    def measure_stored(self, folder: Path, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        if self.setup.recipe.qlora and self.setup.base.chat_model:
            # Loading it would bring back the base in full, for which there may be no room at all.
            return self.measure(Manifest.read(folder), dev)
        self.network.to("cpu")
        stored = cast(ScoringSelector, load(folder))
        return [_score(stored, dataset) for dataset in dev]


def _score(selector: ScoringSelector, dataset: Dataset) -> MeasuredScore:
    """How well the selector keeps gold mentions, among as many near misses."""
    gold = [mention for document in dataset.documents for mention in gold_mentions(document)]
    examples = drawn_examples(gold, _DEVELOPMENT_EXAMPLES, Random(0))
    logits = selector.logits([candidate for candidate, _ in examples]) if examples else np.zeros(0)
    kept = sigmoid(logits) >= selector.threshold
    return MeasuredScore.of_counts(
        dataset.name,
        len(dataset.documents),
        gold=len(examples) // 2,
        found=int(kept.sum()),
        right=sum(
            is_right for (_, is_right), is_kept in zip(examples, kept, strict=True) if is_kept
        ),
    )


class _EncoderJudge(nn.Module):
    def __init__(self, encoder: WordEncoder) -> None:
        super().__init__()
        self.encoder, self.head = encoder, nn.Linear(encoder.width, 1)

    def forward(self, batch: Batch) -> Tensor:
        logits = self.head(self.encoder(batch)[:, 0])[:, 0].float()
        return functional.binary_cross_entropy_with_logits(logits, batch["labels"])


class EncoderSelectorTask(_SelectorTask):
    StoredSettings = SelectorSettings

    def __init__(self, setup: TrainingSetup, settings: SelectorTraining) -> None:
        super().__init__(setup, settings)
        self.network = _EncoderJudge(setup.base.encoder)
        self._keep_head()

    def batch(self, plan: Examples, random: Random) -> Batch:
        inputs = [encoder_input(candidate, self.setup.base.subwords) for candidate, _ in plan]
        return windows_to_batch(inputs) | {
            "labels": torch.tensor([float(is_right) for _, is_right in plan])
        }

    def _selector(self, manifest: Manifest) -> ScoringSelector:
        encoder = Encoder(self.setup.base.subwords, TorchRuntime(self.network.encoder))
        return EncoderSelector(manifest, encoder, self.head())


class ChatSelectorTask(_SelectorTask):
    StoredSettings = ChatSelectorSettings
    network: ChatJudge

    def __init__(self, setup: TrainingSetup, settings: ChatSelectorTraining) -> None:
        super().__init__(setup, settings)
        self.network = ChatJudge(setup.base.chat, self.types, settings)
        self._keep_head()

    def batch(self, plan: Examples, random: Random) -> Batch:
        return self.network.training_batch(plan)

    def subwords_in(self, batch: Batch) -> int:
        return int(batch["attention_mask"].sum()) + len(batch["opening"])

    def is_encoder(self, parameter_name: str) -> bool:
        return parameter_name.startswith("reader.")

    def _selector(self, manifest: Manifest) -> ScoringSelector:
        return ChatSelector(manifest, self.network)
