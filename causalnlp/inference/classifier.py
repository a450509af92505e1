"""What every model does, whatever its kind. Nothing here needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.backbones.tokenising import warn_of_cut
from causalnlp.data.cells import PLACE
from causalnlp.data.example import Example
from causalnlp.data.label_sheets import check_output
from causalnlp.data.parser import Parser
from causalnlp.data.readers.reader import Row
from causalnlp.data.slice_columns import slice_columns, with_slices
from causalnlp.data.sources import Reading, Source, source_name
from causalnlp.data.splits import read_test_set
from causalnlp.data.tasks import Task, TaskSpec
from causalnlp.errors import UserError
from causalnlp.evaluation.calibration import calibration_errors
from causalnlp.evaluation.mention_decoding import Tagged, find_all
from causalnlp.evaluation.predictions import BATCH, Answer, Evaluation, Logits, answers
from causalnlp.evaluation.scores import Scores
from causalnlp.evaluation.split_scoring import predict_split, score_test_set
from causalnlp.evaluation.statement_decoding import direction
from causalnlp.inference.language_check import other_language
from causalnlp.inference.result_rows import (
    Answered,
    Reply,
    Result,
    result_frame,
    result_of,
    results_of,
)
from causalnlp.inference.row_questions import (
    OTHER_LANGUAGE,
    TEXT_CUT,
    Question,
    RowQuestions,
    batches,
    rows_and_terms,
)
from causalnlp.inference.text_readings import Passage, TextReading
from causalnlp.output.progress import Progress
from causalnlp.output.writers import (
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
    """A model of any kind, ready to predict. `causalnlp.load` makes one.

    It can be pickled, to send it to a worker that has this package. The pickle holds the model's
    files, or its function, and the registry.

    Attributes:
        task: The task, which names the fields that a row needs. See also `task_for`.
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
    name: str = field(default="model", kw_only=True)
    """What a comparison calls it."""
    _cuts: Sequence[set[int]] = ()
    """For each encoder, the hashes of the inputs that it has truncated: see `Backbone.cut`."""
    statement_flags: Sequence[str] | None = None
    """If it reads statements, what one may be beside its label, such as `request`. Else None."""

    @property
    def required_fields(self) -> list[str]:
        """The fields that every row must have. A model that supplies its own aspects needs none."""
        return self._required(self.task)

    def task_for(
        self,
        source: Source,
        reading: Reading,
        *,
        default: TaskSpec | None = None,
        labelled: bool = True,
    ) -> tuple[Task, Source]:
        """Find the task by which the model reads some rows. One that was trained here has its own.

        Args:
            source: A file or rows.
            reading: How to read it.
            default: The task for a model that was loaded without one. If None, the rows decide.
            labelled: Whether the rows' labels will be read.

        Returns:
            The task, and the source to read, since some can be read only once.
        """
        return self.task, source

    def predict(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        statements: bool = False,
        **fields: Any,
    ) -> list[Result]:
        """Predict a label for each aspect of each row.

        Args:
            source: A file, dicts, texts, a DataFrame or a Hugging Face dataset.
            options: How to read it, as in `["data.columns.text=Comment"]`.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            statements: Whether to give a result for each statement, in place of each aspect.
            **fields: Without a source, the task's fields. Lists, Series and arrays give a row for
                every combination of their values. With a source, `aspect` holds terms to look
                for in its texts, and each mention gets a result. One of the model's `categories`
                gets a result for every row.

        Returns:
            The rows in order, each with its columns, `prediction` and `probabilities`. Given texts
            alone, a model that `finds_mentions` adds `row`, `aspect`, `start` and `end` for each
            aspect that it finds, and one with `categories` answers each of those. A result that
            is in doubt also has `warnings`: `aspect_not_in_text`, `text_cut` or `other_language`.
            A statement's result has `row`, `statement`, `start`, `end` and the `statement_flags`.

        Example:
            ```python
            model = causalnlp.load("model")
            model.predict(text="Tasty burgers, soggy fries", aspect=["burgers", "fries"])
            model.predict("reviews.csv", aspect=["service"])
            ```
        """
        return list(
            self.stream(source, options, keep_going=keep_going, statements=statements, **fields)
        )

    def stream(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        statements: bool = False,
        **fields: Any,
    ) -> Iterator[Result]:
        """Predict as `predict` does, with only one batch in memory at a time.

        Args:
            source: A file or rows, which may be endless.
            options: How to read it.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            statements: Whether to give a result for each statement, in place of each aspect.
            **fields: As for `predict`.

        Returns:
            An iterator over the results.
        """
        asked = self.questions(
            source, options, keep_going=keep_going, statements=statements, **fields
        )
        return self._results(asked, asked.keep_going)

    def predict_frame(
        self,
        frame: Any,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        statements: bool = False,
        **fields: Any,
    ) -> Any:
        """Predict for a pandas DataFrame, and return a new one that keeps its index.

        A row with several results is repeated, with its index. A row with none stays, with missing
        values. The new columns and their types are the same for any rows, and for no rows.

        Args:
            frame: The rows.
            options: How to read it, as in `["data.columns.text=Comment"]`.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            statements: Whether to give a result for each statement, in place of each aspect.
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

        if not isinstance(frame, pandas.DataFrame):
            raise UserError(f"predict_frame takes a DataFrame, not a {type(frame).__name__}.")
        asked = self.questions(
            frame, options, keep_going=keep_going, statements=statements, **fields
        )
        found = asked.parser.columns.of(Row("its columns", dict.fromkeys(frame.columns))).found
        task = asked.parser.task
        asked.all_may_be_bad = task.document in found  # as in a small part of a large table
        names_aspects = task.mention and task.mention[0] in found
        replaced = [name for name in found if names_aspects and found[name] == name]
        results = results_of(self.answer(asked))
        flags = self.statement_flags if statements else None
        return result_frame(frame, results, task, self.labels, replaced, asked.keep_going, flags)

    def write(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        out: str | Path,
        keep_going: bool = False,
        statements: bool = False,
        **fields: Any,
    ) -> None:
        """Predict as `predict` does, into a file that appears only when it is whole.

        Args:
            source: A file or rows.
            options: How to read it.
            out: A `.jsonl`, `.csv`, `.xlsx` or `.parquet` file. A table has a column
                `probability_LABEL` for each label.
            keep_going: Whether a bad row gets an `error` in place of a prediction.
            statements: Whether to give a result for each statement, in place of each aspect.
            **fields: As for `predict`.
        """
        path = Path(out).expanduser()
        check_output(path, source, self._registry)
        read = self.questions(
            source, options, keep_going=keep_going, statements=statements, **fields
        )
        asked: Iterable[Question] = read
        with ExitStack() as stack:
            if is_workbook(path):
                asked = stack.enter_context(spooled(self._fitting_a_sheet(read)))
            write_rows(path, self._results(asked, read.keep_going, flat=is_table(path)))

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
        task, source = self.task_for(source, reading)
        read = read_test_set(source, task, self._registry, reading, self.labels, marked=finds)
        examples = with_slices(read, slice_columns(slices), source_name(source))
        evaluation, scores = self.score_examples(examples, Progress(progress))
        return scores | {"calibration_error": calibration_errors(evaluation, self.temperature)}

    def score_examples(
        self, examples: Sequence[Example], progress: Progress, labels: Sequence[str] | None = None
    ) -> tuple[Evaluation, Scores]:
        """Score the model on examples that have been read already.

        Args:
            examples: The examples, of which at least one has a label.
            progress: Where to report progress.
            labels: The examples' names for the model's labels, if they differ from its own.

        Returns:
            The model's logits for the labelled examples, and its scores.
        """
        evaluation = predict_split(
            examples,
            self.task.document,
            lambda rows: Evaluation(rows, labels or self.labels, self.logits(rows, progress)),
            self._tag if self.finds_mentions else None,
        )
        warn_of_cut(*self._cuts)
        scores = score_test_set(evaluation, self.temperature, self._imitated, self._registry)
        return evaluation, scores

    def questions(
        self,
        source: Source | None = None,
        options: Overrides | None = None,
        /,
        *,
        keep_going: bool = False,
        statements: bool = False,
        **fields: Any,
    ) -> RowQuestions:
        """Read rows as questions for `answer`. This is the first half of `predict`.

        Args:
            source: A file or rows.
            options: How to read it.
            keep_going: Whether a bad row gives a question of the kind `error`, and does not raise.
            statements: Whether to give a result for each statement, in place of each aspect.
            **fields: As for `predict`.

        Returns:
            An iterable of questions, each with its `kind`, its row's `number` and its `example`.
        """
        reading = reading_options(options)
        if source is None or fields:
            task = self._task_with(fields, as_terms=source is not None)
        else:
            task, source = self.task_for(source, reading, labelled=False)
        rows, wanted = rows_and_terms(source, fields, task, self._required(task))
        if statements:
            self.require_statements()
            if set(fields) - {self.task.document}:
                raise UserError("statements are read from texts alone. Give no other field.")
        if wanted:  # the rows' own aspects and places are then not read
            unread = dict.fromkeys([*fields, *PLACE])
            reading = reading.model_copy(update={"columns": reading.columns | unread})
        parser = Parser(rows, task, self._registry, reading, "test", "unread")
        keep_going = keep_going or reading.skip_bad
        finds, categories = self.finds_mentions, self.categories
        return RowQuestions(parser, finds, categories, wanted, keep_going, statements=statements)

    def require_statements(self) -> None:
        """Check that the model reads statements.

        Raises:
            UserError: If it does not.
        """
        if self.statement_flags is None:
            raise UserError("this model was not trained to read statements.")

    def read(self, texts: Sequence[str], *, statements: bool = True) -> list[TextReading]:
        """Find and judge the mentions and the statements of some texts, in one pass over each.

        Args:
            texts: Texts of any length.
            statements: Whether to read the statements, if the model has those.

        Returns:
            What was found in each text.

        Raises:
            UserError: If the model finds no mentions.
        """
        if not self.finds_mentions:
            raise UserError("this model was not trained to find anything in a text.")
        mentions, stated = find_all(texts, self._tag, statements=statements)
        logits = [found.logits for own in mentions for found in own]
        logits += [statement.logits for each in stated for statement in each]
        judged = self._answers(np.array(logits)) if logits else []
        said, names = ((str(label), p) for label, p in judged), self.statement_flags or ()
        readings = [
            TextReading([Passage(start, end, *next(said)) for start, end, _ in own], [])
            for own in mentions
        ]
        for reading, own in zip(readings, stated, strict=True):
            for start, end, _, flags, vector in own:
                passage = Passage(start, end, *next(said), tuple(compress(names, flags)), vector)
                reading.statements.append(passage)
        return readings

    def embed(self, texts: Sequence[str]) -> NDArray[Any]:
        """Give each short text, such as a name, the vector that it has as a statement by itself.

        Args:
            texts: One or more texts.

        Returns:
            The vectors (texts, width), each of length 1.

        Raises:
            UserError: If the model reads no statements.
        """
        self.require_statements()
        parts = (list(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH))
        tagged = (tags for part in parts for tags in self._tag(part))
        return np.array([direction(tags.statements[-1]) for tags in tagged])

    def answer(self, questions: Iterable[Question]) -> Iterator[Reply]:
        """Answer questions in batches, and log nothing. Every prediction is made here.

        Args:
            questions: Questions from the method `questions`.

        Returns:
            An iterator with a reply to each: the `question` with its warnings, and its `results`.
        """
        for batch in batches(questions):
            yield from self._answer_batch(batch)

    @abstractmethod
    def explain(self, **fields: str | int) -> dict[str, Any]:
        """Show how the model comes to its prediction for one row. An export cannot.

        Args:
            **fields: One value for each of the task's fields, and optionally `start` and `end`.

        Returns:
            The `prediction` and `probabilities`, those of each of the `branches`, those before and
            after each of the `interventions`, the effect of leaving out each of the `words`, and
            each word's `shapley` share of the probability. Each branch also has its `logits`, and
            `effects` has the causal effects on each label that interventions compute, such as
            `TIE`. A model that was not trained here has no branches or interventions.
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

    def _answer_batch(self, batch: Sequence[Question]) -> list[Reply]:
        given = [q.example for q in batch if q.example and q.kind == "classify"]
        whole = [q for q in batch if q.kind in ("find", "statements")]
        texts = [q.example.fields[self.task.document] for q in whole if q.example]
        statements = any(q.kind == "statements" for q in whole)
        readings, replies = iter(self.read(texts, statements=statements) if texts else ()), []
        of_given = iter(self._answers(self.logits(given)) if given else ())
        for question in self._with_warnings(batch):
            results: list[Answered]
            if question.kind == "find":
                results = [
                    (question.about_mention(self.task, start, end), Answer(label, chances))
                    for start, end, label, chances, *_ in next(readings).mentions
                ]
            elif question.kind == "statements":
                flags = self.statement_flags or ()
                results = [
                    (
                        question.about_statement(self.task, found, flags),
                        Answer(found.prediction, found.probabilities),
                    )
                    for found in next(readings).statements
                ]
            else:
                results = [(question, next(of_given) if question.kind == "classify" else None)]
            replies.append(Reply(question, results))
        return replies

    def _task_with(self, names: Collection[str], *, as_terms: bool) -> Task:
        """Return the task for a call that gives these fields, or these terms to look for."""
        return self.task

    def _required(self, task: Task) -> list[str]:
        supplied = task.mention if self.finds_mentions or self.categories else None
        return [name for name in task.fields if not supplied or name != supplied[0]]

    def _one_example(self, fields: Mapping[str, Any]) -> tuple[Task, Example]:
        """Read the arguments of `explain`."""
        questions = self.questions(**fields)
        asked = list(questions)
        if len(asked) != 1 or (example := asked[0].example) is None or asked[0].kind == "find":
            raise UserError("explain takes one value for each field.")
        return questions.parser.task, example

    def _answers(self, logits: Logits) -> list[Answer]:
        return answers(logits, self.labels, self.temperature, multi_label=self.task.multi_label)

    def _with_warnings(self, batch: Sequence[Question]) -> Iterator[Question]:
        """Yield the questions that the model has just read, with a warning where one is due."""
        cut, document = set[int]().union(*self._cuts), self.task.document
        for own in self._cuts:
            own.clear()
        texts = {q.example.fields[document] for q in batch if q.example and self.language}
        foreign = {text for text in texts if self.language and other_language(text, self.language)}
        for question in batch:
            if foreign and question.example and question.example.fields[document] in foreign:
                question = question.warned(OTHER_LANGUAGE)
            yield question.warned(TEXT_CUT) if cut and question.input_hash in cut else question

    def _results(
        self, asked: Iterable[Question], keep_going: bool, *, flat: bool = False
    ) -> Iterator[Result]:
        for question, answer in results_of(self.answer(asked)):
            yield result_of(question, answer, self.labels, with_error=keep_going, flat=flat)

    def _tag(self, texts: list[str]) -> list[Tagged]:
        """Return the finder's tags for a batch of texts. It is called if `finds_mentions`."""
        raise NotImplementedError

    def _fitting_a_sheet(self, asked: RowQuestions) -> Iterator[Question]:
        """Yield the questions as plain values, and raise if their results cannot fit a sheet."""
        size = SheetSize()
        for each in asked:
            example = each.example and each.example.blind
            question = each._replace(columns=table_cells(each.columns), example=example)
            size.add(result_of(question, None, self.labels, with_error=asked.keep_going, flat=True))
            yield question
