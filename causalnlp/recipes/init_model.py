"""The recipe key `init`: what a recipe takes from the trained model that it starts from."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.labels import label_key
from causalnlp.data.tasks import TaskSpec, checked_spec, get_task, task_title
from causalnlp.errors import UserError, prefixing_errors, reading
from causalnlp.migrations import read_stored
from causalnlp.output.layout import DESCRIPTION, model_folder
from causalnlp.output.model_files import MANIFEST
from causalnlp.recipes import classifier_files
from causalnlp.recipes.layers import Layer, overlay
from causalnlp.recipes.model_names import hub_name, named_folder, pinned
from causalnlp.recipes.schema import Architecture
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

_WEIGHT_OPTIONS = ("name", "model", "revision", "lora", "pooling")
"""The keys under `backbone` that say which weights it has."""
_TRAINING_OPTIONS = ("lora", "freeze", "dropout")
"""Those that a recipe for an encoder passes on to a classifier, which keeps its own length."""


def starting_folder(init: str, registry: Registry) -> Path:
    """Return the folder of the trained model, or transformers classifier, that `init` names."""
    with prefixing_errors("init"):
        folder = named_folder(init, registry)
        if classifier_files.holds_transformers_model(folder):
            classifier_files.check_classifier(folder, init)
            return folder
        if (folder / MANIFEST).is_file():
            raise UserError(f"'{init}' is an export, which cannot be trained. Name its run.")
        return model_folder(folder)


def starting_description(init: str, registry: Registry) -> dict[str, Any]:
    """Return that model's `model.json`. A transformers classifier has no `architecture`."""
    folder = starting_folder(init, registry)
    if classifier_files.holds_transformers_model(folder):
        labels = classifier_files.labels_of(classifier_files.classifier_config(folder, init), init)
        return {"labels": labels, "architecture": None}
    return read_stored("model", folder / DESCRIPTION, registry)


def starting_task(init: str, registry: Registry) -> TaskSpec | None:
    """Return that model's task, or None for a transformers classifier, which takes any."""
    architecture = starting_description(init, registry)["architecture"]
    return architecture and architecture["task"]


def starting_hash(init: str, registry: Registry) -> str:
    """Return a hash of that model's weights."""
    folder, digest = starting_folder(init, registry), hashlib.sha256()
    for name in classifier_files.weight_names(folder):
        with reading(folder / name), (folder / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def check_starting_labels(init: str, labels: Sequence[str], registry: Registry) -> None:
    """Say which parts of that model's head cannot carry over to a run with these labels."""
    description = starting_description(init, registry)
    theirs, is_ours = description["labels"], description["architecture"] is not None
    new = [label for label in labels if label_key(label) not in map(label_key, theirs)]
    lost = [label for label in theirs if label_key(label) not in map(label_key, labels)]
    known, level = ", ".join(theirs), logging.INFO if is_ours else logging.WARNING
    if new and lost:
        advice = f"If they mean the same, rename yours, as in data.labels.{new[0]}={lost[0]}."
        if len(new) < len(labels):
            log.warning(
                "the head of %s has no label %s, which starts anew, and loses its label %s. %s",
                init, ", ".join(new), ", ".join(lost), advice,
            )  # fmt: skip
        elif is_ours:
            log.warning(
                "no label is one of %s's (%s), so its head starts anew. %s", init, known, advice
            )
        else:
            raise UserError(
                f"none of the labels {', '.join(labels)} is one of {init}'s ({known}), so its "
                f"head would be lost. {advice} For a new head, name it as backbone.model."
            )
    elif new:
        log.log(level, "%s has no label %s, so that starts anew.", init, ", ".join(new))
    elif lost:
        log.log(level, "no row has %s's label %s, so that is left out.", init, ", ".join(lost))


def with_init(recipe: Layer, overrides: Layer, registry: Registry) -> Layer:
    """Apply the overrides to a recipe, after giving it the backbone of its `init`, if it has one.

    A recipe without branches also gets that model's graph. A name on the Hub is pinned to its
    commit, so that the whole run reads one version of the model.
    """
    if not isinstance(init := overrides.get("init", recipe.get("init")), str):
        return overlay(recipe, overrides)
    init = pinned(init)
    if stored := starting_description(init, registry)["architecture"]:
        start = validate(Architecture, stored).model_dump(mode="json")
        fixed = {key: value for key, value in start["backbone"].items() if key in _WEIGHT_OPTIONS}
    else:
        fixed, own = classifier_backbone(init), recipe.get("backbone")
        own = own if isinstance(own, dict) and own.get("name") == "transformer" else {}
        passed = {key: own[key] for key in _TRAINING_OPTIONS if key in own}
        start = {"backbone": fixed | passed, "branches": {"fused": {}}}
    asked = overrides.get("backbone")
    for key, value in fixed.items():
        if isinstance(asked, dict) and asked.get(key, value) != value:
            raise UserError(
                f"backbone.{key} cannot change: '{init}', which init names, has {value}. "
                "To train from scratch, choose a recipe without init."
            )
    backbone = overlay({"backbone": start["backbone"]}, {"backbone": recipe.get("backbone", {})})
    if backbone["backbone"].get("name") != fixed["name"]:
        backbone = {"backbone": start["backbone"]}
    recipe = recipe | overlay(backbone, {"backbone": fixed})
    if "branches" not in recipe:
        recipe = overlay(start, recipe)
    recipe = overlay(recipe, overrides) | {"init": init}
    if stored:
        ours, theirs = checked_spec(recipe.setdefault("task", start["task"])), start["task"]
        if get_task(ours, registry).fields != get_task(theirs, registry).fields:
            raise UserError(
                f"init: '{init}' is for the task '{task_title(theirs)}', not '{task_title(ours)}'."
            )
    return recipe


def classifier_backbone(init: str) -> dict[str, Any]:
    """Return the keys under `backbone` that name the transformers classifier of a pinned `init`."""
    model, revision = hub_name(init) or (init, None)
    return {"name": "classifier", "model": model, "revision": revision}
