"""What a trained model and an exported one both do. Nothing here needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causalnlp.backbones.tokenising import warn_of_cut
from causalnlp.data.example import Example
from causalnlp.data.label_sheets import refuse_sheet
from causalnlp.data.marks import marked_texts
from causalnlp.data.parser import Parser
from causalnlp.data.readers.reader import Row
from causalnlp.data.slice_columns import slice_columns, with_slices
from causalnlp.data.sources import Source, source_name
from causalnlp.data.tasks import Task
from causalnlp.data.test_sets import read_test_set
from causalnlp.diagnosis.perturbation import warn_of_rules
from causalnlp.errors import UserError
from causalnlp.evaluation.calibration import calibration_errors
from causalnlp.evaluation.mention_decoding import Tagged, find_mentions
from causalnlp.evaluation.plugin_metrics import all_scores
from causalnlp.evaluation.predictions import Evaluation, Logits
from causalnlp.evaluation.scores import Scores
from causalnlp.inference.answering import Result, answer_all, result_of
from causalnlp.inference.arguments import parser_of
from causalnlp.inference.questions import Question, questions
from causalnlp.output.layout import refuse_run_file
from causalnlp.output.progress import Progress
from causalnlp.output.writers import (
    check_target,
    is_table,
    is_workbook,
    spooled,
    table_cells,
    write_rows,
)
from causalnlp.output.xlsx import SheetSize
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry


@dataclass(eq=False, repr=False)
class Classifier(ABC):
    """A trained or an exported model, ready to predict. `causalnlp.load` makes one.

    It can be pickled, to send it to a worker that has this package. The pickle holds the model's
    files and the registry.

    Attributes:
        task: The task, which names the fields that a row needs.
        labels: The labels' names, in the order of the logits.
        temperature: What the logits are divided by, to give calibrated probabilities.
    """

    task: Task
    labels: tuple[str, ...]
    temperature: float
    _imitated: Collection[str]
    _registry: Registry
    finds_mentions: bool = False
    """Whether it finds the aspects in a text that is given without any."""
    categories: Sequence[str] = ()
    """The fixed aspects that it answers for such a text, if it was trained on those."""
    language: str | None = None
    """`en` for a model that is known to read English only."""

    def predict(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        **fields: Any,
    ) -> list[Result]:
        """Predict a label for each aspect of each row.

        Args:
            source: A file, dicts, texts, a DataFrame or a Hugging Face dataset.
            options: How to read it, as in `["data.columns.text=Comment"]`.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            **fields: Without a source, the task's fields. Lists, Series and arrays give a row for
                every combination of their values. With a source, `aspect` holds terms to look
                for in its texts, and each mention gets a result. One of the model's `categories`
                gets a result for every row.

        Returns:
            The rows in order, each with its columns, `prediction` and `probabilities`. Given texts
            alone, a model that `finds_mentions` adds `row`, `aspect`, `start` and `end` for each
            aspect that it finds, and one with `categories` answers each of those. A result that
            is in doubt also has `warnings`: `aspect_not_in_text`, `text_cut` or `other_language`.

        Example:
            ```python
            model = causalnlp.load("model")
            model.predict(text="Tasty burgers, soggy fries", aspect=["burgers", "fries"])
            model.predict("reviews.csv", aspect=["service"])
            ```
        """
        return list(self.stream(source, options, keep_going=keep_going, **fields))

    def stream(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        **fields: Any,
    ) -> Iterator[Result]:
        """Predict as `predict` does, with only one batch in memory at a time.

        Args:
            source: A file or rows, which may be endless.
            options: How to read it.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            **fields: As for `predict`.

        Returns:
            An iterator over the results.
        """
        keep_going = keep_going or reading_options(options).skip_bad
        return self._results(self._questions(source, options, fields, keep_going), keep_going)

    def predict_frame(
        self,
        frame: Any,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        **fields: Any,
    ) -> Any:
        """Predict for a pandas DataFrame, and return a new one that keeps its index.

        A row with several results is repeated, with its index. A row with none stays, with missing
        values. The new columns and their types are the same for any rows, and for no rows.

        Args:
            frame: The rows.
            options: How to read it, as in `["data.columns.text=Comment"]`.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            **fields: `aspect` may hold terms to look for in the texts, as for `predict`.

        Returns:
            The frame's columns, then `aspect`, `start` and `end` if the task has aspects, then
            `prediction`, and `probability_LABEL` for each label.

        Example:
            ```python
            results = causalnlp.load("reviews_en").predict_frame(pandas.read_csv("reviews.csv"))
            results.groupby("aspect")["probability_negative"].mean()
            ```
        """
        import pandas

        from causalnlp.inference.frames import result_frame

        if not isinstance(frame, pandas.DataFrame):
            raise UserError(f"predict_frame takes a DataFrame, not a {type(frame).__name__}.")
        keep_going = keep_going or reading_options(options).skip_bad
        parser, wanted = self._parser(frame, options, fields)
        found = parser.columns.of(Row("its columns", dict.fromkeys(frame.columns))).found
        names_aspects = self.task.mention and self.task.mention[0] in found
        asked = questions(
            parser,
            wanted,
            keep_going=keep_going,
            finds=self.finds_mentions,
            categories=self.categories,
            all_may_be_bad=self.task.document in found,  # as in a small part of a large table
        )
        return result_frame(
            frame,
            answer_all(self, asked),
            self.task,
            self.labels,
            replaced=[name for name in found if names_aspects and found[name] == name],
            with_errors=keep_going,
        )

    def write(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        out: str | Path,
        keep_going: bool = False,
        **fields: Any,
    ) -> None:
        """Predict as `predict` does, into a file that appears only when it is whole.

        Args:
            source: A file or rows.
            options: How to read it.
            out: A `.jsonl`, `.csv`, `.xlsx` or `.parquet` file. A table has a column
                `probability_LABEL` for each label.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            **fields: As for `predict`.
        """
        path = Path(out).expanduser()
        check_target(path, source)
        refuse_run_file(path)
        refuse_sheet(path, self._registry)
        keep_going = keep_going or reading_options(options).skip_bad
        asked = self._questions(source, options, fields, keep_going)
        with ExitStack() as stack:
            if is_workbook(path):
                asked = stack.enter_context(spooled(self._fitting_a_sheet(asked, keep_going)))
            write_rows(path, self._results(asked, keep_going, flat=is_table(path)))

    def evaluate(
        self,
        source: Source,
        options: Overrides | None = None,
        *,
        progress: bool = False,
        slices: Sequence[str] = (),
    ) -> Scores:
        """Score the model on labelled rows.

        Args:
            source: A file or rows, with labels that the model knows.
            options: How to read it.
            progress: Whether to show progress on standard error.
            slices: Columns to break the accuracy down by.

        Returns:
            The scores that `causalnlp.score` gives, and `calibration_error`.
        """
        reading, finds = reading_options(options), self.finds_mentions
        read = read_test_set(source, self.task, self._registry, reading, self.labels, marked=finds)
        if not (examples := [example for example in read if example.label is not None]):
            raise UserError(f"{source_name(source)}: no row has a named aspect with a label.")
        examples = with_slices(examples, slice_columns(slices), source_name(source))
        marks = marked_texts(read, self.task.document)
        texts = list(zip(marks.values(), find_mentions(list(marks), self._tag), strict=True))
        logits = self.logits(examples, Progress(progress))
        evaluation = Evaluation(examples, self.labels, logits, texts=texts)
        warn_of_cut(*self._cut_inputs())
        warn_of_rules(examples, self._imitated)
        errors = calibration_errors(evaluation, self.temperature)
        return all_scores(evaluation, self.temperature, self._registry) | {
            "calibration_error": errors
        }

    @abstractmethod
    def explain(self, **fields: str | int) -> dict[str, Any]:
        """Show how the model comes to its prediction for one row. An export cannot.

        Args:
            **fields: One value for each of the task's fields, and optionally `start` and `end`.

        Returns:
            The `prediction` and `probabilities`, those of each of the `branches`, those before and
            after each of the `interventions`, the effect of leaving out each of the `words`, and
            each word's `shapley` share of the probability.
        """

    @abstractmethod
    def logits(self, examples: Sequence[Example], progress: Progress | None = None) -> Logits:
        """Compute the logits of some examples, before the temperature is applied.

        Args:
            examples: The examples.
            progress: Where to report progress. By default, nowhere.

        Returns:
            An array of shape (examples, labels).
        """

    def _cut_inputs(self) -> list[set[int]]:
        """Return each encoder's set of the inputs that it has truncated: see `Backbone.cut`."""
        return []

    def _results(
        self, asked: Iterable[Question], keep_going: bool, *, flat: bool = False
    ) -> Iterator[Result]:
        for question, answer in answer_all(self, asked):
            yield result_of(question, answer, self.labels, with_error=keep_going, flat=flat)

    def _tag(self, texts: list[str]) -> list[Tagged]:
        """Return the finder's tags for a batch of texts. Only a model that has one is asked."""
        raise NotImplementedError

    def _fitting_a_sheet(self, asked: Iterable[Question], keep_going: bool) -> Iterator[Question]:
        """Yield the questions as plain values, and raise if their results cannot fit a sheet."""
        size = SheetSize()
        for each in asked:
            example = each.example and each.example.blind
            question = each._replace(columns=table_cells(each.columns), example=example)
            size.add(result_of(question, None, self.labels, with_error=keep_going, flat=True))
            yield question

    def _questions(
        self,
        source: Source | None,
        options: Overrides | None,
        fields: Mapping[str, Any],
        keep_going: bool,
    ) -> Iterator[Question]:
        parser, wanted = self._parser(source, options, fields)
        return questions(
            parser,
            wanted,
            keep_going=keep_going,
            finds=self.finds_mentions,
            categories=self.categories,
        )

    def _parser(
        self, source: Source | None, options: Overrides | None, fields: Mapping[str, Any]
    ) -> tuple[Parser, list[str]]:
        return parser_of(
            source,
            options,
            fields,
            task=self.task,
            registry=self._registry,
            finds=self.finds_mentions,
            categories=self.categories,
        )
