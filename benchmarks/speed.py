"""DINER's speed and memory beside two plain forms of it: `python -m benchmarks.speed --help`."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers
from torch.nn import functional

import causalnlp
from benchmarks import records, tables, workload
from benchmarks.measure import apart, peak_gigabytes, seconds
from benchmarks.plain import PlainDiner
from causalnlp import Example, Model, Registry
from causalnlp.backbones.transformer import TransformerBackbone
from causalnlp.data.splits import Splits, load_splits
from causalnlp.devices import kernels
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
        """Every form gets the same batches. The first is for warming up."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # The warm-up stage is a run of its own, and makes no difference to a step's time.
        layer = override_layer(self.overrides | {"interventions.context_tde.warmup_epochs": 0})
        recipe = load_recipe("diner_roberta", layer, None, Registry())
        splits = load_splits(recipe.data, recipe.task, Registry())
        sizes = [min(self.batch_size, 32)] + [self.batch_size] * self.steps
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
    training = _rate(partial(model.step, optimiser=optimiser), batches[:1], batches[1:], device)
    parts = [test[start : start + job.batch_size] for start in range(0, job.rows, job.batch_size)]
    with torch.no_grad():
        prediction = _rate(model.eval(), [test[-2:]], parts, device)
    return Speed(training, prediction, _gigabytes(device))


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
        training = _rate(partial(trainer.step, lr=5e-5), batches[:1], batches[1:], hardware.device)
    predict = partial(evaluate, model, hardware=hardware, progress=quiet)
    parts = [test[-2:]], [test[: job.rows]]
    prediction = _rate(predict, *parts, hardware.device)
    all_branches = _rate(partial(predict, alternatives=True), *parts, hardware.device)
    trained = [example for batch in batches[1:] for example in batch] or splits.train
    operations = (
        3 * sum(_operations(model, branch, trained) for branch in recipe.branches),
        _operations(model, "fused", test[: job.rows]),
    )
    return Speed(training, prediction, _gigabytes(hardware.device), all_branches, operations)


def time_schedule(overrides: dict[str, object]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        run = causalnlp.run("diner_roberta", overrides, out=folder, progress=False)
    return run.metrics["seconds_by_part"]


@torch.no_grad()
def matrix_rate(device: str, precision: str) -> float:
    """The best rate of large matrix products, in operations a second, of either kernel."""
    hardware = Hardware(device, precision)
    rows = 16384 if hardware.device.type == "cuda" else 2048
    dtype = torch.bfloat16 if hardware.bf16 else torch.float32
    layer = torch.nn.Linear(768, 3072, device=hardware.device, dtype=dtype)
    x = torch.randn(rows, 768, device=hardware.device, dtype=dtype)
    ways = (partial(functional.linear, x, layer.weight), partial(kernels.linear, x, layer))
    best = min(_seconds(way, hardware.device) for way in ways for _ in range(20))
    return 2 * rows * layer.weight.numel() / best


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    wait = torch.cuda.synchronize if device.type == "cuda" else lambda: None
    wait()
    return seconds(lambda: (work(), wait()))


def _gigabytes(device: torch.device) -> float:
    return torch.cuda.max_memory_allocated() / 1e9 if device.type == "cuda" else peak_gigabytes()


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
    return sum(map(len, timed)) / _seconds(lambda: list(map(work, timed)), device)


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


def measure(job: Job, device: str) -> dict[str, Any]:
    """Time each form in a process of its own, and return the figures of a record."""
    hardware = Hardware(device, "auto")
    on_gpu = hardware.device.type == "cuda"
    # Every batch of the authors' form takes the same time, so on a CPU one is enough.
    few = job if on_gpu else replace(job, steps=min(job.steps, 1), rows=job.batch_size)
    print("timing causalnlp", file=sys.stderr)
    ours = apart(partial(time_product, job))
    print("timing the careful loop", file=sys.stderr)
    careful = apart(partial(time_plain, job, "longest"))
    print("timing the authors' form, which needs up to 20 GB", file=sys.stderr)
    authors = apart(partial(time_plain, few, "max_length"))
    forms = {"authors": (authors, few), "careful": (careful, job), "ours": (ours, job)}
    figures: dict[str, Any] = {
        name: asdict(speed) | {"steps": own.steps, "rows": own.rows}
        for name, (speed, own) in forms.items()
    }
    figures["batch_size"] = job.batch_size
    figures["matrix_rates"] = [apart(partial(matrix_rate, device, p)) for p in ("auto", "fp32")]
    if job.steps and hardware.bf16 and not on_gpu:
        print("timing causalnlp in float32", file=sys.stderr)
        in_float32 = replace(job, overrides=job.overrides | {"train.precision": "fp32"}, rows=2)
        figures["training_in_float32"] = apart(partial(time_product, in_float32)).training
    return figures


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("--model", help="a real encoder, on the laptop data; else both are made up")
    parser.add_argument("--size", choices=workload.SIZES, default="base", help="of a made-up one")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--steps", type=int, default=8, help="with 0, only prediction")
    parser.add_argument("--batch-size", type=int, help="by default 32, and 256 on a GPU")
    parser.add_argument("--rows", type=int, help="to predict; by default 512, and 1792 on a GPU")
    arguments = parser.parse_args()
    device, kind = arguments.device, find_device(arguments.device).type
    batch_size, rows = (256, 1792) if kind == "cuda" else (32, 512)
    batch_size, rows = arguments.batch_size or batch_size, arguments.rows or rows
    encoder = Path(arguments.model).name if arguments.model else f"random-{arguments.size}"
    with tempfile.TemporaryDirectory() as folder:
        real = {"backbone.model": arguments.model}
        setting = real if arguments.model else workload.generated(Path(folder), arguments.size)
        job = Job({**setting, "device": device}, batch_size, arguments.steps, rows)
        name, figures = f"speed-{encoder}-{kind}", {"encoder": encoder, **measure(job, device)}
        record = records.new_record(name, figures, saved=arguments.save, device=device)
        print(tables.speed(record))
        if job.steps and kind == "cuda":
            print(f"DINER's schedule, in seconds: {apart(partial(time_schedule, job.overrides))}")


if __name__ == "__main__":
    main()
