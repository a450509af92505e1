"""`causalnlp.audit`: how far shortcuts go in a dataset. No encoder is needed."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from causalnlp.data.example import Example
from causalnlp.data.holding_out import fold_numbers, plain
from causalnlp.data.labels import spelling_of, with_labels
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import Source, source_name
from causalnlp.data.tasks import DEFAULT_TASK, Task, fixed_categories
from causalnlp.diagnosis.advice import Audit, advice
from causalnlp.errors import UserError, did_you_mean
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

_TELLING = 10
_MIN_ROWS = 5  # of a value that is called telling
_LISTED_IDS = 5
_FOLDS, _MAX_ROWS = 5, 20_000  # of the linear probes
_TINY_BELOW = 20  # rows of a label


def audit(
    source: Source,
    options: Overrides | None = None,
    *,
    against: Sequence[str | Path] = (),
    task: str = DEFAULT_TASK,
    registry: Registry | None = None,
) -> dict[str, Any]:
    """Measure how far shortcuts go in labelled data, without an encoder.

    Args:
        source: A file, rows, or the name of a dataset, whose training split is audited.
        options: How to read the files, as in `["data.columns.text=Comment"]`.
        against: Dev or test files to check for texts of `source`. A dataset's own always are.
        task: The task whose fields the rows have.
        registry: The plugins to use. By default, the installed ones.

    Returns:
        What `causalnlp audit --json` prints: the accuracy from each field `alone` and of the
        `majority` class, the `imbalance` and `tiny_labels`, `repeated`, `contradictory` and
        `leaked` rows, and `advice`.

    Example:
        ```python
        report = causalnlp.audit("train.csv", against=["test.csv"])
        print(report["alone"]["aspect"], report["majority"])
        ```
    """
    registry, reading = registry or Registry(), reading_options(options)
    held_out: dict[str, Any] = {str(file): file for file in against}
    data = f"data.train={source if isinstance(source, str | Path) else 'FILE'}"
    if isinstance(source, str) and source in registry.names("dataset"):
        data = f"data={source}"
        dataset = registry.get("dataset", source)
        held_out = {split: dataset.split(split) for split in ("dev", "test")} | held_out
        source, task = dataset.split("train"), dataset.task
    elif isinstance(source, str) and source.isidentifier() and not Path(source).exists():
        hint = did_you_mean(source, registry.names("dataset"))
        raise UserError(f"'{source}' is neither a file nor a dataset. {hint}")
    shape: Task = registry.get("task", task)
    examples = read_examples(source, shape, registry, reading, "train")
    labels = spelling_of(str(example.label) for example in examples).values()
    examples = with_labels(examples, labels, source_name(source))
    outer = shape.document
    texts = _grouped_by(examples, lambda example: plain(example.fields[outer]))
    if len(labels) < 2 or len(texts) < _FOLDS:
        raise UserError(
            f"{source_name(source)}: an audit needs two labels and {_FOLDS} distinct texts."
        )
    counts = Counter(str(example.label) for example in examples)
    report: dict[str, Any] = {
        "examples": len(examples),
        "texts": len(texts),
        "labels": dict(counts.most_common()),
        "imbalance": max(counts.values()) / min(counts.values()),
        "tiny_labels": [label for label, count in counts.most_common() if count < _TINY_BELOW],
        **_probe_scores(examples, shape, outer),
        "telling": _predictive_values(examples, shape.mention[0], counts) if shape.mention else [],
        "one_label": _one_label(examples, shape.mention[0]) if shape.mention else None,
        "disagreeing": _disagreeing(texts) if shape.mention else None,
        **_duplicates(examples),
        "leaked": {
            name: _leaked(
                read_examples(other, shape, registry, reading, "test", used_label_keys=set()),
                examples,
                outer,
            )
            for name, other in held_out.items()
            if other is not None
        },
    }
    options_given = reading.model_dump(exclude_defaults=True).items()
    words = [data, *(f"data.{k}={json.dumps(v, ensure_ascii=False)}" for k, v in options_given)]
    found = Audit(report, task, shape, fixed_categories(examples, shape), words)
    return report | {"advice": advice(found, registry)}


def _grouped_by(
    examples: Iterable[Example], key: Callable[[Example], Hashable]
) -> list[list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[key(example)].append(example)
    return list(groups.values())


def _probe_scores(examples: Sequence[Example], task: Task, outer: str) -> dict[str, Any]:
    """Return the accuracy of the majority class, and of a linear model on each field alone."""
    rows = Random(0).sample(examples, min(len(examples), _MAX_ROWS))
    labels = [str(example.label) for example in rows]
    folds = fold_numbers(rows, outer, _FOLDS)
    return {
        "probed": len(rows),
        "majority": 100 * max(Counter(labels).values()) / len(rows),
        "alone": {
            field: _accuracy([example.fields[field] for example in rows], labels, folds)
            for field in task.fields
        },
    }


def _predictive_values(
    examples: Sequence[Example], field: str, counts: Counter[str]
) -> list[dict[str, Any]]:
    """Return the values whose commonest label is most standard errors above its overall share."""
    ranked = []
    for rows in _grouped_by(examples, lambda example: plain(example.fields[field])):
        ((label, hits),) = Counter(str(row.label) for row in rows).most_common(1)
        overall, share = counts[label] / len(examples), hits / len(rows)
        surprise = (share - overall) / math.sqrt(overall * (1 - overall) / len(rows))
        if len(rows) >= _MIN_ROWS and surprise >= 2:
            entry = {"value": plain(rows[0].fields[field]), "examples": len(rows), "label": label}
            ranked.append((surprise, entry | {"share": 100 * share, "overall": 100 * overall}))
    return [entry for _, entry in sorted(ranked, key=lambda pair: -pair[0])[:_TELLING]]


def _one_label(examples: Sequence[Example], field: str) -> dict[str, Any]:
    """Count the values that always have the same label, and those of them that occur once."""
    values = _grouped_by(examples, lambda example: plain(example.fields[field]))
    steady = [rows for rows in values if len({row.label for row in rows}) == 1]
    once = sum(len(rows) == 1 for rows in steady)
    return {"values": len(steady), "share": 100 * len(steady) / len(values), "seen_once": once}


def _disagreeing(texts: Sequence[Sequence[Example]]) -> dict[str, Any]:
    several = [rows for rows in texts if len(_grouped_by(rows, _inputs)) > 1]
    mixed = [rows for rows in several if len({row.label for row in rows}) > 1]
    return {
        "texts": len(mixed),
        "share": 100 * len(mixed) / len(texts),
        "with_several": len(several),
        "share_of_rows": 100 * sum(map(len, mixed)) / sum(map(len, texts)),
    }


def _inputs(example: Example) -> Hashable:
    """Return what a model sees of an example, without regard to letter case and spacing."""
    before = example.span and plain(example.fields[example.span.field][: example.span.start])
    return (*map(plain, example.fields.values()), before)


def _duplicates(examples: Sequence[Example]) -> dict[str, Any]:
    alike = _grouped_by(examples, _inputs)
    repeats = [
        r for rows in alike for same in _grouped_by(rows, lambda row: row.label) for r in same[1:]
    ]
    torn = [row for rows in alike if len({each.label for each in rows}) > 1 for row in rows]
    return {"repeated": _count_and_ids(repeats), "contradictory": _count_and_ids(torn)}


def _leaked(held_out: Sequence[Example], seen: Sequence[Example], field: str) -> dict[str, Any]:
    texts = {plain(example.fields[field]) for example in seen}
    return _count_and_ids(
        [example for example in held_out if plain(example.fields[field]) in texts]
    )


def _count_and_ids(rows: Sequence[Example]) -> dict[str, Any]:
    return {"examples": len(rows), "ids": [row.id for row in rows[:_LISTED_IDS]]}


def _accuracy(texts: Sequence[str], labels: Sequence[str], fold_of: Sequence[int]) -> float:
    """Return the cross-validated accuracy, in percent, of a linear model on words and bigrams."""
    inputs, gold, fold = np.array(texts, object), np.array(labels, object), np.array(fold_of)
    right = 0
    for held in (fold == number for number in set(fold_of)):
        if len(set(gold[~held])) == 1:
            right += int((gold[held] == gold[~held][0]).sum())
            continue
        # Scripts without spaces are read a character at a time.
        words = TfidfVectorizer(
            token_pattern=r"[\u0e00-\u0eff\u3040-\u9fff]|\w+|\S",
            ngram_range=(1, 2),
            sublinear_tf=True,
        )
        model = LinearSVC(C=0.5, random_state=0).fit(
            words.fit_transform(inputs[~held]), gold[~held]
        )
        right += int((model.predict(words.transform(inputs[held])) == gold[held]).sum())
    return 100 * right / len(gold)
