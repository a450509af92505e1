"""The short training runs that the conformance checks inspect."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from causalnlp.data.dataset import stand_in_rows
from causalnlp.data.sources import read_rows
from causalnlp.data.tasks import DEFAULT_TASK, Task, TaskSpec, get_task
from causalnlp.devices.hardware import Hardware
from causalnlp.errors import Interrupted, UserError
from causalnlp.model.intervention import Intervention
from causalnlp.model.network import Model
from causalnlp.output.progress import Progress
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import Layer, Overrides, overlay, override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.execution import Execution, Stages
from causalnlp.runs.finished_run import Run
from causalnlp.runs.plan import make_plan, recipe_splits
from causalnlp.testing.encoder import write_encoder

_TRAIN = {
    "epochs": 4,
    "batch_size": 16,
    "lr": 0.003,
    "min_steps": 0,
    "warmup": 0,
    "select": "last",
    "precision": "fp32",
}
_TRAINING_ROWS, _TEST_ROWS, _OPPOSITE_PAIRS = 45, 25, 4


class Trial:
    """A tiny recipe that contains the part to check, and the runs and models made from it."""

    def __init__(
        self,
        kind: str,
        name: str,
        options: Mapping[str, Any],
        overrides: Overrides | None,
        registry: Registry,
        folder: Path,
    ) -> None:
        self.registry, self._folder = registry, folder
        own, source = override_layer(overrides), name
        if kind != "recipe":
            source = str(folder / "trial.yaml")
            values = _minimal_recipe(kind, {"name": name, **options}, own.get("task"), registry)
            Path(source).write_text(yaml_text.dump(values), "utf-8")
        setting: Layer = {"data": {"train": "-"}, "train": _TRAIN, "device": "cpu"}
        try:
            written = load_recipe(source, overlay(setting, own), None, registry)
        except UserError as error:
            raise UserError(str(error).replace(source, name)) from None
        if written.backbone.name == "transformer" and written.init is None:
            setting["backbone"] = {"model": str(write_encoder(folder / "encoder"))}
        setting["data"] = _sample_rows(get_task(written.task, registry), registry)
        if "train" in own.get("data", {}):  # the caller's labels may not be the sample's
            setting["data"] = {"test": own["data"]["train"]}
        layer = overlay(override_layer(setting), own)
        self.recipe: Recipe = load_recipe(source, layer, None, registry)
        self.splits = recipe_splits(self.recipe, registry, layer)
        parts = (registry.get("intervention", part.name) for part in self.recipe.interventions)
        if not self.splits.dev and any(part.finish is not Intervention.finish for part in parts):
            self.splits = replace(self.splits, dev=self.splits.train)  # for it to fit on
        self._plan = make_plan(name, None, self.recipe, self.splits, registry)

    def untrained(self) -> Model:
        """Return a new model, prepared as for training."""
        return self._execution(Progress(False)).prepare(self._stages, Hardware("cpu"))

    @cached_property
    def unbroken(self) -> Run:
        """The run, trained without interruption."""
        return self._run("unbroken", Progress(False))

    def resumed(self) -> Run:
        """Return the same run, stopped within an epoch and started again."""
        every_step = self._changed({"checkpoint_minutes": 0})
        try:
            return self._run("resumed", _InterruptingProgress(False), every_step)
        except Interrupted:
            return self._run("resumed", Progress(False))

    def on_gpu(self) -> Run:
        """Return a run of one epoch with `device=cuda`. It reuses the stages trained on the CPU."""
        recipe = self._changed({"epochs": 1, "precision": "auto"})
        return self._run("gpu", Progress(False), recipe.model_copy(update={"device": "cuda"}))

    def _changed(self, train: Mapping[str, Any]) -> Recipe:
        return self.recipe.model_copy(update={"train": self.recipe.train.model_copy(update=train)})

    @cached_property
    def _stages(self) -> Stages:
        execution = Execution(self._plan, self.registry, Progress(False))
        return execution.run_stages(self._folder / "stages")

    def _execution(self, progress: Progress, recipe: Recipe | None = None) -> Execution:
        stages = [run for runs in self._stages.values() for run in runs]
        plan = replace(self._plan, recipe=recipe or self.recipe)
        return Execution(plan, self.registry, progress, stages)

    def _run(self, name: str, progress: Progress, recipe: Recipe | None = None) -> Run:
        execution = self._execution(progress, recipe)
        return execution.run(self._folder / name, resume=True, overwrite=False)


def _sample_rows(task: Task, registry: Registry) -> Layer:
    """Return training and test rows, of which some are in groups with opposite labels."""
    given = read_rows(registry.get("dataset", "sample").split("test"), registry)
    grouped = [
        row | {key: own.values[key] for key in ("id", "group", "variant")}
        for row, own in zip(stand_in_rows(task, "test", registry), given, strict=True)
    ]
    spare = grouped[_TEST_ROWS:]
    pairs = [
        (a, b)
        for a, b in pairwise(spare)
        if a["group"] == b["group"] and a["variant"] == "original" and a["label"] != b["label"]
    ]
    opposites = [row for pair in pairs[:_OPPOSITE_PAIRS] for row in pair]
    single = stand_in_rows(task, "train", registry)[: _TRAINING_ROWS - len(opposites)]
    return {"train": single + opposites, "test": grouped[:_TEST_ROWS]}


def _minimal_recipe(kind: str, part: Layer, task: TaskSpec | None, registry: Registry) -> Layer:
    """Return the simplest recipe that has the part, with a main branch and one side branch."""
    task = part["name"] if kind == "task" else task or DEFAULT_TASK
    fields = get_task(task, registry).fields
    backbone = {"name": "transformer", "model": "-"}
    if kind == "backbone":
        backbone = backbone | part if part["name"] == "transformer" else part
    return {
        "task": task,
        "backbone": backbone,
        "branches": {
            "fused": {"inputs": list(fields[:2])},
            "side": {"inputs": [fields[-1]], "loss_weight": 1},
        },
        "fusion": part if kind == "fusion" else "sum_tanh",
        "interventions": [part] if kind == "intervention" else [],
    }


class _InterruptingProgress(Progress):
    """Interrupts training a little after its middle."""

    @contextmanager
    def bar(self, doing: str, total: int, done: float = 0) -> Iterator[Callable[[float], None]]:
        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            if doing == "training" and done > 0.6 * total:
                raise KeyboardInterrupt

        yield advance
