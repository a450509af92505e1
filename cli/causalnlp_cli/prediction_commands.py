"""The commands that use a trained model or its predictions."""

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.data.label_sheets import check_output
from causalnlp.data.slice_columns import slice_columns
from causalnlp.data.sources import reader_for
from causalnlp.errors import UserError
from causalnlp.output.terminal import show, show_json
from causalnlp.output.writers import json_line
from causalnlp.recipes.layers import reading_options
from causalnlp.registration.command_flags import AsJson, Device, Plugins, ReadingWords
from causalnlp.registration.registry import Registry
from causalnlp_cli import display
from causalnlp_cli.arguments import AnyModel, Slices, split_fields
from causalnlp_cli.model_flags import ModelFields, ModelLabels


def evaluate(
    run: AnyModel,
    file: Annotated[Path, typer.Argument(help="Labelled rows.")],
    options: ReadingWords = None,
    slices: Slices = None,
    fields: ModelFields = None,
    labels: ModelLabels = None,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Score a trained model on other labelled data."""
    registry = Registry(plugins or ())
    _check_source(file, options, registry)
    model = causalnlp.load(run, device=device, registry=registry, fields=fields, labels=labels)
    scores = model.evaluate(file, options, slices=_columns(slices), progress=True)
    (show_json if as_json else display.show_scores)(scores)


def score(
    file: Annotated[Path, typer.Argument(help="A table of labels and predictions, or a run.")],
    options: ReadingWords = None,
    slices: Slices = None,
    pred: Annotated[str, typer.Option(help="The column of predictions.")] = "prediction",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Score anybody's predictions."""
    scores = causalnlp.score(
        file, pred, options=options, slices=_columns(slices), registry=Registry(plugins or ())
    )
    (show_json if as_json else display.show_scores)(scores)


def predict(
    run: AnyModel,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE] [data.KEY=VALUE]...",
            help="Rows, or - for standard input, and how to read them. Labels are not needed.",
        ),
    ] = None,
    text: Annotated[str | None, typer.Option(help="One text, in place of a file.")] = None,
    aspect: Annotated[
        list[str] | None,
        typer.Option(help="One or more aspects: of that text, or to look for in the file's texts."),
    ] = None,
    statements: Annotated[
        bool, typer.Option("--statements", help="Judge each statement, in place of each aspect.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="A .jsonl, .csv, .xlsx or .parquet file to write.")
    ] = None,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Give a bad row an error entry, and go on.")
    ] = False,
    columns: ModelFields = None,
    labels: ModelLabels = None,
    device: Device = "auto",
    plugins: Plugins = None,
) -> None:
    """Give each row a prediction and probabilities: as JSON Lines, or in a file.

    Without aspects, a model like reviews_en finds them, and one of fixed categories answers each.
    A model of another task takes its own fields, as in --premise P --hypothesis H.
    """
    registry = Registry(plugins or ())
    fields, plain = split_fields(words or ())
    options = [word for word in plain if word.startswith("data.") and "=" in word]
    rest = [word for word in plain if word not in options]
    fields |= {} if text is None else {"text": text}
    source = None
    if not fields and (rest or not sys.stdin.isatty()):
        source = rest.pop(0) if rest else "-"
    if (source is None and not fields) or (rest and not aspect):
        raise UserError("give either one file, or fields such as --text with --aspect.")
    fields |= {"aspect": [*aspect, *rest]} if aspect else {}
    if source is not None:
        _check_source(Path(source), options, registry)
    if out:
        check_output(out.expanduser(), source, registry)
    classifier = causalnlp.load(
        run, device=device, registry=registry, fields=columns, labels=labels
    )
    if out:
        classifier.write(
            source, options, out=out, keep_going=keep_going, statements=statements, **fields
        )
        show(f"The results are in {out}", file=sys.stderr)
    else:
        results = classifier.stream(
            source, options, keep_going=keep_going, statements=statements, **fields
        )
        sys.stdout.writelines(map(json_line, results))


def _columns(slices: list[str] | None) -> list[str]:
    return slice_columns(",".join(slices)) if slices else []


def _check_source(file: Path, options: list[str] | None, registry: Registry) -> None:
    """Refuse a missing file or a wrong option, so that no model is loaded in vain."""
    reader_for(file.expanduser(), reading_options(options), registry)


def suggest(
    model: AnyModel,
    file: Annotated[Path, typer.Argument(help="Rows to choose from. They need no labels.")],
    options: ReadingWords = None,
    n: Annotated[int, typer.Option("-n", "--rows", help="How many rows to choose.")] = 200,
    out: Annotated[
        Path, typer.Option(help="The file to label in: .xlsx, .csv, .jsonl or .parquet.")
    ] = Path("label_me.xlsx"),
    exclude: Annotated[
        list[Path] | None, typer.Option(help="A file of rows already labelled. Repeatable.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Settles ties.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace that file, unless you corrected it.")
    ] = False,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Leave bad rows out.")] = False,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Choose rows to label next: those that the model is least sure of."""
    rows = causalnlp.suggest(
        model,
        file,
        options,
        n=n,
        out=out,
        exclude=exclude or (),
        seed=seed,
        overwrite=overwrite,
        keep_going=keep_going,
        device=device,
        registry=Registry(plugins or ()),
    )
    guesses = dict(Counter(row["prediction"] for row in rows).most_common())
    if as_json:
        show_json({"file": str(out), "rows": len(rows), "predictions": guesses})
        return
    counts = ", ".join(f"{count} {label}" for label, count in guesses.items())
    show(
        f"Rows to label in {out}: {len(rows)}. The model guessed {counts}.",
        "It is unsure of these, so check every cell of the column 'label'. Then train, as in:",
        f"  causalnlp run adapt {shlex.quote(f'data.train={out}')}",
    )
