"""The evaluation phase: rank the controller's proposals, and train the best from the base.

Baselines and random architectures are trained in the same way, for comparison. Every result goes
into the run's record, from which a resumed run learns what is done.
"""

import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import product
from random import Random
from statistics import fmean
from typing import NamedTuple

import torch

from bioner_core import paths
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.follow_up import FollowUp
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.task import Progress, Task
from bioner_core.methods.autorc.controller import Controller
from bioner_core.methods.autorc.space import BASELINES, Architecture, canonical, features
from bioner_core.methods.autorc.training import ChildTask, Material
from bioner_core.models.manifest import MeasuredScore

Estimate = Callable[[Architecture, Sequence[Dataset]], list[MeasuredScore]]
FOUND, RANDOM = "search", "random"
_DRAWS_FOR_EACH = 20
_EVALUATIONS = 3


class Trial(NamedTuple):
    origin: str
    architecture: Architecture
    rate: float
    batch: int
    warmup_epochs: float


def distinct_samples(controller: Controller, count: int, random: Random) -> list[Architecture]:
    """Fewer, if the controller hardly varies."""
    found: list[Architecture] = []
    for _ in range(count * _DRAWS_FOR_EACH):
        drawn = canonical(controller.sample(random)[0])
        if features(drawn) and drawn not in found:
            found.append(drawn)
        if len(found) == count:
            break
    return found


def trial_task(material: Material, trial: Trial, seed: int) -> tuple[ChildTask, Recipe]:
    torch.manual_seed(seed)
    epochs = material.settings.final_epochs
    changes = {
        "seed": seed,
        "epochs": epochs,
        "max_steps": None,
        "learning_rate": trial.rate,
        "warmup": min(0.5, trial.warmup_epochs / epochs),
        "decay": True,
        "keep": "best",
        "evaluations": min(_EVALUATIONS, math.ceil(epochs / 2)),
    }
    task = ChildTask(material, trial.architecture, trial.batch)
    return task, material.setup.recipe.model_copy(update=changes)


def select(
    material: Material, controller: Controller, estimate: Estimate, follow_up: FollowUp
) -> Generator[Progress, None, Task]:
    settings, seed, dev = material.settings, material.setup.recipe.seed, material.setup.dev
    random = Random(f"{seed} selection")
    proposed = [(FOUND, own) for own in distinct_samples(controller, settings.candidates, random)]
    others = [(name, BASELINES[name]) for name in settings.baselines]
    if not (ranked := [own for own in follow_up.entries() if own["kind"] == "estimate"]):
        ranked = [
            {
                "kind": "estimate",
                "origin": origin,
                "architecture": own,
                "f1": _f1(estimate(own, dev)),
            }
            for origin, own in proposed + others
        ]
        follow_up.note(ranked)
    best = sorted((own for own in ranked if own["origin"] == FOUND), key=lambda own: -own["f1"])
    uniform = distinct_samples(Controller(controller.space), settings.random_search, random)
    entrants = [(FOUND, own["architecture"]) for own in best[: settings.finalists]]
    grid = list(product(settings.trial_rates, settings.trial_batches, settings.trial_warmups))
    trials = [
        Trial(origin, architecture, *chosen)
        for origin, architecture in entrants + others + [(RANDOM, own) for own in uniform]
        for chosen in random.sample(grid, min(len(grid), settings.trials))
    ]
    return (yield from _best_of(trials, material, follow_up))


def _best_of(
    trials: list[Trial], material: Material, follow_up: FollowUp
) -> Generator[Progress, None, Task]:
    """The winner is one that the search found, even if a baseline did better."""
    settings, seed = material.settings, material.setup.recipe.seed
    scores = [own["f1"] for own in follow_up.entries() if own["kind"] == "trained"]
    examples = len(material.train.epoch(Random(0), batch=1, negatives=settings.negatives))
    sizes = [math.ceil(settings.final_epochs * math.ceil(examples / own.batch)) for own in trials]
    found = sum(trial.origin == FOUND for trial in trials)
    for number, trial in list(enumerate(trials))[len(scores) :]:
        task, recipe = trial_task(material, trial, seed)
        for progress in follow_up.train(task, recipe, f"trial-{number}"):
            yield replace(progress, step=sum(sizes[:number]) + progress.step, steps=sum(sizes))
        f1 = _f1(task.measure(follow_up.manifest, material.setup.dev))
        if number < found and f1 > max(scores, default=-1):
            trained = {n: p for n, p in task.network.named_parameters() if p.requires_grad}
            with paths.replacing(follow_up.folder / f"winner-{number}.pt") as temporary:
                torch.save(trained, temporary)
        scores.append(f1)
        follow_up.note([{"kind": "trained", **trial._asdict(), "f1": f1}])
    number = max(range(found), key=scores.__getitem__)
    winner, _ = trial_task(material, trials[number], seed)
    weights = torch.load(
        follow_up.folder / f"winner-{number}.pt", map_location="cpu", weights_only=True
    )
    winner.network.load_state_dict(weights, strict=False)
    return winner


def _f1(scores: Sequence[MeasuredScore]) -> float:
    return round(fmean(score.f1 for score in scores), 4)
