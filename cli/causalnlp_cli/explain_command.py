"""The command that explains one prediction."""

from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

import causalnlp
from causalnlp.data.labels import LabelSet
from causalnlp.errors import UserError
from causalnlp.output.terminal import show, show_json, show_table, without_controls
from causalnlp.registration.command_flags import AsJson, Device, Plugins
from causalnlp.registration.registry import Registry
from causalnlp_cli.arguments import RunFolder, split_fields
from causalnlp_cli.model_flags import ModelFields, ModelLabels

_SHOWN_WORDS, _SHOWN_CHARACTERS = 8, 40
_EFFECTS = {
    "TE": "the total effect (Eq. 2)",
    "NDE": "a natural direct effect (Eq. 3, 4)",
    "TIE": "the total indirect effect (Eq. 5)",
}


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
    columns: ModelFields = None,
    labels: ModelLabels = None,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Show which words move a prediction, and what each part of the model says."""
    fields, rest = split_fields(others or ())
    fields |= {k: v for k, v in (("text", text), ("aspect", aspect)) if v is not None}
    if rest or not fields:
        raise UserError("give each field once, in quotes, as in --text 'Cold soup' --aspect soup.")
    registry = Registry(plugins or ())
    model = causalnlp.load(run, device=device, registry=registry, fields=columns, labels=labels)
    found = model.explain(**fields)
    if as_json:
        show_json(found)
        return
    steps = _branches(found) if len(found["branches"]) > 1 else {}  # or it would be repeated
    for part in found["interventions"]:
        steps |= {
            f"{when} {part['name']}": part[when] for when in ("before", "after") if part[when]
        }
    lines = [
        [step, _prediction(said), *(f"{100 * p:.1f}" for p in said["probabilities"].values())]
        for step, said in (steps | {"prediction": found}).items()
    ]
    show_table([["", "says", *found["probabilities"]], *lines])
    trained_in = [part["name"] for part in found["interventions"] if not part["before"]]
    if 0 < len(trained_in) < len(found["interventions"]):
        show(f"Part of the trained model, so without a before and after: {', '.join(trained_in)}")
    show()
    if len(found["branches"]) > 1 or found["effects"]:
        _show_logits(found)
        show()
    for field in dict.fromkeys(word["field"] for word in found["words"]):
        Console(soft_wrap=True).print(_coloured(found, field))
    if found["words"]:
        show()
        _show_words(found)


def _prediction(said: dict[str, Any]) -> str:
    label = said["prediction"]
    return label if isinstance(label, str) else LabelSet(label)


def _branches(found: dict[str, Any]) -> dict[str, Any]:
    """Return what each branch says, under a title that names what it reads."""
    every_input, titled = list(found["branch_inputs"].values()), {}
    for name, said in found["branches"].items():
        inputs = found["branch_inputs"][name]
        title = f"from the {' and '.join(inputs)}{' alone' if len(inputs) == 1 else ''}"
        titled[f"{title} ({name})" if every_input.count(inputs) > 1 else title] = said
    return titled


def _show_logits(found: dict[str, Any]) -> None:
    """Print each branch's logits, and under them the causal effects that follow from those."""
    rows = {title: said["logits"] for title, said in _branches(found).items()}
    for name, effect in found["effects"].items():
        kind = _EFFECTS.get(name.partition("_")[0])
        rows[f"{name}, {kind}" if kind else name] = effect
    lines = [[title, *(f"{value:+.2f}" for value in row.values())] for title, row in rows.items()]
    show_table([["logits", *found["probabilities"]], *lines])
    if "TIE" in found["effects"]:
        show("TIE is TE less each NDE. The equations are those of Wu et al. 2024.")


def _show_words(found: dict[str, Any]) -> None:
    shapley, label = found["shapley"], max(found["probabilities"], key=found["probabilities"].get)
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
