"""Estimating how long some runs will take, from their arithmetic and the machine's speed."""

import time
from collections.abc import Sequence
from functools import cache

import torch

from causalnlp.data.example import Example
from causalnlp.devices.hardware import Hardware
from causalnlp.model.continuing import new_model
from causalnlp.registration.registry import Registry
from causalnlp.runs.identity import essential
from causalnlp.runs.plan import Plan

_CHARACTERS_PER_TOKEN, _SPECIAL_TOKENS = 4.4, 3
_SHARE_OF_PEAK = {"fp32": 0.6, "bf16": 0.4}  # that training reaches on a CPU
_MATRIX_SIZE = {"cpu": 1024, "cuda": 4096}


def time_to_train(plans: Sequence[Plan], registry: Registry) -> str:
    """Return the time in words, such as `roughly 3 hours`. A stage that is a row counts once."""
    distinct = {_identity(each): each for plan in plans for each in [*_stages(plan), plan]}
    minutes = sum(_seconds(plan, registry) for plan in distinct.values()) / 60
    for unit, size in (("days", 24 * 60), ("hours", 60), ("minutes", 1)):
        if minutes >= 2 * size:
            return f"roughly {minutes / size:.0f} {unit}"
    return "a minute or two"


def _identity(plan: Plan) -> str:
    return str((essential(plan.recipe.to_dict()), plan.hashes["train"]))


def _stages(plan: Plan) -> list[Plan]:
    own = [stage for folds in plan.stages.values() for stage in folds]
    return [each for stage in own for each in [*_stages(stage), stage]]


def _seconds(plan: Plan, registry: Registry) -> float:
    """A transformer layer takes 24 width² operations to read a token, and thrice that to learn."""
    recipe, splits = plan.recipe, plan.splits
    learning = reading = 0.0
    for node in new_model(recipe, splits.labels, registry).graph.branches.values():
        per_token = 24 * node.width**2 * max(node.depth, 1)
        learning += 3 * per_token * recipe.train.epochs * _tokens(splits.train, node.inputs)
        scored = recipe.train.epochs * _tokens(splits.dev, node.inputs)
        reading += per_token * (scored + _tokens(splits.test, node.inputs))
    return learning / _rate(recipe.device, recipe.train.precision) + reading / _rate(
        recipe.device, "fp32"
    )


def _tokens(examples: Sequence[Example], fields: Sequence[str]) -> float:
    characters = sum(len(example.fields[field]) for example in examples for field in fields)
    return characters / _CHARACTERS_PER_TOKEN + _SPECIAL_TOKENS * len(examples)


@cache
def _rate(device: str, precision: str) -> float:
    """Return the operations a second that training reaches, judged by a few matrix products."""
    hardware = Hardware(device, precision, alone=True)
    size, times = _MATRIX_SIZE[hardware.device.type], []
    kind = torch.bfloat16 if hardware.bf16 else torch.float32
    matrix = torch.ones(size, size, dtype=kind, device=hardware.device)
    for _ in range(5):
        start = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        times.append(time.perf_counter() - start)
    return _SHARE_OF_PEAK[hardware.precision] * 2 * size**3 / min(times)
