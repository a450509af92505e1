"""The command that shows how a file is read."""

from pathlib import Path
from typing import Annotated, Any

import typer

import causalnlp
from causalnlp.data.label_column import is_number
from causalnlp.data.tasks import get_task
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.registration.command_flags import AsJson, Plugins, ReadingWords
from causalnlp.registration.registry import Registry
from causalnlp_cli.arguments import Fields, TaskName

_PLACES_SHOWN = 10
_CONTEXT = 45  # characters on each side of the aspect


def inspect(
    file: Annotated[Path, typer.Argument(help="A file, or a Hugging Face dataset.")],
    options: ReadingWords = None,
    task: TaskName = None,
    fields: Fields = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Show what is read from a file, and what is skipped or repaired."""
    registry = Registry(plugins or ())
    found = causalnlp.inspect(file, options, task=task, fields=fields, registry=registry)
    if as_json:
        show_json(found)
        return
    used = (name if name == to else f"{name} from '{to}'" for name, to in found["columns"].items())
    labels = ", ".join(
        f"{count} '{label}'" if is_number(label) else f"{count} {label}"
        for label, count in found["labels"].items()
    )
    its_task = get_task(found["task"], registry)
    lines = [
        f"Format: {found['format']}",
        f"Task: {its_task.description}",
        f"Columns: {', '.join(used)}",
        f"Other columns: {', '.join(map(str, found['other_columns'])) or 'none'}",
        f"Records: {found['records']}",
        f"{found['examples']} examples: {labels or 'no labels'}",
    ]
    show(*map(_one_line, lines), "")
    cells = [["where", "label", *its_task.fields]]
    for row in found["rows"]:
        label = ", ".join(row["label"]) if isinstance(row["label"], list) else row["label"] or ""
        cells.append([row["where"], label, *(_marked(row, field) for field in its_task.fields)])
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
