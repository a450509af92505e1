"""Starting a new model from the weights of a trained one."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from causalnlp.data.labels import label_key
from causalnlp.model.network import Model, backbone_folder
from causalnlp.model.tensors import weights
from causalnlp.recipes.init_model import starting_description, starting_folder
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry


def new_model(recipe: Recipe, labels: Sequence[str], registry: Registry) -> Model:
    """Build a recipe's model without weights. With `init`, its tokenizers are that model's."""
    if recipe.init is None:
        return Model(recipe, labels, registry)
    description = starting_description(recipe.init, registry)
    if description["adapter_only"]:  # its encoder is on the Hub
        return Model(recipe, labels, registry)
    folder, theirs = starting_folder(recipe.init, registry), description["architecture"]["branches"]
    numbers = {name: number for number, name in enumerate(theirs)}
    places = {name: backbone_folder(folder, numbers.get(name, 0)) for name in recipe.branches}
    return Model(recipe, labels, registry, places)


@torch.no_grad()
def take_weights(model: Model, start: Model, recipe: Recipe, registry: Registry) -> None:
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
    for ours, old in _counterparts(model, start):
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


def _counterparts(model: Model, start: Model) -> Iterator[tuple[nn.Module, nn.Module]]:
    branches = list(start.graph.branches)
    for number, name in enumerate(model.graph.branches):
        old = branches.index(name) if name in branches else 0
        yield model.backbones[number], start.backbones[old]
        yield model.linears[number], start.linears[old]
    if model.architecture.fusion.name == start.architecture.fusion.name:
        yield model.fusion, start.fusion
    unused = list(zip(start.architecture.interventions, start.interventions, strict=True))
    for part, ours in zip(model.architecture.interventions, model.interventions, strict=True):
        if found := next((pair for pair in unused if pair[0].name == part.name), None):
            unused.remove(found)
            yield ours, found[1]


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
