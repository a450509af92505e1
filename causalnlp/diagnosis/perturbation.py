"""The perturbation interface: a rule that makes a variant of a labelled row."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from causalnlp.data.example import Example
from causalnlp.data.tasks import Task, field_names, task_title
from causalnlp.errors import UserError, did_you_mean
from causalnlp.registration.components import Component, Options, validate


class Unsure(Exception):
    """Raised by a rewrite that leaves a row alone. Rows are counted by its message, the reason."""


class Perturbation(Component, ABC):
    """The base class of rules that rewrite a row. Its registered name is its rows' `variant`.

    Args:
        options: An instance of the subclass's `Options`.
        examples: All the original rows of the data.
        task: The rows' task, which only a perturbation for any task is given.

    Attributes:
        task: The name of the task that it applies to. If it is None, the perturbation applies to
            any task, and its constructor gets the `Task` as a third argument.
    """

    task: ClassVar[str | None] = None

    def __init__(
        self, options: Options, examples: Sequence[Example], task: Task | None = None
    ) -> None:
        self.options = options

    @abstractmethod
    def rewrite(self, example: Example, random: Random) -> Example:
        """Make a variant of one example.

        Args:
            example: The original, with its label.
            random: The seeded source of any random choice.

        Returns:
            The variant, with its own label and span.

        Raises:
            Unsure: If the variant's label might be wrong.
        """


def build_perturbations(
    parts: Mapping[str, type[Perturbation]],
    task: Task,
    options: Mapping[str, Any],
    examples: Sequence[Example],
    only: str | Sequence[str] | None = None,
) -> dict[str, Perturbation]:
    """Choose the perturbations that suit a task, and build each with its own options.

    By default these are the task's own or, if it has none, those for any task. One that needs an
    option is left out without it, and one for any task is added if an option of its is given.

    Args:
        parts: The classes to choose from, by name.
        task: The rows' task.
        options: The options of all of them together.
        examples: The original rows.
        only: The names of the perturbations to use, in place of the default.

    Returns:
        The perturbations, by name.

    Raises:
        UserError: If a name or an option is unknown, or belongs to nothing that is used.
    """
    parts = {name: part for name, part in parts.items() if part.task in (None, task.spec)}
    fields = {name: part.Options.model_fields for name, part in parts.items()}
    own = {name: {k: v for k, v in options.items() if k in fields[name]} for name in parts}
    usual = [name for name, part in parts.items() if part.task] or list(parts)
    usual = [name for name in usual if not any(f.is_required() for f in fields[name].values())]
    names = field_names(only) if only else [name for name in parts if name in usual or own[name]]
    if unknown := [name for name in names if name not in parts]:
        hint = did_you_mean(unknown[0], parts)
        raise UserError(f"this task has no perturbation '{unknown[0]}'. {hint}")
    if not names:
        raise UserError(f"no perturbation is registered for the task '{task_title(task.spec)}'.")
    for key in (key for key in options if not any(key in own[name] for name in names)):
        if owners := [name for name in parts if key in own[name]]:
            raise UserError(f"the option '{key}' is for '{owners[0]}', which is not chosen.")
        known = sorted({key for each in fields.values() for key in each})
        raise UserError(f"unknown option '{key}'. {did_you_mean(key, known)}")
    return {
        name: part(validate(part.Options, own[name]), examples, *([] if part.task else [task]))
        for name, part in parts.items()
        if name in names
    }
