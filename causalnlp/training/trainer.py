"""The one training loop.

All randomness is drawn afresh from the seed, the epoch and the step. So a checkpoint needs no
generator's state, and every recipe with one seed sees the same batches.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.data.splits import Splits
from causalnlp.devices.hardware import Hardware
from causalnlp.errors import Interrupted, UserError
from causalnlp.model.network import Model
from causalnlp.output.progress import Progress
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.training.callbacks import Callback
from causalnlp.training.checkpoints import Checkpoints, Position
from causalnlp.training.epoch_batches import Batches, epoch_batches, length, micro_batches
from causalnlp.training.optimiser import Optimiser, rate
from causalnlp.training.selection import best_epoch, dev_scores, test_scores
from causalnlp.training.stopping import stop_requests

_MICRO_BATCH = {"cpu": 32, "cuda": 256}
_CHECK_EVERY = {"cpu": 1, "cuda": 50}  # steps; reading the loss makes the host wait for a GPU
_EPOCH_SAVE_INTERVAL = {"cpu": 0, "cuda": 60}  # seconds; a GPU's epoch can be faster than a save


def seed_torch(*parts: object) -> None:
    """Seed torch from all of `parts`, such as the run's seed, the epoch and the step."""
    torch.manual_seed(Random("/".join(map(str, parts))).getrandbits(63))


