"""`causalnlp.suggest`: which rows to label next."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.label_sheets import is_corrected
from causalnlp.data.sources import Source, source_name
from causalnlp.errors import UserError
from causalnlp.evaluation.predictions import Answer
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.language_check import other_language
from causalnlp.inference.load_classifier import load
from causalnlp.inference.result_rows import Answered, Reply, result_of, results_of
from causalnlp.inference.row_questions import OTHER_LANGUAGE, RowQuestions, batches
from causalnlp.labelling.candidates import Candidate, Exclusion, choose
from causalnlp.labelling.sheet_writer import write_to_label
from causalnlp.output.layout import refuse_run_file
from causalnlp.output.progress import Progress
from causalnlp.output.writers import check_target
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

_REPORT_EVERY = 10_000  # predictions


def suggest(
    model: str | Path | Classifier,
    source: Source,
    options: Overrides | None = None,
    *,
    n: int = 200,
    out: str | Path | None = None,
    exclude: Source | Sequence[Source] = (),
    seed: int = 0,
    overwrite: bool = False,
    keep_going: bool = False,
    device: str = "auto",
    registry: Registry | None = None,
    progress: bool = True,
) -> list[dict[str, Any]]:
    """Choose rows to label: those that a model is least sure of.

    Args:
        model: A loaded model, or what `load` takes: a run, an export or a shipped model's name.
        source: A file or rows, whose labels are not read. Texts alone will do for a model that
            finds aspects or has fixed categories.
        options: How to read `source`, as in `["data.columns.text=Comment"]`.
        n: How many rows to choose. Each is one aspect or one statement of one text.
        out: An `.xlsx`, `.csv`, `.jsonl` or `.parquet` file to label in, where `label` is filled
            with the model's guess. `run` reads it as it is.
        exclude: Rows that are labelled already: a file, rows, or a list of files.
        seed: Settles the choice among rows that are equally good.
        overwrite: Whether to replace `out` if it exists, unless it is a corrected sheet.
        keep_going: Whether to leave bad rows out, with a warning.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        registry: The plugins to use. By default, the installed ones.
        progress: Whether to show progress on standard error.

    Returns:
        The chosen rows, the most doubtful first, as `Classifier.predict` gives them: each with its
        own columns, `prediction` and `probabilities`. A statement stands in the place of the
        aspect, and has a true `is_statement`.

    Example:
        ```python
        rows = causalnlp.suggest("reviews_en", "reviews.csv", n=50, out="label_me.xlsx")
        print(rows[0]["aspect"], rows[0]["prediction"])
        ```
    """
    if not isinstance(n, int) or n < 1:
        raise UserError(f"the number of rows to choose must be 1 or more, not {n!r}.")
    reading_options(options)  # a wrong option is refused before the model is loaded
    registry, labelled = registry or Registry(), _each(exclude)
    path = None if out is None else Path(out).expanduser()
    if path:
        _check_out(path, [source, *labelled], registry, overwrite=overwrite)
    if not isinstance(model, Classifier):
        model = load(model, device=device, registry=registry)
    if model.task.multi_label:
        raise UserError("suggest takes a model that gives a row one label, and not several.")
    exclusion = Exclusion(model.task)
    for each in labelled:
        exclusion.add(each, registry)

    asked = model.questions(source, options, keep_going=keep_going)
    predicted = _candidates(model, asked, Progress(progress))
    chosen = choose(exclusion.new(predicted), n, seed)
    name = source_name(source)
    if not chosen:
        cause = "every row is excluded" if exclusion.left_out else "no aspect was found"
        raise UserError(f"{name}: there is nothing to label, because {cause}.")
    if labelled:
        log.info("%s: rows left out as already labelled: %d.", name, exclusion.left_out)
    if len(chosen) < n:
        log.warning("%s has only %d distinct rows to label, not %d.", name, len(chosen), n)
    if path:
        _check_out(path, [], registry, overwrite=overwrite)  # it may have appeared meanwhile
        write_to_label(path, chosen, model.labels, asked.parser)
    return [candidate.result for candidate in chosen]


def _candidates(model: Classifier, asked: RowQuestions, progress: Progress) -> Iterator[Candidate]:
    """Yield a candidate for each aspect that a source gives, or that the model finds in it.

    A model that reads statements offers those in place of most aspects. An opinion without any
    place in its text is left out: a table of labels has no way to hold it.
    """
    replies = model.answer(asked) if model.statement_flags is None else _by_statement(model, asked)
    for number, (question, answer) in enumerate(results_of(replies), 1):
        if number % _REPORT_EVERY == 0:
            progress.say(f"predictions so far: {number:,}")
        if question.example and all(question.example.fields.values()):
            yield Candidate(question.example, result_of(question, answer, model.labels))


def _by_statement(model: Classifier, asked: RowQuestions) -> Iterator[Reply]:
    """Answer as `Classifier.answer` does, but with a text's statements in place of its aspects.

    Anyone can label a statement, whereas an aspect that a model is unsure of is often none. Only
    where the aspects of one statement disagree are they offered themselves.
    """
    task = model.task
    for batch in batches(asked):
        yield from model.answer(question for question in batch if question.kind != "find")
        whole = [question for question in batch if question.kind == "find"]
        texts = [question.example.fields[task.document] for question in whole if question.example]
        for question, text, reading in zip(whole, texts, model.read(texts), strict=True):
            if model.language and other_language(text, model.language):
                question = question.warned(OTHER_LANGUAGE)
            results: list[Answered] = []
            for statement in reading.statements:
                own = range(statement.start or 0, statement.end or 0)
                inside = [mention for mention in reading.mentions if mention.start in own]
                for found in inside if len({m.prediction for m in inside}) > 1 else [statement]:
                    about = question.about_mention(task, found.start, found.end)
                    columns = {**about.columns, "is_statement": found is statement}
                    answer = Answer(found.prediction, found.probabilities)
                    results.append((about._replace(columns=columns), answer))
            yield Reply(question, results)


def _each(exclude: Any) -> list[Source]:
    """Return the sources in `exclude`, which is one source or a list of them."""
    if isinstance(exclude, list | tuple) and not any(isinstance(x, Mapping) for x in exclude):
        return list(exclude)
    return [exclude]


def _check_out(
    path: Path, inputs: Sequence[Source], registry: Registry, *, overwrite: bool
) -> None:
    """Never replace an input, a run's file or corrected labels. Other files need `overwrite`."""
    for source in inputs:
        check_target(path, source)
    refuse_run_file(path)
    if is_corrected(path, registry):
        raise UserError(
            f"{path} holds corrected labels, and is never replaced. Choose another file with "
            f"--out, and leave these rows out with --exclude {path}."
        )
    if os.path.lexists(path) and not overwrite:
        raise UserError(
            f"{path} exists, and may hold labels. Choose another file with --out, and leave these "
            f"rows out with --exclude {path}. To replace it, give --overwrite."
        )
