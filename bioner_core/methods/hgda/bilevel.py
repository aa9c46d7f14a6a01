"""First-order bilevel optimisation with hardness weights, for any model's named parameters."""

import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from bioner_core.methods.hgda.hardness import hardness_weights

Parameters = dict[str, Tensor]
GROUPS = ("encoder", "decoder", "classifier")
"""The paper's theta, phi and omega. A parameter's name begins with its group."""


def group_of(parameter_name: str) -> str:
    return parameter_name.partition(".")[0]


def rate_scale(k: int) -> float:
    """The paper's factor on every learning rate, for episodes of `k` support sentences."""
    return math.sqrt(k / 32)


def group_losses(tagging: float, domain: float, domain_weight: float) -> dict[str, float]:
    return dict(zip(GROUPS, (tagging + domain_weight * domain, tagging, domain), strict=True))


def gradients(loss: Tensor, parameters: Parameters) -> Parameters:
    values = torch.autograd.grad(loss, list(parameters.values()), materialize_grads=True)
    # Autocast would otherwise keep a copy of every episode's weights until the step ends.
    torch.clear_autocast_cache()
    return dict(zip(parameters, values, strict=True))


def adapted(
    shared: Parameters,
    support_loss: Callable[[Parameters], Tensor],
    *,
    steps: int,
    rates: Mapping[str, float],
    clip: float,
) -> Parameters:
    """A copy after `steps` of SGD, with a learning rate for each group. Detached from `shared`."""
    parameters = {name: tensor.detach().requires_grad_() for name, tensor in shared.items()}
    for _ in range(steps):
        step_gradients = gradients(support_loss(parameters), parameters)
        norm = torch.nn.utils.get_total_norm(step_gradients.values()).item()
        scale = clip / max(norm, clip)
        stepped = {}
        for name, parameter in parameters.items():
            rate = scale * rates[group_of(name)]
            stepped[name] = parameter.detach().add(step_gradients[name], alpha=-rate)
        parameters = {name: tensor.requires_grad_() for name, tensor in stepped.items()}
    return parameters


class WeightedGradient:
    """A running mean of the episodes' gradients, each weighted by its share of its group's loss."""

    def __init__(self) -> None:
        self.mean: Parameters = {}
        self._losses: dict[str, list[float]] = {group: [] for group in GROUPS}

    def add(self, episode_gradients: Parameters, losses: Mapping[str, float]) -> None:
        """Adds one episode's gradients to the running mean, weighted by its losses."""
        for group, so_far in self._losses.items():
            so_far.append(losses[group])
        shares = {group: self.weights(group)[-1] for group in GROUPS}
        for name, gradient in episode_gradients.items():
            self.mean[name] = self.mean.get(name, gradient).lerp(gradient, shares[group_of(name)])

    def weights(self, group: str) -> list[float]:
        return hardness_weights(self._losses[group])

    def as_loss(self, shared: Parameters, value: float) -> Tensor:
        """A loss of this value whose gradient is the mean, so any training loop can apply it."""
        product = torch.stack(
            [(shared[name] * gradient).sum() for name, gradient in self.mean.items()]
        ).sum()
        return product - product.detach() + value
