"""Meta-training on episodes of several types, or adapting to a few sentences of new ones."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch

from bioner_core.errors import InputError, ModelError
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.examples import Labels
from bioner_core.learning.measuring import measure
from bioner_core.learning.records import Entry
from bioner_core.learning.task import Task
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.hgda import episodes
from bioner_core.methods.hgda.bilevel import GROUPS, rate_scale
from bioner_core.methods.hgda.bilstm import BiLstmEncoder
from bioner_core.methods.hgda.entries import to_entries
from bioner_core.methods.hgda.first_fit import fit_decoder
from bioner_core.methods.hgda.network import Decoder, Reader, SentenceModel, TransformerReader
from bioner_core.methods.hgda.objectives import Adapting, MetaTraining
from bioner_core.methods.hgda.sentences import Sentence, labelled_sentences
from bioner_core.methods.hgda.settings import ANY_ENTITY, HgdaSettings, HgdaTraining
from bioner_core.methods.hgda.tagger import HgdaTagger, bilstm_vectors, transformer_vectors
from bioner_core.methods.hgda.word_vectors import read_word_vectors
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.quantisation import Tensors
from bioner_core.models.torch_encoder import Batch
from bioner_core.models.torch_runtime import TorchRuntime


def make_task(setup: TrainingSetup, settings: HgdaTraining) -> "HgdaTask":
    return (MetaTask if settings.stage == "meta" else AdaptTask)(setup, settings)


class HgdaTask(Task):
    """What the two stages share."""

    StoredSettings = HgdaSettings

    def __init__(self, setup: TrainingSetup, settings: HgdaTraining) -> None:
        super().__init__(setup, settings)
        self._settings = settings
        self.types = Labels.of(setup).types

    def _model(self, sentences: Sequence[Sentence], domains: int) -> SentenceModel:
        """A decoder on the base's transformer, or else on a stored or a new BiLSTM."""
        base, settings = self.setup.base, self._settings
        encoder: Any
        read: Reader
        if base.pretrained:
            encoder, read = base.encoder, TransformerReader(base, settings.max_subwords)
        else:
            encoder = BiLstmEncoder.from_stored(base.head) if base.head else self._bilstm(sentences)
            encoder.dropout.p = settings.dropout
            read = partial(_read_with_bilstm, encoder)
        if settings.word_vectors and (base.pretrained or base.head):
            raise ModelError("word_vectors are for a new BiLSTM, whose base is “none”.")
        self._read = read
        decoder = Decoder(encoder.width, len(self.types))
        if settings.keep_decoder:
            self._copy_base_decoder(decoder)
        return SentenceModel(
            encoder,
            read,
            decoder,
            domains=domains,
            crf=settings.crf,
            dropout=settings.dropout,
            domain_weight=settings.domain_weight * (-1 if settings.adversarial else 1),
        )

    def _bilstm(self, sentences: Sequence[Sentence]) -> BiLstmEncoder:
        file = self._settings.word_vectors
        vectors = read_word_vectors(Path(file).expanduser(), self.setup.notify) if file else {}
        return BiLstmEncoder.new((sentence.segments for sentence in sentences), vectors)

    @torch.no_grad()
    def _copy_base_decoder(self, decoder: Decoder) -> None:
        """A type starts from the base's chain of its name, or else from the mean of the chains."""
        base = self.setup.base
        if not base.manifest or base.method != "hgda":
            raise ModelError("keep_decoder needs an HGDA model as base.")
        known = [entity_type.name for entity_type in base.manifest.types]
        for name, parameter in decoder.named_parameters():
            stored = torch.tensor(base.head[f"decoder.{name}"])
            for row, entity_type in zip(parameter, self.types, strict=True):
                row.copy_(
                    stored[known.index(entity_type.name)]
                    if entity_type.name in known
                    else stored.mean(0)
                )

    def _size(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        """How many sub-words the sentences have, or words for a BiLSTM."""
        if not isinstance(self._read, TransformerReader):
            return torch.tensor(sum(map(len, sentences)))
        return torch.tensor(
            sum(
                len(window.ids)
                for sentence in sentences
                for window, _ in self._read.windows(sentence)
            )
        )

    def subwords_in(self, batch: Batch) -> int:
        return int(batch["subwords"])

    def is_encoder(self, parameter_name: str) -> bool:
        return parameter_name.startswith("model.encoder.")

    def head(self) -> Tensors:
        encoder, decoder = self.network.encoder, self.network.model.decoder
        state = {
            f"decoder.{name}": tensor.cpu().numpy() for name, tensor in decoder.state_dict().items()
        }
        return state | (encoder.to_stored() if isinstance(encoder, BiLstmEncoder) else {})


def _read_with_bilstm(encoder: BiLstmEncoder, sentences: Sequence[Sentence]) -> torch.Tensor:
    words: torch.Tensor = encoder([sentence.segments.word_texts() for sentence in sentences])
    return words


class AdaptTask(HgdaTask):
    network: Adapting

    def __init__(self, setup: TrainingSetup, settings: HgdaTraining) -> None:
        super().__init__(setup, settings)
        datasets = (dataset for dataset in setup.datasets if dataset.data.use == "labels")
        sentences = labelled_sentences(
            (document for dataset in datasets for document in dataset.documents), setup.notify
        )
        if not any(spans for sentence in sentences for spans in sentence.spans.values()):
            raise InputError("No sentence holds a mention, so there is nothing to adapt to.")
        chains = {entity_type.name: index for index, entity_type in enumerate(self.types)}
        model = self._model(sentences, 0)
        if settings.decoder_penalty and not settings.keep_decoder:
            fit_decoder(model.eval().decoder, self._read, sentences, chains, settings)
        self.network = Adapting(model, chains, sentences)
        if settings.scaled_rates:
            self.rate_factor = rate_scale(min(len(sentences), settings.batch_sentences))

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[int]]:
        order = random.sample(range(count := len(self.network.sentences)), count)
        parts = math.ceil(count / self._settings.batch_sentences)
        return [order[part::parts] for part in range(parts)]

    def batch(self, plan: list[int], random: Random) -> Batch:
        sentences = [self.network.sentences[index] for index in plan]
        return {"drawn": torch.tensor(plan), "subwords": self._size(sentences)}

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        trained = self.network.encoder
        if isinstance(trained, BiLstmEncoder):
            vectors = partial(bilstm_vectors, trained)
        else:
            encoder = Encoder(self.setup.base.subwords, TorchRuntime(trained))
            vectors = partial(transformer_vectors, encoder, self._settings.max_subwords)
        return measure(HgdaTagger(manifest, vectors, self.head()), dev, {})


