"""DINER's speed and memory beside two plain forms of it: `python -m benchmarks.speed --help`."""

import argparse
import logging
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random

import torch
import transformers

import causalnlp
from benchmarks import workload
from benchmarks.measure import apart, matrix_rate, peak_gigabytes, seconds
from benchmarks.plain import PlainDiner
from causalnlp import Example, Model, Registry
from causalnlp.backbones.transformer import TransformerBackbone
from causalnlp.data.splits import Splits, load_splits
from causalnlp.devices.hardware import Hardware, find_device
from causalnlp.evaluation.evaluator import evaluate
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.training.preparer import Preparer
from causalnlp.training.trainer import Trainer

Batch = Sequence[Example]


@dataclass(frozen=True)
class Job:
    overrides: dict[str, object]
    batch_size: int
    steps: int
    rows: int
    """To predict."""

    def load(self) -> tuple[Recipe, Splits, Sequence[Batch], Batch]:
        """Every form gets the same batches. The first two are for warming up."""
        logging.disable()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # The warm-up stage is a run of its own, and makes no difference to a step's time.
        layer = override_layer(self.overrides | {"interventions.context_tde.warmup_epochs": 0})
        recipe = load_recipe("diner_roberta", layer, None, Registry())
        splits = load_splits(recipe.data, recipe.task, Registry())
        sizes = [min(self.batch_size, 32)] * 2 + [self.batch_size] * self.steps
        batches = [Random(n).sample(splits.train, size) for n, size in enumerate(sizes)]
        test = Random(0).sample(splits.test, len(splits.test))
        return recipe, splits, batches if self.steps else [], test


@dataclass(frozen=True)
class Speed:
    training: float
    """Examples a second, as is `prediction`."""
    prediction: float
    gigabytes: float
    all_branches: float = 0.0
    operations: tuple[float, float] = (0.0, 0.0)
    """In the encoders' linear layers, for one example: in training, and in prediction."""


def time_plain(job: Job, padding: str) -> Speed:
    recipe, splits, batches, test = job.load()
    device = find_device(recipe.device)
    entries = len({example.fields["aspect"].lower() for example in splits.train})
    model = PlainDiner(recipe.backbone.options["model"], splits.labels, entries, padding).to(device)
    optimiser = torch.optim.AdamW(model.train().parameters(), lr=5e-5)
    training = _rate(partial(model.step, optimiser=optimiser), batches[:2], batches[2:], device)
    parts = [test[start : start + job.batch_size] for start in range(0, job.rows, job.batch_size)]
    with torch.no_grad():
        prediction = _rate(model.eval(), [test[-2:]], parts, device)
    return Speed(training, prediction, peak_gigabytes(device))


def time_product(job: Job) -> Speed:
    recipe, splits, batches, test = job.load()
    hardware, quiet = Hardware(recipe.device, recipe.train.precision), Progress(shown=False)
    # Preparing sees other objects than the timed steps, which so include tokenising.
    copies = [replace(example) for example in splits.train]
    model = Preparer(
        recipe, replace(splits, train=copies), {}, Registry(), hardware, quiet
    ).new_model()
    del copies
    with tempfile.TemporaryDirectory() as folder:
        trainer = Trainer(model, recipe, splits, Path(folder), hardware, quiet, Registry())
        training = _rate(partial(trainer.step, lr=5e-5), batches[:2], batches[2:], hardware.device)
    predict = partial(evaluate, model, hardware=hardware, progress=quiet)
    parts = [test[-2:]], [test[: job.rows]]
    prediction = _rate(predict, *parts, hardware.device)
    all_branches = _rate(partial(predict, alternatives=True), *parts, hardware.device)
    trained = [example for batch in batches[2:] for example in batch] or splits.train
    operations = (
        3 * sum(_operations(model, branch, trained) for branch in recipe.branches),
        _operations(model, "fused", test[: job.rows]),
    )
    return Speed(training, prediction, peak_gigabytes(hardware.device), all_branches, operations)


