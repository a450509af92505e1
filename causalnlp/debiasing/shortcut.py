"""The shortcut that `debias` works on, and the slices in which it puts the rows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from causalnlp.data.confounder import Ranges, Words
from causalnlp.data.example import Example
from causalnlp.data.holding_out import fold_numbers
from causalnlp.data.labels import label_key
from causalnlp.data.readers.reader import column_key
from causalnlp.data.slice_columns import cell_text, slice_columns, with_slices
from causalnlp.data.tasks import Task, field_names
from causalnlp.errors import UserError, did_you_mean

Rows = dict[str, list[Example]]
"""The rows of `train`, `dev`, `test` and each `tests.NAME`."""

HOLDS_WORDS = "holds the words"
RARE = "(rare values)"
_RARE_BELOW = 20  # rows of a value


@dataclass(frozen=True, kw_only=True)
class Shortcut:
    """What a model must not lean on, as a plugin that offers methods to `debias` gets it.

    Whatever its kind, each training, dev and test row has its value in `Example.slices`.
    """

    task: Task
    """The task, which declares the rows' fields."""
    columns: tuple[str, ...] = ()
    """The columns that hold a confounder."""
    words: tuple[str, ...] = ()
    """The words whose presence is the shortcut."""
    field: str | None = None
    """The field to look for the `words` in. Without words, this field alone is the shortcut."""
    fewest_dev_rows: int = 0
    """How many dev rows the smallest pair of a value and a label has."""
    is_proposed: bool = False
    """Whether the audit proposed it, and the user did not name it."""

    @classmethod
    def named(
        cls,
        task: Task,
        confounder: str | Sequence[str] = (),
        words: str | Sequence[str] = (),
        field: str | None = None,
    ) -> Self:
        """Make a shortcut from the arguments of `debias`.

        Args:
            task: The rows' task.
            confounder: Columns, as a list or with commas.
            words: Words or phrases, as a list or with commas.
            field: A field of the task.

        Returns:
            The shortcut.

        Raises:
            UserError: If the field is unknown or is the only one, or if a word is empty.
        """
        if not all(phrases := field_names(words)):
            raise UserError("one of the words is empty. Commas stand between words.")
        columns = tuple(slice_columns(confounder))
        return cls(task=task, columns=columns, words=tuple(phrases), field=field)

    def __post_init__(self) -> None:
        fields = self.task.fields
        if self.field is not None and self.field not in fields:
            raise UserError(f"there is no field '{self.field}'. {did_you_mean(self.field, fields)}")
        if self.field_alone and len(fields) == 1:
            raise UserError(
                f"'{self.field}' is the only field, so a model has nothing else to read. Give a "
                "column with --confounder, or words with --words."
            )

    @property
    def field_alone(self) -> str | None:
        """The field that gives the label away without the others, if that is the shortcut."""
        return None if self.words else self.field

    def to_dict(self) -> dict[str, Any]:
        """Convert the shortcut to what `debias --json` prints of it.

        Returns:
            A dict with the keys `columns`, `words`, `field`, `description` and `proposed`.
        """
        given = {"columns": list(self.columns), "words": list(self.words), "field": self.field}
        return given | {"description": str(self), "proposed": self.is_proposed}

    def __str__(self) -> str:
        parts = [f"the column '{column}'" for column in self.columns]
        if self.words:
            named = " or ".join(f"'{word}'" for word in self.words)
            parts.append(f"whether the {self.field or 'text'} holds {named}")
        if self.field_alone:
            parts.append(f"what the {self.field} alone suggests")
        return " and ".join(parts)


def with_observed_values(rows: Rows, shortcut: Shortcut, names: Mapping[str, str]) -> Rows:
    """Give each row a slice for each of the shortcut's columns, and one for its words.

    Numbers are put into ranges, and rare values are joined, both by the training rows. `names`
    are what messages call the splits.
    """
    train = rows["train"]
    ranges = {column_key(c): Ranges(_cells(train, c)) for c in shortcut.columns}
    marked = {
        split: with_slices(
            [_in_ranges(example, ranges) for example in examples],
            shortcut.columns,
            names[split],
            required=not split.startswith("tests."),
        )
        for split, examples in rows.items()
    }
    for column in shortcut.columns:
        marked = _with_rare_values_joined(marked, column)
    if shortcut.words:
        words = Words(words=list(shortcut.words), field=shortcut.field)
        if all(words.cell(example) == "no" for example in train):
            raise UserError(
                f"no row of {names['train']} holds {' or '.join(map(repr, words.words))}."
            )
        marked = {split: _with(own, HOLDS_WORDS, words.cell) for split, own in marked.items()}
    return marked


def with_guesses(rows: Rows, field: str, task: Task) -> Rows:
    """Give each row a slice for the label that a linear model of one field guesses.

    The model learns from training rows only, and never from the row that it guesses for.
    """
    from causalnlp.diagnosis.probes import guessed, out_of_fold
    from causalnlp.diagnosis.shortcuts import FOLDS
    from causalnlp.diagnosis.word_counts import WordCounts

    train, splits = rows["train"], sorted(rows, key=lambda split: split != "train")
    terms = WordCounts([e.fields[field] for split in splits for e in rows[split]]).holders.tocsr()
    known, others = terms[: len(train)], terms[len(train) :]
    labels = np.array([example.label for example in train])
    folds = np.array(fold_numbers(train, task.document, FOLDS))
    said = iter([*out_of_fold(known, labels, folds), *guessed(known, labels, others)])
    column = f"{field} alone suggests"
    return {split: _with(rows[split], column, lambda _: str(next(said))) for split in splits}


def _with(
    examples: Sequence[Example], column: str, cell: Callable[[Example], str]
) -> list[Example]:
    return [replace(e, slices={**e.slices, column: cell(e)}) for e in examples]


def _cells(examples: Sequence[Example], column: str) -> list[str]:
    key = column_key(column)
    return [cell_text(v) for e in examples for k, v in e.columns.items() if column_key(k) == key]


def _in_ranges(example: Example, ranges: Mapping[str, Ranges]) -> Example:
    binned = {
        name: own(cell_text(cell))
        for name, cell in example.columns.items()
        if (own := ranges.get(column_key(name))) and own.tops
    }
    return replace(example, columns={**example.columns, **binned}) if binned else example


def _with_rare_values_joined(rows: Rows, column: str) -> Rows:
    """A value with a handful of rows would be the worst slice by chance, whatever the model."""
    counts = Counter(label_key(example.slices[column]) for example in rows["train"])
    common = {value for value, count in counts.items() if count >= _RARE_BELOW}
    if len(counts) - len(common) < 2 or (not common and len(counts) * 2 <= counts.total()):
        return rows
    if not common:
        raise UserError(
            f"the column '{column}' cannot be adjusted for: it has {len(counts)} values in "
            f"{counts.total()} rows. Put its values into a few kinds first."
        )

    def joined(example: Example) -> Example:
        if column not in example.slices or label_key(example.slices[column]) in common:
            return example
        return replace(example, slices={**example.slices, column: RARE})

    return {split: list(map(joined, examples)) for split, examples in rows.items()}
