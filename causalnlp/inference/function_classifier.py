"""A classifier on a Python function, a scikit-learn estimator or a transformers pipeline."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from causalnlp.data.example import Example
from causalnlp.data.labels import label_key
from causalnlp.data.tasks import TaskSpec, get_task
from causalnlp.diagnosis.word_effects import CERTAIN
from causalnlp.errors import UserError
from causalnlp.evaluation.predictions import BATCH, Logits
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.outside_classifier import OutsideClassifier, given_labels, renamed
from causalnlp.output.progress import Progress
from causalnlp.recipes.classifier_files import is_multi_label
from causalnlp.registration.registry import Registry

_MOST_FIELDS = 100
_ROUNDING = 0.02  # how far from 1 the sum of a row's probabilities may be


class FunctionClassifier(OutsideClassifier):
    """Calls `function` with a list of texts for each field, and reads one answer for each row.

    An answer is a label, a probability for each label in order, or probabilities by label. Where a
    row may have several labels, it may also be a list of labels.
    """

    def __init__(
        self,
        model: Any,
        labels: str | Sequence[object] | None,
        task: TaskSpec | None,
        registry: Registry,
    ) -> None:
        name, self._function = name_of(model), model
        multi_label = task is not None and get_task(task, registry).multi_label
        if hasattr(model, "fit") and hasattr(model, "predict"):
            if not hasattr(model, "classes_"):
                raise UserError(f"{name} is not a fitted classifier: it has no classes_.")
            if np.ndim(model.classes_[0]):
                raise UserError(f"{name} has several outputs. Give a function that calls it.")
            last = model.steps[-1][1] if hasattr(model, "steps") else model
            multi_label = bool(getattr(last, "multilabel_", False))
            columns = [str(column) for column in getattr(model, "feature_names_in_", ())]
            task = task or ({"fields": columns} if columns else None)
            self._function = partial(_call_estimator, model, columns)
            count = len(columns) or 1
            own, sizes = given_labels(model.classes_), range(count, count + 1)
        elif getattr(model, "task", None) in ("text-classification", "sentiment-analysis"):
            self._function, sizes = partial(_call_pipeline, model), range(1, 3)
            multi_label = is_multi_label(model.model.config.to_dict())
            own = [label for _, label in sorted(model.model.config.id2label.items())]
        elif callable(model):
            sizes = _argument_counts(model)
            count = len(get_task(task, registry).fields) if task else sizes[0]
            own = _labels_it_names(model, count, name) if labels is None else given_labels(labels)
        else:
            raise UserError(
                "a model is a name, a folder, a function or a scikit-learn classifier, and not a "
                f"{type(model).__name__}."
            )
        super().__init__(name, renamed(own, labels, name), task, sizes, registry, multi_label)
        self._numbers = {label_key(label): number for number, label in enumerate(own)}

    def logits(self, examples: Sequence[Example], progress: Progress | None = None) -> Logits:
        rows: list[Sequence[float]] = []
        with (progress or Progress(shown=False)).bar("predicting", len(examples)) as advance:
            for start in range(0, len(examples), BATCH):
                batch = examples[start : start + BATCH]
                texts = [[example.fields[name] for example in batch] for name in batch[0].fields]
                answers = _as_rows(self._function(*texts), len(batch), self.name)
                rows += map(self._probabilities, answers)
                advance(len(batch))
        p = np.array(rows, np.float64)
        with np.errstate(divide="ignore"):
            return (
                (np.log(p) - np.log1p(-p)).clip(-CERTAIN, CERTAIN)
                if self._multi_label
                else np.log(p)
            )

    def _probabilities(self, answer: Any) -> Sequence[float]:
        """Return an answer as a probability for each label. None, for no answer, gives zeros."""
        row = [0.0] * len(self.labels)
        if answer is None:
            return row
        if self._multi_label and _is_list_of_names(answer):
            answer = dict.fromkeys(answer, 1)
        if isinstance(answer, list | tuple):
            row = list(answer)
        else:
            for label, value in (answer if isinstance(answer, Mapping) else {answer: 1}).items():
                if (number := self._numbers.get(label_key(str(label).strip()))) is None:
                    raise self._refusal(answer, f"has '{str(label)[:40]}', which is not a label")
                row[number] = value.item() if hasattr(value, "item") else value
        if len(row) != len(self.labels):
            raise self._refusal(answer, f"has {len(row)} values")
        if not all(isinstance(p, Real) and 0 <= float(p) <= 1 for p in row):
            raise self._refusal(answer, "does not hold probabilities")
        if not self._multi_label and abs(sum(row) - 1) > _ROUNDING:
            raise self._refusal(answer, "does not sum to 1")
        return row

    def _refusal(self, answer: Any, problem: str) -> UserError:
        return UserError(
            f"the answer {repr(answer)[:80]} of {self.name} {problem}. For each row, return one "
            f"of the labels {', '.join(self.labels)}, or a probability for each of them."
        )


def name_of(model: Any) -> str:
    """Return what messages and tables call a function, a loaded model or another object."""
    if isinstance(model, Classifier):
        return model.name
    return str(getattr(model, "__name__", type(model).__name__)).replace("<lambda>", "function")


def _is_list_of_names(answer: Any) -> bool:
    return isinstance(answer, list | tuple | set) and all(isinstance(x, str) for x in answer)


def _as_rows(returned: Any, count: int, name: str) -> list[Any]:
    """Return what a function gave as plain values: from a list, an array, a tensor or a frame."""
    if hasattr(returned, "columns") and hasattr(returned, "to_dict"):
        returned = returned.to_dict("records")
    returned = returned.tolist() if hasattr(returned, "tolist") else returned
    is_list = hasattr(returned, "__iter__") and not isinstance(returned, str | Mapping)
    rows = [row.tolist() if hasattr(row, "tolist") else row for row in returned] if is_list else []
    if len(rows) != count:
        given = f"{len(rows)} answers" if is_list else f"a {type(returned).__name__}"
        raise UserError(
            f"{name} was given a list of {count} texts, and returned {given}. It must return a "
            "list with an answer for each."
        )
    return rows


def _labels_it_names(function: Callable[..., Any], fields: int, name: str) -> list[str]:
    """Call a function on one row, to read its labels from its probabilities."""
    (answer,) = _as_rows(function(*[["example"]] * fields), 1, name)
    if not isinstance(answer, Mapping) or len(answer) < 2:
        raise UserError(
            f"{name} does not name its labels. Give them in the order of its probabilities, as "
            'in causalnlp.load(function, labels=["negative", "positive"]).'
        )
    return given_labels(list(answer))


def _argument_counts(function: Callable[..., Any]) -> range:
    """Return how many fields a function takes. Arguments that have a default are not fields."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # it is not written in Python
        return range(1, _MOST_FIELDS)
    needed = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty]
    least = len(needed) or 1
    takes_more = any(p.kind is p.VAR_POSITIONAL for p in parameters)
    return range(least, _MOST_FIELDS if takes_more else least + 1)


def _call_estimator(estimator: Any, columns: Sequence[str], *fields: list[str]) -> Any:
    """An estimator that was fitted on a DataFrame gets one, and any other gets the texts."""
    rows: Any = fields[0]
    if columns:
        import pandas

        rows = pandas.DataFrame(dict(zip(columns, fields, strict=True)))
    return getattr(estimator, "predict_proba", estimator.predict)(rows)


def _call_pipeline(pipeline: Any, *fields: list[str]) -> list[dict[str, float]]:
    keys = ("text", "text_pair")[: len(fields)]
    rows = [dict(zip(keys, row, strict=True)) for row in zip(*fields, strict=True)]
    answers = pipeline(rows, top_k=None, truncation=True)
    return [{each["label"]: each["score"] for each in answer} for answer in answers]
