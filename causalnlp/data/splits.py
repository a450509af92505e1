"""The train, dev and test examples that a recipe names, and the test sets of a trained model."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from random import Random

from causalnlp.data.data_options import SPLITS, Data
from causalnlp.data.example import Example
from causalnlp.data.holding_out import hold_out, plain
from causalnlp.data.label_column import warn_of_unused_keys
from causalnlp.data.labels import CONFLICT, label_key, spelling_of, with_labels
from causalnlp.data.marks import with_marks
from causalnlp.data.parser import read_examples
from causalnlp.data.slice_columns import with_slices
from causalnlp.data.sources import Reading, Source, source_name
from causalnlp.data.tasks import Task, TaskSpec, get_task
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
    tests: Mapping[str, list[Example]] = field(default_factory=dict)
    """The named test sets."""
    folds: int = 0
    """The number of folds to cross-validate with, or 0."""
    pooled: int = 0
    """The number of rows at the end of `train` that come from `data.pool`."""
    held_out: bool = False
    """Whether `dev` and `test` were taken from the training rows."""
    overlap: Mapping[str, int] = field(default_factory=dict)
    """For dev, test and each named test set, how many rows have a text of the training set."""

    def for_training(self, rows: list[Example]) -> "Splits":
        """Return the splits of a stage or fold, which trains on `rows` and is not tested."""
        return replace(self, train=rows, test=[], tests={}, folds=0, overlap={})

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        """A hash of each split's examples. It does not depend on the file's name or format."""
        return {"train": _hash(self.train)} | {
            s: labelled_hash(getattr(self, s)) for s in SPLITS[1:]
        }


def labelled_hash(examples: Sequence[Example]) -> str | None:
    """Return the hash of the labelled examples, so that a finder and a classifier share it."""
    return _hash([example for example in examples if example.label is not None])


def load_splits(
    data: Data,
    task_spec: TaskSpec,
    registry: Registry,
    in_memory: Mapping[str, Source] | None = None,
    *,
    marked: bool = False,
    known_labels: Sequence[str] = (),
) -> Splits:
    """Return the examples that a recipe's `data` names, holding out dev and test rows if needed.

    With `marked`, each example carries everything that its text marks. `known_labels` are
    those of a model that training continues: the other splits may have them too.
    """
    task, used = get_task(task_spec, registry), set[str]()
    marked = marked and task.mention is not None
    read = partial(
        read_examples, used_label_keys=used, whole_texts=marked, known_labels=known_labels
    )
    parts: list[tuple[str, str, list[Example]]] = []  # a split, a source's name, and its examples
    for split in SPLITS:
        if data.inherits(split):  # the user's options are about the user's files
            source, options = registry.get("dataset", str(data.name)).split(split), None
        else:
            source, options = (in_memory or {}).get(split, getattr(data, split)), data
        if source is not None:
            parts.append((split, source_name(source), read(source, task, registry, options, split)))
    for name, given in data.tests.items():
        rows, reading = named_source((in_memory or {}).get(f"tests.{name}", given), data, registry)
        examples = read(rows, task, registry, reading, "test")
        parts.append((f"tests.{name}", source_name(rows), examples))
    warn_of_unused_keys(
        " and ".join(dict.fromkeys(name for _, name, _ in parts)), data.labels, used
    )
    for name, share in data.pool.items():
        examples = read(registry.get("dataset", name).split("train"), task, registry, None, "train")
        parts.append(("pool", name, _share_of(examples, task.document, share, name)))
    labels = _labels(parts, known_labels)
    training_name = parts[0][1]
    if len(labels) < 2:
        raise UserError(
            f"{training_name}: every row has the label '{''.join(labels) or CONFLICT}'. "
            "Training needs at least two labels."
        )
    slices = data.slices
    if data.name and "slices" not in data.model_fields_set:
        slices = list(registry.get("dataset", data.name).slices)
    last = [split for split, _, _ in parts if split in SPLITS][-1]
    splits: dict[str, list[Example]] = defaultdict(list)
    for split, name, examples in parts:
        # Often only the rows to choose and test on say which slice they are in.
        required = bool(data.slices) and split == last
        examples = with_labels(with_slices(examples, slices, name, required=required), labels, name)
        splits[split] += with_marks(examples, task.mention) if marked and task.mention else examples
    folds = data.fold_count(len(splits["train"]))
    if wanted := [] if folds else data.held_out():
        splits |= hold_out(
            splits["train"], task.document, wanted, data.hold_out, data.hold_out_seed
        )
        sizes = ", ".join(f"{len(splits[split])} {split}" for split in ("train", *wanted))
        if all(splits[split] for split in wanted):
            log.info("%s is split by %s: %s rows.", training_name, task.document, sizes)
        else:
            log.warning("%s has too few texts or groups to hold some out: %s rows.",
                        training_name, sizes)  # fmt: skip
    splits["train"] += splits["pool"]  # only now, so that none of it is held out
    for split in ("dev", "test"):
        if all(example.label is None for example in splits[split]):
            splits[split] = []
    tests = {name: splits[f"tests.{name}"] for name in data.tests}
    train, dev, test = (splits[split] for split in SPLITS)
    overlap = _overlap(train, {"dev": dev, "test": test, **tests}, task.document)
    pooled = len(splits["pool"])
    return Splits(labels, train, dev, test, tests, folds, pooled, bool(wanted), overlap)


def named_source(given: Source, options: Reading, registry: Registry) -> tuple[Source, Reading]:
    """Return the rows or file of a named test set, and how to read them. A user's file wins."""
    if not isinstance(given, str) or Path(given).expanduser().exists():
        return given, options
    name, _, split = given.partition(":")
    if name not in registry.names("dataset"):
        return given, options
    split = split or "test"
    if split not in SPLITS or (source := registry.get("dataset", name).split(split)) is None:
        raise UserError(f"the dataset '{name}' has no split '{split}'.")
    return source, Reading()


