"""Starting a new model from the weights of a trained one."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from causalnlp.backbones.pretrained_backbone import PretrainedBackbone
from causalnlp.backbones.sequence_classifier import ClassifierBackbone
from causalnlp.data.labels import label_key
from causalnlp.model.intervention import Head
from causalnlp.model.network import Model, backbone_folder
from causalnlp.model.storage import load_model
from causalnlp.model.tensors import weights
from causalnlp.recipes.classifier_files import has_head
from causalnlp.recipes.init_model import classifier_backbone, starting_description, starting_folder
from causalnlp.recipes.schema import Architecture, Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)


def new_model(recipe: Recipe, labels: Sequence[str], registry: Registry) -> Model:
    """Build a recipe's model without weights. With `init`, its tokenizers are that model's."""
    return Model(recipe, labels, registry, _saved_backbones(recipe, registry))


def _saved_backbones(recipe: Recipe, registry: Registry) -> dict[str, Path]:
    """Return the folder of each branch's backbone in `init`, unless that is a pretrained one."""
    stored = recipe.init and starting_description(recipe.init, registry)
    if not (recipe.init and stored and stored["architecture"]):
        return {}
    folder = starting_folder(recipe.init, registry)
    numbers = {name: number for number, name in enumerate(stored["architecture"]["branches"])}
    places = {name: backbone_folder(folder, numbers.get(name, 0)) for name in recipe.branches}
    return {n: place for n, place in places.items() if place.is_dir() or not stored["adapter_only"]}


def starting_model(recipe: Recipe, registry: Registry, device: torch.device) -> Model:
    """Load the model that a recipe's `init` names, in evaluation mode."""
    assert recipe.init is not None
    description = starting_description(recipe.init, registry)
    if description["architecture"]:
        return load_model(starting_folder(recipe.init, registry), registry, device)
    name, main = next(iter(recipe.branches.items()))
    values = {"task": recipe.task, "backbone": classifier_backbone(recipe.init)}
    architecture = validate(Architecture, values | {"branches": {name: {"inputs": main.inputs}}})
    with torch.random.fork_rng(devices=[]):  # leave the caller's random state as it is
        model = Model(architecture, description["labels"], registry)
        backbone = model.backbone(name)
        assert isinstance(backbone, ClassifierBackbone)
        model.linears[0] = _widened(backbone.load_without_last_layer(), backbone.width)
    return model.to(device).eval()


def start_from_init(model: Model, recipe: Recipe, registry: Registry) -> None:
    """Give a new model the weights of the one that the recipe's `init` names."""
    saved = _saved_backbones(recipe, registry)
    for branch in (name for name in recipe.branches if name not in saved):
        model.backbone(branch).load_pretrained()
    _take_weights(model, starting_model(recipe, registry, torch.device("cpu")), recipe, registry)


def warn_of_unused_head(model: Model) -> None:
    """Warn if a model without `init` takes only the encoder of a trained classifier."""
    backbone = model.backbone(model.graph.main)
    if isinstance(backbone, PretrainedBackbone) and has_head(backbone.config.architectures):
        name, labels = backbone.options.model, ", ".join(backbone.config.id2label.values())
        log.warning(
            "%s has a trained head (%s), which backbone.model leaves out, so a new one is trained. "
            "To keep it, give init=%s in place of backbone.model.",
            name, labels, name,
        )  # fmt: skip


@torch.no_grad()
def _take_weights(model: Model, start: Model, recipe: Recipe, registry: Registry) -> None:
    """Copy into `model` what it shares with `start`.

    A branch continues the one of its name, or else the main one, and an intervention the one of its
    name. Where the labels differ, the rows of the shared labels carry over.
    """
    model.language = start.language
    theirs = {label_key(label): n for n, label in enumerate(start.graph.labels)}
    rows = {
        n: theirs[key] for n, key in enumerate(map(label_key, model.graph.labels)) if key in theirs
    }
    same_labels = list(map(label_key, model.graph.labels)) == list(theirs)
    per_label = set() if same_labels else _per_label(model, recipe, registry)
    for ours, old in _counterparts(model, start, str(recipe.init)):
        saved = weights(old)
        for name, tensor in weights(ours).items():
            if name not in saved:
                continue
            if id(tensor) in per_label:
                _copy_labels(tensor, saved[name], rows, len(model.graph.labels), len(theirs))
            elif not tensor.numel():  # its size depends on the data
                tensor.data = saved[name].detach().clone()
            elif tensor.shape == saved[name].shape:
                tensor.copy_(saved[name])


def _counterparts(model: Model, start: Model, init: str) -> Iterator[tuple[nn.Module, nn.Module]]:
    branches = list(start.graph.branches)
    for number, name in enumerate(model.graph.branches):
        old = branches.index(name) if name in branches else 0
        yield model.backbones[number], start.backbones[old]
        (our_head, ours), (their_head, theirs) = _head(model, number), _head(start, old)
        if our_head and our_head == their_head:
            continue  # the interventions are paired below
        if ours and theirs and theirs.in_features == start.backbones[old].width:
            yield ours, _widened(theirs, ours.in_features)
        elif number == 0 and (our_head or their_head):
            log.warning(
                "the trained head of %s cannot be kept: %s cannot start from %s. Only the encoder "
                "is continued, and the head starts anew.",
                init, _title(our_head), _title(their_head),
            )  # fmt: skip
    if model.architecture.fusion.name == start.architecture.fusion.name:
        yield model.fusion, start.fusion
    unused = list(zip(start.architecture.interventions, start.interventions, strict=True))
    for part, own in zip(model.architecture.interventions, model.interventions, strict=True):
        if found := next((pair for pair in unused if pair[0].name == part.name), None):
            unused.remove(found)
            yield own, found[1]


def _head(model: Model, number: int) -> tuple[str | None, nn.Linear | None]:
    """Return the name of the intervention that is a branch's head, and its plain linear layer."""
    branch = list(model.graph.branches)[number]
    for part, each in zip(model.architecture.interventions, model.interventions, strict=True):
        if isinstance(each, Head) and each.branch == branch:
            return part.name, each.plain_layer()
    linear = model.linears[number]
    return None, linear if isinstance(linear, nn.Linear) else None


def _title(head: str | None) -> str:
    return f"the head of '{head}'" if head else "a linear layer"


@torch.no_grad()
def _widened(layer: nn.Linear, inputs: int) -> nn.Linear:
    """Return a layer with a bias that gives the same outputs, whatever its further inputs are."""
    wide: nn.Linear = nn.utils.skip_init(nn.Linear, inputs, layer.out_features)
    wide.weight.zero_()[:, : layer.in_features] = layer.weight
    wide.bias.copy_(torch.zeros(()) if layer.bias is None else layer.bias)
    return wide


def _per_label(model: Model, recipe: Recipe, registry: Registry) -> set[int]:
    """Return the ids of the tensors whose shape changes if the model gets one more label."""
    larger = weights(new_model(recipe, [*model.graph.labels, "(another)"], registry))
    return {
        id(tensor)
        for name, tensor in weights(model).items()
        if name in larger and larger[name].shape != tensor.shape
    }


def _copy_labels(new: Tensor, old: Tensor, rows: dict[int, int], ours: int, theirs: int) -> None:
    """Copy a tensor whose last rows are one for each label. Any other kind starts anew."""
    first = len(new) - ours
    if first >= 0 and old.shape == (first + theirs, *new.shape[1:]):
        new[:first] = old[:first]
        for row, old_row in rows.items():
            new[first + row] = old[first + old_row]