class MetaTask(HgdaTask):
    network: MetaTraining

    def __init__(self, setup: TrainingSetup, settings: HgdaTraining) -> None:
        super().__init__(setup, settings)
        sources = episodes.to_sources(
            setup.datasets, setup.notify, entities_only=settings.entities_only
        )
        episodes.check_sources(sources, settings.k, setup.notify)
        is_shared, recipe = settings.decoder == "shared", setup.recipe
        chains = {
            entity_type.name: 0 if is_shared else index
            for index, entity_type in enumerate(self.types)
        }
        self.types = [ANY_ENTITY] if is_shared else self.types
        self.rate_factor = rate_scale(settings.k) if settings.scaled_rates else 1
        head_rate = settings.inner_head_rate or recipe.head_learning_rate
        rates = (settings.inner_rate or recipe.learning_rate, head_rate, head_rate)
        self.network = MetaTraining(
            self._model(
                [sentence for source in sources for sentence in source.sentences], len(chains)
            ),
            chains,
            sources,
            settings,
            inner_rates={
                group: rate * self.rate_factor for group, rate in zip(GROUPS, rates, strict=True)
            },
            clip=recipe.gradient_clip,
        )
        self.record_header = {
            "domains": list(chains),
            **settings.model_dump(include={"k", "episodes", "weights", "entities_only"}),
            "domain_weight": settings.domain_weight,
        }

    def batches(self, random: Random, *, batch_subwords: int) -> range:
        return range(self._settings.iterations)

    def batch(self, plan: int, random: Random) -> Batch:
        sources, settings = self.network.sources, self._settings
        chosen = [episodes.choose_source(sources, random) for _ in range(settings.episodes)]
        drawn = [episodes.draw_sentences(sources[index], settings.k, random) for index in chosen]
        played = [
            episodes.to_episode(sources[index], indexes)
            for index, indexes in zip(chosen, drawn, strict=True)
        ]
        read = [
            sentence
            for episode in played
            for sentence in episode.support * settings.inner_steps + episode.query
        ]
        return {
            "sources": torch.tensor(chosen),
            "drawn": torch.tensor(drawn),
            "subwords": self._size(read),
        }

    def after_step(self, step: int) -> list[Entry]:
        return list(to_entries(self.network.outcomes, self.network.weights))

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        """F1 on the queries of the same episodes each time, after adapting to their support."""
        sources = episodes.to_sources(dev, lambda notice: None, entities_only=False)
        return [
            self._score(source)
            for source in sources
            if source.domain in self.network.chains and len(source.sentences) > 1
        ]

    def measure_stored(self, folder: Path, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        return self.measure(Manifest.read(folder), dev)

    def _score(self, source: episodes.Source) -> MeasuredScore:
        """Adapts to a few of the source's sentences and tags others, over several episodes."""
        random, counts = Random(source.name), Counter[str]()
        shots = min(self._settings.k, len(source.sentences) // 2)
        for _ in range(self._settings.dev_episodes):
            episode = episodes.to_episode(source, episodes.draw_sentences(source, shots, random))
            # cuDNN differentiates an LSTM only in training mode.
            with torch.backends.cudnn.flags(enabled=False):
                _, outcome = self.network.play(episode)
                predicted = outcome.query.spans()
            for sentence, spans in zip(episode.query, predicted, strict=True):
                gold = sentence.spans[source.domain]
                counts.update(gold=len(gold), found=len(spans), right=len(spans.keys() & gold))
        sentences = shots * self._settings.dev_episodes
        return MeasuredScore.of_counts(f"episodes of {source.name}", sentences, **counts)