def time_schedule(overrides: dict[str, object]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        run = causalnlp.run("diner_roberta", overrides, out=folder, progress=False)
    return run.metrics["seconds_by_part"]


def _rate(
    work: Callable[[Batch], object],
    warm_up: Sequence[Batch],
    timed: Sequence[Batch],
    device: torch.device,
) -> float:
    """Examples a second. A GPU plans its kernels for each shape, so it first sees them all."""
    if not timed:
        return 0.0
    for batch in timed if device.type == "cuda" else warm_up:
        work([replace(example) for example in batch])  # copies, so that tokenising is still timed
    return sum(map(len, timed)) / seconds(lambda: list(map(work, timed)), device)


def _operations(model: Model, branch: str, examples: Batch) -> float:
    """Forward, for one example. The last layer gives other tokens only keys and values."""
    backbone = model.backbone(branch)
    assert isinstance(backbone, TransformerBackbone)
    texts = ([example.fields[field] for example in examples] for field in backbone.fields)
    ids = backbone.tokenizer(*texts, truncation=True, max_length=120)["input_ids"]
    tokens, width = sum(map(len, ids)) / len(ids), backbone.width
    layer = 4 * width**2 + 2 * width * backbone.config.intermediate_size
    last = 2 * width**2 * tokens + layer - 2 * width**2
    return 2 * ((backbone.depth - 1) * layer * tokens + last)


def report(overrides: dict[str, object], device: str, steps: int) -> None:
    on_gpu = find_device(device).type == "cuda"
    job = Job(overrides, 256 if on_gpu else 32, steps, 1792 if on_gpu else 512)
    hardware = Hardware(device, "auto").describe()
    print(hardware, f"torch {torch.__version__}, transformers {transformers.__version__}")
    print("timing causalnlp", file=sys.stderr)
    ours = apart(partial(time_product, job))
    print("timing the careful loop", file=sys.stderr)
    careful = apart(partial(time_plain, job, "longest"))
    print("timing the authors' form, which needs up to 20 GB", file=sys.stderr)
    # Every batch of this form takes the same time, so on a CPU a few are enough.
    few = job if on_gpu else replace(job, steps=min(steps, 2), rows=96)
    authors = apart(partial(time_plain, few, "max_length"))
    print(f"\nBatch {job.batch_size}, examples a second")
    print("| | Authors' form | Careful loop | causalnlp | Against the two | Of the matrix rate |")
    for index, (part, precision) in enumerate((("training", "auto"), ("prediction", "fp32"))):
        a, c, o = (getattr(form, part) for form in (authors, careful, ours))
        if not o:
            continue
        rate = apart(partial(matrix_rate, device, precision))
        share = f"{o * ours.operations[index] / rate:.0%} of {rate / 1e9:.0f} GFLOP/s"
        print(f"| {part} | {a:.2f} | {c:.2f} | {o:.2f} | {o / a:.1f}x, {o / c:.1f}x | {share} |")
    peaks = " | ".join(f"{form.gigabytes:.1f} GB" for form in (authors, careful, ours))
    print(f"| peak memory | {peaks} | | |")
    print(f"\nPrediction with all three branches: {ours.all_branches:.2f}")
    if not steps:
        return
    if on_gpu:
        print(f"DINER's schedule, in seconds: {apart(partial(time_schedule, overrides))}")
    else:
        if hardware["precision"] == "bf16":
            in_float32 = replace(job, overrides=overrides | {"train.precision": "fp32"}, rows=32)
            full = apart(partial(time_product, in_float32)).training
            print(
                f"Training in float32: {full:.2f}, {full / careful.training:.1f}x the careful loop"
            )
        large = apart(partial(time_product, replace(job, batch_size=256, steps=1, rows=32)))
        print(f"Batch 256: {large.training:.2f} examples a second, peak {large.gigabytes:.1f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a real encoder, on the laptop data; else both are made up")
    parser.add_argument("--size", choices=workload.SIZES, default="base", help="of a made-up one")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--steps", type=int, default=8, help="with 0, only prediction")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        real = {"backbone.model": arguments.model}
        setting = real if arguments.model else workload.generated(Path(folder), arguments.size)
        report({**setting, "device": arguments.device}, arguments.device, arguments.steps)


if __name__ == "__main__":
    main()
