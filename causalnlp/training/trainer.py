"""The one training loop.

All randomness is drawn afresh from the seed, the epoch and the step. So a checkpoint needs no
generator's state, and every recipe with one seed sees the same batches.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.data.splits import Splits
from causalnlp.devices.hardware import Hardware
from causalnlp.errors import Interrupted, UserError
from causalnlp.evaluation.evaluator import evaluate
from causalnlp.evaluation.scores import headline_scores
from causalnlp.model.network import Model
from causalnlp.output.progress import Progress
from causalnlp.recipes.schema import Recipe
from causalnlp.training.checkpoints import Checkpoints, Position
from causalnlp.training.optimiser import Optimiser, rate
from causalnlp.training.stopping import stop_requests

_MICRO_BATCH = {"cpu": 32, "cuda": 256}
_CHECK_EVERY = {"cpu": 1, "cuda": 50}  # steps; reading the loss makes the host wait for a GPU
_EPOCH_SAVE_INTERVAL = {"cpu": 0, "cuda": 60}  # seconds; a GPU's epoch can be faster than a save


def seed_torch(*parts: object) -> None:
    """Seed torch from all of `parts`, such as the run's seed, the epoch and the step."""
    torch.manual_seed(Random("/".join(map(str, parts))).getrandbits(63))


def _length(example: Example) -> int:
    return sum(map(len, example.fields.values()))


def _micro_batches(examples: Sequence[Example], size: int) -> Iterator[Sequence[Example]]:
    """Yield chunks of at most `size` examples, with no more text than `size` average ones have."""
    room, part, used = size * sum(map(_length, examples)), list[Example](), 0
    for example in examples:
        weight = len(examples) * _length(example)
        if part and (len(part) == size or used + weight > room):
            yield part
            part, used = [], 0
        part.append(example)
        used += weight
    if part:
        yield part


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
    ) -> None:
        self._model, self._splits, self._seed = model, splits, recipe.seed
        self._settings, self._hardware, self._progress = recipe.train, hardware, progress
        self._checkpoints = Checkpoints(folder, model)
        self._optimiser = Optimiser(model, recipe.train, hardware)
        self._micro_batch = recipe.train.micro_batch or _MICRO_BATCH[hardware.device.type]
        self._position = self._checkpoints.resume(self._optimiser)
        self._loss = torch.tensor(self._position.loss, dtype=torch.float64, device=hardware.device)
        self._saved = self._clock = time.monotonic()

    def train(self) -> Position:
        """Train to the last epoch, and leave the model with the weights that `select` chooses."""
        settings, position = self._settings, self._position
        if position.epoch or position.step:
            self._progress.say(f"resuming after {position.epoch} epochs and {position.step} steps")
        batches = self._batches(position.epoch) if not self._finished else [[]]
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
        self, batch: Sequence[Example], lr: float, advance: Callable[[float], None] | None = None
    ) -> Tensor:
        """Take one optimiser step, in micro-batches that fit in memory. Return the summed loss."""
        hardware = self._hardware
        if any(intervention.whole_batch for intervention in self._model.get_interventions()):
            parts = [batch] if hardware.is_main else []
            advice = "This method needs whole batches: lower train.batch_size."
        else:
            own = sorted(batch, key=_length, reverse=True)[hardware.rank :: hardware.processes]
            size = self._micro_batch
            parts = list(_micro_batches(own, size))
            smaller = max(min(size, len(own)) // 2, 1)
            advice = f"Set train.micro_batch={smaller}, which keeps the batches as they are."
        total = torch.zeros((), device=hardware.device)
        self._model.train()
        with hardware.computing(f"{advice} Or choose a smaller backbone.model.", training=True):
            for part in parts:
                with hardware.autocast():
                    loss = self._model.losses(part).sum()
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

    def _batches(self, epoch: int) -> list[list[Example]]:
        examples: Sequence[Example] = self._splits.train
        for number, intervention in enumerate(self._model.get_interventions()):
            examples = intervention.examples(examples, Random(f"{self._seed}/{epoch}/{number}"))
        if not examples:
            raise UserError("the interventions have left no training examples.")
        order, size = list(examples), self._settings.batch_size
        Random(f"{self._seed}/{epoch}").shuffle(order)
        return [order[start : start + size] for start in range(0, len(order), size)]

    def _train_epoch(self, batches: list[list[Example]], advance: Callable[[float], None]) -> None:
        settings, position, kind = self._settings, self._position, self._hardware.device.type
        steps = len(batches)
        for batch in batches[position.step :]:
            seed_torch(self._seed, position.epoch, position.step, self._hardware.rank)
            lr = rate(settings, position.epoch * steps + position.step, settings.epochs * steps)
            self._loss += self.step(batch, lr, lambda share: advance(share / steps))
            position.step += 1
            if position.step % _CHECK_EVERY[kind] == 0:
                self._update_position()
            if position.step < steps:
                self._save_if_due(60 * settings.checkpoint_minutes)
        self._finish_epoch(sum(map(len, batches)))
        self._save_if_due(min(_EPOCH_SAVE_INTERVAL[kind], 60 * settings.checkpoint_minutes))

    def _finish_epoch(self, examples: int) -> None:
        position, select, hardware = self._position, self._settings.select, self._hardware
        self._update_position()
        hardware.copy_from_main(self._model.buffers())
        dev = None
        if labelled := [example for example in self._splits.dev if example.label is not None]:
            evaluation = evaluate(self._model, labelled, hardware, Progress(shown=False))
            dev = headline_scores(evaluation.outcomes()) | {"loss": evaluation.cross_entropy()}
        position.epoch, position.step = position.epoch + 1, 0
        loss = position.loss / examples
        position.history.append({"epoch": position.epoch, "loss": loss, "dev": dev})
        self._loss.zero_()
        scored = f", dev accuracy {dev['accuracy']:.2f}" if dev else ""
        self._progress.say(
            f"epoch {position.epoch}/{self._settings.epochs}, loss {loss:.4f}{scored}"
        )
        if select != "last":
            best = min if select == "loss" else max
            position.best = best(position.history, key=lambda entry: entry["dev"][select])["epoch"]
            if position.best == position.epoch and hardware.is_main:
                self._checkpoints.keep_epoch(position.epoch)

    def _update_position(self) -> None:
        """Bring the position's loss and time up to date, and stop if training has diverged."""
        position, now = self._position, time.monotonic()
        position.loss = self._loss.item()
        position.seconds, self._clock = position.seconds + now - self._clock, now
        if not math.isfinite(position.loss):
            precision = ", or set train.precision=fp32" if self._hardware.bf16 else ""
            raise UserError(
                f"the loss is not finite by step {position.step} of epoch {position.epoch + 1}. "
                f"Lower train.lr from {self._settings.lr:g}{precision}."
            )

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
