"""The search: children share weights, and a controller learns which to propose."""

from collections.abc import Generator, Sequence
from random import Random
from typing import Any, cast

from torch import Tensor, nn

from bioner_core.errors import InputError
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.follow_up import FollowUp, TaskWithFollowUp
from bioner_core.learning.records import Entry
from bioner_core.learning.task import Progress, Task
from bioner_core.methods.autorc.controller import Learner, batch_reward
from bioner_core.methods.autorc.network import Child
from bioner_core.methods.autorc.selection import select
from bioner_core.methods.autorc.space import Architecture, Space, features
from bioner_core.methods.autorc.training import AutoRcTask, RunResources
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.torch_encoder import Batch

_REWARD_BATCHES = 4
_MAX_INVALID_IN_A_ROW = 1000


class SharedWeights(nn.Module):
    """Copies of the encoder and classifier, with one set of poolers. One child is in training."""

    def __init__(self, resources: RunResources, space: Space) -> None:
        super().__init__()
        self.resources, settings = resources, resources.settings
        families = dict.fromkeys(map(self._family, space.choices["identification"]))
        self._families = [family for family in families for _ in range(settings.copies)]
        poolers = resources.poolers(apart=settings.heterogeneous)
        self.copies = nn.ModuleList(resources.child(poolers) for _ in self._families)
        self.architecture: Architecture = {}
        self.copy = 0

    def _family(self, identification: object) -> bool:
        """Whether such children use the copies for placeholders, which see very different input."""
        return self.resources.settings.heterogeneous and identification == "entity_tokens"

    def copies_for(self, architecture: Architecture) -> list[int]:
        family = self._family(architecture["identification"])
        return [index for index, copy_family in enumerate(self._families) if copy_family == family]

    @property
    def child(self) -> Child:
        return self.at(self.copy)

    def at(self, copy: int) -> Child:
        return cast(Child, self.copies[copy])

    def forward(self, batch: Batch) -> Tensor:
        return self.resources.loss(self.child, self.architecture, batch["examples"].tolist())


class SearchTask(AutoRcTask, TaskWithFollowUp):
    network: SharedWeights

    def __init__(self, resources: RunResources, space: Space) -> None:
        settings = resources.settings
        super().__init__(resources, settings.batch_pairs)
        held_out = [resources.examples_of(dataset) for dataset in resources.setup.dev]
        self._reward_examples = [examples for examples in held_out if examples.labels]
        if not self._reward_examples:
            raise InputError(
                "A search needs development examples. Give more data, or --set dev=FILE"
            )
        if resources.setup.processes > 1:
            raise InputError(
                "A search runs on one device. Several can train the architecture found."
            )
        self.network = SharedWeights(resources, space)
        self.learner = Learner(space, settings.controller_rate)
        epoch_steps = len(self.batches(Random(0), batch_subwords=0))
        self._warm_steps = settings.search_warmup * epoch_steps
        self._children = 0
        self._probabilities: dict[str, list[float]] = {}
        self._next_child(warming_up=bool(self._warm_steps))
        self.record_header = {
            "use": resources.use,
            "choices": {name: space.choices[name] for name in space.free},
            "size": space.size,
            "seed": resources.setup.recipe.seed,
            "examples": len(resources.train.labels),
            "warm_steps": self._warm_steps,
            "data": [dataset.name for dataset in resources.setup.datasets],
        }

    def _random(self, purpose: str) -> Random:
        return Random(f"{self.setup.recipe.seed} {purpose} {self._children}")

    def _next_child(self, *, warming_up: bool) -> list[Entry]:
        """Sample the next child to train, and return the record's entries for those skipped.

        A child with no features is invalid: it is not trained, and gets a reward of 0.
        """
        entries: list[Entry] = []
        for _ in range(_MAX_INVALID_IN_A_ROW):
            self._children += 1
            architecture, self._probabilities = self.learner.controller.sample(
                self._random("child")
            )
            self.network.architecture = architecture
            self.network.copy = self._random("copy").choice(self.network.copies_for(architecture))
            if features(architecture):
                return entries
            entries.append(self._rewarded(0, warming_up=warming_up))
        raise InputError("No architecture in this space gives the classifier anything.")

    def _rewarded(self, reward: float, *, warming_up: bool) -> Entry:
        self.learner.observe(self.network.architecture, reward, warming_up=warming_up)
        return {
            "kind": "child",
            "architecture": self.network.architecture,
            "copy": self.network.copy,
            "reward": round(reward, 3),
            "probabilities": [
                [round(probability, 2) for probability in decision]
                for decision in self._probabilities.values()
            ],
        }

    def after_step(self, step: int) -> list[Entry]:
        settings, network = self.resources.settings, self.network
        if step % settings.child_batches:
            return []
        examples = (random := self._random("reward")).choice(self._reward_examples)
        count = len(examples.labels)
        drawn = sorted(
            random.sample(range(count), min(count, _REWARD_BATCHES * settings.batch_pairs))
        )
        predicted = self.resources.predicted(network.child, network.architecture, examples, drawn)
        reward = batch_reward([examples.labels[index] for index in drawn], predicted)
        warming_up = step <= self._warm_steps
        return [
            self._rewarded(reward, warming_up=warming_up),
            *self._next_child(warming_up=warming_up),
        ]

    def estimate(self, architecture: Architecture, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        """Score with the shared weights. Always the first copy, so that estimates compare."""
        child = self.network.at(self.network.copies_for(architecture)[0])
        return [self.resources.score(child, architecture, dataset) for dataset in dev]

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        likeliest = self.learner.controller.likeliest()
        return self.estimate(likeliest if features(likeliest) else self.network.architecture, dev)

    def state(self) -> dict[str, Any]:
        learner, network = self.learner, self.network
        return {
            "controller": learner.controller.state_dict(),
            "optimizer": learner.optimizer.state_dict(),
            "search": [learner.baseline, self._children, self._probabilities],
            "child": [network.architecture, network.copy],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.learner.controller.load_state_dict(state["controller"])
        self.learner.optimizer.load_state_dict(state["optimizer"])
        self.learner.baseline, self._children, self._probabilities = state["search"]
        self.network.architecture, self.network.copy = state["child"]

    def conclude(self, follow_up: FollowUp) -> Generator[Progress, None, Task]:
        return select(self.resources, self.learner.controller, self.estimate, follow_up)
