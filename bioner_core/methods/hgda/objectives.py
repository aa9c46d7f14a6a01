"""What the training loop minimises, in meta-training and in adapting."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call

from bioner_core.methods.hgda.bilevel import (
    GROUPS,
    Parameters,
    WeightedGradient,
    adapted,
    gradients,
    group_losses,
)
from bioner_core.methods.hgda.episodes import Episode, Source, to_episode
from bioner_core.methods.hgda.network import ModelOutput, SentenceModel
from bioner_core.methods.hgda.sentences import Sentence
from bioner_core.methods.hgda.settings import HgdaTraining
from bioner_core.models.torch_encoder import Batch


class Objective(nn.Module):
    def __init__(self, model: SentenceModel, chains: Mapping[str, int]) -> None:
        super().__init__()
        self.model, self.chains = model, chains

    @property
    def encoder(self) -> nn.Module:
        return self.model.encoder


class Adapting(Objective):
    def __init__(
        self, model: SentenceModel, chains: Mapping[str, int], sentences: Sequence[Sentence]
    ) -> None:
        super().__init__(model, chains)
        self.sentences = sentences

    def forward(self, batch: Batch) -> Tensor:
        output: ModelOutput = self.model(
            [self.sentences[index] for index in batch["drawn"].tolist()], self.chains
        )
        return output.tagging


class Outcome(NamedTuple):
    episode: Episode
    support: ModelOutput | None
    """Before any inner step."""
    query: ModelOutput
    """After the last."""


class MetaTraining(Objective):
    def __init__(
        self,
        model: SentenceModel,
        chains: Mapping[str, int],
        sources: Sequence[Source],
        settings: HgdaTraining,
        *,
        inner_rates: Mapping[str, float],
        clip: float,
    ) -> None:
        super().__init__(model, chains)
        self.sources, self._settings = sources, settings
        self._inner_rates, self._clip = inner_rates, clip
        self.outcomes: list[Outcome] = []
        self.weights: dict[str, list[float]] = {}

    def forward(self, batch: Batch) -> Tensor:
        drawn = zip(batch["sources"].tolist(), batch["drawn"].tolist(), strict=True)
        episodes = [to_episode(self.sources[source], indexes) for source, indexes in drawn]
        # The gradients are taken here, out of reach of the loss scaling that fp16 needs.
        device = batch["drawn"].device.type
        is_fp16 = torch.get_autocast_dtype(device) == torch.float16
        with torch.autocast(device, enabled=False) if is_fp16 else nullcontext():
            return self.loss(episodes)

    def loss(self, episodes: Sequence[Episode]) -> Tensor:
        """Its value is the mean tagging loss on the queries; its gradient is the weighted one."""
        combined, self.outcomes = WeightedGradient(), []
        for episode in episodes:
            parameters, outcome = self.play(episode)
            tagging, domain = outcome.query.tagging, outcome.query.domain
            losses = group_losses(tagging.item(), domain.item(), self._settings.domain_weight)
            is_uniform = self._settings.weights == "uniform"
            combined.add(
                gradients(tagging + domain, parameters),
                dict.fromkeys(GROUPS, 1) if is_uniform else losses,
            )
            self.outcomes.append(outcome)
        self.weights = {group: combined.weights(group) for group in GROUPS}
        value = fmean(outcome.query.tagging.item() for outcome in self.outcomes)
        return combined.as_loss(self._shared(), value)

    @torch.enable_grad()
    def play(self, episode: Episode) -> tuple[Parameters, Outcome]:
        """Adapt a copy of the model to the support, and read the query with it."""
        name, support = episode.source.domain, []
        labels = {name: self.chains[name]}, list(self.chains).index(name)

        def read(parameters: Parameters, sentences: list[Sentence]) -> ModelOutput:
            output: ModelOutput = functional_call(self.model, parameters, (sentences, *labels))
            return output

        def support_loss(parameters: Parameters) -> Tensor:
            support.append(output := read(parameters, episode.support))
            return output.tagging + output.domain

        steps = self._settings.inner_steps
        parameters = adapted(
            self._shared(), support_loss, steps=steps, rates=self._inner_rates, clip=self._clip
        )
        return parameters, Outcome(
            episode, support[0] if support else None, read(parameters, episode.query)
        )

    def _shared(self) -> Parameters:
        return {
            name: parameter
            for name, parameter in self.model.named_parameters()
            if parameter.requires_grad
        }
