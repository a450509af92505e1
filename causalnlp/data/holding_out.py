"""Splitting a training set: into dev and test rows, or into folds."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from causalnlp.data.example import Example
from causalnlp.errors import UserError


def plain(text: str) -> str:
    """Return a text in lower case and with single spaces, for comparing texts."""
    return " ".join(text.casefold().split())


def hold_out(
    examples: Sequence[Example], field: str, names: Sequence[str], share: float, seed: int
) -> dict[str, list[Example]]:
    """Return `train` and the named splits, each with up to `share` of every label's rows.

    Rows that share their `field` or their group stay together, and keep their order.
    """
    totals = Counter(example.label for example in examples)
    room = {name: {label: int(share * n) for label, n in totals.items()} for name in names}
    home = ["train"] * len(examples)
    clusters = _clusters(examples, field)
    Random(seed).shuffle(clusters)
    for rows in clusters:
        labels = Counter(examples[row].label for row in rows)
        fitting = (s for s in names if all(room[s][label] >= n for label, n in labels.items()))
        if split := next(fitting, None):
            for row in rows:
                home[row] = split
                room[split][examples[row].label] -= 1
    return {
        split: [example for example, place in zip(examples, home, strict=True) if place == split]
        for split in ("train", *names)
    }


def fold_numbers(examples: Sequence[Example], field: str, folds: int) -> list[int]:
    """Return each example's fold, from 0. Folds are of nearly one size, and the same every time.

    Rows that share their `field` or their group stay together, unless they would fill half a fold.
    """
    if not isinstance(folds, int) or not 1 <= folds <= len(examples):
        raise UserError(f"{len(examples)} training rows cannot be split into {folds} folds.")
    clusters = []
    for rows in _clusters(examples, field):
        clusters += [rows] if 2 * folds * len(rows) <= len(examples) else [[row] for row in rows]
    Random(0).shuffle(clusters)
    numbers, sizes = [0] * len(examples), [0] * folds
    for rows in clusters:
        smallest = sizes.index(min(sizes))
        sizes[smallest] += len(rows)
        for row in rows:
            numbers[row] = smallest
    return numbers


def training_sets(examples: list[Example], field: str, folds: int) -> list[list[Example]]:
    """Return, for each fold, the examples outside it. With one fold, nothing is left out."""
    if folds == 1:
        return [examples]
    numbers = fold_numbers(examples, field, folds)
    return [
        [example for example, number in zip(examples, numbers, strict=True) if number != fold]
        for fold in range(folds)
    ]


def _clusters(examples: Sequence[Example], field: str) -> list[list[int]]:
    """Return the positions of the rows in each set that shared texts and groups connect."""
    parent = list(range(len(examples)))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    first: dict[tuple[str, str | None], int] = {}
    for row, example in enumerate(examples):
        for key in (("text", plain(example.fields[field])), ("group", example.group)):
            if key[1] is not None:
                parent[root(row)] = root(first.setdefault(key, row))
    clusters: dict[int, list[int]] = {}
    for row in range(len(examples)):
        clusters.setdefault(root(row), []).append(row)
    return list(clusters.values())
