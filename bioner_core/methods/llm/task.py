"""Teaching a chat model's adapter to write the answers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import cast

from torch import Tensor, nn

from bioner_core.errors import InputError
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.descriptions import defined_types
from bioner_core.learning.measuring import measure
from bioner_core.learning.task import Task
from bioner_core.learning.teachers import with_teachers_labels
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.llm.answers.symbolic import with_empty_lines
from bioner_core.methods.llm.examples import (
    Example,
    document_examples,
    favouring_rare,
    mixed_batches,
)
from bioner_core.methods.llm.local import LocalLlmTagger
from bioner_core.methods.llm.prompts import language_of
from bioner_core.methods.llm.settings import LlmSettings, LlmTraining
from bioner_core.models.chat import NO_LABEL, ChatModel, answer_loss, answered_batch
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.quantisation import Tensors
from bioner_core.models.registry import load
from bioner_core.models.torch_encoder import Batch


class _Network(nn.Module):
    def __init__(self, chat: ChatModel) -> None:
        super().__init__()
        self.writer = chat.network

    def forward(self, batch: Batch) -> Tensor:
        return answer_loss(self.writer, batch) * batch["weight"]


class LlmTask(Task):
    StoredSettings = LlmSettings

    def __init__(self, setup: TrainingSetup, settings: LlmTraining) -> None:
        super().__init__(setup, settings)
        self._settings, self._chat = settings, setup.base.chat
        self.network = _Network(self._chat)
        if settings.empty_lines and settings.answers != "symbolic":
            raise InputError("empty_lines is for symbolic answers.")
        self._datasets = [
            with_teachers_labels(dataset, setup.teaching)
            for dataset in setup.datasets
            if dataset.data.use != "names"
        ]
        names = [
            name
            for dataset in self._datasets
            for name in dataset.types
            if name not in dataset.data.unseen
        ]
        self.types = defined_types(names, setup.descriptions, setup.base_types)
        if settings.name_data_sets and not settings.conventions:
            self.stored_settings["conventions"] = self._datasets[0].family
        self._languages: list[str] = []
        self._shapes: list[tuple[tuple[str, ...], int]] = []
        self._tokens: list[tuple[list[int], list[int]]] = []
        self._unlearnt: list[list[int]] = []
        self._tokenise(self._sampled())
        usual_answer = sum(len(answer) for _, answer in self._tokens) / max(1, len(self._tokens))
        self._usual_answer_tokens = usual_answer * settings.batch_sentences

    def _sampled(self) -> list[Example]:
        lost: Counter[str] = Counter()
        random, examples = Random(self.setup.recipe.seed), []
        for dataset in self._datasets:
            available = list(self._examples(dataset, lost))
            repeats, fraction = divmod(dataset.data.repeat, 1)
            examples += available * int(repeats)
            examples += random.sample(available, round(fraction * len(available)))
        for reason, count in (+lost).items():
            self.setup.notify(f"Mentions that {reason}, which are not learnt: {count:,}.")
        limit = self._settings.most_sentences
        if not limit or limit >= len(examples):
            return examples
        if self._settings.favour_rare:
            return favouring_rare(examples, limit, random)
        return random.sample(examples, limit)

    def _examples(self, dataset: Dataset, lost: Counter[str]) -> Iterator[Example]:
        settings = self._settings
        if settings.name_data_sets:
            settings = settings.model_copy(update={"conventions": dataset.family})
        for document in dataset.documents:
            labelled = set(document.labelled_types or []) - set(dataset.data.unseen)
            if types := [entity_type for entity_type in self.types if entity_type.name in labelled]:
                yield from document_examples(document, types, settings, lost)

    def _tokenise(self, examples: list[Example]) -> None:
        """Stores the examples as tokens. Those that are too long are left out, with a notice."""
        limit = min(self._settings.max_tokens, self._chat.context_tokens)
        random = Random(self.setup.recipe.seed)
        for example in examples:
            prompt, types = example.prompt, example.types
            answer, unlearnt = self._answer(example, random)
            tokens = self._chat.prompt_tokens(prompt), answer
            if (length := sum(map(len, tokens))) <= limit:
                self._tokens.append(tokens)
                self._unlearnt.append(unlearnt)
                self._languages.append(language_of(prompt.system))
                # Prompts that begin with the same types share their opening in a batch.
                self._shapes.append((types if self._settings.types_first else (), length))
        if examples and not self._tokens:
            raise InputError(f"Every example is longer than {limit:,} tokens. Raise max_tokens.")
        if skipped := len(examples) - len(self._tokens):
            self.setup.notify(f"Examples over {limit:,} tokens, which are not learnt: {skipped:,}.")

    def _answer(self, example: Example, random: Random) -> tuple[list[int], list[int]]:
        """Its tokens, and the places of those that are not learnt, counted from the end.

        An empty line teaches the model to leave a line unmarked, and must not teach it to add one.
        """
        absent = (name for name in example.types if name not in example.marked_types)
        added = [name for name in absent if random.random() < self._settings.empty_lines]
        if not added:
            return self._chat.answer_tokens(example.answer), []
        answer, announcements = with_empty_lines(
            example.answer, example.sentence, example.types, added
        )
        tokens = self._chat.answer_tokens(answer)
        return tokens, [
            index - len(tokens)
            for index, start in enumerate(self._chat.token_starts(answer))
            if any(start in announcement for announcement in announcements)
        ]

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[int]]:
        return mixed_batches(self._languages, self._shapes, self._settings.batch_sentences, random)

    def parts(self, plan: list[int]) -> list[list[int]]:
        """Micro-batches of bounded size, each with one kind of prompt, to share its opening."""
        kinds, parts = defaultdict(list), []
        for index in plan:
            kinds[self._languages[index], self._shapes[index][0]].append(index)
        for indexes in kinds.values():
            opening = self._chat.opening_of([self._tokens[index][0] for index in indexes])
            width = max(self._shapes[index][1] for index in indexes) - len(opening)
            at_once = max(1, self.setup.recipe.batch_subwords // width)
            parts += [indexes[first : first + at_once] for first in range(0, len(indexes), at_once)]
        return parts

    def batch(self, plan: list[int], random: Random) -> Batch:
        """Every answer token weighs the same, whatever its batch.

        Batches are of similar length. With a plain mean, one of `None`s would count as much as one
        of full answers, and the model would learn to say `None`.
        """
        examples = [self._tokens[index] for index in plan]
        batch = answered_batch(self._chat, examples)
        for labels, index in zip(batch["labels"], plan, strict=True):
            labels[self._unlearnt[index]] = NO_LABEL
        return batch | {"weight": (batch["labels"] != NO_LABEL).sum() / self._usual_answer_tokens}

    def subwords_in(self, batch: Batch) -> int:
        return int(batch["attention_mask"].sum()) + len(batch["opening"])

    def is_encoder(self, parameter_name: str) -> bool:
        return True

    def head(self) -> Tensors:
        return {}

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        return self._measured(LocalLlmTagger(manifest, self._chat), dev)

    def measure_stored(self, folder: Path, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        if self.setup.recipe.qlora:
            # Loading it would bring back the base in full, for which there may be no room at all.
            return self.measure(Manifest.read(folder), dev)
        # A device that just holds one copy of the base has no room for a second.
        self.network.to("cpu")
        return self._measured(cast(LocalLlmTagger, load(folder)), dev) if dev else []

    def _measured(self, tagger: LocalLlmTagger, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        scores = []
        for dataset in dev:
            changes = {"conventions": dataset.family} if self._settings.name_data_sets else {}
            types = defined_types(dataset.types, self.setup.descriptions, self.types)
            wordings = {entity_type.name: [entity_type.description] for entity_type in types}
            scores += measure(tagger.with_settings(**changes), [dataset], wordings)
        return scores
