"""The train, dev and test examples that a recipe names."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from random import Random

from causalnlp.data.example import Example
from causalnlp.data.holding_out import hold_out, plain
from causalnlp.data.label_column import warn_of_unused_keys
from causalnlp.data.labels import CONFLICT, spelling_of, with_labels
from causalnlp.data.marks import with_marks
from causalnlp.data.rows import read_examples
from causalnlp.data.schema import SPLITS, Data
from causalnlp.data.sources import Source, source_name
from causalnlp.errors import UserError
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Splits:
    """`dev` and `test` may be empty."""

    labels: list[str]
    train: list[Example]
    dev: list[Example]
    test: list[Example]

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        """A hash of each split's examples. It does not depend on the file's name or format."""
        # Only training counts the unlabelled texts, so a finder and a classifier share a test set.
        scored = {s: [e for e in getattr(self, s) if e.label is not None] for s in ("dev", "test")}
        return {split: _hash(scored.get(split, self.train)) for split in SPLITS}


def load_splits(
    data: Data,
    task_name: str,
    registry: Registry,
    in_memory: Mapping[str, Source] | None = None,
    *,
    marked: bool = False,
) -> Splits:
    """Return the examples that a recipe's `data` names, holding out dev and test rows if needed.

    With `marked`, each example carries everything that its text marks.
    """
    task, used = registry.get("task", task_name), set[str]()
    marked = marked and task.mention is not None
    read = partial(read_examples, used_label_keys=used, whole_texts=marked)
    parts: list[tuple[str, str, list[Example]]] = []  # a split, a source's name, and its examples
    for split in SPLITS:
        if data.inherits(split):  # the user's options are about the user's files
            source, options = registry.get("dataset", str(data.name)).split(split), None
        else:
            source, options = (in_memory or {}).get(split, getattr(data, split)), data
        if source is not None:
            parts.append((split, source_name(source), read(source, task, registry, options, split)))
    warn_of_unused_keys(
        " and ".join(dict.fromkeys(name for _, name, _ in parts)), data.labels, used
    )
    for name, share in data.pool.items():
        examples = read(registry.get("dataset", name).split("train"), task, registry, None, "train")
        parts.append(("pool", name, _share_of(examples, task.document, share, name)))
    training = (
        e.label for split, _, examples in parts if split in ("train", "pool") for e in examples
    )
    labels = sorted(spelling_of(label for label in training if label is not None).values())
    training_name = parts[0][1]
    if len(labels) < 2:
        raise UserError(
            f"{training_name}: every row has the label '{''.join(labels) or CONFLICT}'. "
            "Training needs at least two labels."
        )
    splits: dict[str, list[Example]] = {split: [] for split in (*SPLITS, "pool")}
    for split, name, examples in parts:
        examples = with_labels(examples, labels, name)
        splits[split] += with_marks(examples, task.mention) if marked else examples
    if wanted := data.held_out():
        splits |= hold_out(
            splits["train"], task.document, wanted, data.hold_out, data.hold_out_seed
        )
        sizes = ", ".join(f"{len(splits[split])} {split}" for split in ("train", *wanted))
        if all(splits[split] for split in wanted):
            log.info("%s is split by %s: %s rows.", training_name, task.document, sizes)
        else:
            log.warning("%s has too few texts or groups to hold some out: %s rows.",
                        training_name, sizes)  # fmt: skip
    splits["train"] += splits.pop("pool")  # only now, so that none of it is held out
    for split in ("dev", "test"):
        if all(example.label is None for example in splits[split]):
            splits[split] = []
    _warn_of_leaks(splits, task.document)
    return Splits(labels, **splits)


def _share_of(examples: Sequence[Example], field: str, share: float, name: str) -> list[Example]:
    """Return the rows of a fixed random share of the texts, with ids that no other source has."""
    texts = list(dict.fromkeys(example.fields[field] for example in examples))
    kept = set(Random(0).sample(texts, round(share * len(texts))))
    return [replace(e, id=f"{name}:{e.id}") for e in examples if e.fields[field] in kept]


def _warn_of_leaks(splits: Mapping[str, Sequence[Example]], field: str) -> None:
    seen = {plain(example.fields[field]) for example in splits["train"]}
    for split in ("dev", "test"):
        if shared := sum(plain(example.fields[field]) in seen for example in splits[split]):
            total = len(splits[split])
            log.warning("%s rows whose %s is in the training data too: %d of %d.",
                        split, field, shared, total)  # fmt: skip


def _hash(examples: Sequence[Example]) -> str | None:
    digest = hashlib.sha256()
    for e in examples:
        others = {str(column): value for column, value in e.columns.items()}
        row = [e.id, e.fields, e.label, e.span, e.group, e.variant, others]
        digest.update(json.dumps(row, sort_keys=True, default=str).encode())
    return digest.hexdigest() if examples else None
