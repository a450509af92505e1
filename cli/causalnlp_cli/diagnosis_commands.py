"""The commands that find shortcuts in data, and make test sets for them."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.registration.command_flags import AsJson, Plugins, ReadingWords
from causalnlp.registration.registry import Registry
from causalnlp_cli.arguments import TaskName


def perturb(
    file: Annotated[Path, typer.Argument(help="Labelled rows that the model was not trained on.")],
    out: Annotated[Path, typer.Option(help="A .jsonl, .csv, .xlsx or .parquet file.")],
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="As in positive=5 negative=1 absent=none."),
    ] = None,
    seed: int = 0,
    task: TaskName = DEFAULT_TASK,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Make an ARTS-like test set, on which `evaluate` gives an ARS."""
    counts = causalnlp.perturb(
        file, options, out=out, seed=seed, task=task, registry=Registry(plugins or ())
    ).counts
    if as_json:
        show_json(counts)
        return
    cells = [["variant", "rows", "rows left alone"]]
    for name, count in counts.items():
        reasons = "\n".join(f"{rows}: {reason}" for reason, rows in count["skipped"].items())
        cells.append([name, str(count["examples"]), reasons])
    show_table(cells, numbers=False)
    show(f"\nThe rows are in {out}. The variants' labels come from rules: read some.")


def audit(
    data: Annotated[str, typer.Argument(help="A file of labelled rows, or a dataset's name.")],
    options: ReadingWords = None,
    against: Annotated[
        list[Path] | None, typer.Option(help="A dev or test file to check for leaks. Repeatable.")
    ] = None,
    task: TaskName = DEFAULT_TASK,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Say how far shortcuts go in a dataset, without an encoder."""
    report = causalnlp.audit(
        data, options, against=against or (), task=task, registry=Registry(plugins or ())
    )
    if as_json:
        show_json(report)
        return
    labels = ", ".join(f"{count} {label}" for label, count in report["labels"].items())
    show(f"{report['examples']} rows in {report['texts']} texts: {labels}\n")
    alone = [[f"the {field} alone", f"{score:.1f}"] for field, score in report["alone"].items()]
    majority = ["the majority class", f"{report['majority']:.1f}"]
    show_table([["cross-validated, from", "accuracy"], majority, *alone])
    if report["telling"]:
        show()
        lines = [
            [t["value"], str(t["examples"]), t["label"], f"{t['share']:.0f}", f"{t['overall']:.0f}"]
            for t in report["telling"]
        ]
        show_table([["gives its label away", "rows", "label", "%", "% overall"], *lines])
    show()
    if steady := report["one_label"]:
        show(
            f"Aspects with only one label: {steady['values']} ({steady['share']:.1f}%), "
            f"of which {steady['seen_once']} occur once"
        )
    if mixed := report["disagreeing"]:
        show(
            f"Texts whose aspects disagree: {mixed['texts']} ({mixed['share']:.1f}%), "
            f"with {mixed['share_of_rows']:.1f}% of the rows"
        )
    found = {"Repeated rows": report["repeated"], "Contradictory rows": report["contradictory"]}
    found |= {f"Rows of {name} with a text from here": v for name, v in report["leaked"].items()}
    for title, rows in found.items():
        more = ", ..." if rows["examples"] > len(rows["ids"]) else ""
        ids = f" (ids {', '.join(rows['ids'])}{more})" if rows["ids"] else ""
        show(f"{title}: {rows['examples']}{ids}")
    show("\nWhat to try:", *(f"- {advice}" for advice in report["advice"]))