def _labels(parts: Sequence[tuple[str, str, list[Example]]], known: Sequence[str]) -> list[str]:
    """Return the training rows' labels, and those of the `known` ones that other rows have."""
    training = (e.label for split, _, rows in parts if split in ("train", "pool") for e in rows)
    names = spelling_of(label for label in training if label is not None)
    anywhere = spelling_of(e.label for _, _, rows in parts for e in rows if e.label is not None)
    shared = anywhere.keys() & map(label_key, known)
    return sorted(({key: anywhere[key] for key in shared} | names).values())


def _share_of(examples: Sequence[Example], field: str, share: float, name: str) -> list[Example]:
    """Return the rows of a fixed random share of the texts, with ids that no other source has."""
    texts = list(dict.fromkeys(example.fields[field] for example in examples))
    kept = set(Random(0).sample(texts, round(share * len(texts))))
    return [replace(e, id=f"{name}:{e.id}") for e in examples if e.fields[field] in kept]


def _overlap(
    train: Sequence[Example], scored: Mapping[str, Sequence[Example]], field: str
) -> dict[str, int]:
    """Count each scored set's rows whose `field` is in the training set too, and warn of them."""
    seen, counts = {plain(example.fields[field]) for example in train}, {}
    for name, examples in scored.items():
        if rows := [example for example in examples if example.label is not None]:
            counts[name] = sum(plain(example.fields[field]) in seen for example in rows)
            if counts[name]:
                log.warning("%s rows whose %s is in the training data too: %d of %d.",
                            name, field, counts[name], len(rows))  # fmt: skip
    return counts


def _hash(examples: Sequence[Example]) -> str | None:
    digest = hashlib.sha256()
    for e in examples:
        others = {str(column): value for column, value in e.columns.items()}
        row = [e.id, e.fields, e.label, e.hashed_span or e.span, e.group, e.variant, others]
        digest.update(json.dumps(row, sort_keys=True, default=str).encode())
    return digest.hexdigest() if examples else None


def read_test_set(
    source: Source,
    task: Task,
    registry: Registry,
    reading: Reading,
    labels: Sequence[str],
    *,
    marked: bool,
) -> list[Example]:
    """Read labelled rows, and spell their labels as the model does.

    With `marked`, each text's mentions are kept too, for scoring a model that finds them.
    """
    if CONFLICT in map(str.casefold, labels):
        reading = reading.model_copy(update={"keep_conflict": True})
    examples = read_examples(
        source, task, registry, reading, "test", whole_texts=marked, known_labels=labels
    )
    examples = with_labels(examples, labels, source_name(source))
    if marked and task.mention:
        examples = with_marks(examples, task.mention)
    if all(example.label is None for example in examples):
        raise UserError(f"{source_name(source)}: no row has a named aspect with a label.")
    return examples
