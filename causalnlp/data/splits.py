"""The train, dev and test examples that a recipe names."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from causalnlp.data.example import Example
from causalnlp.data.holding_out import hold_out, plain
from causalnlp.data.label_column import warn_of_unused_keys
from causalnlp.data.labels import spelling_of, with_labels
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
        return {split: _hash(getattr(self, split)) for split in SPLITS}


def load_splits(
    data: Data, task_name: str, registry: Registry, in_memory: Mapping[str, Source] | None = None
) -> Splits:
    """Return the examples that a recipe's `data` names, holding out dev and test rows if needed."""
    task = registry.get("task", task_name)
    names, read, used = {}, {}, set[str]()
    for split in SPLITS:
        if data.inherits(split):  # the user's options are about the user's files
            source, options = registry.get("dataset", str(data.name)).split(split), None
        else:
            source, options = (in_memory or {}).get(split, getattr(data, split)), data
        if source is not None:
            names[split] = source_name(source)
            read[split] = read_examples(
                source, task, registry, options, split, used_label_keys=used
            )
    warn_of_unused_keys(" and ".join(dict.fromkeys(names.values())), data.labels, used)
    labels = sorted(spelling_of(str(example.label) for example in read["train"]).values())
    if len(labels) < 2:
        raise UserError(
            f"{names['train']}: every row has the label '{labels[0]}'. "
            "Training needs at least two labels."
        )
    splits: dict[str, list[Example]] = {split: [] for split in SPLITS}
    for split, examples in read.items():
        splits[split] = with_labels(examples, labels, names[split])
    if wanted := data.held_out():
        splits |= hold_out(
            splits["train"], task.document, wanted, data.hold_out, data.hold_out_seed
        )
        sizes = ", ".join(f"{len(splits[split])} {split}" for split in ("train", *wanted))
        if all(splits[split] for split in wanted):
            log.info("%s is split by %s: %s rows.", names["train"], task.document, sizes)
        else:
            log.warning("%s has too few texts or groups to hold some out: %s rows.",
                        names["train"], sizes)  # fmt: skip
    _warn_of_leaks(splits, task.document)
    return Splits(labels, **splits)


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
