"""The commands that show how a file is read, and where its shortcuts are."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

import causalnlp
from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.errors import UserError
from causalnlp.output.terminal import show, show_json, show_table, without_controls
from causalnlp.registration.command_flags import AsJson, Device, Plugins, ReadingWords
from causalnlp.registration.registry import Registry
from causalnlp_cli.arguments import RunFolder, TaskName, split_fields

_SHOWN_WORDS, _SHOWN_CHARACTERS = 8, 40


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


def explain(
    run: RunFolder,
    others: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[--FIELD VALUE]...", help="Another task's fields, as in --premise."
        ),
    ] = None,
    text: str | None = None,
    aspect: str | None = None,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Show which words move a prediction, and what each part of the model says."""
    fields, rest = split_fields(others or ())
    fields |= {k: v for k, v in (("text", text), ("aspect", aspect)) if v is not None}
    if rest or not fields:
        raise UserError("give each field once, in quotes, as in --text 'Cold soup' --aspect soup.")
    found = causalnlp.load(run, device=device, registry=Registry(plugins or ())).explain(**fields)
    if as_json:
        show_json(found)
        return
    steps = _branches(found)
    for part in found["interventions"]:
        steps |= {
            f"{when} {part['name']}": part[when] for when in ("before", "after") if part[when]
        }
    lines = [
        [step, said["prediction"], *(f"{100 * p:.1f}" for p in said["probabilities"].values())]
        for step, said in (steps | {"prediction": found}).items()
    ]
    show_table([["", "says", *found["probabilities"]], *lines])
    trained_in = [part["name"] for part in found["interventions"] if not part["before"]]
    if 0 < len(trained_in) < len(found["interventions"]):
        show(f"Part of the trained model, so without a before and after: {', '.join(trained_in)}")
    show()
    for field in dict.fromkeys(word["field"] for word in found["words"]):
        Console(soft_wrap=True).print(_coloured(found, field))
    if found["words"]:
        show()
        _show_words(found)


def _branches(found: dict[str, Any]) -> dict[str, Any]:
    """Return what each branch says, under a title that names what it reads."""
    if len(found["branches"]) == 1:
        return {}  # the other lines would repeat it
    every_input, titled = list(found["branch_inputs"].values()), {}
    for name, said in found["branches"].items():
        inputs = found["branch_inputs"][name]
        title = f"from the {' and '.join(inputs)}{' alone' if len(inputs) == 1 else ''}"
        titled[f"{title} ({name})" if every_input.count(inputs) > 1 else title] = said
    return titled


def _show_words(found: dict[str, Any]) -> None:
    shapley, label = found["shapley"], found["prediction"]
    remaining = {(w["field"], w["start"], w["end"]): w["probability"] for w in found["words"]}
    cells = [["word", f"points it adds to {label}", "standard error", "% without it"]]
    for part in sorted(shapley["parts"], key=lambda part: -abs(part["value"]))[:_SHOWN_WORDS]:
        rest = remaining.get((part["field"], part["start"], part["end"]))
        words = " ".join(part["word"].split())
        cells.append(
            [
                words if len(words) <= _SHOWN_CHARACTERS else f"{words[:_SHOWN_CHARACTERS]}...",
                f"{100 * part['value']:+.1f}",
                f"{100 * part['error']:.1f}",
                "" if rest is None else f"{100 * rest:.1f}",
            ]
        )
    show_table([line[:2] + line[3:] for line in cells] if shapley["exact"] else cells)
    start, end = 100 * shapley["baseline"], 100 * found["probabilities"][label]
    show(f"\nTogether, the words take {label} from {start:.1f}% to {end:.1f}%.")


def _coloured(found: dict[str, Any], field: str) -> Text:
    """Return a field with words for the prediction in green, those against it in red."""
    text, parts = Text(without_controls(found[field])), found["shapley"]["parts"]
    largest = max((abs(part["value"]) for part in parts), default=0)
    for part in parts:
        if part["field"] == field and abs(part["value"]) > 0.15 * largest:
            weight = "bold reverse" if abs(part["value"]) > 0.5 * largest else ""
            colour = "green" if part["value"] > 0 else "red"
            text.stylize(f"{colour} {weight}", part["start"], part["end"])
    if (span := found["span"]) and span["field"] == field:
        text.stylize("bold underline", span["start"], span["end"])
    return text


_PLACES_SHOWN = 10
_CONTEXT = 45  # characters on each side of the aspect


def inspect(
    file: Annotated[Path, typer.Argument(help="A file, or a Hugging Face dataset.")],
    options: ReadingWords = None,
    task: TaskName = DEFAULT_TASK,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read from a file, and what is skipped or repaired."""
    registry = Registry(plugins or ())
    found = causalnlp.inspect(file, options, task=task, registry=registry)
    if as_json:
        show_json(found)
        return
    used = (name if name == to else f"{name} from '{to}'" for name, to in found["columns"].items())
    labels = ", ".join(f"{count} {label}" for label, count in found["labels"].items())
    lines = [
        f"Format: {found['format']}",
        f"Columns: {', '.join(used)}",
        f"Other columns: {', '.join(map(str, found['other_columns'])) or 'none'}",
        f"Records: {found['records']}",
        f"{found['examples']} examples: {labels or 'no labels'}",
    ]
    show(*map(_one_line, lines), "")
    fields = registry.get("task", task).fields
    rows = [[r["where"], r["label"] or "", *(_marked(r, f) for f in fields)] for r in found["rows"]]
    cells = [["where", "label", *fields], *rows]
    show_table([list(map(_one_line, line)) for line in cells], numbers=False)
    show()
    for note in found["notes"]:
        places = ", ".join(note["places"][:_PLACES_SHOWN])
        more = ", ... (--json lists all)" if note["count"] > _PLACES_SHOWN else ""
        outcome = f" ({note['outcome']})" if note["outcome"] else ""
        show(_one_line(f"{note['kind'].capitalize()}, {note['count']}: {note['reason']}{outcome}"))
        show(f"  {_one_line(places)}{more}")
    if not found["notes"]:
        show("Nothing was skipped or repaired.")


def _marked(row: dict[str, Any], field: str) -> str:
    text, span = row[field], row["span"] if row["span"] and row["span"]["field"] == field else None
    start, end = (span["start"], span["end"]) if span else (0, _CONTEXT)
    middle = f"«{text[start:end]}»" if span else text[:end]
    before = "..." * (start > _CONTEXT) + text[max(start - _CONTEXT, 0) : start]
    return before + middle + text[end : end + _CONTEXT] + "..." * (len(text) > end + _CONTEXT)


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
