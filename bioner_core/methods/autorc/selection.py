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
from bioner_core.methods.autorc.training import ChildTask, RunResources
from bioner_core.models.manifest import MeasuredScore

Estimate = Callable[[Architecture, Sequence[Dataset]], list[MeasuredScore]]
FOUND, RANDOM = "search", "random"
_DRAWS_PER_SAMPLE = 20
_EVALUATIONS = 3


class Trial(NamedTuple):
    origin: str
    architecture: Architecture
    rate: float
    batch: int
    warmup_epochs: float


def distinct_samples(controller: Controller, count: int, random: Random) -> list[Architecture]:
    """`count` different valid architectures, or fewer if the controller hardly varies."""
    samples: list[Architecture] = []
    for _ in range(count * _DRAWS_PER_SAMPLE):
        drawn = canonical(controller.sample(random)[0])
        if features(drawn) and drawn not in samples:
            samples.append(drawn)
        if len(samples) == count:
            break
    return samples


def trial_task(resources: RunResources, trial: Trial, seed: int) -> tuple[ChildTask, Recipe]:
    torch.manual_seed(seed)
    epochs = resources.settings.final_epochs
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
    task = ChildTask(resources, trial.architecture, trial.batch)
    return task, resources.setup.recipe.model_copy(update=changes)


def select(
    resources: RunResources, controller: Controller, estimate: Estimate, follow_up: FollowUp
) -> Generator[Progress, None, Task]:
    """Rank the controller's proposals, train the finalists, and return the winner's task."""
    settings, seed, dev = resources.settings, resources.setup.recipe.seed, resources.setup.dev
    random = Random(f"{seed} selection")
    proposed = [
        (FOUND, architecture)
        for architecture in distinct_samples(controller, settings.candidates, random)
    ]
    baselines = [(name, BASELINES[name]) for name in settings.baselines]
    if not (ranked := [entry for entry in follow_up.entries() if entry["kind"] == "estimate"]):
        ranked = [
            {
                "kind": "estimate",
                "origin": origin,
                "architecture": architecture,
                "f1": _f1(estimate(architecture, dev)),
            }
            for origin, architecture in proposed + baselines
        ]
        follow_up.note(ranked)
    best = sorted(
        (entry for entry in ranked if entry["origin"] == FOUND), key=lambda entry: -entry["f1"]
    )
    uniform = distinct_samples(Controller(controller.space), settings.random_search, random)
    entrants = [(FOUND, entry["architecture"]) for entry in best[: settings.finalists]]
    grid = list(product(settings.trial_rates, settings.trial_batches, settings.trial_warmups))
    trials = [
        Trial(origin, architecture, *hyperparameters)
        for origin, architecture in entrants + baselines + [(RANDOM, sample) for sample in uniform]
        for hyperparameters in random.sample(grid, min(len(grid), settings.trials))
    ]
    return (yield from _best_of(trials, resources, follow_up))


def _best_of(
    trials: list[Trial], resources: RunResources, follow_up: FollowUp
) -> Generator[Progress, None, Task]:
    """The winner is one that the search found, even if a baseline did better."""
    settings, seed = resources.settings, resources.setup.recipe.seed
    scores = [entry["f1"] for entry in follow_up.entries() if entry["kind"] == "trained"]
    examples = len(resources.train.epoch(Random(0), batch=1, negatives=settings.negatives))
    step_counts = [
        math.ceil(settings.final_epochs * math.ceil(examples / trial.batch)) for trial in trials
    ]
    finalist_trials = sum(trial.origin == FOUND for trial in trials)
    for number, trial in list(enumerate(trials))[len(scores) :]:
        task, recipe = trial_task(resources, trial, seed)
        for progress in follow_up.train(task, recipe, f"trial-{number}"):
            yield replace(
                progress, step=sum(step_counts[:number]) + progress.step, steps=sum(step_counts)
            )
        f1 = _f1(task.measure(follow_up.manifest, resources.setup.dev))
        if number < finalist_trials and f1 > max(scores, default=-1):
            trained = {
                name: parameter
                for name, parameter in task.network.named_parameters()
                if parameter.requires_grad
            }
            with paths.replacing(follow_up.folder / f"winner-{number}.pt") as temporary:
                torch.save(trained, temporary)
        scores.append(f1)
        follow_up.note([{"kind": "trained", **trial._asdict(), "f1": f1}])
    number = max(range(finalist_trials), key=scores.__getitem__)
    winner, _ = trial_task(resources, trials[number], seed)
    weights = torch.load(
        follow_up.folder / f"winner-{number}.pt", map_location="cpu", weights_only=True
    )
    winner.network.load_state_dict(weights, strict=False)
    winner.network.to(follow_up.accelerator.device)
    return winner


def _f1(scores: Sequence[MeasuredScore]) -> float:
    return round(fmean(score.f1 for score in scores), 4)
