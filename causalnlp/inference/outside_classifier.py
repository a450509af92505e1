"""What the classifiers share that were not trained here, and so have no task of their own."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from causalnlp.backbones.tokenising import warn_of_cut
from causalnlp.data.cells import PLACE
from causalnlp.data.labels import label_key
from causalnlp.data.sources import Reading, Source, source_name
from causalnlp.data.task_finding import find_task
from causalnlp.data.tasks import TEXT_TASK, Task, TaskSpec, field_names, get_task
from causalnlp.diagnosis.word_effects import WordEffects
from causalnlp.errors import UserError
from causalnlp.inference.classifier import Classifier
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)


class OutsideClassifier(Classifier):
    """Reads the fields of the task that it is given, or else those that its rows have.

    Args:
        name: What messages and tables call it.
        labels: The labels' names.
        task: The task, if the user has given one.
        sizes: The numbers of fields that it can read.
        registry: The plugins to use.
        multi_label: Whether it gives a yes or no for each label.
    """

    def __init__(
        self,
        name: str,
        labels: Sequence[str],
        task: TaskSpec | None,
        sizes: range,
        registry: Registry,
        multi_label: bool,
    ) -> None:
        if len(set(map(label_key, labels))) < max(len(labels), 2):
            raise UserError(f"{name} needs two or more different labels, not: {', '.join(labels)}.")
        super().__init__(get_task(task or TEXT_TASK, registry), tuple(labels), 1.0, (), registry)
        self.name, self._sizes, self._has_own_task = name, sizes, task is not None
        self._multi_label = multi_label
        self.task = self._fitting(task) if task else replace(self.task, multi_label=multi_label)

    def task_for(
        self,
        source: Source,
        reading: Reading,
        *,
        default: TaskSpec | None = None,
        labelled: bool = True,
    ) -> tuple[Task, Source]:
        given = self.task.spec if self._has_own_task else default
        if (given and not labelled) or (isinstance(source, list | tuple) and not source):
            return self._fitting(self.task.spec), source
        if isinstance(source, Iterator) and not labelled:  # it may be endless
            first = list(islice(source, 1))
            return self.task_for(first, reading, labelled=False)[0], chain(first, source)
        found, source = find_task(source, self._registry, reading, task=given, labelled=labelled)
        task = self._fitting(found.spec)
        if len(task.fields) > 1 and not given:
            log.info(
                "%s: %s reads %s, in that order. To choose, give --fields.",
                source_name(source), self.name, " and ".join(task.fields),
            )  # fmt: skip
        return task, source

    def explain(self, **fields: str | int) -> dict[str, Any]:
        task, example = self._one_example(fields)
        found = WordEffects(self.logits, task, self.labels, self.temperature).explain(example)
        warn_of_cut(*self._cuts)
        return found

    def _task_with(self, names: Collection[str], *, as_terms: bool) -> Task:
        if self._has_own_task:
            return self.task
        names = [name for name in names if name not in PLACE]
        for entry in self._registry.entries("task"):
            own = (entry.part.mention or ())[:1] if as_terms else entry.part.fields
            if names and set(own) == set(names):
                return self._fitting(entry.name)
        if as_terms or not names:
            return self.task
        if len(names) > 1:
            raise UserError(
                f"{self.name} does not say in which order it reads {' and '.join(names)}. Give "
                f"the order, as in --fields {','.join(names)}."
            )
        return self._fitting({"fields": names})

    def _fitting(self, spec: TaskSpec) -> Task:
        """Return a task, once it is sure that the model can read that many fields."""
        task = get_task(spec, self._registry)
        if len(task.fields) not in self._sizes:
            counts = " or ".join(map(str, self._sizes[:2]))
            raise UserError(
                f"{self.name} takes {counts} text{'s' * (counts != '1')} for each row, and these "
                f"rows have {len(task.fields)}: {', '.join(task.fields)}. Name the columns to "
                "read with --fields, or with fields= in causalnlp.load."
            )
        if task.multi_label and not self._multi_label:
            raise UserError(f"{self.name} gives one label to a row, and these rows have several.")
        return replace(task, multi_label=self._multi_label)


def renamed(own: Sequence[str], given: str | Sequence[object] | None, name: str) -> list[str]:
    """Return the user's names for a model's labels, or else its own."""
    if given is None:
        return list(own)
    names = given_labels(given)
    if len(names) != len(own):
        raise UserError(
            f"{name} has {len(own)} labels, and {len(names)} names are given. Give one for each "
            f"of these, in this order: {', '.join(own)}."
        )
    if moved := [
        new
        for old, new in zip(own, names, strict=True)
        if label_key(new) != label_key(old) and label_key(new) in map(label_key, own)
    ]:
        raise UserError(
            f"'{moved[0]}' is another of {name}'s labels. The names go in its own order: "
            f"{', '.join(own)}."
        )
    return names


def given_labels(given: str | Sequence[object]) -> list[str]:
    """Return labels as texts, from a list of any values or from one text with commas."""
    return field_names(given) if isinstance(given, str) else [str(label) for label in given]
