"""Saving and loading a model: `model.json`, `model.safetensors` and a folder for each backbone.

A backbone with an adapter on a model from the Hub has no folder, and only its trained weights are
stored. The rest is read from the commit that `model.json` pins.
"""

import logging
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from causalnlp.backbones.backbone import Backbone
from causalnlp.backbones.pretrained_backbone import PretrainedBackbone
from causalnlp.errors import UserError
from causalnlp.migrations import FORMAT_VERSION, read_stored
from causalnlp.model import tensors
from causalnlp.model.network import Model, backbone_folder
from causalnlp.output.files import write_json
from causalnlp.output.layout import DESCRIPTION
from causalnlp.output.model_files import WEIGHTS
from causalnlp.recipes.portable import portable
from causalnlp.recipes.schema import Architecture
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)


def save_model(model: Model, folder: Path, registry: Registry) -> None:
    """Save a model, and any models that its interventions hold, such as a frozen teacher."""
    models = {name: each for name, each in model.named_modules() if isinstance(each, Model)}
    left_out, described = set[int](), {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, each in models.items():
        commit = None
        for number, backbone in enumerate(map(each.backbone, each.graph.branches)):
            if on_the_hub := _on_the_hub(backbone):
                left_out |= on_the_hub
                (commit,) = backbone.revisions.values()
            else:
                place = backbone_folder(folder / name, number)
                place.mkdir(parents=True, exist_ok=True)
                backbone.save(place)
        described[name] = _describe(each, commit, registry)
    stored = {name: t for name, t in tensors.weights(model).items() if id(t) not in left_out}
    tensors.write(folder / WEIGHTS, stored)
    needs = registry.providers(p for each in models.values() for p in each.architecture.parts())
    description = {
        **described.pop(""),
        "held": described,
        "needs": needs,
        "adapter_only": bool(left_out),
    }
    write_json(folder / DESCRIPTION, {"format_version": FORMAT_VERSION, **description})


def _on_the_hub(backbone: Backbone) -> set[int]:
    """Return the ids of a backbone's tensors that need not be stored."""
    names = backbone.on_the_hub() if isinstance(backbone, PretrainedBackbone) else ()
    return {id(t) for name, t in backbone.state_dict(keep_vars=True).items() if name in names}


def save_adapter(source: Path, folder: Path, registry: Registry) -> None:
    """Copy a model whose backbone has an adapter, without the frozen weights, in half precision."""
    description = read_stored("model", source / DESCRIPTION, registry)
    backbone = description["architecture"]["backbone"]
    if not (backbone.get("lora") and backbone.get("revision")) or description["held"]:
        raise UserError(f"{source}: this needs one model with backbone.lora and backbone.revision.")
    trained = _without_pretrained(load_model(source, registry, torch.device("cpu")))
    halved = {name: t.half() if t.is_floating_point() else t for name, t in trained.items()}
    tensors.write(folder / WEIGHTS, halved)
    write_json(folder / DESCRIPTION, description | {"adapter_only": True})


def _without_pretrained(model: Model) -> dict[str, Tensor]:
    return {
        name: tensor
        for name, tensor in tensors.weights(model).items()
        if tensor.requires_grad or not name.startswith("backbones.")
    }


def load_model(folder: Path, registry: Registry, device: torch.device) -> Model:
    """Load a saved model onto a device, in evaluation mode."""
    description = read_stored("model", folder / DESCRIPTION, registry)
    adapter_only, pretrained = description["adapter_only"], set[int]()

    def build(values: dict[str, Any], place: Path) -> Model:
        architecture = validate(Architecture, values["architecture"])
        places = {name: backbone_folder(place, n) for n, name in enumerate(architecture.branches)}
        saved = {name: own for name, own in places.items() if own.is_dir() or not adapter_only}
        model = Model(architecture, values["labels"], registry, saved)
        for backbone in (model.backbone(name) for name in places if name not in saved):
            backbone.load_pretrained()
            pretrained.update(_on_the_hub(backbone))
        model.temperature = values["temperature"]
        model.categories, model.language = values["categories"], values["language"]
        return model

    try:
        registry.require(description["needs"])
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
    with tensors.opened(folder / WEIGHTS) as file:
        stored = set(file.keys())
    wanted = {
        n: t for n, t in tensors.weights(model).items() if n in stored or id(t) not in pretrained
    }
    if unused := tensors.restore(wanted, folder / WEIGHTS):
        log.warning("%s: %d saved tensors have no place in the model, first %s.",
                    folder, len(unused), unused[0])  # fmt: skip
    return model.to(device).eval()


def _describe(model: Model, commit: str | None, registry: Registry) -> dict[str, Any]:
    architecture = model.architecture.model_dump(
        mode="json", include=set(Architecture.model_fields)
    )
    if commit:
        architecture["backbone"]["revision"] = commit
    return {
        "labels": model.graph.labels,
        "temperature": model.temperature,
        "categories": model.categories,
        "language": model.language,
        "architecture": portable(architecture, registry),
    }
