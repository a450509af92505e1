"""What comes before and after training: a new model, and the `Preparation` of its methods."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.data.holding_out import fold_numbers
from causalnlp.data.splits import Splits
from causalnlp.devices.hardware import Hardware
from causalnlp.devices.kernels import on_device
from causalnlp.errors import UserError
from causalnlp.evaluation.evaluator import share
from causalnlp.migrations import read_stored
from causalnlp.model.continuing import new_model, start_from_init, warn_of_unused_head
from causalnlp.model.network import Model
from causalnlp.model.storage import load_model
from causalnlp.model.tensors import weights
from causalnlp.output.layout import DESCRIPTION
from causalnlp.output.progress import Progress
from causalnlp.recipes.schema import Architecture, Recipe
from causalnlp.registration.registry import Registry
from causalnlp.training.trainer import seed_torch

log = logging.getLogger(__name__)

StageFolders = Mapping[tuple[int, str], Sequence[Path]]
"""Each fold's model folder, by the intervention's position and the stage's name."""


@dataclass(frozen=True)
class Preparer:
    """Makes a run's model ready for training, and lets its interventions finish it afterwards."""

    recipe: Recipe
    splits: Splits
    stages: StageFolders
    registry: Registry
    hardware: Hardware
    progress: Progress

    def new_model(self) -> Model:
        """Build a model, read its starting weights, and let each intervention prepare."""
        model = self._with_starting_weights()
        declared = _own_tensors(model)
        for number in range(len(model.interventions)):
            self.call_hook("prepare", model, number, self.splits.dev)
        model.to(self.hardware.device)
        if changed := sorted(declared ^ _own_tensors(model)):
            log.warning(
                "an intervention's `prepare` added or removed %s. It does not run when a model is "
                "loaded, so whatever prediction needs must be declared in `__init__`: a tensor "
                "whose size depends on the data as nn.Parameter(torch.empty(0)), or as such a "
                "buffer.",
                changed[0],
            )
        return model

    def _with_starting_weights(self) -> Model:
        recipe, splits, registry = self.recipe, self.splits, self.registry
        seed_torch(recipe.seed)
        model = new_model(recipe, splits.labels, registry)
        if recipe.init is None:
            warn_of_unused_head(model)
            for branch in recipe.branches:
                model.backbone(branch).load_pretrained()
                seed_torch(recipe.seed, "backbone")
                model.backbone(branch).prepare(splits.train, splits.labels)
            return model
        start_from_init(model, recipe, registry)
        return model

    def call_hook(
        self, hook: Literal["prepare", "finish"], model: Model, number: int, dev: Sequence[Example]
    ) -> bool:
        """Call an intervention's hook without dropout or gradients. Return whether it read dev."""
        intervention, device = model.get_interventions()[number], self.hardware.device
        given = _Preparation(
            examples=self.splits.train,
            labelled_dev=[example for example in dev if example.label is not None],
            model=model,
            continued=self.recipe.init is not None,
            stages={name: own for (owner, name), own in self.stages.items() if owner == number},
            registry=self.registry,
            hardware=self.hardware,
            progress=self.progress,
        )
        model.to(device).eval()
        seed_torch(self.recipe.seed, hook, number)
        with torch.no_grad():
            getattr(intervention, hook)(given)
        for name, child in list(intervention.named_children()):
            if child is model:  # as a submodule, it would contain itself
                delattr(intervention, name)
                vars(intervention)[name] = model
        model.to(device)
        return given.has_given_dev


def _own_tensors(model: Model) -> set[str]:
    """Return the names of the model's tensors, without those of the models that it holds."""
    modules = model.named_modules()
    held = tuple(f"{name}." for name, each in modules if name and isinstance(each, Model))
    return {name for name in weights(model) if not name.startswith(held)}


@dataclass
class _Preparation:
    """The `Preparation` that one intervention gets."""

    examples: Sequence[Example]
    labelled_dev: Sequence[Example]
    model: Model
    continued: bool
    stages: Mapping[str, Sequence[Path]]
    registry: Registry
    hardware: Hardware
    progress: Progress
    has_given_dev: bool = False

    @property
    def dev(self) -> Sequence[Example]:
        self.has_given_dev = True
        return self.labelled_dev

    def stage(self, name: str) -> Model:
        if len(self.stages[name]) > 1:
            raise UserError(f"the stage '{name}' has a model for each fold. Use `teacher`.")
        return self._load(name, 0)

    def teacher(self, name: str) -> Callable[[Sequence[Example]], Tensor]:
        """The training rows are computed once, and a rewritten one each time that it comes."""
        graph, device, count = self.model.graph, self.hardware.device, len(self.stages[name])
        stored = read_stored("model", self.stages[name][0] / DESCRIPTION, self.registry)
        field = Architecture(**stored["architecture"]).field_if_read(graph.task.document)
        numbers = fold_numbers(self.examples, field, count)
        folds = dict(zip(self.examples, numbers, strict=True))
        in_order = sorted({e.blind: folds[e] for e in folds}.items(), key=lambda pair: pair[1])
        places = {example: place for place, (example, _) in enumerate(in_order)}

        def predict(model: Model, examples: Sequence[Example]) -> Tensor:
            """A fold's model is too sure of rows that it never saw, so it is calibrated."""
            return model.predict(examples) / (model.temperature if count > 1 else 1.0)

        table = torch.zeros(len(places), len(graph.labels), device=device)
        for fold in range(count):
            model = self._load(name, fold)
            for batch in self.batches([example for example, own in in_order if own == fold]):
                first = places[batch[0]]
                table[first : first + len(batch)] = predict(model, batch)
        table = self.pool(table)
        # A rewritten row keeps its id, and goes to the model that never saw its original.
        fold_of_id = {example.id: fold for example, fold in folds.items()}
        model_of = cache(partial(self._load, name))

        def logits(examples: Sequence[Example]) -> Tensor:
            rows = np.array([places.get(example.blind, -1) for example in examples])
            found = table[on_device(rows, device)]
            rewritten: dict[int, list[int]] = {}
            for row in np.flatnonzero(rows < 0).tolist():
                rewritten.setdefault(fold_of_id.get(examples[row].id, 0), []).append(row)
            for fold, new in rewritten.items():
                said = predict(model_of(fold), [examples[row] for row in new])
                found[on_device(np.array(new), device)] = said
            return found

        return logits

    def batches(self, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        return (batch for _, batch in share(examples, self.hardware, self.progress, "preparing"))

    def pool(self, partial: Tensor) -> Tensor:
        return self.hardware.sum_over_processes(partial.clone())

    def _load(self, name: str, fold: int) -> Model:
        return load_model(self.stages[name][fold], self.registry, self.hardware.device).freeze()
