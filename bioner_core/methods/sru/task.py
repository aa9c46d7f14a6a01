"""Training an SRU model on one corpus, or on several that label different types."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import TypeVar

import torch
from pydantic import Field
from torch.nn.utils.rnn import pad_sequence

from bioner_core.learning.augment import Augmenter, AugmentSettings
from bioner_core.learning.base_model import LoadedBase
from bioner_core.learning.examples import Example, Excerpt, Labels, cut_documents, cut_windows
from bioner_core.learning.task import WindowTask
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.sru.actions import action_count, closing, opening, spans_to_rows
from bioner_core.methods.sru.memory import SlotUnit
from bioner_core.methods.sru.network import SruHead, SruNetwork
from bioner_core.methods.sru.settings import SruSettings
from bioner_core.methods.sru.tagger import SruTagger
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Tensors
from bioner_core.models.torch_encoder import Batch, windows_to_batch

Item = TypeVar("Item")


class SruTraining(SruSettings, AugmentSettings):
    latent_multiplier: int = Field(2, ge=1, description="Latent queries for each action.")
    half_window: int = Field(150, ge=1, description="Slots further off share one position.")
    alpha: float = Field(1, description="The weight of a slot's content against its position.")
    train_alpha: bool = False
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout on the input of the last layers.")
    unit_dropout: float = Field(0.2, ge=0, lt=1, description="Dropout on positions and latents.")
    equal_corpora: bool = Field(True, description="Draw from each corpus equally often.")
    naive_pooling: bool = Field(False, description="The baseline: unlabelled counts as negative.")


def draw_equally(corpora: Sequence[Sequence[Item]], random: Random) -> list[Item]:
    """As many draws as the mean corpus has items, with replacement. One corpus is taken whole."""
    if len(corpora) == 1:
        return list(corpora[0])
    draws = sum(map(len, corpora)) // len(corpora)
    return [random.choice(random.choice(corpora)) for _ in range(draws)]


class SruTask(WindowTask):
    StoredSettings = SruSettings

    def __init__(self, setup: TrainingSetup, settings: SruTraining) -> None:
        super().__init__(setup, settings)
        self._settings = settings
        self._labels = Labels.of(setup, for_each_corpus=not settings.naive_pooling)
        self.types = self._labels.types
        self.stored_settings["labels"] = self._labels.pairs
        self.texts = cut_documents(
            setup, self._labels, settings.max_subwords, nested=True, groups=range(len(self._labels))
        )
        self._augmenter = Augmenter(setup, self._labels, self.texts, settings)
        unit = SlotUnit(
            setup.base.encoder.width,
            action_count(len(self._labels)),
            latent_multiplier=settings.latent_multiplier,
            half_window=settings.half_window,
            alpha=settings.alpha,
            train_alpha=settings.train_alpha,
            dropout=settings.unit_dropout,
        )
        self.network = SruNetwork(setup.base.encoder, SruHead(unit, dropout=settings.dropout))
        self._keep_head(setup.base)

    def _keep_head(self, base: LoadedBase) -> None:
        """A base's head goes on learning if it has the same actions, and is of the same size."""
        if not base.manifest or base.method != "sru":
            return
        ours = self.network.head.state_dict()
        same_labels = SruSettings(**base.manifest.settings).labels == self._labels.pairs
        if same_labels and all(base.head[name].shape == ours[name].shape for name in ours):
            self.network.head.load_state_dict(
                {name: torch.tensor(tensor) for name, tensor in base.head.items()}
            )

    def epoch(self, random: Random) -> list[Excerpt]:
        max_subwords = self.max_subwords if self._settings.pack_sentences else 0
        excerpts = cut_windows(self.texts, random, max_subwords=max_subwords)
        if not self._settings.equal_corpora:
            return excerpts
        by_corpus = defaultdict(list)
        for excerpt in excerpts:
            by_corpus[self.texts[excerpt.text_index].dataset.family].append(excerpt)
        return draw_equally(list(by_corpus.values()), random) if excerpts else []

    def collate(self, examples: Sequence[Example], random: Random) -> Batch:
        examples = [self._augmenter.varied(example, random) for example in examples]
        batch = windows_to_batch(
            [self.subwords.window_input(example.words) for example in examples]
        )
        count = len(self._labels)
        rows = [
            spans_to_rows((span[:3] for span in example.spans), len(example.words), count)
            for example in examples
        ]
        # The actions of labels that an example's corpus does not mark. They are not penalised.
        foreign = torch.zeros(len(examples), action_count(count), dtype=torch.bool)
        for index, example in enumerate([] if self._settings.naive_pooling else examples):
            for label in set(range(count)) - set(example.text.gold_labels):
                foreign[index, [opening(label), closing(label)]] = True
        return batch | {
            "rows": pad_sequence([torch.from_numpy(matrix) for matrix in rows], batch_first=True),
            "row_counts": torch.tensor([len(matrix) for matrix in rows]),
            "word_counts": torch.tensor([len(example.words) for example in examples]),
            "foreign": foreign,
        }

    def head(self) -> Tensors:
        return {
            name: tensor.float().cpu().numpy()
            for name, tensor in self.network.head.state_dict().items()
        }

    def tagger(self, manifest: Manifest, encoder: Encoder) -> SruTagger:
        return SruTagger(manifest, encoder, self.head())