class Trainer:
    """Trains a prepared model, keeping its checkpoints in `folder`."""

    def __init__(
        self,
        model: Model,
        recipe: Recipe,
        splits: Splits,
        folder: Path,
        hardware: Hardware,
        progress: Progress,
        registry: Registry,
        callbacks: Sequence[Callback] = (),
    ) -> None:
        self._registry, self._callbacks = registry, callbacks
        self._model, self._splits, self._seed = model, splits, recipe.seed
        self._settings, self._hardware, self._progress = recipe.train, hardware, progress
        self._checkpoints = Checkpoints(folder, model)
        self._optimiser = Optimiser(model, recipe.train, hardware)
        self._micro_batch = recipe.train.micro_batch or _MICRO_BATCH[hardware.device.type]
        self._position = self._checkpoints.resume(self._optimiser)
        self._loss = torch.tensor(self._position.loss, dtype=torch.float64, device=hardware.device)
        self._terms: dict[str, Tensor] = {}
        """The sums of what the losses have logged since the position was last updated."""
        self._term_examples: Counter[str] = Counter()
        self._saved = self._clock = time.monotonic()

    def train(self) -> Position:
        """Train to the last epoch, and leave the model with the weights that `select` chooses."""
        settings, position = self._settings, self._position
        if position.epoch or position.step:
            self._progress.say(f"resuming after {position.epoch} epochs and {position.step} steps")
        batches: Batches = self._batches(position.epoch) if not self._finished else [()]
        done = position.epoch + position.step / len(batches)
        with (
            stop_requests(self._progress, insistent=self._hardware.processes == 1) as self._stop,
            self._progress.bar("training", settings.epochs, done) as advance,
        ):
            while not self._finished:
                self._train_epoch(batches, advance)
                batches = self._batches(position.epoch) if not self._finished else []
        self._optimiser.release()
        if position.best is not None:
            self._hardware.wait()  # the main process may still be writing it
            self._checkpoints.restore_epoch(position.best)
        return position

    def step(
        self,
        batch: Sequence[Example],
        lr: float,
        advance: Callable[[float], None] | None = None,
        progress: float = 0.0,
    ) -> Tensor:
        """Take one optimiser step, in micro-batches that fit in memory. Return the summed loss."""
        hardware = self._hardware
        if any(intervention.whole_batch for intervention in self._model.get_interventions()):
            parts = [batch] if hardware.is_main else []
            advice = "This method needs whole batches: lower train.batch_size."
        else:
            own = sorted(batch, key=length, reverse=True)[hardware.rank :: hardware.processes]
            size = self._micro_batch
            parts = list(micro_batches(own, size))
            smaller = max(min(size, len(own)) // 2, 1)
            advice = f"Set train.micro_batch={smaller}, which keeps the batches as they are."
        total = torch.zeros((), device=hardware.device)
        self._model.train()
        with hardware.computing(f"{advice} Or choose a smaller backbone.model.", training=True):
            for part in parts:
                terms: dict[str, Tensor] = {}
                with hardware.autocast():
                    loss = self._model.losses(part, progress, terms).sum()
                for name, mean in terms.items():
                    self._terms[name] = self._terms.get(name, 0) + mean * len(part)
                    self._term_examples[name] += len(part)
                (loss / len(batch)).backward()
                total += loss.detach()
                if advance and part is not parts[-1]:
                    advance(1 / len(parts))
            norm = self._optimiser.step(lr)
        if advance:
            advance(1 / max(len(parts), 1))
        # Adding 0 * norm makes the result NaN if the gradients' norm is not finite.
        return hardware.sum_over_processes(total) + 0 * norm

    @property
    def _finished(self) -> bool:
        epoch, best, patience = self._position.epoch, self._position.best, self._settings.patience
        return epoch == self._settings.epochs or bool(best and epoch - best == patience)

    def _batches(self, epoch: int) -> Batches:
        seed = f"{self._seed}/{epoch}"
        return epoch_batches(self._model, self._splits.train, self._settings, seed)

    def _train_epoch(self, batches: Batches, advance: Callable[[float], None]) -> None:
        settings, position, kind = self._settings, self._position, self._hardware.device.type
        steps = len(batches)
        for batch in batches[position.step :]:
            seed_torch(self._seed, position.epoch, position.step, self._hardware.rank)
            done, total = position.epoch * steps + position.step, settings.epochs * steps
            lr, progress = rate(settings, done, total), done / max(total - 1, 1)
            loss = self.step(batch, lr, lambda share: advance(share / steps), progress)
            self._loss += loss
            position.step += 1
            if position.step % _CHECK_EVERY[kind] == 0 or position.step == steps:
                terms = {f"loss/{name}": mean for name, mean in self._update_position().items()}
                for callback in self._callbacks:
                    callback.step(done + 1, {"loss": loss.item() / len(batch), "lr": lr, **terms})
            if position.step < steps:
                self._save_if_due(60 * settings.checkpoint_minutes)
        self._finish_epoch(sum(map(len, batches)))
        for callback in self._callbacks:
            callback.epoch(position.epoch * steps, position.history[-1])
        self._save_if_due(min(_EPOCH_SAVE_INTERVAL[kind], 60 * settings.checkpoint_minutes))

    def _finish_epoch(self, examples: int) -> None:
        position, select, hardware = self._position, self._settings.select, self._hardware
        self._update_position()
        hardware.copy_from_main(self._model.buffers())
        dev = dev_scores(self._model, self._splits.dev, select, hardware, self._registry)
        position.epoch, position.step = position.epoch + 1, 0
        loss = position.loss / examples
        position.history.append({"epoch": position.epoch, "loss": loss, "dev": dev})
        if self._settings.record_test and self._splits.test:
            position.history[-1]["test"] = test_scores(self._model, self._splits.test, hardware)
        if position.terms:
            means = {name: total / count for name, (total, count) in position.terms.items()}
            position.history[-1]["terms"], position.terms = means, {}
        self._loss.zero_()
        shown = dict.fromkeys(name for name in ("accuracy", select) if name != "last")
        scored = "".join(f", dev {name} {dev[name]:.2f}" for name in shown) if dev else ""
        self._progress.say(
            f"epoch {position.epoch}/{self._settings.epochs}, loss {loss:.4f}{scored}"
        )
        if select != "last":
            position.best = best_epoch(position.history, select)
            if position.best == position.epoch and hardware.is_main:
                self._checkpoints.keep_epoch(position.epoch)

    def _update_position(self) -> dict[str, float]:
        """Bring the position's loss and time up to date, and stop if training has diverged.

        It returns the mean of each term that has been logged since it was last called.
        """
        position, now, means = self._position, time.monotonic(), {}
        position.loss = self._loss.item()
        position.seconds, self._clock = position.seconds + now - self._clock, now
        for name, term in self._terms.items():
            total, count = term.item(), self._term_examples.pop(name)
            before = position.terms.get(name, [0.0, 0])
            position.terms[name], means[name] = (
                [before[0] + total, before[1] + count],
                total / count,
            )
        self._terms.clear()
        if not math.isfinite(position.loss):
            precision = ", or set train.precision=fp32" if self._hardware.bf16 else ""
            raise UserError(
                f"the loss is not finite by step {position.step} of epoch {position.epoch + 1}. "
                f"Lower train.lr from {self._settings.lr:g}{precision}."
            )
        return means

    def _save_if_due(self, seconds: float) -> None:
        """Save a checkpoint if the last is at least `seconds` old, or if asked to stop."""
        stop = self._hardware.any(self._stop.is_set())
        if stop or time.monotonic() - self._saved >= seconds:
            self._update_position()
            if self._hardware.is_main:
                self._checkpoints.save(self._position, None if self._finished else self._optimiser)
            self._saved = time.monotonic()
        if stop:
            self._hardware.wait()  # no process leaves before the checkpoint is whole
            raise Interrupted
