"""Saving and loading a model: `model.json`, `model.safetensors` and a folder for each backbone."""

import logging
from pathlib import Path
from typing import Any

import torch

from causalnlp.errors import UserError
from causalnlp.model import tensors
from causalnlp.model.layout import DESCRIPTION
from causalnlp.model.network import Model, backbone_folder
from causalnlp.output.files import read_versioned, write_json
from causalnlp.recipes.schema import Architecture
from causalnlp.recipes.stored import with_added_options
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
WEIGHTS = "model.safetensors"


def save_model(model: Model, folder: Path, registry: Registry) -> None:
    """Save a model, and any models that its interventions hold, such as a frozen teacher."""
    models = {name: each for name, each in model.named_modules() if isinstance(each, Model)}
    for name, each in models.items():
        for number, branch in enumerate(each.graph.branches):
            place = backbone_folder(folder / name, number)
            place.mkdir(parents=True, exist_ok=True)
            each.backbone(branch).save(place)
    held = {name: _describe(each) for name, each in models.items() if each is not model}
    tensors.write(folder / WEIGHTS, tensors.weights(model))
    needs = registry.providers(p for each in models.values() for p in each.architecture.parts())
    description = {**_describe(model), "held": held, "needs": needs}
    write_json(folder / DESCRIPTION, {"format_version": FORMAT_VERSION, **description})


def load_model(folder: Path, registry: Registry, device: torch.device) -> Model:
    """Load a saved model onto a device, in evaluation mode."""
    description = read_versioned(folder / DESCRIPTION, FORMAT_VERSION)

    def build(values: dict[str, Any], place: Path) -> Model:
        architecture = with_added_options(validate(Architecture, values["architecture"]), registry)
        model = Model(architecture, values["labels"], registry, place)
        model.temperature = values["temperature"]
        return model

    try:
        registry.require(description.get("needs", ()))
        with torch.random.fork_rng(devices=[]):  # leave the caller's random state as it is
            model = build(description, folder)
            for name, values in description["held"].items():
                owner, _, attribute = name.rpartition(".")
                setattr(
                    model.get_submodule(owner), attribute, build(values, folder / name).freeze()
                )
    except KeyError as error:
        raise UserError(f"{folder / DESCRIPTION} is damaged: {error} is missing.") from None
    except UserError as error:
        raise UserError(f"{folder}: {error}") from None
    if unused := tensors.restore(model, folder / WEIGHTS):
        log.warning("%s: %d saved tensors have no place in the model, first %s.",
                    folder, len(unused), unused[0])  # fmt: skip
    return model.to(device).eval()


def _describe(model: Model) -> dict[str, Any]:
    architecture = model.architecture.model_dump(
        mode="json", include=set(Architecture.model_fields)
    )
    return {
        "labels": model.graph.labels,
        "temperature": model.temperature,
        "architecture": portable(architecture),
    }


def portable(value: Any) -> Any:
    """Return a copy of nested values, with each existing absolute path cut to its last part.

    A saved model needs none of the files that it was made from.
    """
    if isinstance(value, dict):
        return {key: portable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [portable(inner) for inner in value]
    is_path = isinstance(value, str) and Path(value).is_absolute() and Path(value).exists()
    return (Path(value).name or value) if is_path else value
