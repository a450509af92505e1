"""The entry point `causalnlp.debias`."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from causalnlp.comparison.compare import check_counts, compare
from causalnlp.data.confounder import Confounder, ConfounderOptions
from causalnlp.data.data_options import SPLITS
from causalnlp.data.slice_columns import slice_columns
from causalnlp.data.sources import Source
from causalnlp.data.tasks import TaskSpec
from causalnlp.debiasing.candidates import find_candidates, plain_recipe, with_enough_steps
from causalnlp.debiasing.choice import PLAIN, choose
from causalnlp.debiasing.debiased import Debiased
from causalnlp.debiasing.figures import before_and_after, dev_figures, model_warnings
from causalnlp.debiasing.given_rows import GivenRows, digest, with_source
from causalnlp.debiasing.held_out_rows import with_held_out
from causalnlp.debiasing.output_folder import check_free, deliver
from causalnlp.debiasing.shortcut import Shortcut, with_guesses, with_observed_values
from causalnlp.debiasing.slice_counts import SliceCounts
from causalnlp.errors import UserError
from causalnlp.recipes.layers import (
    Overrides,
    override_layer,
    with_fields,
)
from causalnlp.recipes.resolving import resolve
from causalnlp.registration.registry import Registry
from causalnlp.runs.default_folders import default_root

log = logging.getLogger(__name__)


def debias(
    source: Source,
    overrides: Overrides | None = None,
    *,
    confounder: str | Sequence[str] = (),
    words: str | Sequence[str] = (),
    field: str | None = None,
    out: str | Path | None = None,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    preset: str | None = None,
    seeds: int = 1,
    runs: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    registry: Registry | None = None,
    progress: bool = True,
) -> Debiased:
    """Train a classifier that does not lean on a shortcut. Calling it again resumes.

    It trains a plain model and the methods that suit the shortcut, chooses by the worst slice on
    dev rows, and reports before and after on test rows. Without `confounder`, `words` or `field`,
    it takes the columns of `data.slices`, or else the shortcut that `audit` proposes.

    Args:
        source: The labelled rows: a file, rows in memory, or a dataset's name.
        overrides: Recipe keys for all the models, such as `data.test`, `backbone.model` or `init`.
        confounder: The columns that go with the label, and that the model must not lean on.
        words: Words or phrases whose presence the model must not lean on.
        field: With `words`, where to look for them. Otherwise a field that gives the label away.
        out: The folder for the chosen model and its page. The default is inside `runs`.
        task: A task's name. By default, the columns decide.
        fields: The text columns of your own task, as `task.fields` names them.
        preset: The default is `"small"`, or `"short"` with `backbone.model` or `init`.
        seeds: How many seeds to train each model with. `out` gets the first.
        runs: The folder under which all the models are trained. The default is `runs/<data>`.
        overwrite: Whether to replace another model in `out`, and runs whose plugin has changed.
        jobs: How many runs to train at once, each with its own GPU or its share of the cores.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.

    Returns:
        What was found and chosen, and the test scores before and after.

    Raises:
        UserError: If the data or a key is invalid, or the shortcut cannot be adjusted for.

    Example:
        ```python
        import causalnlp

        done = causalnlp.debias("comments.csv", confounder="source", out="model")
        print(done.chosen, done.scores["worst_slice"]["change"])
        causalnlp.load("model").predict(text="It broke in a week.")
        ```
    """
    registry = registry or Registry()
    check_counts(seeds=seeds, jobs=jobs)
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UserError("debias runs without torchrun. To use several GPUs, give --jobs.")
    layer = with_source(override_layer(overrides), source, registry)
    layer = with_fields(layer | ({"task": task} if task else {}), fields)
    if columns := slice_columns(confounder):
        layer["data"]["slices"] = columns
    with _each_warning_once():
        plain = plain_recipe(layer, preset, registry)
        given = GivenRows.read(plain, layer, registry)
        shortcut = _shortcut(given, words, field)
        rows = with_observed_values(given.rows, shortcut, given.names)
        rows = with_held_out(rows, plain.data, given.task, given.names["train"])
        if shortcut.field_alone:
            rows = with_guesses(rows, shortcut.field_alone, given.task)
        counts = SliceCounts(rows["train"])
        warnings = Confounder(ConfounderOptions(), rows["train"], counts.labels).check()

        plain = with_enough_steps(plain, len(rows["train"]), layer)
        root = default_root(plain.data) if runs is None else Path(runs).expanduser()
        work = root / f"debias-{digest(plain, rows)}"
        folder = work / "chosen" if out is None else Path(out).expanduser()
        job = f"{work.name}, {seeds} seeds from {plain.seed}"
        check_free(folder, job, plain, registry, overwrite=overwrite)
        plain = resolve(plain.to_dict() | {"data": given.keys_for(rows, work / "rows")}, registry)
        shortcut = replace(shortcut, fewest_dev_rows=counts.fewest(rows["dev"]))
        candidates = find_candidates(plain, shortcut, registry)
        log.info("Training %s against %s, in %s", ", ".join(candidates.recipes), shortcut, work)
        table = compare(
            candidates.write(work),
            seeds=seeds,
            out=work,
            overwrite=overwrite,
            registry=registry,
            progress=progress,
            jobs=jobs,
        )

    link, fewest = counts.strongest_link(), counts.fewest(rows["dev"] or rows["train"])
    choice = choose(table.runs, candidates.default if link else PLAIN, fewest)
    figures = {
        "shortcut": shortcut.to_dict() | {"strongest_link": link},
        "chosen": choice.name,
        "reason": choice.reason,
        **before_and_after(table.runs[PLAIN], table.runs[choice.name]),
        "candidates": dev_figures(table.runs),
        "left_out": candidates.left_out,
        "counts": counts.to_list(),
        "rows": {split: len(rows[split]) for split in SPLITS},
        "fewest_rows": {"dev": fewest, "test": counts.fewest(rows["test"])},
        "test_held_out": not given.rows["test"],
        "warnings": [*warnings, *model_warnings(table, choice.name)],
    }
    deliver(done := Debiased(figures, folder, table), job, registry)
    return done


def _shortcut(given: GivenRows, words: str | Sequence[str], field: str | None) -> Shortcut:
    """Return the shortcut that is named, or else the audit's proposal, which reads no test file."""
    columns = given.data.slices or (() if words or field else given.dataset_slices)
    if columns or words or field:
        return Shortcut.named(given.task, columns, words, field)
    from causalnlp.diagnosis.shortcuts import find_shortcuts

    against = {"dev": given.rows["dev"]} if given.rows["dev"] else {}
    if not (proposal := find_shortcuts(given.rows["train"], given.task, against)["proposal"]):
        raise UserError(
            f"the audit finds no shortcut in {given.names['train']}. If you know of one, name it "
            "with --confounder, --words or --field."
        )
    return replace(Shortcut.named(given.task, **proposal), is_proposed=True)


@contextmanager
def _each_warning_once() -> Iterator[None]:
    """Drop our repeated log messages, since every model and seed has the same data."""
    seen = Counter[str]()

    def is_new(record: logging.LogRecord) -> bool:
        seen[record.getMessage()] += 1
        return seen[record.getMessage()] == 1

    names = [name for name in logging.root.manager.loggerDict if name.startswith("causalnlp")]
    with ExitStack() as stack:
        for logger in map(logging.getLogger, names):
            logger.addFilter(is_new)
            stack.callback(logger.removeFilter, is_new)
        yield
