"""The training loop. Randomness comes from the seed and step, so resuming changes nothing."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState
from accelerate.utils import DistributedDataParallelKwargs, InitProcessGroupKwargs, gather_object
from torch.utils.data import DataLoader
from transformers import PreTrainedModel

from bioner_core import paths
from bioner_core.errors import BionerError, ModelError
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.records import RECORD_FILE, add_entries, open_record
from bioner_core.learning.task import Progress, Task
from bioner_core.models.devices import fastest_precision, training_device
from bioner_core.models.torch_encoder import Batch

_REPORT_SECONDS = 2
# The other processes wait while the first evaluates. By default they give up after ten minutes.
_LONGEST_EVALUATION = timedelta(hours=12)
# However few the examples, reading them more often than this teaches nothing more.
_MAX_EPOCHS_FOR_LEAST_STEPS = 40


class TrainingStopped(BionerError):
    """Training was asked to stop, and has written a checkpoint."""


def make_accelerator(recipe: Recipe) -> Accelerator:
    device = training_device()
    precision = fastest_precision(device) if recipe.precision == "auto" else recipe.precision
    precision = precision.replace("fp32", "no")
    # accelerate keeps one precision for the whole process, which may train more than once.
    if AcceleratorState._shared_state.get("_mixed_precision", precision) != precision:
        AcceleratorState._reset_state()
    if device.startswith("cuda:"):
        # accelerate takes whichever GPU is the current one.
        torch.cuda.set_device(device)
    return Accelerator(
        cpu=device == "cpu",
        mixed_precision=precision,
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),
            InitProcessGroupKwargs(timeout=_LONGEST_EVALUATION),
        ],
    )


class _Batches(torch.utils.data.Dataset[list[Batch]]):
    def __init__(self, task: Task, plan: Sequence[Any], seed: int) -> None:
        self._task, self._plan, self._seed = task, plan, seed

    def __getitem__(self, index: int) -> list[Batch]:
        random = Random(f"{self._seed} batch {index}")
        return [self._task.batch(part, random) for part in self._task.parts(self._plan[index])]


class Loop:
    """Trains a task's network, and leaves it at the checkpoint with the best development score."""

    def __init__(
        self,
        task: Task,
        recipe: Recipe,
        accelerator: Accelerator,
        *,
        checkpoint: Path,
        evaluate: Callable[[], dict[str, float]],
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._task, self._recipe, self._accelerator = task, recipe, accelerator
        self._checkpoint, self._evaluate, self._should_stop = checkpoint, evaluate, should_stop
        self._plan = self._planned()
        self._schedule_steps = math.ceil(len(self._plan) / accelerator.num_processes)
        self.steps = min(self._schedule_steps, recipe.max_steps or self._schedule_steps)
        task.network.to(accelerator.device)
        if accelerator.device.type == "cpu" and accelerator.mixed_precision == "bf16":
            # There, PyTorch's fused attention takes four times as long as the plain one.
            for module in task.network.modules():
                if isinstance(module, PreTrainedModel):
                    module.set_attn_implementation("eager")
        self._trained = {
            name: parameter
            for name, parameter in task.network.named_parameters()
            if parameter.requires_grad
        }
        self._network, self._optimizer = accelerator.prepare(task.network, self._make_optimizer())
        self.step = 0
        self._best_score = -math.inf
        self._best: dict[str, torch.Tensor] = {}
        if checkpoint.is_file():
            self._resume()

    def run(self) -> Iterator[Progress]:
        """Trains to the last step. It yields progress every few seconds, and at each evaluation."""
        recipe = self._recipe
        evaluation_steps = {
            math.ceil(self.steps * number / recipe.evaluations)
            for number in range(1, recipe.evaluations + 1)
        }
        losses, subwords = [], 0
        reported_at = saved_at = time.monotonic()
        record = self._opened_record()
        self._network.train()
        for parts in self._loader():
            # Only the first process writes checkpoints. The launcher ends the others after it.
            if self._accelerator.is_main_process and self._should_stop():
                self.save()
                raise TrainingStopped(f"Stopped at step {self.step:,} of {self.steps:,}.")
            subwords += sum(map(self._task.subwords_in, parts)) * self._accelerator.num_processes
            losses.append(self._take_step(parts))
            if self._task.record_header:
                entries = gather_object(self._task.after_step(self.step))
                if record and entries:
                    add_entries(record, self.step, entries)
            seconds = time.monotonic() - reported_at
            if (
                seconds < min(_REPORT_SECONDS, recipe.checkpoint_seconds)
                and self.step not in evaluation_steps
            ):
                continue
            loss = torch.stack(losses).mean().item()
            if not math.isfinite(loss):
                raise ModelError(f"The loss diverged at step {self.step}. Lower learning_rate.")
            scores = self._keep_if_best() if self.step in evaluation_steps else {}
            if time.monotonic() - saved_at >= recipe.checkpoint_seconds:
                self.save()
                saved_at = time.monotonic()
            yield Progress(self.step, self.steps, loss, subwords / max(seconds, 1e-9), scores)
            losses, subwords, reported_at = [], 0, time.monotonic()
        self._task.network.load_state_dict(self._best, strict=False)
        self._task.network.eval()

    def _opened_record(self) -> Path | None:
        if not (self._task.record_header and self._accelerator.is_main_process):
            return None
        recipe, run = self._recipe, self._checkpoint.parent
        header = {"method": recipe.method, "run": run.name, "name": recipe.name}
        header |= {"summary": recipe.summary, **self._task.record_header}
        open_record(run / RECORD_FILE, {**header, "steps": self.steps}, step=self.step)
        return run / RECORD_FILE

    def _planned(self) -> list[Any]:
        """Every batch of the run, in order. An epoch may be partial, or added for `least_steps`."""
        recipe = self._recipe
        plan: list[Any] = []
        for epoch in count():
            needs_steps = len(plan) < recipe.least_steps and epoch < _MAX_EPOCHS_FOR_LEAST_STEPS
            if epoch >= recipe.epochs and not needs_steps:
                break
            random = Random(f"{recipe.seed} epoch {epoch}")
            batches = self._task.batches(random, batch_subwords=recipe.batch_subwords)
            for_epochs = math.ceil(len(batches) * min(1, recipe.epochs - epoch))
            plan += batches[: max(0, for_epochs, recipe.least_steps - len(plan))]
        if not plan:
            raise ModelError("The data holds no words to train on.")
        return plan

    def _loader(self) -> DataLoader[list[Batch]]:
        accelerator = self._accelerator
        first = self.step * accelerator.num_processes + accelerator.process_index
        shares = range(first, self.steps * accelerator.num_processes, accelerator.num_processes)
        on_gpu = accelerator.device.type == "cuda"
        # A GPU outruns one core's batching. Only forked workers share the texts without a copy.
        workers = 2 if on_gpu and torch.multiprocessing.get_start_method() == "fork" else 0
        return DataLoader(
            _Batches(self._task, self._plan, self._recipe.seed),
            batch_size=None,
            sampler=[index % len(self._plan) for index in shares],
            num_workers=workers,
        )

    def _make_optimizer(self) -> torch.optim.Optimizer:
        recipe, task = self._recipe, self._task
        groups: dict[tuple[float, float], list[Any]] = {}
        for name, parameter in self._trained.items():
            rate = recipe.learning_rate if task.is_encoder(name) else recipe.head_learning_rate
            decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate * task.rate_factor, decay), []).append(parameter)
        options = [
            {"params": parameters, "peak": rate, "weight_decay": decay}
            for (rate, decay), parameters in groups.items()
        ]
        if recipe.optimizer == "sgd":
            return torch.optim.SGD(options, momentum=0.9)
        return torch.optim.AdamW(options, betas=(0.9, 0.98), eps=1e-6, fused=True)

    def _take_step(self, parts: list[Batch]) -> torch.Tensor:
        recipe, accelerator = self._recipe, self._accelerator
        torch.manual_seed(hash((recipe.seed, self.step, accelerator.process_index)))
        rising = (self.step + 1) / max(1, recipe.warmup * self._schedule_steps)
        falling = (1 - self.step / self._schedule_steps) / (1 - recipe.warmup)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * min(1, rising, falling if recipe.decay else 1)
        *earlier, last = parts
        # Processes may have unequal numbers of parts, so only the last one shares gradients.
        with accelerator.no_sync(self._network):
            losses = [self._add_gradients(part) for part in earlier]
        loss = sum(losses, self._add_gradients(last))
        accelerator.clip_grad_norm_(self._trained.values(), recipe.gradient_clip)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.step += 1
        return loss

    def _add_gradients(self, part: Batch) -> torch.Tensor:
        device = self._accelerator.device
        placed = {name: tensor.to(device, non_blocking=True) for name, tensor in part.items()}
        loss: torch.Tensor = self._network(placed)
        self._accelerator.backward(loss)
        return loss.detach()

    def _keep_if_best(self) -> dict[str, float]:
        self._network.eval()
        scores = self._evaluate() if self._accelerator.is_main_process else {}
        self._network.train()
        mean = sum(scores.values()) / max(1, len(scores))
        if scores and self._recipe.keep == "best" and mean >= self._best_score:
            self._best_score, self._best = mean, self._weights()
        return scores

    def _weights(self) -> dict[str, torch.Tensor]:
        return {
            name: parameter.detach().to("cpu", copy=True)
            for name, parameter in self._trained.items()
        }

    def save(self) -> None:
        if not self._accelerator.is_main_process:
            return
        scaler = self._accelerator.scaler
        state = {
            "step": self.step,
            "weights": self._weights(),
            "optimizer": self._optimizer.state_dict(),
            "scaler": scaler.state_dict() if scaler else {},
            "task": self._task.state(),
            "best": self._best,
            "best_score": self._best_score,
        }
        self._checkpoint.parent.mkdir(parents=True, exist_ok=True)
        with paths.replacing(self._checkpoint) as temporary, temporary.open("wb") as file:
            torch.save(state, file)

    def _resume(self) -> None:
        state = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
        self._task.network.load_state_dict(state["weights"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        self._task.restore(state.get("task", {}))
        if self._accelerator.scaler and state["scaler"]:
            self._accelerator.scaler.load_state_dict(state["scaler"])
        self.step, self._best, self._best_score = state["step"], state["best"], state["best_score"]
