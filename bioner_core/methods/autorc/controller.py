"""The controller, which makes an architecture's decisions in order and learns by REINFORCE."""

from collections.abc import Callable, Sequence
from random import Random

import torch
from torch import Tensor, nn

from bioner_core.methods.autorc.space import Architecture, Space

_WIDTH = 100
_BASELINE_DECAY = 0.95


class Controller(nn.Module):
    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space
        sizes = [len(space.choices[name]) for name in space.free]
        self.cell = nn.LSTMCell(_WIDTH, _WIDTH)
        self.outputs = nn.ModuleList(nn.Linear(_WIDTH, size) for size in sizes)
        self.inputs = nn.ModuleList(nn.Embedding(size, _WIDTH) for size in sizes)
        # From zero, so that an untrained controller is exactly random search.
        for parameter in self.outputs.parameters():
            nn.init.zeros_(parameter)

    def _walk(self, pick: Callable[[str, list[float]], int]) -> tuple[Architecture, Tensor]:
        """Make each decision with `pick`. Returns the architecture and its log-probability."""
        chosen, log_probability, state, previous_choice = (
            {},
            torch.zeros(()),
            None,
            torch.zeros(_WIDTH),
        )
        for name, output, embedding in zip(self.space.free, self.outputs, self.inputs, strict=True):
            state = self.cell(previous_choice, state)
            scores = output(state[0]).log_softmax(0)
            index = pick(name, scores.exp().tolist())
            chosen[name], log_probability = (
                self.space.choices[name][index],
                log_probability + scores[index],
            )
            previous_choice = embedding(torch.tensor(index))
        return self.space.completed(chosen), log_probability

    @torch.no_grad()
    def sample(self, random: Random) -> tuple[Architecture, dict[str, list[float]]]:
        """An architecture, and each decision's probabilities given the decisions before it."""
        by_decision = {}

        def pick(name: str, probabilities: list[float]) -> int:
            by_decision[name] = probabilities
            return random.choices(range(len(probabilities)), probabilities)[0]

        return self._walk(pick)[0], by_decision

    @torch.no_grad()
    def likeliest(self) -> Architecture:
        return self._walk(lambda name, probabilities: probabilities.index(max(probabilities)))[0]

    def log_probability(self, architecture: Architecture) -> Tensor:
        return self._walk(lambda name, _: self.space.choices[name].index(architecture[name]))[1]


def reinforce_loss(log_probability: Tensor, reward: float, baseline: float) -> Tensor:
    """Lowering it makes an architecture likelier if its reward beat the baseline."""
    return -(reward - baseline) * log_probability


def moved_baseline(baseline: float, reward: float) -> float:
    return _BASELINE_DECAY * baseline + (1 - _BASELINE_DECAY) * reward


def batch_reward(gold: Sequence[int], predicted: Sequence[int]) -> float:
    """F1 without label 0, which is no relation; or accuracy, where there is no positive."""
    correct = [label for label, guess in zip(gold, predicted, strict=True) if label == guess]
    if not any(gold):
        return len(correct) / len(gold)
    return 2 * sum(map(bool, correct)) / (sum(map(bool, gold)) + sum(map(bool, predicted)))


class Learner:
    """A controller with its optimiser and its moving average of rewards."""

    def __init__(self, space: Space, learning_rate: float) -> None:
        self.controller = Controller(space)
        self.baseline: float | None = None
        self.optimizer = torch.optim.Adam(self.controller.parameters(), learning_rate)

    def observe(self, architecture: Architecture, reward: float, *, warming_up: bool) -> None:
        """Learns from one architecture's reward. While warming up, only the baseline moves."""
        baseline = reward if self.baseline is None else self.baseline
        if not warming_up and self.controller.space.free:
            reinforce_loss(
                self.controller.log_probability(architecture), reward, baseline
            ).backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
        self.baseline = moved_baseline(baseline, reward)
