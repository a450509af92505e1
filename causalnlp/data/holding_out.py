"""Splitting a training set: into dev and test rows, or into folds."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from causalnlp.data.example import Example
from causalnlp.data.labels import LabelSet
from causalnlp.errors import UserError

_DEV_FOLDS = 5

Fold = tuple[list[Example], list[int]]


def plain(text: str) -> str:
    """Return a text in lower case and with single spaces, for comparing texts."""
    return " ".join(text.casefold().split())


def hold_out(
    examples: Sequence[Example], field: str, names: Sequence[str], share: float, seed: int
) -> dict[str, list[Example]]:
    """Return `train` and the named splits, each with up to `share` of every label's rows.

    Rows that share their `field` or their group stay together, and keep their order.
    """
    kinds = _kinds(examples, share)
    totals = Counter(kinds)
    room = {name: {label: int(share * n) for label, n in totals.items()} for name in names}
    home = ["train"] * len(examples)
    clusters = _clusters(examples, field)
    Random(seed).shuffle(clusters)
    for rows in clusters:
        labels = Counter(kinds[row] for row in rows)
        fitting = (s for s in names if all(room[s][label] >= n for label, n in labels.items()))
        if split := next(fitting, None):
            for row in rows:
                home[row] = split
                room[split][kinds[row]] -= 1
    return {
        split: [example for example, place in zip(examples, home, strict=True) if place == split]
        for split in ("train", *names)
    }


def _kinds(examples: Sequence[Example], share: float) -> list[str | None]:
    """Return each row's label. Rare sets of labels count as one, or none would be held out."""
    totals = Counter(example.label for example in examples)
    rare = {label for label, n in totals.items() if isinstance(label, LabelSet) and share * n < 3}
    return [None if example.label in rare else example.label for example in examples]


def fold_numbers(examples: Sequence[Example], field: str | None, folds: int) -> list[int]:
    """Return each example's fold, from 0. Folds are about even, and the same every time.

    Rows that share their `field` or their group are always in one fold. With no field, they must
    share all of them.
    """
    if folds == 1:
        return [0] * len(examples)
    from sklearn.model_selection import GroupKFold

    clusters = _clusters(examples, field)
    if not isinstance(folds, int) or not 1 <= folds <= len(clusters):
        raise UserError(
            f"{len(examples)} rows cannot be split into {folds} folds. Rows that share their "
            f"{field or 'texts'} or their group stay together, "
            f"and there are {len(clusters)} such sets."
        )
    # GroupKFold deals out groups of one size in turn, so this order spreads each label evenly.
    Random(0).shuffle(clusters)
    clusters.sort(key=lambda rows: sorted(str(examples[row].label) for row in rows))
    groups, numbers = np.zeros((2, len(examples)), dtype=int)
    for group, rows in enumerate(clusters):
        groups[rows] = group
    for fold, (_, left_out) in enumerate(GroupKFold(folds).split(groups, groups=groups)):
        numbers[left_out] = fold
    return numbers.tolist()


def split_into_folds(examples: Sequence[Example], field: str | None, folds: int) -> list[Fold]:
    """Return, for each fold, the examples outside it and the positions of its own."""
    numbers = fold_numbers(examples, field, folds)
    return [
        (
            [example for example, number in zip(examples, numbers, strict=True) if number != fold],
            [row for row, number in enumerate(numbers) if number == fold],
        )
        for fold in range(folds)
    ]


def dev_folds(dev: Sequence[Example], field: str) -> list[Fold]:
    """Split a dev set into five folds, or into as many as its texts and groups allow."""
    return split_into_folds(dev, field, min(_DEV_FOLDS, len(_clusters(dev, field))))


def _clusters(examples: Sequence[Example], field: str | None) -> list[list[int]]:
    """Return the positions of the rows in each set that shared texts and groups connect."""
    parent = list(range(len(examples)))

    def root(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    first: dict[tuple[str, str | None], int] = {}
    for row, example in enumerate(examples):
        text = example.fields[field] if field else "\0".join(example.fields.values())
        for key in (("text", plain(text)), ("group", example.group)):
            if key[1] is not None:
                parent[root(row)] = root(first.setdefault(key, row))
    clusters: dict[int, list[int]] = {}
    for row in range(len(examples)):
        clusters.setdefault(root(row), []).append(row)
    return list(clusters.values())
