"""`causalnlp.load`: opening a model of any kind as a classifier."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from causalnlp.data.task_finding import NAME_OR_FIELDS
from causalnlp.data.tasks import TaskSpec, field_names
from causalnlp.errors import UserError
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.exported_classifier import ExportedClassifier
from causalnlp.inference.function_classifier import FunctionClassifier
from causalnlp.inference.outside_classifier import renamed
from causalnlp.output.layout import model_folder
from causalnlp.output.model_files import MANIFEST
from causalnlp.recipes import classifier_files
from causalnlp.recipes.model_names import named_folder
from causalnlp.registration.registry import Registry


class Estimator(Protocol):
    """A fitted scikit-learn classifier."""

    def predict(self, rows: Any, /) -> Any: ...


AnyModel = str | Path | Classifier | Estimator | Callable[..., Any]
"""What `load` takes."""


def load(
    folder: AnyModel,
    *,
    device: str = "auto",
    registry: Registry | None = None,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    labels: str | Sequence[object] | None = None,
) -> Classifier:
    """Load a model. One given by name needs a network, the first time.

    Args:
        folder: A run folder, its `model/` folder by itself, an export, a transformers sequence
            classifier's folder, a shipped model's name, or `owner/name` on the Hugging Face Hub,
            optionally with `@revision`. It may also be a fitted scikit-learn classifier, a
            transformers pipeline, or a function. A function gets a list of texts for each field,
            and returns for each row a label or the labels' probabilities.
        device: `auto`, `cpu`, `cuda` or `cuda:N`. An export runs on the CPU.
        registry: The plugins to use. By default, the installed ones.
        task: For a model that was not trained here, the task whose fields it reads.
        fields: In place of `task`, the columns that it reads, in order. With neither, it reads the
            texts that its rows have.
        labels: For such a model, the names of its labels, in the order of its probabilities.

    Returns:
        A classifier, with `predict`, `evaluate` and `explain`.

    Example:
        ```python
        model = causalnlp.load("runs/laptop/robust/seed-0")
        (result,) = model.predict(text="The screen is dim", aspect="screen")
        print(result["prediction"])
        ```
    """
    registry = registry or Registry()
    if task and fields:
        raise UserError(NAME_OR_FIELDS)
    task = {"fields": field_names(fields)} if fields else task
    if isinstance(folder, Classifier):
        _refuse_options("this model is loaded, and", task, labels)
        return folder
    if not isinstance(folder, str | os.PathLike):
        return FunctionClassifier(folder, labels, task, registry)
    name, place = str(folder), named_folder(folder, registry)
    if classifier_files.holds_transformers_model(place):
        own = classifier_files.labels_of(classifier_files.check_classifier(place, name), name)
        names = renamed(own, labels, name)
        from causalnlp.inference.transformers_classifier import TransformersClassifier

        return TransformersClassifier(place, device, registry, name, names, task)
    is_export = (place / MANIFEST).is_file()
    place = place if is_export else model_folder(place)
    _refuse_options(f"{name} was trained here, and", task, labels)
    model: Classifier
    if is_export:
        model = ExportedClassifier(place, device, registry)
    else:
        from causalnlp.inference.trained_classifier import TrainedClassifier

        model = TrainedClassifier(place, device, registry)
    model.name = name
    return model


def _refuse_options(subject: str, task: object, labels: object) -> None:
    if task is not None or labels is not None:
        raise UserError(
            f"{subject} has its own fields and labels. To fit your rows to them, give "
            "data.columns.FIELD=COLUMN or data.labels.YOURS=ITS."
        )
