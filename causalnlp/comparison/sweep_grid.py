"""Which points a sweep trains: telling its axes from its fixed overrides, and drawing from them."""

import json
import math
import re
from collections.abc import Mapping
from random import Random
from typing import Any

from causalnlp.errors import UserError
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import Overrides, override_layer, override_pairs, with_rows_of
from causalnlp.recipes.resolving import RecipeSource, load_recipe
from causalnlp.registration.registry import Registry

MAX_POINTS = 1000

Point = dict[str, Any]
"""A value for each dotted key."""


def split_axes(
    source: RecipeSource, overrides: Overrides | None, preset: str | None, registry: Registry
) -> tuple[Point, dict[str, list[Any]]]:
    """Return the fixed overrides and the axes. A list is an axis, unless its key takes a list."""
    given = dict(override_pairs(overrides))
    for key, value in given.items():  # such keys take any text literally
        if key.startswith(("backbone.", "init")) and isinstance(value, str) and value[:1] == "[":
            given[key] = yaml_text.parse(value, f"the override '{key}'")
    lists = {k: list(v) for k, v in given.items() if isinstance(v, list | tuple | range)}
    fixed = {key: value for key, value in given.items() if key not in lists}

    def is_valid(point: Point) -> bool:
        try:
            load_recipe(source, with_rows_of(source, override_layer(point)), preset, registry)
        except UserError:
            return False
        return True

    axes = {}
    for key, values in lists.items():
        if is_valid(fixed | {key: values}):
            fixed[key] = values
        elif key == "seed":
            raise UserError("a sweep does not choose a seed. Train several with --seeds.")
        elif not values:
            raise UserError(f"{key} has no values to try.")
        else:
            axes[key] = list({_shown(value): value for value in map(_number, values)}.values())
    if not axes:
        raise UserError(
            "there is nothing to sweep over. Give a list, as in 'train.lr=[2e-5,5e-5]', and for a "
            "key that takes a list, a list of lists."
        )
    return fixed, axes


def points(axes: Mapping[str, list[Any]], trials: int | None) -> list[Point]:
    """Return the whole grid, or `trials` of its points. More trials keep the earlier ones."""
    size = math.prod(map(len, axes.values()))
    if (count := min(size, trials or size)) > MAX_POINTS:
        raise UserError(f"that is {count} points. Take at most {MAX_POINTS} with --trials.")
    random, numbers = Random(0), set(range(size) if count == size else ())
    while len(numbers) < count:
        numbers.add(random.randrange(size))
    found = []
    for number in sorted(numbers):
        point = dict.fromkeys(axes)
        for key in reversed(list(axes)):
            number, place = divmod(number, len(axes[key]))
            point[key] = axes[key][place]
        found.append(point)
    return found


def point_name(point: Point, axes: Mapping[str, list[Any]]) -> str:
    """Name a point by the values that differ, with keys cut to their last part if unique."""
    keys = [key for key in axes if len(axes[key]) > 1] or list(axes)
    ends = [key.rpartition(".")[2] for key in keys]
    names = (end if ends.count(end) == 1 else key for key, end in zip(keys, ends, strict=True))
    return " ".join(f"{name}={_shown(point[key])}" for name, key in zip(names, keys, strict=True))


def _number(value: Any) -> Any:
    """YAML reads 2e-5 as text, which only the recipe's own checks would turn into a number."""
    is_number = isinstance(value, str) and re.fullmatch(r"\d+(\.\d*)?[eE][-+]?\d{1,2}", value)
    return float(value) if is_number else value


def _shown(value: object) -> str:
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )
